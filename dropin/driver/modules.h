#pragma once

#include <optional>

#include "abi/exporting.h"
#include "abi/types.h"
#include "ptxkit/loader/internals.h"

namespace ptxkit::dropin {

/// What a program has set. A library's kernel shares it with its function in each context.
using ChosenAttributes = std::map<FunctionAttribute, int>;

/// A module's function, or a library's kernel, which stands for the function of its name in the current context.
struct Function {
  CUfunction handle{};
  std::string name;
  CUlibrary library{};
  CUmodule module{};
  std::shared_ptr<ChosenAttributes> chosen = std::make_shared<ChosenAttributes>();
  std::optional<UntypedKernel> kernel = {};  ///< Only a module's function has this and the target.
  int target = 0;

  [[nodiscard]] const UntypedKernel& code() const { return at(kernel ? &*kernel : nullptr); }
  [[nodiscard]] const isa::LaunchBounds& bounds() const { return detail::Internals::function_of(code()).bounds; }
  [[nodiscard]] int attribute(FunctionAttribute which) const;
};

/// Takes either kind of handle, and gives a module's function.
Function& function_of(CUfunction handle);

}  // namespace ptxkit::dropin
