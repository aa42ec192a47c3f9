find_package(Catch2 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(skipped 77)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
string(REGEX MATCH -fsanitize is_sanitized "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
# Optimising the tests further takes longer than it saves.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(ptxkit_test_support STATIC support/main.cpp)
target_include_directories(ptxkit_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(ptxkit_test_support PUBLIC PTXKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(ptxkit_test_support PUBLIC Catch2::Catch2 ptxkit::loader)

add_library(ptxkit_generator STATIC isa/differential/generator.cpp)
target_link_libraries(ptxkit_generator PUBLIC ptxkit::isa)
ptxkit_set_warnings(ptxkit_generator)

# ptxkit_add_test(name command...)
function(ptxkit_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skipped} TIMEOUT 600)
endfunction()

ptxkit_program(ptxkit_tests
  SOURCES diagnostics/render_test.cpp lexer/lexer_test.cpp parser/parser_test.cpp isa/effects_test.cpp isa/guide_test.cpp
          isa/module_test.cpp lint/analysis_test.cpp lint/file_cases_test.cpp lint/order_test.cpp
          loader/verify_test.cpp preprocessor/language_test.cpp
  LIBRARIES ptxkit_generator ptxkit_test_support PkgConfig::RE2)
target_include_directories(ptxkit_tests PRIVATE ${PROJECT_SOURCE_DIR}/lint)
foreach(area diagnostics lexer preprocessor parser isa lint cases verify)
  ptxkit_add_test(${area} ptxkit_tests "[${area}]")
endforeach()
ptxkit_add_test(ptxas.cases ptxkit_tests --needs-ptxas "[ptxas]")

add_subdirectory(emulator)

ptxkit_program(ptxkit_list_modules SOURCES binaries/list_modules.cpp LIBRARIES ptxkit::binaries)
ptxkit_add_test(binaries ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/binaries/test_modules.py)
set_tests_properties(binaries PROPERTIES ENVIRONMENT "PTXKIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

ptxkit_program(ptxkit_differential
  SOURCES isa/differential/judges.cpp isa/differential/main.cpp
  LIBRARIES ptxkit_generator ptxkit::lint CLI11::CLI11 PkgConfig::RE2)
ptxkit_add_test(ptxas.differential ptxkit_differential --samples 4 --near-misses 8)
set(newest_cuda ${PROJECT_SOURCE_DIR}/build/newest-cuda/bin)
ptxkit_add_test(ptxas.differential.newest ptxkit_differential --samples 4 --near-misses 8 --ptxas ${newest_cuda}/ptxas)

# The device tests run twice: on a stand-in for the driver, and on a GPU.
add_library(ptxkit_standin SHARED loader/standin/compiler.cpp loader/standin/driver.cpp loader/standin/timeline.cpp)
set_target_properties(ptxkit_standin PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/standin)
target_link_libraries(ptxkit_standin PRIVATE ptxkit::lint PkgConfig::RE2)
ptxkit_set_warnings(ptxkit_standin)

ptxkit_program(ptxkit_device_tests
  SOURCES loader/capture_test.cpp loader/contract_test.cpp loader/device_test.cpp loader/failure_test.cpp
          loader/launch_test.cpp loader/sharing_test.cpp loader/untyped_test.cpp
  LIBRARIES ptxkit_test_support ${CMAKE_DL_LIBS})
target_include_directories(ptxkit_device_tests PRIVATE ${PROJECT_SOURCE_DIR}/loader)
add_dependencies(ptxkit_device_tests ptxkit_standin)
ptxkit_add_test(device.standin ptxkit_device_tests)
set_tests_properties(device.standin PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/standin")
ptxkit_add_test(device.gpu ptxkit_device_tests --needs-gpu "~[standin]")

include(docs/examples.cmake)
ptxkit_program(ptxkit_kernel_tests
  SOURCES docs/examples_test.cpp ptx/addresses_test.cpp ptx/layouts_test.cpp ptx/library_test.cpp ptx/manual_test.cpp
          ptx/results_test.cpp ptx/schema_test.cpp ptx/trial.cpp
          ptx/reference/engram.cpp ptx/reference/mamba.cpp ptx/reference/mhc.cpp ptx/reference/oja.cpp
  LIBRARIES ptxkit_test_support ptxkit::harness ${CMAKE_DL_LIBS})
target_include_directories(ptxkit_kernel_tests PRIVATE ${PROJECT_SOURCE_DIR}/harness ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(ptxkit_kernel_tests ptxkit_standin)
foreach(area exact inexact addresses layouts refusals manual standin)
  ptxkit_add_test(kernels.${area} ptxkit_kernel_tests "[${area}]")
endforeach()
set_tests_properties(kernels.standin PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/standin")
ptxkit_add_test(kernels.counts ptxkit_kernel_counts --quick)
ptxkit_add_test(kernels.gpu ptxkit_kernel_tests --needs-gpu "[gpu]")

# Compiling this is the test: it holds our declarations of the Driver API to the toolkit's header.
find_path(CUDA_HEADER_DIR cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
if(CUDA_HEADER_DIR)
  add_library(ptxkit_abi_test OBJECT loader/abi_test.cpp)
  target_include_directories(ptxkit_abi_test PRIVATE ${PROJECT_SOURCE_DIR}/loader ${PROJECT_SOURCE_DIR}/loader/include)
  target_include_directories(ptxkit_abi_test SYSTEM PRIVATE ${CUDA_HEADER_DIR})
endif()

set(blocks emulator/cases ${PROJECT_SOURCE_DIR}/ptx ${PROJECT_SOURCE_DIR}/examples/saxpy)
ptxkit_add_tests(${blocks} DEVICE cpu OPTIONS --max-steps 100000)
add_test(NAME blocks.gpu COMMAND ptxkit test --device both --max-steps 100000 --exclude-tag emulator-only ${blocks}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(blocks.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "there is no GPU to test on")
ptxkit_add_test(examples.saxpy saxpy)
ptxkit_add_test(examples.layer layer)

add_subdirectory(dropin)
add_subdirectory(install)
add_subdirectory(python)

foreach(suite ptxlint analysis levels config baselines mutants protocols launches formats sources binaries hook bridge outputs
              ptxkit run exec operations embed expand kernel_source faults blocks runner split compiled newest docs
              fmt lsp lsp_features neovim)
  ptxkit_add_test(tools.${suite} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/test_${suite}.py)
  set_tests_properties(tools.${suite} PROPERTIES
    ENVIRONMENT "PTXKIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endforeach()
set_tests_properties(kernels.counts kernels.inexact tools.compiled tools.mutants PROPERTIES LABELS slow)
# A sanitized library cannot be loaded into an ordinary program.
if(is_sanitized)
  set_tests_properties(tools.exec PROPERTIES DISABLED ON)
endif()

add_subdirectory(fuzz)
