# The loader links this, so it may need no package that is not header-only.
ptxkit_library(support
  SOURCES demangle.cpp files.cpp interrupt.cpp process.cpp temporary_folder.cpp text.cpp uri.cpp workers.cpp
  PUBLIC fmt::fmt-header-only Threads::Threads)
