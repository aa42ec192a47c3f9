# A project that includes this one may well have a target named ptxlint.
set(ptxlint ptxkit_ptxlint)
if(PROJECT_IS_TOP_LEVEL)
  set(ptxlint ptxlint)
endif()

ptxkit_program(${ptxlint} SOURCES ptxlint.cpp LIBRARIES ptxkit::lint_inputs CLI11::CLI11)
# Loading shared libraries would take as long as linting a typical file.
if(PTXKIT_STATIC_PTXLINT)
  target_link_options(${ptxlint} PRIVATE -static)
endif()
ptxkit_program(ptxkit SOURCES ptxkit.cpp batch.cpp exec.cpp format_files.cpp inspect.cpp launch.cpp
  LIBRARIES ptxkit::editor ptxkit::harness ptxkit::lint_inputs ptxkit::dropin_settings CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(ptxkit ptxkit_runtime_12 ptxkit_runtime_13)
cmake_path(ABSOLUTE_PATH PTXKIT_DROPIN_FOLDER BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE dropins)
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_BINDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE programs)
cmake_path(RELATIVE_PATH dropins BASE_DIRECTORY ${programs})
target_compile_definitions(ptxkit PRIVATE PTXKIT_INSTALLED_DROPINS="${dropins}" PTXKIT_BUILT_DROPINS="../dropin/lib")
set_target_properties(${ptxlint} PROPERTIES OUTPUT_NAME ptxlint EXPORT_NAME ptxlint)
add_executable(ptxkit::ptxlint ALIAS ${ptxlint})
add_executable(ptxkit::ptxkit ALIAS ptxkit)
foreach(program ${ptxlint} ptxkit)
  target_compile_definitions(${program} PRIVATE PTXKIT_VERSION="${PROJECT_VERSION}")
endforeach()

ptxkit_program(ptxkit_export_kernels SOURCES export_kernels.cpp LIBRARIES ptxkit::harness)
target_include_directories(ptxkit_export_kernels PRIVATE
  $<TARGET_PROPERTY:ptxkit_harness,INCLUDE_DIRECTORIES> ${PROJECT_SOURCE_DIR}/ptx)
target_include_directories(ptxkit_export_kernels SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/ptx/ptxkit_ptx.kernels)
