ptxkit_program(ptxkit_emulator_tests
  SOURCES device_test.cpp form_kernel.cpp forms_test.cpp grid_test.cpp printf_test.cpp support_page_test.cpp
          hopper_test.cpp tensor_core_test.cpp
  LIBRARIES ptxkit_reference ptxkit_test_support)
ptxkit_add_test(emulator ptxkit_emulator_tests "[emulator]")
ptxkit_add_test(forms ptxkit_emulator_tests "[forms]")
ptxkit_add_test(forms.gpu ptxkit_emulator_tests --needs-gpu "[gpu]")

add_library(ptxkit_reference STATIC reference/floats.cpp reference/integers.cpp reference/reference.cpp
  reference/tensor_core.cpp)
target_include_directories(ptxkit_reference PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(ptxkit_reference PRIVATE -frounding-math)
target_link_libraries(ptxkit_reference PUBLIC ptxkit_generator)
ptxkit_set_warnings(ptxkit_reference)

ptxkit_add_test(random_programs ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_random_programs.py)
set_tests_properties(random_programs PROPERTIES
  ENVIRONMENT "PTXKIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
