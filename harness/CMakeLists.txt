# What reads test blocks and values stands apart, so that it can be fuzzed without building the bundled kernels.
add_library(ptxkit_harness_readers OBJECT
  blocks/comments.cpp blocks/mnemonics.cpp blocks/parse_blocks.cpp
  values/data_file.cpp values/npy.cpp values/npy_element.cpp values/numbers.cpp values/parse_value.cpp
  values/value.cpp values/written_map.cpp)
target_include_directories(ptxkit_harness_readers PUBLIC . include
  $<TARGET_PROPERTY:ptxkit_loader,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(ptxkit_harness_readers SYSTEM PRIVATE ${PTXKIT_ZLIB_INCLUDE_DIR})
target_link_libraries(ptxkit_harness_readers PUBLIC ptxkit::isa PRIVATE PkgConfig::RE2 ${PTXKIT_z_LIBRARY})
target_compile_options(ptxkit_harness_readers PRIVATE -fno-semantic-interposition)
ptxkit_set_warnings(ptxkit_harness_readers)

ptxkit_library(harness
  SOURCES
    $<TARGET_OBJECTS:ptxkit_harness_readers>
    call.cpp counters.cpp element_types.cpp
    operations/bench.cpp operations/folder.cpp operations/measure.cpp operations/operands.cpp
    operations/sampler.cpp
    runner/cases.cpp runner/compare.cpp runner/isolation.cpp runner/junit.cpp runner/plan.cpp runner/runner.cpp
    runner/static_checks.cpp runner/test_file.cpp
    split/part_writer.cpp split/splitter.cpp
    choose.cpp
  PUBLIC ptxkit::binaries ptxkit::ptx
  PRIVATE PkgConfig::RE2 PkgConfig::PUGIXML ${PTXKIT_z_LIBRARY} nlohmann_json::nlohmann_json)
