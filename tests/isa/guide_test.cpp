#include "ptxkit/isa/guide.h"

#include "isa/differential/generator.h"
#include "ptxkit/support/text.h"
#include "support/helpers.h"

namespace ptxkit::test {

TEST_CASE("every opcode has a summary", "[isa]") {
  for (const isa::Form& form : isa::all_forms()) {
    INFO(form.name);
    CHECK(isa::summary_of(form.name).ends_with('.'));
  }
}

// The generator's instructions are those that the differential tests hold to ptxas.
TEST_CASE("completion offers each word of a valid instruction in its turn", "[isa]") {
  differential::Generator generator(1, isa::kNewestVersion);
  for (const isa::Form& form : isa::all_forms()) {
    const differential::Sample sample = generator.valid(form).value();
    const std::string text = sample.text();
    const std::string_view mnemonic = split(text, " \t;").front();
    for (std::size_t dot = mnemonic.find('.'); dot != std::string_view::npos; dot = mnemonic.find('.', dot + 1)) {
      const std::string_view word = split(mnemonic.substr(dot), ".").front();
      INFO(mnemonic << " lacks " << word);
      CHECK(std::ranges::count(isa::next_words(mnemonic.substr(0, dot), sample.platform), word) == 1);
    }
  }
}

TEST_CASE("what completion offers leads to a valid instruction", "[isa]") {
  const isa::Platform hopper{isa::Version::parse("8.7").value(), isa::Target::parse("sm_90a").value()};
  std::mt19937 random(1);
  for (const std::string_view opcode : isa::usable_opcodes(hopper)) {
    std::string mnemonic(opcode);
    for (auto words = isa::next_words(mnemonic, hopper); !words.empty(); words = isa::next_words(mnemonic, hopper))
      mnemonic.append(".").append(words[random() % words.size()]);
    INFO(mnemonic);
    CHECK(!isa::decode(mnemonic, mnemonic, hopper).signatures.empty());
  }
}

}  // namespace ptxkit::test
