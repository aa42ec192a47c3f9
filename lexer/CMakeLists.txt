add_custom_command(
  OUTPUT scan.cpp
  COMMAND ${RE2C_EXECUTABLE} --bit-vectors --no-generation-date -W -Werror -o scan.cpp ${CMAKE_CURRENT_SOURCE_DIR}/scan.re
  DEPENDS scan.re
  VERBATIM)

ptxkit_library(lexer
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/scan.cpp encoding.cpp lexer.cpp
  PUBLIC ptxkit::diagnostics)
set_target_properties(ptxkit_lexer PROPERTIES UNITY_BUILD OFF)  # So that the linter leaves the generated file alone.
