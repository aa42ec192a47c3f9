#include "fuzz/values.h"

#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/places.h"
#include "values/parse_value.h"

namespace ptxkit::fuzz {
namespace {

using harness::Array;
using harness::Value;

constexpr std::uint64_t kMostFilledBytes = 1024;

// An empty file without a name in any folder, so that fuzzers can run side by side.
struct ScratchFile {
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile() { close(descriptor); }

  const int descriptor = memfd_create("scratch", MFD_CLOEXEC);
  const std::filesystem::path path = "/proc/self/fd/" + std::to_string(descriptor);
};

void try_value(Value value) {
  const Array& array = value.array;
  if (value.kind == Value::Kind::File) return;
  const std::uint64_t bytes = Array::bytes_for(array.type, array.shape);
  if (bytes > kMostFilledBytes) return;
  value.fill(0);
  require(array.bytes.size() == bytes, "an array has the bytes of its shape");
  require_text_round_trip(array);
}

}  // namespace

void require_text_round_trip(const Array& array) {
  if (array.bytes.empty()) return;
  const std::string text = array.print(SIZE_MAX);
  const std::size_t first_end = std::min(text.find_first_of(",]"), text.size());
  const Array again = harness::parse_argument(std::string(text).insert(first_end, name_of(array.type)), 0).array;
  // Not the bits, as every NaN prints alike.
  require(again.type == array.type && again.shape == array.shape && again.print(SIZE_MAX) == text,
          "an array reads back as it prints");
}

void require_npy_round_trip(const Array& array) {
  const ScratchFile scratch;
  harness::write_npy(scratch.path, array);
  const Array again = harness::read_npy(scratch.path);
  require(again.type == harness::saved_type_of(array.type) && again.shape == array.shape && again.bytes == array.bytes,
          "an array reads back as it is saved");
}

void try_values(std::string_view input) {
  try {
    for (const Value& value : harness::parse_values(input)) try_value(value);
  } catch (const harness::Mistake& mistake) {
    require_inside(input, mistake.span);
  }
  Value argument;
  try {
    argument = harness::parse_argument(std::string(input), 0);
  } catch (const Error&) {
    return;
  }
  try_value(argument);
}

void try_npy(std::string_view input) {
  constexpr std::size_t kMostPrinted = 16;
  const ScratchFile scratch;
  write_file(scratch.path, input, kAnyFile);
  Array array;
  try {
    array = harness::read_npy(scratch.path);
  } catch (const Error&) {
    return;
  }
  require(array.bytes.size() == Array::bytes_for(array.type, array.shape), "an array has the bytes of its shape");
  require(!array.print(kMostPrinted).empty(), "an array prints");
  require_npy_round_trip(array);
}

}  // namespace ptxkit::fuzz
