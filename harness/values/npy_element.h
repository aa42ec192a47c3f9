// What the `descr` of an .npy file says of one element.
#pragma once

#include <optional>

#include "ptxkit/harness/value.h"

namespace ptxkit::harness {

struct NpyElement {
  Type type = Type::None;
  /// For what is no single number, such as a complex number or a struct: how many of `type` it is.
  std::optional<std::uint64_t> parts;
  bool is_big_endian = false;
};

/// `text` starts with the descr, a Python string or list. Throws an Error.
NpyElement parse_npy_element(std::string_view text);

/// The descr of an array of `saved_type_of(type)`, without quotes.
std::string npy_descr_of(Type type);

}  // namespace ptxkit::harness
