#include "launchers/loaded_kernels.h"
#include "ptxkit/loader/internals.h"
#include "ptxkit/support/text.h"

namespace ptxkit::kernels {

Library::Library(Device device) : kernels_(std::make_shared<detail::LoadedKernels>(std::move(device))) {}

Library tuned_library(Device device, Tuning tuning) {
  Library library(std::move(device));
  detail::LoadedKernels::of(library).tuning = std::move(tuning);
  return library;
}

VerifiedModule detail::LoadedKernels::verify(const EmbeddedModule& embedded, std::string_view kernel) const {
  bool is_tuned = false;
  const auto from_source = [&] {
    const std::filesystem::path path = tuning.source / embedded.file;
    preprocessor::Settings settings;
    for (const std::string_view setting : split(embedded.variant, " ")) preprocessor::add_setting(settings, setting);
    const preprocessor::Settings constants = preprocessor::expand(SourceFile::read(path), {settings}).constants;
    for (const auto& [name, value] : tuning.settings) {
      if (settings.contains(name)) throw Error(fmt::format("the launcher of {} chooses {} itself", kernel, name));
      if (constants.contains(name)) is_tuned = settings.emplace(name, value).second;
    }
    return ptxkit::detail::Internals::verify(
        std::make_shared<const lint::CheckedFile>(preprocessor::expand(SourceFile::read(path), {settings})), {},
        path.string());
  };
  VerifiedModule module = tuning.source.empty() ? embedded.verify() : from_source();
  if (tuning.on_load) tuning.on_load(kernel, module, is_tuned);
  return module;
}

}  // namespace ptxkit::kernels
