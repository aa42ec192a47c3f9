// Modules, which belong to a context, and libraries, which get a module in each context that uses them.
#include "modules.h"

#include <algorithm>

#include "allocations.h"
#include "calls.h"
#include "images.h"
#include "ptxkit/binaries/image.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

struct ContextModule {
  CUmodule handle{};
  CUcontext context{};
  CUlibrary library{};
  VerifiedModule source;
  Module loaded;
  std::map<std::string, CUfunction, std::less<>> functions = {};
  std::map<std::string, AllocationPointer, std::less<>> variables = {};
};

struct Library {
  CUlibrary handle{};
  VerifiedModule source;
  bool has_managed = false;
  std::map<CUcontext, CUmodule> modules = {};
  std::map<std::string, CUfunction, std::less<>> kernels = {};
};

Table<ContextModule> all_modules;
Table<Library> all_libraries;
Table<Function> all_functions;

const isa::Module& code_of(const VerifiedModule& source) { return detail::Internals::file_of(source).module; }

bool is_kernel(const isa::Function* function) {
  return function != nullptr && function->is_entry && function->is_defined;
}

std::vector<std::string> kernels_in(const VerifiedModule& source) {
  std::vector<std::string> names;
  for (const isa::Function& function : code_of(source).functions) {
    if (is_kernel(&function)) names.emplace_back(function.name);
  }
  return names;
}

// The host may get a variable's address from a kernel too, so all are made known at once.
ContextModule& add_module(const VerifiedModule& source, CUcontext context, CUlibrary library) {
  ContextModule& module = *all_modules.add({{}, context, library, source, emulated().device.load(source)});
  const isa::Module& code = code_of(source);
  for (const isa::Variable& variable : code.variables) {
    const bool is_for_host = variable.space == Space::Global || variable.space == Space::Const;
    if (variable.owner != kNone || !variable.is_defined || !is_for_host || variable.size == 0) continue;
    const std::string name(code.name_of(variable));
    Buffer<std::byte> memory = module.loaded.global<std::byte>(name);
    const Address address = memory.data().address();
    const auto kind =
        code.syntax_of(variable).attributes.managed ? Allocation::Kind::Managed : Allocation::Kind::Device;
    add_variable({.kind = kind,
                  .address = address,
                  .bytes = variable.size,
                  .context = context,
                  .variable = name,
                  .memory = std::move(memory)});
    module.variables[name] = allocation_at(address);
  }
  return module;
}

void retire(const ContextModule& module) {
  for (const auto& [name, function] : module.functions) all_functions.erase(function);
  for (const auto& [name, variable] : module.variables) release(*variable);
}

// A managed variable has one address in all contexts, so its module belongs to none.
ContextModule& module_of(CUlibrary handle) {
  Library& library = all_libraries[handle];
  const CUcontext context = library.has_managed ? CUcontext{} : current_context_handle();
  CUmodule& module = library.modules[context];
  if (!all_modules.has(module)) JitLog().run([&] { module = add_module(library.source, context, handle).handle; });
  return all_modules[module];
}

CUfunction function_in(ContextModule& module, const char* name) {
  if (const auto known = module.functions.find(&at(name)); known != module.functions.end()) return known->second;
  require(is_kernel(code_of(module.source).find_function(name)), Result::SymbolNotFound);
  Function function{.name = name,
                    .module = module.handle,
                    .kernel = module.loaded.untyped_kernel(name),
                    .target = code_of(module.source).platform.target.sm};
  if (module.library != CUlibrary{}) {
    CUfunction kernel{};
    get_kernel(&kernel, module.library, name);
    function.chosen = all_functions[kernel].chosen;
  }
  return module.functions[name] = all_functions.add(std::move(function))->handle;
}

void load_into_context(CUmodule* module, std::string_view image, const std::string& name, const JitLog& log) {
  require(module != nullptr);
  log.run([&] { *module = add_module(verified(ptx_in(image, name)), current_context()->handle, {}).handle; });
}

void add_library(CUlibrary* library, std::string_view image, const std::string& name, const JitLog& log) {
  require(library != nullptr);
  log.run([&] { *library = all_libraries.add({{}, verified(ptx_in(image, name))})->handle; });
  const isa::Module& code = code_of(all_libraries[*library].source);
  all_libraries[*library].has_managed = std::ranges::any_of(
      code.variables, [&](const isa::Variable& each) { return code.syntax_of(each).attributes.managed; });
}

std::string_view image_of(const void* start) { return binaries::image_at(&at(static_cast<const char*>(start))); }

}  // namespace

