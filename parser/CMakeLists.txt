ptxkit_library(parser
  SOURCES declarations.cpp directives.cpp dump.cpp expressions.cpp printer.cpp statements.cpp token_stream.cpp tree.cpp
          types.cpp unparsed.cpp version.cpp
  PUBLIC ptxkit::lexer
  PRIVATE nlohmann_json::nlohmann_json)
