ptxkit_library(lint
  SOURCES
    context.cpp event_dump.cpp identity.cpp lint.cpp names.cpp
    analysis/call_graph.cpp analysis/definitions.cpp analysis/divergence.cpp analysis/frame.cpp analysis/graphviz.cpp
    analysis/pending.cpp analysis/pressure.cpp analysis/register_hazards.cpp analysis/scenarios.cpp
    analysis/uninitialized.cpp analysis/unrolled_values.cpp
    analysis/order/agents.cpp analysis/order/barriers.cpp analysis/order/events.cpp analysis/order/flags.cpp
    analysis/order/graph.cpp analysis/order/groups.cpp analysis/order/inquiry.cpp analysis/order/lifetimes.cpp
    analysis/order/mbarriers.cpp analysis/order/overlap.cpp analysis/order/proxies.cpp analysis/order/races.cpp
    analysis/order/resources.cpp analysis/order/schedule.cpp analysis/order/timing.cpp analysis/order/witness.cpp
    analysis/walk/arithmetic.cpp analysis/walk/conditions.cpp analysis/walk/executor.cpp
    analysis/walk/executor_calls.cpp analysis/walk/executor_guesses.cpp analysis/walk/executor_memory.cpp
    analysis/walk/executor_signals.cpp analysis/walk/outline.cpp analysis/walk/registers.cpp analysis/walk/relevance.cpp
    analysis/walk/tensor_boxes.cpp analysis/walk/threads.cpp analysis/walk/walk.cpp
    ptxas/assembler.cpp ptxas/toolkit.cpp ptxas/verdicts.cpp
    rules/address_space_mismatch.cpp rules/cluster_exit.cpp rules/divergent_barrier.cpp rules/double_precision_use.cpp
    rules/dump_assembly.cpp rules/dynamic_stack_size.cpp rules/global_memory_race.cpp rules/incomplete_analysis.cpp
    rules/local_memory_use.cpp rules/mbarrier_misuse.cpp rules/misaligned_access.cpp rules/missing_async_wait.cpp
    rules/missing_fence.cpp rules/missing_return.cpp rules/mma_vector_destination.cpp rules/newer_ptx.cpp
    rules/out_of_bounds_access.cpp rules/over_budget.cpp rules/ptxas_warning.cpp rules/read_only_violation.cpp
    rules/register_budget.cpp rules/register_spills.cpp rules/registry.cpp rules/shared_memory_race.cpp
    rules/tensor_memory_misuse.cpp rules/uninitialized_register.cpp rules/unreachable_code.cpp
    rules/unresolved_extern.cpp rules/unused_suppression.cpp rules/unused_value.cpp rules/verbose.cpp
    settings/comments.cpp settings/config.cpp settings/level_map.cpp settings/levels.cpp settings/patterns.cpp
    settings/source_comments.cpp
    reports/baseline.cpp reports/baseline_files.cpp reports/baseline_json.cpp reports/baseline_kernels.cpp
    reports/entries.cpp reports/formats.cpp reports/github.cpp reports/markdown.cpp reports/sarif.cpp
  PUBLIC ptxkit::isa ptxkit::preprocessor
  PRIVATE Threads::Threads nlohmann_json::nlohmann_json)
target_include_directories(ptxkit_lint SYSTEM PRIVATE ${TOML_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})

# Runs over many files and binaries. It stands apart so that the loader, which links the above, needs no libelf.
ptxkit_library(lint_inputs
  SOURCES inputs/batch.cpp inputs/build.cpp inputs/configs.cpp inputs/search.cpp reports/baseline_policy.cpp
  PUBLIC ptxkit::lint
  PRIVATE ptxkit::binaries)
