// Each driver call of a whole scenario fails in turn.
#include <set>
#include <thread>

#include "cuda/abi.h"
#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

constexpr int kIllegalAddress = 700;
constexpr std::string_view kPop = "cuCtxPopCurrent_v2";

// Counts the calls that were made before the destructors began.
void use_everything(const standin::State& driver, std::size_t& calls_in_use) {
  const Device device = Device::cuda();
  const Module module = device.load(verify(module_with(".visible .global .u32 g;\n.visible .entry k() { ret; }")));
  const Stream stream = device.create_stream();
  const Event start = device.record(stream);
  const std::array<int, 1> values{};
  const Buffer<int> buffer = device.upload(std::span{values}, stream);
  static std::array<int, 1> host{};
  const Buffer<int> mapped = device.map(std::span{host});
  Buffer<int> variable = module.global<int>("g");
  variable.copy_from(buffer, stream);
  (void)variable.download();
  device.synchronize(stream);
  device.synchronize();
  const auto kernel = module.kernel<void()>("k");
  kernel.launch({.shared_bytes = 100000});
  kernel.launch({.grid = 16, .cluster = 16});
  (void)device.tensor_map(buffer, {.dims = {4}, .box = {16}});
  start.hold_back(stream);
  (void)start.is_done();
  const Event end = device.record();
  (void)end.since(start);
  const CallersGraph graph(stream);
  kernel.launch({.stream = stream});
  calls_in_use = driver.calls.size();
}

struct Outcome {
  std::string error;
  std::vector<std::string> calls;
  std::size_t calls_in_use = 0;
  bool kept_own_context = false;
};

// Runs the scenario on a new thread, to which another library has given a context of its own.
Outcome run_failing(standin::State& driver, std::optional<std::size_t> index) {
  Outcome outcome;
  std::thread([&] {
    int own_context = 0;
    driver_function<int(unsigned)>("cuInit")(0);
    driver_function<int(void*)>("cuCtxPushCurrent_v2")(&own_context);
    driver = {.failing_index = index, .failure = kIllegalAddress};
    try {
      use_everything(driver, outcome.calls_in_use);
    } catch (const Error& error) {
      outcome.error = error.what();
    }
    outcome.calls = driver.calls;
    driver.failing_index.reset();
    void* current = nullptr;
    driver_function<int(void**)>("cuCtxGetCurrent")(&current);
    outcome.kept_own_context = current == &own_context;
  }).join();
  return outcome;
}

// A call that gives something back leaves that one thing when it fails. Asking again could free it twice.
void check_only_its_own_is_left(const standin::State& driver, const Outcome& outcome, std::string_view call) {
  const std::set<std::string_view> destroyers{"cuMemFree_v2", "cuModuleUnload", "cuStreamDestroy_v2",
                                              "cuMemHostUnregister", "cuEventDestroy_v2"};
  CHECK(driver.live.size() == destroyers.count(call));
  CHECK(driver.retained == (call == "cuDevicePrimaryCtxRelease_v2" ? 1 : 0));
  CHECK(driver.contexts_pushed == (call == kPop ? 1 : 0));
  if (call != "cuThreadExchangeStreamCaptureMode") CHECK(driver.modes_changed == 0);
  CHECK(outcome.kept_own_context == (call != kPop));

  std::vector<std::string> expected;
  if (destroyers.contains(call)) expected.emplace_back("cuDevicePrimaryCtxRelease_v2: with handles left");
  std::vector<std::string> violations = driver.violations;
  // A wait that fails has no kernel left to wait for, so what it guarded is freed all the same.
  if (call == "cuEventSynchronize")
    std::erase_if(violations, [](const std::string& each) { return each.ends_with("while a kernel may run"); });
  CHECK(violations == expected);
}

}  // namespace

TEST_CASE_METHOD(DriverWatch, "each call that fails is named, and nothing leaks", "[standin]") {
  const Outcome whole = run_failing(*standin, std::nullopt);
  REQUIRE(whole.error.empty());
  check_only_its_own_is_left(*standin, whole, "");
  // Only a graph's refusal leads to cuUserObjectRelease.
#define PTXKIT_CHECK_IS_CALLED(name, symbol, parameters) \
  CHECK((std::ranges::count(whole.calls, #symbol) > 0) == (std::string_view(#symbol) != "cuUserObjectRelease"));
  PTXKIT_CUDA_FUNCTIONS(PTXKIT_CHECK_IS_CALLED)
  PTXKIT_OPTIONAL_CUDA_FUNCTIONS(PTXKIT_CHECK_IS_CALLED)
#undef PTXKIT_CHECK_IS_CALLED

  for (std::size_t index = 0; index < whole.calls.size(); ++index) {
    const std::string& call = whole.calls[index];
    CAPTURE(index, call);
    const Outcome outcome = run_failing(*standin, index);
    if (index < whole.calls_in_use) {
      check_contains(outcome.error, call + " failed with CUDA_ERROR_ILLEGAL_ADDRESS (700): a kernel accessed");
    } else {
      CHECK(outcome.error.empty());  // Destructors do not throw.
    }
    check_only_its_own_is_left(*standin, outcome, call);
  }
  *standin = {};
}

TEST_CASE_METHOD(DriverWatch, "a call that always fails is named, and nothing leaks", "[standin]") {
  const Outcome whole = run_failing(*standin, std::nullopt);
  std::set<std::string> calls(whole.calls.begin(), whole.calls.begin() + whole.calls_in_use);
  calls.erase(std::string(kPop));
  for (const std::string& call : calls) {
    *standin = {.failing_call = call, .failure = kIllegalAddress};
    std::size_t ignored = 0;
    check_contains(message_of([&] { use_everything(*standin, ignored); }), call + " failed with");
    check_only_its_own_is_left(*standin, {.kept_own_context = true}, call);
  }
}

TEST_CASE_METHOD(DriverWatch, "after a kernel's fault, calls throw and the context is still released", "[standin]") {
  {
    const Device device = Device::cuda();
    const Buffer<int> buffer = device.allocate<int>(1);
    const auto traps = device.load(verify(module_with(".visible .entry traps() { trap; }"))).kernel<void()>("traps");
    const auto run = [&] {
      traps.launch({});
      device.synchronize();
    };
    check_contains(message_of<DriverError>(run), "a kernel trapped or faulted");
    check_contains(message_of<DriverError>([&] { (void)buffer.download(); }),
                   "CUDA is unusable until the process ends");
  }
  CHECK(standin->retained == 0);
  CHECK(standin->contexts_pushed == 0);
  *standin = {};  // The driver refuses to free anything now.
}

}  // namespace ptxkit::test
