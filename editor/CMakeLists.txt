ptxkit_library(editor
  SOURCES
    written/names.cpp written/pieces.cpp written/written_file.cpp
    format/format.cpp format/layout.cpp format/spacing.cpp
    features/completion.cpp features/explain.cpp features/highlights.cpp features/hover.cpp features/quick_fixes.cpp
    features/rename.cpp features/view.cpp
    server/channel.cpp server/findings.cpp server/linter_thread.cpp server/positions.cpp server/requests.cpp
    server/server.cpp server/workspace.cpp
  PUBLIC ptxkit::lint
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(ptxkit_editor PRIVATE PTXKIT_VERSION="${PROJECT_VERSION}")
