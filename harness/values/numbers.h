// One number of any PTX type, to and from text.
#pragma once

#include <optional>
#include <string>

#include "ptxkit/parser/types.h"

namespace ptxkit::harness {

bool is_number_type(Type type);

/// `1.5f32` is "1.5" and F32. The type is None if there is no suffix.
struct NumberText {
  std::string_view digits;
  Type type = Type::None;
};
NumberText split_suffix(std::string_view word);

/// Nothing if the text is no number of this type, or is out of its range.
std::optional<std::uint64_t> parse_number(std::string_view digits, Type type);

/// The shortest text that reads back as these bits, without a suffix.
std::string print_number(std::uint64_t bits, Type type);

}  // namespace ptxkit::harness
