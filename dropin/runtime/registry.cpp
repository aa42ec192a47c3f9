#include "registry.h"

#include <dlfcn.h>

#include <cstring>
#include <map>
#include <memory>

#include "entry.h"

namespace ptxkit::dropin::runtime {
namespace {

// As nvcc's fatbinary_section.h has it.
struct Wrapper {
  static constexpr int kLinked = 2;

  int magic;
  int version;
  const char* fatbin;
  const char* const* linked_from;  // Ends with null.
};

struct Fatbin {
  const Wrapper* wrapper;
  CUlibrary library{};
  Result refusal = Result::Success;  // Of its one attempt to load, so that the reason is printed once.
  std::map<void**, const char*> managed = {};
};

struct Symbol {
  Fatbin* fatbin;
  const char* name;
  bool is_kernel;
  CUfunction kernel{};
};

std::mutex registry_lock;
std::map<const void*, Symbol> symbols;

size_t bytes_of(const char* fatbin) {
  struct Header {
    std::uint32_t magic;
    std::uint16_t version, bytes;
    uint64_t entries_bytes;
  } header{};
  std::memcpy(&header, fatbin, sizeof header);
  return header.bytes + header.entries_bytes;
}

// With -rdc, the fatbin has only machine code, and the PTX is in those that it was linked from.
void link_and_load(Fatbin& fatbin) {
  const Wrapper& wrapper = *fatbin.wrapper;
  const auto load = [&](const void* image) {
    check(cuLibraryLoadData(&fatbin.library, image, nullptr, nullptr, 0, nullptr, nullptr, 0));
  };
  if (wrapper.version != Wrapper::kLinked) return load(wrapper.fatbin);
  Dl_info owner{};
  dladdr(&wrapper, &owner);
  CUlinkState link{};
  check(cuLinkCreate_v2(0, nullptr, nullptr, &link));
  const std::shared_ptr<void> destroy(nullptr, [&](void*) { cuLinkDestroy(link); });
  for (const char* const* each = wrapper.linked_from; *each != nullptr; ++each)
    check(cuLinkAddData_v2(link, JitInput::Fatbin, *each, bytes_of(*each), owner.dli_fname, 0, nullptr, nullptr));
  const void* image = nullptr;
  check(cuLinkComplete(link, &image, nullptr));
  load(image);
}

CUlibrary library_of(Fatbin& fatbin) {
  check(fatbin.refusal);
  if (fatbin.library != CUlibrary{}) return fatbin.library;
  try {
    link_and_load(fatbin);
  } catch (const Refusal& refusal) {
    fatbin.refusal = refusal.result;
    throw;
  }
  for (const auto& [pointer, name] : fatbin.managed) {
    check(cuLibraryGetManaged(reinterpret_cast<Address*>(pointer), nullptr, fatbin.library, name));
    symbols[*pointer] = {&fatbin, name, false};
  }
  return fatbin.library;
}

}  // namespace

CUfunction kernel_of(const void* symbol) {
  const std::scoped_lock lock(registry_lock);
  const auto found = symbols.find(symbol);
  if (found == symbols.end()) {
    const auto handle = CUfunction{reinterpret_cast<std::uintptr_t>(symbol)};
    const char* name = nullptr;
    require(cuKernelGetName(&name, handle) == Result::Success, Result::InvalidDeviceFunction);
    return handle;
  }
  Symbol& known = found->second;
  require(known.is_kernel, Result::InvalidDeviceFunction);
  if (known.kernel == CUfunction{})
    require(cuLibraryGetKernel(&known.kernel, library_of(*known.fatbin), known.name) == Result::Success,
            Result::InvalidDeviceFunction);
  return known.kernel;
}

Variable variable_of(const void* symbol) {
  const std::scoped_lock lock(registry_lock);
  const auto found = symbols.find(symbol);
  require(found != symbols.end() && !found->second.is_kernel, Result::InvalidSymbol);
  Variable variable{};
  const Result result =
      cuLibraryGetGlobal(&variable.address, &variable.bytes, library_of(*found->second.fatbin), found->second.name);
  check(result == Result::SymbolNotFound ? Result::InvalidSymbol : result);
  return variable;
}

extern "C" {

Fatbin* __cudaRegisterFatBinary(const Wrapper* wrapper) { return new Fatbin{wrapper}; }

void __cudaRegisterFatBinaryEnd(Fatbin*) {}

// The module stays: the destructors of statics may yet use its managed variables, or wait for its kernels.
void __cudaUnregisterFatBinary(Fatbin* fatbin) {
  const std::scoped_lock lock(registry_lock);
  std::erase_if(symbols, [&](const auto& each) { return each.second.fatbin == fatbin; });
  delete fatbin;
}

// Several units may have the same instance of a template. Any one will do.
void __cudaRegisterFunction(Fatbin* fatbin, const void* on_host, const char*, const char* name) {
  const std::scoped_lock lock(registry_lock);
  symbols.try_emplace(on_host, Symbol{fatbin, name, true});
}

void __cudaRegisterVar(Fatbin* fatbin, const void* on_host, const char*, const char* name) {
  const std::scoped_lock lock(registry_lock);
  symbols.try_emplace(on_host, Symbol{fatbin, name, false});
}

void __cudaRegisterManagedVar(Fatbin* fatbin, void** pointer, const char*, const char* name) {
  const std::scoped_lock lock(registry_lock);
  fatbin->managed[pointer] = name;
}

// Called before the host first touches a managed variable.
char __cudaInitModule(Fatbin* fatbin) {
  const Result result = enter(Needs::Context, false, [&] {
    const std::scoped_lock lock(registry_lock);
    library_of(*fatbin);
  });
  return result == Result::Success ? 1 : 0;
}
}

}  // namespace ptxkit::dropin::runtime
