ptxkit_library(isa
  SOURCES control_flow.cpp decode.cpp footprint.cpp initial_values.cpp loops.cpp module.cpp source_lines.cpp
          special_registers.cpp synopsis.cpp target.cpp
          check/addresses.cpp check/annotations.cpp check/calls.cpp check/checker.cpp check/constants.cpp check/functions.cpp
          check/header.cpp check/initializers.cpp check/instructions.cpp check/limits.cpp check/scopes.cpp
          check/unknown.cpp check/values.cpp check/variables.cpp check/vectors.cpp
          guide/completion.cpp guide/summaries.cpp
          link/link.cpp link/symbols.cpp split/debug_lines.cpp split/split.cpp split/uses.cpp
          table/async_copy.cpp table/atomic.cpp table/compare.cpp table/control.cpp table/convert.cpp
          table/effects.cpp table/fabric.cpp table/floating.cpp table/forms.cpp table/integer.cpp table/matrix.cpp table/memory.cpp
          table/operand_rules.cpp table/sets.cpp table/sparse.cpp table/synchronization.cpp table/tcgen05.cpp
          table/tensor_copy.cpp table/texture.cpp table/video.cpp table/wgmma.cpp
  PUBLIC ptxkit::parser)

# Each family names its rows and macros as it likes.
file(GLOB families table/*.cpp)
set_source_files_properties(${families} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
