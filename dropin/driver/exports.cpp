// The C functions of libcuda.so.1, and finding them by name.
#include <fmt/format.h>

#include <algorithm>

#include "abi/driver_gaps.h"
#include "allocations.h"
#include "calls.h"
#include "capture.h"
#include "reports.h"

namespace ptxkit::dropin {
namespace {

enum class Needs : std::uint8_t { Nothing, Init, Context, NoCapture };

Result enter_driver(Needs needs, bool is_per_thread, const std::function<void()>& body) {
  // The child of a fork has none of our threads, and maybe a lock that one of them held.
  if (is_forked()) return Result::InitializationError;
  const std::scoped_lock lock(the_lock);
  try {
    HostThread& thread = this_thread();
    thread.default_stream = is_per_thread ? CUstream::PerThread : CUstream::Legacy;
    require(needs == Needs::Nothing || is_initialized(), Result::InitializationError);
    require(needs == Needs::Nothing || !thread.runs_callbacks, Result::NotPermitted);
    if (needs >= Needs::Context) current_context()->require_sound();
    if (needs == Needs::NoCapture) forbid_unsafe_call();
    body();
    return Result::Success;
  } catch (const Refusal& refusal) {
    return refusal.result;
  } catch (const std::bad_alloc&) {
    return Result::MemoryAllocation;
  } catch (const std::exception& error) {
    complain(error.what());
    return Result::Unknown;
  }
}

// Only NVIDIA's own code asks for the driver's private tables. We do not imitate them, and say what to do instead.
void explain_export_table() {
  const std::string caller = Origin::here().caller().filename();
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return caller.starts_with(name); });
  };
  // The compilers go on without.
  if (is({"libnvrtc", "libnvJitLink", "libnvvm"})) return;
  static std::vector<std::string> explained;
  if (std::ranges::count(explained, caller) > 0) return;
  explained.push_back(caller);
  if (is({"libcudart"})) {
    complain(fmt::format("the program loaded NVIDIA's {} by its path, and that runs only on NVIDIA's driver", caller));
  } else if (is({"libcublas", "libcudnn", "libcufft", "libcurand", "libcusolver", "libcusparse", "libcutensor",
                 "libnccl", "libnpp"})) {
    complain(fmt::format("{} cannot run on the emulator: it holds NVIDIA's runtime, which runs only on NVIDIA's driver",
                         caller));
  } else {
    complain(fmt::format("{} has NVIDIA's runtime linked in, which runs only on NVIDIA's driver", caller),
             {"link with -cudart shared; in CMake, set CMAKE_CUDA_RUNTIME_LIBRARY to Shared"});
  }
}

// A fault in work that nobody waited for still counts.
[[gnu::destructor]] void end_process() {
  if (is_forked() || !is_initialized()) return;
  const std::scoped_lock lock(the_lock);
  drain();
  report_leaks({});
}

}  // namespace

extern "C" {

#define PTXKIT_DEFINE_CALL(symbol, is_per_thread, needs, function, ...)             \
  Result symbol(PTXKIT_EACH(PTXKIT_PARAMETER, __VA_ARGS__)) {                       \
    const auto body = [&] { function(PTXKIT_EACH(PTXKIT_ARGUMENT, __VA_ARGS__)); }; \
    return enter_driver(Needs::needs, is_per_thread, std::cref(body));              \
  }
#define PTXKIT_CALL(name, suffix, twin, since, ...) \
  PTXKIT_WITH_TWIN_##twin(PTXKIT_DEFINE_CALL, name##suffix, __VA_ARGS__)
PTXKIT_DRIVER_CALLS(PTXKIT_CALL)
PTXKIT_DRIVER_GAPS(PTXKIT_DEFINE_GAP)

Result cuGetExportTable(const void** table, const Uuid*) {
  return enter_driver(Needs::Nothing, false, [&] {
    at(table) = nullptr;
    explain_export_table();
    throw Refusal{Result::NotSupported};
  });
}
}

namespace {

struct Export {
  std::string_view name;
  int since;                       // 0 for a call that we lack, whose `name` has its suffix.
  std::array<void*, 2> addresses;  // Its own, and its twin's.
};

std::span<const Export> all_exports() {
#define PTXKIT_ADDRESS(symbol, is_per_thread) reinterpret_cast<void*>(&(symbol)),
#define PTXKIT_CALL_ROW(name, suffix, twin, since, ...) \
  {#name, since, {PTXKIT_WITH_TWIN_##twin(PTXKIT_ADDRESS, name##suffix)}},
#define PTXKIT_GAP_ROW(name, twin) {#name, 0, {PTXKIT_WITH_TWIN_##twin(PTXKIT_ADDRESS, name)}},
  static const Export rows[] = {PTXKIT_DRIVER_CALLS(PTXKIT_CALL_ROW) PTXKIT_DRIVER_GAPS(PTXKIT_GAP_ROW)
                                    PTXKIT_CALL_ROW(cuGetExportTable, , none, 3000)};
  return rows;
}

// Signatures that are newer than the one that we have, and the versions that brought them.
constexpr std::array kSuccessors{std::tuple("cuLaunchHostFunc", "cuLaunchHostFunc_v2", 13020)};

}  // namespace

void find_call(const char* symbol, void** address, int version, uint64_t flags, int* status) {
  enum Status { Found, NotFound, TooOld };
  constexpr uint64_t kPerThread = 2;
  require(flags <= kPerThread);
  std::string_view name = &at(symbol);
  for (const auto& [older, newer, since] : kSuccessors) {
    if (name == older && version >= since) name = newer;
  }
  const Export* best = nullptr;
  Status outcome = NotFound;
  for (const Export& row : all_exports()) {
    if (row.name != name) continue;
    outcome = TooOld;
    if (row.since <= version && (best == nullptr || row.since > best->since)) best = &row;
  }
  const bool is_twin = best != nullptr && flags == kPerThread && best->addresses[1] != nullptr;
  at(address) = best != nullptr ? best->addresses[is_twin ? 1 : 0] : nullptr;
  set_if_asked(status, best != nullptr ? Found : outcome);
}

void find_call_v1(const char* symbol, void** address, int version, uint64_t flags) {
  find_call(symbol, address, version, flags, nullptr);
  require(*address != nullptr, Result::SymbolNotFound);
}

}  // namespace ptxkit::dropin
