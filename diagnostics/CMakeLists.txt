ptxkit_library(diagnostics
  SOURCES diagnostic.cpp render_json.cpp render_text.cpp reporter.cpp source.cpp source_map.cpp
  PUBLIC ptxkit::support
  PRIVATE nlohmann_json::nlohmann_json)
