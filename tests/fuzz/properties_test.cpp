// The fuzzers' targets, on inputs that are the same in every run.
#include <map>

#include "fuzz/mutate.h"
#include "fuzz/targets.h"
#include "fuzz/values.h"
#include "isa/differential/generator.h"
#include "support/helpers.h"
#include "values/numbers.h"

namespace ptxkit::test {
namespace {

using Target = void (*)(std::string_view);

const std::map<std::string, Target> kTargets{{"ptx", fuzz::try_ptx},       {"emulator", fuzz::try_emulator},
                                             {"blocks", fuzz::try_blocks}, {"values", fuzz::try_values},
                                             {"npy", fuzz::try_npy},       {"binary", fuzz::try_binary},
                                             {"expand", fuzz::try_expand}, {"editor", fuzz::try_editor}};

// Unoptimised and sanitized, an input takes fifty times as long. That build tries one in so many of them.
constexpr int kThinning = PTXKIT_THINNING;

std::vector<std::filesystem::path> kept_inputs(const std::string& target) {
  std::vector<std::filesystem::path> files(
      std::filesystem::directory_iterator(kSourceDir / "tests/fuzz/inputs" / target), {});
  std::ranges::sort(files);
  REQUIRE(!files.empty());
  return files;
}

void check_answered(Target target, const std::string& input) {
  INFO(input);
  REQUIRE_NOTHROW(target(input));
}

// Each input has a few mutations, so that most are nearly valid.
void check_mutations(Target target, const std::filesystem::path& path, int count) {
  const std::string original = read_file(path);
  fuzz::Random random(original.size());
  for (count /= kThinning; count-- > 0;) {
    std::string input = fuzz::mutated(fuzz::mutated(original, random), random);
    if (!input.empty() && count % 4 == 0) {
      const std::size_t at = random() % input.size();
      input[at] = static_cast<char>(random());
    }
    check_answered(target, input);
  }
}

harness::Array random_array(Type type, fuzz::Random& random) {
  harness::Array array{type, harness::Shape(random() % 4)};
  for (std::uint64_t& size : array.shape) size = random() % 5;
  // The low bits of a tf32 are no part of its value.
  const std::uint64_t used_bits = type == Type::TF32 ? 0xFFFFE000 : UINT64_MAX;
  while (array.bytes.size() < harness::Array::bytes_for(type, array.shape)) array.append(random() & used_bits);
  return array;
}

}  // namespace

TEST_CASE("the kept inputs get an answer, also when mutated or cut at any byte", "[properties]") {
  for (const auto& [name, target] : kTargets) {
    for (const std::filesystem::path& path : kept_inputs(name)) {
      INFO(path);
      const std::string whole = read_file(path);
      for (std::size_t size = 0; size <= whole.size(); size += kThinning) check_answered(target, whole.substr(0, size));
      check_mutations(target, path, 200);
    }
  }
}

TEST_CASE("mutated PTX gets an answer that lies inside the file, and prints stably", "[properties]") {
  for (const char* folder : {"tests/parser", "tests/isa", "tests/lint", "tests/emulator"}) {
    for (const std::filesystem::path& path : ptx_files(folder)) check_mutations(fuzz::try_ptx, path, 40);
  }
}

TEST_CASE("mutated PTX is formatted stably, and an editor's questions about it get answers", "[properties]") {
  for (const char* folder : {"tests/editor", "tests/parser"}) {
    for (const std::filesystem::path& path : ptx_files(folder)) check_mutations(fuzz::try_editor, path, 30);
  }
}

TEST_CASE("mutated kernels run to their end or to a fault", "[properties]") {
  for (const std::filesystem::path& path : ptx_files("tests/emulator")) check_mutations(fuzz::try_emulator, path, 10);
}

TEST_CASE("the rules take every form of instruction, and its near misses", "[properties]") {
  differential::Generator generator(1, isa::kNewestVersion);
  for (const isa::Form& form : isa::all_forms()) {
    const std::optional<differential::Sample> valid = generator.valid(form);
    REQUIRE(valid);
    for (const differential::Sample& each : {*valid, generator.near_miss(*valid), generator.near_miss(*valid)})
      check_answered(fuzz::try_ptx, differential::Generator::prologue(each.platform) + each.text() + "\n}\n");
  }
}

TEST_CASE("an array of any type reads back from its text and from its .npy file", "[properties]") {
  fuzz::Random random(1);
  for (std::size_t number = 0; number < kTypeInfo.size(); ++number) {
    const auto type = static_cast<Type>(number);
    for (int count = 0; count < 100 && harness::is_number_type(type); ++count) {
      const harness::Array array = random_array(type, random);
      INFO(array.describe() << " = " << array.print(SIZE_MAX));
      REQUIRE_NOTHROW(fuzz::require_text_round_trip(array));
      REQUIRE_NOTHROW(fuzz::require_npy_round_trip(array));
    }
  }
}

}  // namespace ptxkit::test
