ptxkit_library(harness
  SOURCES
    call.cpp counters.cpp element_types.cpp
    operations/bench.cpp operations/folder.cpp operations/measure.cpp operations/operands.cpp
    operations/sampler.cpp
    blocks/comments.cpp blocks/mnemonics.cpp blocks/parse_blocks.cpp
    runner/cases.cpp runner/compare.cpp runner/isolation.cpp runner/junit.cpp runner/plan.cpp runner/runner.cpp
    runner/static_checks.cpp runner/test_file.cpp
    split/part_writer.cpp split/splitter.cpp
    values/data_file.cpp values/npy.cpp values/npy_element.cpp values/numbers.cpp values/parse_value.cpp
    values/value.cpp values/written_map.cpp
    choose.cpp
  PUBLIC ptxkit::binaries ptxkit::ptx
  PRIVATE PkgConfig::RE2 PkgConfig::PUGIXML ${PTXKIT_z_LIBRARY} nlohmann_json::nlohmann_json)
target_include_directories(ptxkit_harness SYSTEM PRIVATE ${PTXKIT_ZLIB_INCLUDE_DIR})
