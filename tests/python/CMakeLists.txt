if(NOT PTXKIT_PYTHON)
  return()
endif()

foreach(suite sources launches ops torch layers manual wheel)
  ptxkit_add_test(python.${suite} ${Python_EXECUTABLE} -B -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(python.${suite} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endforeach()
