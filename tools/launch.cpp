#include "launch.h"

#include "progress.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/harness/call.h"
#include "ptxkit/harness/choose.h"
#include "ptxkit/harness/operations.h"
#include "ptxkit/loader/internals.h"
#include "ptxkit/support/text.h"

namespace ptxkit::tools {
namespace {

constexpr std::size_t kMostPrinted = 256;

Device open_device(const DeviceChoice& choice, Progress& progress) {
  CpuOptions options = choice.cpu;
  options.on_progress = [&](std::uint64_t done, std::uint64_t total) { progress.set(done, total); };
  options.print = [&](std::string_view text) { progress.print(text); };
  if (choice.counts)
    options.on_counters = [&](const Counters& counters) { progress.print(harness::render_counters(counters)); };
  if (choice.name == "cuda" && choice.counts) throw Error("--counters needs --device cpu");
  if (choice.name == "cuda") return Device::cuda();
  if (choice.name == "cpu" || choice.counts) return Device::cpu(options);
  Device device = Device::best(options);
  write(stderr, fmt::format("running on {}\n", device.info().name));
  return device;
}

int show(const Error& error, int status) {
  show_diagnostics(error.diagnostics());
  if (error.diagnostics().empty()) complain("ptxkit", error.what());
  return status;
}

// What is wrong with the PTX, or with what it does, is a finding, and so is input past a limit. Anything else is a
// wrong call.
template <typename Body>
int run_on(const DeviceChoice& choice, const Body& body) {
  try {
    Progress progress("blocks");
    body(open_device(choice, progress), progress);
    return kClean;
  } catch (const VerifyError& error) {
    return show(error, kFindings);
  } catch (const KernelFault& error) {
    return show(error, kFindings);
  } catch (const LimitExceeded& error) {
    return show(error, kFindings);
  } catch (const DriverError& error) {
    return show(error, error.is_kernel_fault() ? kFindings : kCouldNotRun);
  } catch (const Error& error) {
    return show(error, kCouldNotRun);
  }
}

std::size_t hash_of(const harness::Value& value) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(value.array.bytes.data()), value.array.bytes.size()});
}

std::filesystem::path output_path(const RunRequest& request, std::size_t argument) {
  return std::filesystem::path(request.out) / fmt::format("arg{}.npy", argument);
}

// Before the kernel runs, so that a refusal costs no time and leaves no mixture of old and new results.
void prepare_outputs(const RunRequest& request, std::span<const harness::Value> arguments) {
  std::vector<std::filesystem::path> inputs{request.path};
  for (const harness::Value& value : arguments) inputs.push_back(value.file);
  std::filesystem::create_directories(request.out);
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at].kind != harness::Value::Kind::Scalar) harness::check_npy_output(output_path(request, at), inputs);
  }
}

const isa::Function& kernel_meant(const lint::CheckedFile& file, std::string_view entry) {
  std::vector<std::string_view> symbols;
  for (const isa::Function& function : file.module.functions) {
    if (function.is_entry && function.is_defined) symbols.push_back(function.name);
  }
  const std::string_view symbol = entry.empty() ? entry : harness::symbol_meant(entry, symbols);
  return harness::choose_kernel(file, symbol.empty() ? entry : symbol);
}

}  // namespace

int run_command(const RunRequest& request, const DeviceChoice& choice) {
  return run_on(choice, [&](const Device& device, Progress& progress) {
    harness::Call call{
        .config = {harness::parse_extent(request.grid), harness::parse_extent(request.block), request.shared_bytes},
        .on_warning = [](const Diagnostic& warning) {
          show_diagnostics({&warning, 1});
        }};
    if (!request.cluster.empty()) call.config.cluster = harness::parse_extent(request.cluster);
    call.config.cooperative = request.is_cooperative;
    for (const std::string& text : request.values)
      call.arguments.push_back(harness::parse_argument(text, call.arguments.size()));
    harness::fill_arguments(call, device.info().is_emulator);
    std::vector<std::size_t> before(call.arguments.size());
    std::ranges::transform(call.arguments, before.begin(), hash_of);
    const auto file = std::make_shared<const lint::CheckedFile>(
        harness::read_module(request.path, {request.module, request.entry, device.info()}));
    const VerifiedModule module = detail::Internals::verify(file, {}, file->source.name());
    call.kernel = &kernel_meant(detail::Internals::file_of(module), request.entry);
    if (!request.out.empty()) prepare_outputs(request, call.arguments);

    harness::run_call(device, module, call);
    for (std::size_t at = 0; at < call.arguments.size(); ++at) {
      const harness::Value& value = call.arguments[at];
      if (value.kind == harness::Value::Kind::Scalar) continue;
      if (!request.out.empty()) harness::write_npy(output_path(request, at), value.array);
      if (!value.is_output && hash_of(value) == before[at]) continue;
      progress.print(fmt::format("arg{}: {} = {}\n", at, value.array.describe(), value.array.print(kMostPrinted)));
    }
  });
}

int operation_command(const std::string& name, const std::string& in, const std::string& out,
                      const DeviceChoice& choice) {
  return run_on(choice, [&](const Device& device, Progress&) {
    for (const std::string& unused : harness::run_operation(name, device, in, out))
      write(stderr, fmt::format("warning: {} does not use {}\n", name, quote(unused)));
  });
}

int bench_command(const harness::BenchRequest& request, const std::string& device) {
  const auto open = [&] { return device == "cpu" ? Device::cpu() : Device::cuda(); };
  const auto print = [](std::string_view text) {
    write(stdout, text);
    std::fflush(stdout);
  };
  return harness::run_benchmarks(request, open, print) ? kClean : kFindings;
}

}  // namespace ptxkit::tools
