# The loader's own GPU tests, on our driver.
ptxkit_add_test(exec.device ptxkit exec -- $<TARGET_FILE:ptxkit_device_tests> "~[standin]")
ptxkit_add_test(exec.kernels ptxkit exec -- $<TARGET_FILE:ptxkit_kernel_tests> "[gpu]~[large]")

# The other tests take NVIDIA's headers as their reference.
find_package(CUDAToolkit 13 QUIET)
if(NOT CUDAToolkit_FOUND)
  return()
endif()

ptxkit_program(ptxkit_driver_tests SOURCES abi_test.cpp calls_test.cpp order_test.cpp LIBRARIES ptxkit_test_support ptxkit_driver)
set_source_files_properties(abi_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(ptxkit_driver_tests PRIVATE ${PROJECT_SOURCE_DIR}/dropin)
target_include_directories(ptxkit_driver_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
add_test(NAME exec.driver COMMAND ptxkit_driver_tests)

add_custom_command(
  OUTPUT runtime_test.o
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -arch=compute_80 -lineinfo -I${PROJECT_SOURCE_DIR}/tests
          "-I$<JOIN:$<TARGET_PROPERTY:Catch2::Catch2,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
          -c ${CMAKE_CURRENT_SOURCE_DIR}/runtime_test.cu -o runtime_test.o
  DEPENDS runtime_test.cu
  COMMAND_EXPAND_LISTS VERBATIM)
ptxkit_program(ptxkit_runtime_tests SOURCES runtime_test.o LIBRARIES ptxkit_test_support CUDA::cudart)
set_target_properties(ptxkit_runtime_tests PROPERTIES LINKER_LANGUAGE CXX)
ptxkit_add_tests(ptxkit_runtime_tests PREFIX exec.)
