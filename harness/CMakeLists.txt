find_package(ZLIB REQUIRED)

ptxkit_library(harness
  SOURCES
    call.cpp counters.cpp operations/operations.cpp
    values/data_file.cpp values/npy.cpp values/numbers.cpp values/parse_value.cpp values/value.cpp
  PUBLIC ptxkit::ptx
  PRIVATE ZLIB::ZLIB nlohmann_json::nlohmann_json)
