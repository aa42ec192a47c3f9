# Sets `result` to the nearest ptxlint.toml in or above a folder, or to nothing. The build notices one that is added later.
function(_ptxkit_nearest_config folder result)
  while(TRUE)
    cmake_path(APPEND folder ptxlint.toml OUTPUT_VARIABLE candidate)
    string(REGEX REPLACE "[[*?]" "[\\0]" pattern "${candidate}")
    file(GLOB config CONFIGURE_DEPENDS "${pattern}")
    cmake_path(HAS_RELATIVE_PART folder has_parent)
    if(config OR NOT has_parent)
      set(${result} "${config}" PARENT_SCOPE)
      return()
    endif()
    cmake_path(GET folder PARENT_PATH folder)
  endwhile()
endfunction()

# Sets `result` to the file that one of ptxlint's options names, or to nothing.
function(_ptxkit_file_of_option option options result)
  set(file "")
  if(";${options}" MATCHES ";${option}[;=]([^;]+)")
    cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 NORMALIZE OUTPUT_VARIABLE file)
  endif()
  set(${result} "${file}" PARENT_SCOPE)
endfunction()

# ptxkit_lint(TARGET [OPTIONS ptxlint-option...])
#
# Adds the target TARGET_ptxlint, which runs ptxlint on what TARGET builds. Paths in OPTIONS start at the current source
# folder.
function(ptxkit_lint target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS")
  if(NOT TARGET ${target} OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ptxkit_lint: expected a target and then OPTIONS, found '${ARGV}'")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(SHARED|MODULE|STATIC|OBJECT)_LIBRARY)$")
    message(FATAL_ERROR "ptxkit_lint: ${target} builds no file to check")
  endif()

  _ptxkit_file_of_option(--baseline "${arg_OPTIONS}" baseline)
  _ptxkit_file_of_option(--config "${arg_OPTIONS}" config)
  if(NOT config)  # ptxlint itself would look above the build folder.
    get_target_property(source_folder ${target} SOURCE_DIR)
    _ptxkit_nearest_config(${source_folder} config)
    if(config)
      list(PREPEND arg_OPTIONS --config ${config})
    endif()
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.ptxlint)
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config)
    string(APPEND folder /$<CONFIG>)
  endif()
  set(built $<TARGET_FILE:${target}>)
  if(type STREQUAL "OBJECT_LIBRARY")
    set(built $<TARGET_OBJECTS:${target}>)
  endif()
  set(inputs ${built})
  set(gather)
  get_target_property(builds_ptx ${target} CUDA_PTX_COMPILATION)
  if(type STREQUAL "OBJECT_LIBRARY" AND NOT builds_ptx)
    # Alone, an object of host code would be refused for holding no PTX.
    set(inputs ${folder}/lib${target}.a)
    set(gather COMMAND ${CMAKE_COMMAND} -E rm -f ${inputs} COMMAND ${CMAKE_AR} qc ${inputs} ${built})
  endif()

  # Only a pass renews the stamp, so a failure comes back with each build.
  add_custom_command(
    OUTPUT ${folder}/passed
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    ${gather}
    COMMAND ptxkit::ptxlint ${arg_OPTIONS} -- ${inputs}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}/passed
    DEPENDS ptxkit::ptxlint ${target} ${built} ${config} ${baseline}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Linting the PTX of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}_ptxlint ALL DEPENDS ${folder}/passed)
  get_target_property(is_excluded ${target} EXCLUDE_FROM_ALL)
  if(is_excluded)
    set_target_properties(${target}_ptxlint PROPERTIES EXCLUDE_FROM_ALL ${is_excluded})
  endif()
endfunction()
