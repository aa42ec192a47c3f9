ptxkit_library(preprocessor
  SOURCES arithmetic.cpp expand.cpp expander.cpp files.cpp fold.cpp layout.cpp marks.cpp outline.cpp own_names.cpp
          scope.cpp substitute.cpp variants.cpp word.cpp
  PUBLIC ptxkit::diagnostics
  PRIVATE ptxkit::lexer fmt::fmt-header-only)
