// The PTX in what a program hands to the CUDA driver: an address, with no size.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ptxkit/binaries/binary.h"

namespace ptxkit::binaries {

/// The bytes of the fatbin, cubin or text that starts there, by its own headers. It looks through nvcc's wrapper.
std::string_view image_at(const void* start);

/// The modules of PTX text, of a fatbin, or of a cubin that was compiled with line information and so carries its PTX.
/// They live no longer than the bytes. Each function throws LimitExceeded, or an Error that names the cause.
class Image {
 public:
  explicit Image(std::string_view bytes);

  /// Alternatives for different GPUs. Only a fatbin's have an `arch`.
  [[nodiscard]] std::span<const Module> modules() const { return modules_; }
  [[nodiscard]] static std::string text_of(const Module& module);
  /// A cubin's texts, which are to be linked; for a fatbin without PTX, those of its first cubin that has any.
  [[nodiscard]] std::vector<std::string> texts_in_cubin() const;

 private:
  std::vector<Module> modules_;
  std::vector<Module> cubins_;
};

}  // namespace ptxkit::binaries
