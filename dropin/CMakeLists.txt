include(CheckLinkerFlag)
include(GNUInstallDirs)

add_subdirectory(settings)

# A folder of their own, so that no program finds them unless it is meant to.
set(PTXKIT_DROPIN_FOLDER ${CMAKE_INSTALL_LIBDIR}/ptxkit/dropin CACHE INTERNAL "")
check_linker_flag(CXX -static-libstdc++ PTXKIT_HAS_STATIC_CXX)

# ptxkit_dropin(target FILE name EXPORTS pattern... [NODE version] SOURCES file... LIBRARIES library...)
function(ptxkit_dropin target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE;NODE" "EXPORTS;SOURCES;LIBRARIES")
  add_library(${target} SHARED ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES
    PREFIX "" SUFFIX "" OUTPUT_NAME ${arg_FILE} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/../dropin/lib
    INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  ptxkit_set_warnings(${target})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "@arg_NODE@ { global: @arg_EXPORTS@; local: *; };\n" @ONLY)
  # They enter every process below `ptxkit exec`, so they bring no C++ library that could clash with the program's. Their
  # statics are never destroyed, since programs call CUDA from the destructors of their own.
  target_link_options(${target} PRIVATE
    $<$<BOOL:${PTXKIT_HAS_STATIC_CXX}>:-static-libstdc++>
    LINKER:--version-script=${script},--wrap=__cxa_atexit,--gc-sections,-Bsymbolic,-z,nodelete)
  target_sources(${target} PRIVATE abi/no_destructors.cpp)
endfunction()

ptxkit_dropin(ptxkit_driver FILE libcuda.so.1 EXPORTS cu[A-Z]*
  SOURCES driver/allocations.cpp driver/capture.cpp driver/contexts.cpp driver/copies.cpp driver/device.cpp
          driver/events.cpp driver/exports.cpp driver/fills.cpp driver/functions.cpp driver/graph_instances.cpp
          driver/graphs.cpp driver/images.cpp driver/launches.cpp driver/linking.cpp driver/memory.cpp driver/modules.cpp
          driver/occupancy.cpp driver/origin.cpp driver/pointers.cpp driver/pools.cpp driver/queue.cpp driver/ranges.cpp
          driver/reports.cpp driver/state.cpp driver/streams.cpp driver/tensor_maps.cpp driver/user_objects.cpp
          driver/work.cpp
  LIBRARIES ptxkit::loader ptxkit::fatbins ptxkit::dropin_settings ${CMAKE_DL_LIBS})
# Some clients open it by this name.
add_custom_command(TARGET ptxkit_driver POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 $<TARGET_FILE_DIR:ptxkit_driver>/libcuda.so)

add_library(ptxkit_runtime OBJECT
  runtime/copies.cpp runtime/device.cpp runtime/entry.cpp runtime/kernels.cpp runtime/memory.cpp runtime/registry.cpp)
target_include_directories(ptxkit_runtime PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
ptxkit_set_warnings(ptxkit_runtime)
foreach(version 12090 13000)
  string(SUBSTRING ${version} 0 2 major)
  ptxkit_dropin(ptxkit_runtime_${major} FILE libcudart.so.${major} NODE libcudart.so.${major} EXPORTS cuda* __cuda*
    SOURCES runtime/exports.cpp LIBRARIES ptxkit_runtime ptxkit_driver ${CMAKE_DL_LIBS})
  target_compile_definitions(ptxkit_runtime_${major} PRIVATE PTXKIT_RUNTIME_VERSION=${version})
endforeach()
