# ptxkit_add_kernels(TARGET FILE...)
#
# Lints each variant of each .ptx file with warnings denied, and embeds it in a header, NAME.ptx.h, for TARGET to include.
function(ptxkit_add_kernels target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file FILENAME name)
    add_custom_command(
      OUTPUT ${folder}/${name}.h
      COMMAND ptxkit_embed ${file} ${folder}/${name}.h
      DEPENDS ptxkit_embed ${file}
      COMMENT "Linting and embedding ${name}"
      VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}.h)
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
