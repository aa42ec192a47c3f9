// What only the stand-in can show: other drivers and GPUs.
#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

VerifiedModule empty_module(std::string_view target = "sm_75", std::string_view version = "7.0") {
  return verify(module_with(".visible .global .u32 g;\n.visible .entry k() { ret; }", target, version));
}

}  // namespace

TEST_CASE_METHOD(DriverWatch, "a driver that cannot start says why", "[standin]") {
  standin->failing_call = "cuInit";
  for (const auto& [code, cause] : {std::pair(34, "the toolkit's stub"),
                                    {100, "sees no GPU"},
                                    {803, "different versions"},
                                    {12345, "error 12345"}}) {
    standin->failure = code;
    check_contains(message_of<DeviceUnavailable>([] { Device::cuda(); }), cause);
  }
}

TEST_CASE_METHOD(DriverWatch, "each error of a capture is explained", "[standin]") {
  standin->failing_call = "cuCtxSynchronize";
  for (standin->failure = 900; standin->failure <= 908; ++standin->failure) {
    const std::string message = message_of<DriverError>([] { Device::cuda().synchronize(); });
    check_contains(message, "CAPTURE");
    check_contains(message, "captur");
  }
}

TEST_CASE("the faults of kernels are the results that cuda.h lays to a running kernel", "[standin]") {
  std::vector<int> faults;
  for (int code = 0; code < 1000; ++code) {
    if (DriverError("", code).is_kernel_fault()) faults.push_back(code);
  }
  CHECK(faults == std::vector{700, 702, 710, 714, 715, 716, 717, 718, 719, 721});
}

TEST_CASE_METHOD(DriverWatch, "a module that is too new or for another GPU is refused before the driver", "[standin]") {
  standin->driver_version = 12060;
  const Device device = Device::cuda();
  check_contains(message_of([&] { (void)device.load(empty_module("sm_80", "8.6")); }),
                 "needs a driver for CUDA 12.7, and this one is for 12.6");
  standin->driver_version = 13000;
  check_contains(message_of([&] { (void)Device::cuda().load(empty_module("sm_100", "8.6")); }),
                 "does not run on sm_90");
  check_never_called("cuModule");
  (void)device.load(empty_module("sm_80", "8.5"));
}

TEST_CASE_METHOD(DriverWatch, "a module that is newer than ptxkit is the driver's to judge", "[standin]") {
  const VerifiedModule newer = verify(".version 12.0\n.target sm_200\n.address_size 64\n.entry k() { twirl; }");
  try {
    (void)Device::cuda().load(newer);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the stand-in refuses it only if it has a ptxas.
  }
  CHECK(std::ranges::count(standin->calls, "cuModuleLoadDataEx") == 1);
}

TEST_CASE_METHOD(DriverWatch, "JIT options go in by value, and the log and time come out", "[standin]") {
  const Module module =
      Device::cuda().load(empty_module(), {.max_registers = 40, .optimization_level = 0, .line_info = true});
  CHECK(standin->jit_options.at(0) == 40);
  CHECK(standin->jit_options.at(7) == 0);
  CHECK(standin->jit_options.at(13) == 1);
  CHECK(!standin->jit_options.contains(9));  // The context chooses the target.
  check_contains(module.jit_report().log, "ptxas");
  CHECK(module.jit_report().time.count() == 0.25);
}

TEST_CASE_METHOD(DriverWatch, "the compiler's error log is part of the error", "[standin]") {
  if (!lint::find_toolkit_program("ptxas")) {
    WARN("skipped: only ptxas can write the log");
    return;
  }
  standin->compute_capability = 91;  // No ptxas knows it.
  const std::string message = message_of<DriverError>([] { (void)Device::cuda().load(empty_module()); });
  check_contains(message, "cuModuleLoadDataEx failed with CUDA_ERROR_INVALID_PTX (218)");
  check_contains(message, "sm_91");
}

TEST_CASE_METHOD(DriverWatch, "a block that outgrows the register file is refused", "[standin]") {
  standin->registers = 128;
  const auto kernel = Device::cuda().load(empty_module()).kernel<void()>("k");
  check_contains(message_of([&] { kernel.launch({.block = 1024}); }), "with 128 registers each only 512 fit");
}

}  // namespace ptxkit::test
