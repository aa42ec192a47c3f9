# The package lies whole in this folder's `ptxkit`, so that tests can import it without a wheel.
set(package ${CMAKE_CURRENT_BINARY_DIR}/ptxkit)

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include(${nanobind_folder}/nanobind-config.cmake)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS
  bindings/array.cpp bindings/devices.cpp bindings/errors.cpp bindings/interruptible.cpp bindings/module.cpp
  bindings/operation_call.cpp bindings/operations.cpp bindings/sources.cpp)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(_core PRIVATE PTXKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE ptxkit::ptx)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
ptxkit_set_warnings(_core)
# Its files were not written to be compiled as one.
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX ^nanobind)
set_target_properties(${targets} PROPERTIES UNITY_BUILD OFF)

nanobind_add_stub(ptxkit_core_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS _core)
add_custom_command(OUTPUT ${package}/ops.py
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate_ops.py $<TARGET_FILE:_core> ${package}/ops.py
  DEPENDS _core generate_ops.py
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ptxkit ptxkit/*.py ptxkit/py.typed)
file(MAKE_DIRECTORY ${package}/torch)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ptxkit/${source} ${package}/${source} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)

get_target_property(ptxlint ptxkit::ptxlint ALIASED_TARGET)
add_custom_target(ptxkit_python ALL DEPENDS ${package}/ops.py)
add_dependencies(ptxkit_python ptxkit_core_stub ptxkit ${ptxlint})

# What a wheel holds besides the Python files.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core DESTINATION . ${in_wheel})
install(FILES ${package}/ops.py ${package}/_core.pyi DESTINATION . ${in_wheel})
install(TARGETS ${ptxlint} ptxkit DESTINATION bin ${in_wheel})
install(TARGETS ptxkit_driver ptxkit_runtime_12 ptxkit_runtime_13 DESTINATION ${PTXKIT_DROPIN_FOLDER} ${in_wheel})
