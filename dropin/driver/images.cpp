#include "images.h"

#include <fmt/format.h>

#include "abi/exporting.h"
#include "ptxkit/binaries/image.h"
#include "ptxkit/loader/internals.h"
#include "ptxkit/support/files.h"
#include "reports.h"
#include "state.h"

namespace ptxkit::dropin {
namespace {

// As a GPU's driver: the newest that the device can run. Failing that, the oldest, which the emulator may yet run.
const binaries::Module& best_of(std::span<const binaries::Module> modules) {
  const auto merit = [](const binaries::Module& module) {
    const isa::Target target = isa::Target::parse_newer(module.arch).value_or(isa::Target{});
    const bool runs = target.runs_on({emulated().limits.compute_capability});
    return std::tuple(runs, runs ? target.sm : -target.sm, target.reach);
  };
  return *std::ranges::max_element(modules, {}, merit);
}

}  // namespace

std::vector<LinkInput> ptx_in(std::string_view bytes, const std::string& name) {
  std::vector<LinkInput> inputs;
  try {
    const binaries::Image image(bytes);
    if (!image.modules().empty()) {
      const binaries::Module& module = best_of(image.modules());
      const std::string source = std::filesystem::path(module.source).filename();
      const std::string label =
          module.arch.empty() ? name : fmt::format("{}@{}", source.empty() ? name : source, module.arch);
      return {{label, binaries::Image::text_of(module)}};
    }
    for (std::string& text : image.texts_in_cubin()) inputs.push_back({name, std::move(text)});
  } catch (const Error& error) {
    refuse(Result::InvalidKernelImage, fmt::format("cannot load {}: {}", name, error.what()));
  }
  if (!inputs.empty()) return inputs;
  refuse(Result::NoKernelImageForDevice, fmt::format("{} holds no PTX, and the emulator cannot run machine code", name),
         {fmt::format("compile with -arch=sm_{0} or -gencode arch=compute_{0},code=compute_{0}, and without -dlto; in "
                      "CMake, leave -real off CUDA_ARCHITECTURES",
                      emulated().limits.compute_capability),
          "a cubin will do if it was compiled with -lineinfo, which keeps its PTX"});
}

VerifiedModule verified(std::vector<LinkInput> inputs) {
  std::string text = inputs.size() == 1 ? std::move(inputs.front().text) : detail::Internals::link(inputs);
  return detail::Internals::verify_as_driver(SourceFile(inputs.front().name, std::move(text)));
}

std::string contents_of(const char* path) {
  require(std::filesystem::is_regular_file(&at(path)), Result::FileNotFound);
  return read_file(path);
}

JitLog::JitLog(unsigned count, const int* options, void** values) {
  enum Option { WallTime = 2, Information, InformationBytes, Errors, ErrorBytes };
  require(count == 0 || (options != nullptr && values != nullptr));
  for (unsigned index = 0; index < count; ++index) {
    const int option = options[index];
    Text& text = option < Errors ? information_ : errors_;
    if (option == WallTime) values[index] = nullptr;
    if (option == Information || option == Errors) text.room = static_cast<char*>(values[index]);
    if (option == InformationBytes || option == ErrorBytes) {
      text.room_bytes = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(values[index]));
      text.written_bytes = &values[index];
    }
  }
}

void JitLog::Text::set(std::string_view text) const {
  if (room == nullptr || room_bytes == 0) return;
  const size_t bytes = text.copy(room, room_bytes - 1);
  room[bytes] = '\0';
  *written_bytes = reinterpret_cast<void*>(bytes);  // NOLINT(performance-no-int-to-ptr): CUDA's convention.
}

void JitLog::run(const std::function<void()>& body) const {
  information_.set("");
  errors_.set("");
  try {
    body();
  } catch (const Error& error) {
    errors_.set(error.what());
    complain(error);
    const bool is_for_other_gpu =
        !error.diagnostics().empty() && error.diagnostics().front().rule == "unsupported-platform";
    throw Refusal{is_for_other_gpu ? Result::NoKernelImageForDevice : Result::InvalidPtx};
  }
}

}  // namespace ptxkit::dropin
