# ptxkit_add_tests(PATH|TARGET... [DEVICE cpu|cuda|auto|both] [PREFIX text] [OPTIONS option...] [ARGUMENTS argument...])
#
# Registers one CTest test for each .ptx file that has a test block, so that `ctest -j` spreads them. A PATH is a file, or
# a folder to search. A test is named by PREFIX and the file's path. OPTIONS go to `ptxkit test`.
#
# A TARGET is a CUDA program. It is linked with the shared runtime, and its test, named by PREFIX and the target, runs it
# with ARGUMENTS under `ptxkit exec`, which gets the OPTIONS.
function(ptxkit_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "DEVICE;PREFIX" "OPTIONS;ARGUMENTS")
  if(NOT arg_DEVICE)
    set(arg_DEVICE auto)
  endif()
  # A test cannot depend on a target, and an included ptxkit builds only what something depends on.
  if(NOT TARGET ptxkit_test_runner)
    add_custom_target(ptxkit_test_runner ALL)
    add_dependencies(ptxkit_test_runner ptxkit::ptxkit)
  endif()
  foreach(path IN LISTS arg_UNPARSED_ARGUMENTS)
    if(TARGET ${path} AND NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${path})
      set_target_properties(${path} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
      add_test(NAME ${arg_PREFIX}${path} COMMAND ptxkit::ptxkit exec ${arg_OPTIONS} -- $<TARGET_FILE:${path}> ${arg_ARGUMENTS})
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    set(files ${path})
    if(IS_DIRECTORY ${path})
      file(GLOB_RECURSE files CONFIGURE_DEPENDS ${path}/*.ptx)
    endif()
    set(has_tests FALSE)
    foreach(file IN LISTS files)
      # So that a block which is added later is found.
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
      file(STRINGS ${file} marker REGEX "^[ \t]*//+[ \t]*==[ \t]*$" LIMIT_COUNT 1)
      if(NOT marker)
        continue()
      endif()
      set(has_tests TRUE)
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
      add_test(NAME ${arg_PREFIX}${name} COMMAND ptxkit::ptxkit test --device ${arg_DEVICE} ${arg_OPTIONS} -- ${file})
      set_tests_properties(${arg_PREFIX}${name} PROPERTIES
        SKIP_REGULAR_EXPRESSION "\n0 passed, 0 failed, [1-9];error: no tests were found \\([0-9]+ left out by tags")
    endforeach()
    if(NOT has_tests)
      message(FATAL_ERROR "ptxkit_add_tests: ${path} has no test block")
    endif()
  endforeach()
endfunction()