Function& function_of(CUfunction handle) {
  Function& function = all_functions[handle];
  return function.kernel ? function : all_functions[function_in(module_of(function.library), function.name.c_str())];
}

void forget_modules(CUcontext context) {
  all_modules.erase_if([&](const ContextModule& module) {
    if (module.context == context) retire(module);
    return module.context == context;
  });
}

void load_module_with_options(CUmodule* module, const void* image, unsigned count, int* options, void** values) {
  load_into_context(module, image_of(image), "<module>", {count, options, values});
}

void load_module(CUmodule* module, const void* image) { load_module_with_options(module, image, 0, nullptr, nullptr); }

void load_module_file(CUmodule* module, const char* path) { load_into_context(module, contents_of(path), path, {}); }

void unload_module(CUmodule module) {
  require(all_modules[module].library == CUlibrary{}, Result::NotPermitted);
  wait_for_all();
  retire(all_modules[module]);
  all_modules.erase(module);
}

void get_loading_mode(int* mode) {
  constexpr int kLazy = 2;
  at(mode) = kLazy;
}

void get_function(CUfunction* function, CUmodule module, const char* name) {
  at(function) = function_in(all_modules[module], name);
}

void count_functions(unsigned* count, CUmodule module) { at(count) = kernels_in(all_modules[module].source).size(); }

void list_functions(CUfunction* functions, unsigned room, CUmodule module) {
  const std::vector<std::string> names = kernels_in(all_modules[module].source);
  for (size_t index = 0; index < std::min<size_t>(room, names.size()); ++index)
    get_function(&at(functions) + index, module, names[index].c_str());
}

void get_variable(Address* address, size_t* bytes, CUmodule module, const char* name) {
  const auto& variables = all_modules[module].variables;
  const auto found = variables.find(&at(name));
  require(found != variables.end(), Result::SymbolNotFound);
  set_if_asked(address, found->second->address);
  set_if_asked(bytes, found->second->bytes);
}

void load_library(CUlibrary* library, const void* image, int* options, void** values, unsigned count, int*, void**,
                  unsigned) {
  add_library(library, image_of(image), "<module>", {count, options, values});
}

void load_library_file(CUlibrary* library, const char* path, int* options, void** values, unsigned count, int*, void**,
                       unsigned) {
  add_library(library, contents_of(path), path, {count, options, values});
}

void unload_library(CUlibrary library) {
  wait_for_all();
  for (const auto& [name, kernel] : all_libraries[library].kernels) all_functions.erase(kernel);
  all_modules.erase_if([&](const ContextModule& module) {
    if (module.library == library) retire(module);
    return module.library == library;
  });
  all_libraries.erase(library);
}

void get_kernel(CUfunction* kernel, CUlibrary handle, const char* name) {
  Library& library = all_libraries[handle];
  require(is_kernel(code_of(library.source).find_function(&at(name))), Result::SymbolNotFound);
  if (!library.kernels.contains(name))
    library.kernels[name] = all_functions.add({.name = name, .library = handle})->handle;
  at(kernel) = library.kernels[name];
}

void count_kernels(unsigned* count, CUlibrary library) { at(count) = kernels_in(all_libraries[library].source).size(); }

void list_kernels(CUfunction* kernels, unsigned room, CUlibrary library) {
  const std::vector<std::string> names = kernels_in(all_libraries[library].source);
  for (size_t index = 0; index < std::min<size_t>(room, names.size()); ++index)
    get_kernel(&at(kernels) + index, library, names[index].c_str());
}

void get_library_module(CUmodule* module, CUlibrary library) { at(module) = module_of(library).handle; }

void get_library_variable(Address* address, size_t* bytes, CUlibrary library, const char* name) {
  get_variable(address, bytes, module_of(library).handle, name);
}

void get_managed_variable(Address* address, size_t* bytes, CUlibrary library, const char* name) {
  const auto& variables = module_of(library).variables;
  require(variables.contains(&at(name)) && variables.find(name)->second->is_on_host(), Result::SymbolNotFound);
  get_library_variable(address, bytes, library, name);
}

void get_kernel_function(CUfunction* function, CUfunction kernel) { at(function) = function_of(kernel).handle; }

void get_kernel_library(CUlibrary* library, CUfunction kernel) {
  at(library) = all_libraries[all_functions[kernel].library].handle;
}

void get_function_name(const char** name, CUfunction function) { at(name) = all_functions[function].name.c_str(); }

}  // namespace ptxkit::dropin
