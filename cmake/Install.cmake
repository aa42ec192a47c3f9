# What `cmake --install` puts in a prefix. All of it must keep working in later releases, so it is kept small.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Sets `result` to the library and all those of this project that it links.
function(ptxkit_libraries_within library result)
  set(found ${library})
  get_target_property(linked ${library} LINK_LIBRARIES)
  list(FILTER linked INCLUDE REGEX "^ptxkit::")
  list(TRANSFORM linked REPLACE "::" "_")
  foreach(each IN LISTS linked)
    ptxkit_libraries_within(${each} below)
    list(APPEND found ${below})
  endforeach()
  list(REMOVE_DUPLICATES found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Installs the objects of several libraries as one archive, ptxkit::NAME. So neither the inner libraries nor the
# header-only packages that they were compiled with are known to its users.
function(ptxkit_install_archive name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE" "OF;NEEDS")
  set(archive ptxkit_${name}_archive)
  list(TRANSFORM arg_OF REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  add_library(${archive} STATIC ${arg_OF})
  set_target_properties(${archive} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${arg_FILE} LINKER_LANGUAGE CXX)
  target_compile_features(${archive} INTERFACE cxx_std_20)
  target_link_libraries(${archive} INTERFACE ${arg_NEEDS})
  install(TARGETS ${archive} EXPORT ptxkit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  # So that a build of the two programs is enough to install.
  add_dependencies(ptxkit ${archive})
endfunction()

# Each header is given by its path below the folder's include/ptxkit.
function(ptxkit_install_headers folder)
  foreach(header IN LISTS ARGN)
    cmake_path(GET header PARENT_PATH below)
    install(FILES ${folder}/include/ptxkit/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ptxkit/${below})
  endforeach()
endfunction()

ptxkit_libraries_within(ptxkit_loader loader_libraries)
# Not Threads::Threads, which cannot be found in a project whose only language is CUDA.
ptxkit_install_archive(loader FILE ptxkit OF ${loader_libraries} NEEDS pthread ${CMAKE_DL_LIBS})
ptxkit_install_archive(ptx FILE ptxkit_kernels OF ptxkit_ptx NEEDS ptxkit_loader_archive)

# Only what <ptxkit/ptxkit.h>, <ptxkit/kernels.h> and generated headers include.
ptxkit_install_headers(support support/error.h)
ptxkit_install_headers(diagnostics diagnostics/diagnostic.h)
ptxkit_install_headers(lint lint/levels.h)
ptxkit_install_headers(emulator emulator/options.h)
ptxkit_install_headers(loader
  ptxkit.h loader/buffer.h loader/device.h loader/embedded.h loader/errors.h loader/kernel.h loader/module.h
  loader/stream.h loader/tensor_map.h loader/verify.h)
ptxkit_install_headers(ptx kernels.h kernels/arguments.h kernels/tensor.h)

set(kernels ${PROJECT_BINARY_DIR}/kernels)
add_custom_command(
  OUTPUT ${kernels}.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${kernels}
  COMMAND ptxkit_export_kernels ${kernels}
  COMMAND ${CMAKE_COMMAND} -E touch ${kernels}.stamp
  DEPENDS ptxkit_export_kernels
  COMMENT "Writing the bundled kernels as plain PTX"
  VERBATIM)
add_custom_target(ptxkit_plain_kernels DEPENDS ${kernels}.stamp)
add_dependencies(ptxkit ptxkit_plain_kernels)
install(FILES NOTICE.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${kernels} DESTINATION ${CMAKE_INSTALL_DATADIR}/ptxkit)

get_target_property(ptxlint ptxkit::ptxlint ALIASED_TARGET)
install(TARGETS ${ptxlint} ptxkit EXPORT ptxkit)
install(TARGETS ptxkit_driver ptxkit_runtime_12 ptxkit_runtime_13 DESTINATION ${PTXKIT_DROPIN_FOLDER})
install(FILES $<TARGET_FILE_DIR:ptxkit_driver>/libcuda.so DESTINATION ${PTXKIT_DROPIN_FOLDER})
install(TARGETS ptxkit_embed EXPORT ptxkit DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/ptxkit)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ptxkit)
# Not at the top of the build folder, where find_package would take it for a package.
set(version_file ${PROJECT_BINARY_DIR}/cmake/ptxkitConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(EXPORT ptxkit NAMESPACE ptxkit:: FILE ptxkitTargets.cmake DESTINATION ${package_folder})
install(FILES cmake/AddKernels.cmake cmake/AddTests.cmake cmake/Lint.cmake cmake/ptxkitConfig.cmake ${version_file}
        DESTINATION ${package_folder})
