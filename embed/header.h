// The C++ header that holds a PTX file.
#pragma once

#include <span>

#include "ptxkit/loader/verify.h"

namespace ptxkit::embed {

struct VerifiedVariant {
  std::string name;
  VerifiedModule module;
};

/// Declares `kVariants` and an EmbeddedKernel for each kernel, in the namespace of `name`, a relative path.
std::string header_for(const std::filesystem::path& name, std::span<const VerifiedVariant> variants);

}  // namespace ptxkit::embed
