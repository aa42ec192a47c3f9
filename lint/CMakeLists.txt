find_package(tomlplusplus REQUIRED)

ptxkit_library(lint
  SOURCES comments.cpp config.cpp context.cpp inputs.cpp levels.cpp lint.cpp
          analysis/call_graph.cpp analysis/definitions.cpp analysis/frame.cpp
          analysis/graphviz.cpp analysis/pressure.cpp
          ptxas/assembler.cpp ptxas/process.cpp
          rules/double_precision_use.cpp rules/dump_assembly.cpp rules/dynamic_stack_size.cpp
          rules/local_memory_use.cpp rules/register_spills.cpp rules/registry.cpp rules/unresolved_extern.cpp
          rules/verbose.cpp
  PUBLIC ptxkit::isa
  PRIVATE tomlplusplus::tomlplusplus Threads::Threads)
