ptxkit_library(emulator
  SOURCES
    formats.cpp machine.cpp code/lanes.cpp
    sanitizer/ordering.cpp sanitizer/races.cpp
    state/access.cpp state/access_faults.cpp state/counting.cpp state/faults.cpp state/heap.cpp state/image.cpp
    state/memory.cpp state/warp.cpp state/word_load.cpp
    instructions/approximate.cpp instructions/async_copy.cpp instructions/atomic.cpp instructions/barrier.cpp
    instructions/bits.cpp instructions/builtins.cpp instructions/calls.cpp instructions/compare.cpp
    instructions/control.cpp instructions/convert.cpp instructions/draft.cpp instructions/floating.cpp
    instructions/fragment_moves.cpp instructions/integer.cpp instructions/lowering.cpp
    instructions/matrix_product.cpp instructions/mbarrier.cpp instructions/memory.cpp instructions/move.cpp
    instructions/call_values.cpp instructions/polling.cpp instructions/specials.cpp instructions/stack.cpp
    instructions/support.cpp instructions/video.cpp instructions/warp_wide.cpp
    run/grid.cpp run/rendezvous.cpp run/scheduler.cpp run/taint.cpp
  PUBLIC ptxkit::isa
  PRIVATE Threads::Threads)
# PTX says where a product and a sum are fused. The rest lets loops over lanes vectorise, and changes no result.
target_compile_options(ptxkit_emulator PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd)
