cmake_policy(PUSH)
cmake_policy(SET CMP0116 NEW)  # For the list of a file's includes.

# Sets `result` to the shortest path of the file below a source or build folder of the target or of the project, or else
# to its bare name.
function(_ptxkit_kernel_file_name target file result)
  get_target_property(source_folder ${target} SOURCE_DIR)
  get_target_property(build_folder ${target} BINARY_DIR)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file PARENT_PATH folder)
  set(path ${name})
  set(roots ${source_folder} ${build_folder} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  while(NOT folder IN_LIST roots)
    cmake_path(GET folder FILENAME step)
    if(step STREQUAL "")
      set(path ${name})
      break()
    endif()
    set(path ${step}/${path})
    cmake_path(GET folder PARENT_PATH folder)
  endwhile()
  set(${result} ${path} PARENT_SCOPE)
endfunction()

# ptxkit_add_kernels(TARGET FILE...)
#
# Lints each variant of each .ptx file with warnings denied, and embeds it in a header for TARGET to include:
# kernels/saxpy.ptx becomes "kernels/saxpy.ptx.h", with the namespace ptx::kernels::saxpy.
function(ptxkit_add_kernels target)
  if(NOT TARGET ${target} OR NOT ARGN)
    message(FATAL_ERROR "ptxkit_add_kernels: expected a target and its .ptx files, found '${ARGV}'")
  endif()
  if(ARGN MATCHES "\\$<")
    message(FATAL_ERROR "ptxkit_add_kernels: a generator expression cannot name a header; copy the file to a fixed name")
  endif()
  get_target_property(build_folder ${target} BINARY_DIR)
  set(folder ${build_folder}/${target}.kernels)
  get_property(names TARGET ${target} PROPERTY PTXKIT_KERNEL_FILES)

  set(headers)
  foreach(given IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH given NORMALIZE OUTPUT_VARIABLE file)
    if(NOT EXISTS ${file})  # It is yet to be generated.
      cmake_path(ABSOLUTE_PATH given BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE OUTPUT_VARIABLE file)
    endif()
    _ptxkit_kernel_file_name(${target} ${file} name)
    if(name IN_LIST names)
      message(FATAL_ERROR "ptxkit_add_kernels: ${target} has a header ${name}.h already, so it cannot take ${file}")
    endif()
    list(APPEND names ${name})
    list(APPEND headers ${folder}/${name}.h)
    # A generated file goes by the configuration of the sources.
    set(home ${CMAKE_CURRENT_SOURCE_DIR})
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR ${file} is_generated)
    if(NOT is_generated)
      cmake_path(GET file PARENT_PATH home)
    endif()
    _ptxkit_nearest_config(${home} config)
    add_custom_command(
      OUTPUT ${folder}/${name}.h
      COMMAND ptxkit::embed ${_ptxkit_embed_flags} ${file} ${name} ${folder}/${name}.h ${config}
      DEPENDS ptxkit::embed ${file} ${config}
      DEPFILE ${folder}/${name}.h.d
      COMMENT "Linting and embedding ${name}"
      VERBATIM)
  endforeach()
  set_property(TARGET ${target} PROPERTY PTXKIT_KERNEL_FILES ${names})
  # As system headers, they draw no warnings from the target's own flags.
  target_include_directories(${target} SYSTEM PRIVATE ${folder})

  if(build_folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
    target_sources(${target} PRIVATE ${headers})
  else()  # A custom command serves only the targets of its own directory.
    list(LENGTH names count)
    add_custom_target(${target}_kernels_${count} DEPENDS ${headers})
    add_dependencies(${target} ${target}_kernels_${count})
  endif()
endfunction()

cmake_policy(POP)
