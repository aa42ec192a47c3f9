ptxkit_library(diagnostics
  SOURCES diagnostic.cpp render_json.cpp render_text.cpp reporter.cpp source.cpp text.cpp
  PUBLIC fmt::fmt-header-only
  PRIVATE nlohmann_json::nlohmann_json)
