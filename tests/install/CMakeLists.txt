# A sanitized library links only into sanitized programs, and is not what ships.
if(NOT PTXKIT_INSTALL OR is_sanitized)
  return()
endif()

cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)
foreach(suite prefix packages fetch kernels cuda)
  ptxkit_add_test(install.${suite} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(install.${suite} PROPERTIES
    ENVIRONMENT "PTXKIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};CXX=${CMAKE_CXX_COMPILER}"
    ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${cmake_folder};PYTHONPATH=set:${PROJECT_SOURCE_DIR}/tests/tools")
endforeach()
# It takes longest, so it starts first.
set_tests_properties(install.fetch PROPERTIES COST 1000 LABELS slow)
