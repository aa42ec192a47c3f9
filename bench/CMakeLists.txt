find_package(CLI11 REQUIRED)

ptxkit_program(ptxkit_lint_bench SOURCES lint_bench.cpp LIBRARIES ptxkit::lint_inputs CLI11::CLI11)

ptxkit_program(ptxkit_emulator_bench SOURCES emulator_bench.cpp LIBRARIES ptxkit::loader)
target_compile_definitions(ptxkit_emulator_bench PRIVATE WORKLOADS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
# The baseline is scalar code, with the fused multiply-add that the kernels use.
target_compile_options(ptxkit_emulator_bench PRIVATE -O2 -fno-tree-vectorize -march=native)

ptxkit_program(ptxkit_launch_bench SOURCES launch_bench.cpp LIBRARIES ptxkit_driver ptxkit::support)
target_include_directories(ptxkit_launch_bench PRIVATE ${PROJECT_SOURCE_DIR}/dropin)

ptxkit_program(ptxkit_kernel_counts
  SOURCES kernel_counts/bounds.cpp kernel_counts/code.cpp kernel_counts/main.cpp kernel_counts/sass.cpp
          kernel_counts/traced_code.cpp kernel_counts/traffic.cpp
  LIBRARIES ptxkit::harness)
target_include_directories(ptxkit_kernel_counts PRIVATE
  ${PROJECT_SOURCE_DIR}/harness $<TARGET_PROPERTY:ptxkit_ptx,INCLUDE_DIRECTORIES>)
