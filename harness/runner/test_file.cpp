#include "runner/test_file.h"

#include "ptxkit/loader/internals.h"

namespace ptxkit::harness {
namespace {

lint::Options with_ptxas() { return {.ptxas = lint::find_toolkit_program("ptxas")}; }

}  // namespace

TestFile::TestFile(preprocessor::Expanded source, Blocks found)
    : owner(std::make_shared<const lint::CheckedFile>(std::move(source))),
      blocks(std::move(found)),
      verified_(std::async(std::launch::deferred, [this] { return verify(false); })),
      findings_(std::async(std::launch::deferred, [this] { return lint::lint(checked, with_ptxas()).diagnostics; })) {
  for (const isa::Function& function : checked.module.functions) {
    if (function.is_entry && function.is_defined) kernels_.emplace(function.name, &function);
  }
}

VerifiedModule TestFile::verify(bool use_ptxas) const {
  return detail::Internals::verify(owner, use_ptxas ? with_ptxas() : lint::Options{}, checked.source.name());
}

const lint::Assembly& TestFile::assembly_for(isa::Target gpu) const {
  const auto assemble = [this, gpu] { return lint::assemble(checked.module, gpu, with_ptxas(), true); };
  std::unique_lock lock(mutex_);
  const std::shared_future assembly =
      assemblies_.try_emplace(gpu.name(), std::async(std::launch::deferred, assemble)).first->second;
  lock.unlock();
  return assembly.get();
}

const isa::Function& TestFile::kernel(std::string_view name) const {
  const auto found = name.empty() && kernels_.size() == 1 ? kernels_.begin() : kernels_.find(name);
  return found != kernels_.end() ? *found->second : choose_kernel(checked, name);
}

}  // namespace ptxkit::harness
