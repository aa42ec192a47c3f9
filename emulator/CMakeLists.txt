ptxkit_library(emulator
  SOURCES
    formats.cpp gpu_limits.cpp machine.cpp tensor_map.cpp code/lanes.cpp
    state/access.cpp state/access_faults.cpp state/async_queue.cpp state/bulk.cpp state/cluster.cpp state/counting.cpp
    state/faults.cpp state/heap.cpp state/host_memory.cpp state/image.cpp state/mbarrier.cpp state/memory.cpp
    state/warp.cpp state/word_load.cpp
    sanitizer/accumulators.cpp sanitizer/clock.cpp sanitizer/conflict.cpp sanitizer/flags.cpp
    sanitizer/global_shadow.cpp sanitizer/meetings.cpp sanitizer/ordering.cpp sanitizer/releases.cpp
    sanitizer/sanitizer.cpp sanitizer/shared_shadow.cpp sanitizer/visitors.cpp
    instructions/approximate.cpp instructions/async_copy.cpp instructions/atomic.cpp instructions/barrier.cpp
    instructions/bits.cpp instructions/builtins.cpp instructions/bulk_copy.cpp instructions/call_values.cpp
    instructions/calls.cpp instructions/cluster.cpp instructions/compare.cpp instructions/control.cpp
    instructions/convert.cpp instructions/draft.cpp instructions/fence.cpp instructions/floating.cpp
    instructions/fragment_moves.cpp instructions/groups.cpp instructions/integer.cpp instructions/lowering.cpp
    instructions/matrix_operand.cpp instructions/matrix_product.cpp instructions/mbarrier.cpp instructions/memory.cpp
    instructions/move.cpp instructions/polling.cpp instructions/register_count.cpp instructions/register_rows.cpp
    instructions/shared_matrix.cpp
    instructions/specials.cpp instructions/stack.cpp instructions/support.cpp instructions/tensor_copy.cpp
    instructions/tensor_core.cpp instructions/tensor_map.cpp instructions/transfer.cpp instructions/video.cpp
    instructions/warp_wide.cpp instructions/wgmma.cpp instructions/wgmma_registers.cpp
    run/deadlock.cpp run/grid.cpp run/rendezvous.cpp run/scheduler.cpp run/taint.cpp
  PUBLIC ptxkit::isa
  PRIVATE Threads::Threads)
# PTX says where a product and a sum are fused. The rest lets loops over lanes vectorise, and changes no result.
target_compile_options(ptxkit_emulator PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd)
