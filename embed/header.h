// The C++ header that holds a PTX file.
#pragma once

#include <span>

#include "ptxkit/loader/verify.h"

namespace ptxkit::embed {

struct VerifiedVariant {
  std::string name;
  VerifiedModule module;
};

/// Declares `ptx::STEM::kVariants`, and an EmbeddedKernel of each kernel's name beside it.
std::string header_for(const std::filesystem::path& file, std::span<const VerifiedVariant> variants);

}  // namespace ptxkit::embed
