// A kernel's printf against the host's, which gets the same format and values of the types that C asks for.
#include <cmath>
#include <cstdio>
#include <cstring>

#include "ptxkit/ptxkit.h"
#include "ptxkit/support/text.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

class Printer {
 public:
  template <typename... Values>
  std::string on_device(const std::string& format, Values... values) {
    std::vector<char> packed;
    [[maybe_unused]] const auto pack = [&](auto value) {
      packed.resize((packed.size() + 2 * sizeof value - 1) / sizeof value * sizeof value);
      std::memcpy(&packed[packed.size() - sizeof value], &value, sizeof value);
    };
    (pack(values), ...);
    packed.push_back(0);
    Buffer<char> text = upload_text(format);
    Buffer<char> arguments = device_.upload(std::span{packed});
    printed_.clear();
    kernel_.launch({.grid = 1, .block = 1}, text, arguments);
    return printed_;
  }

  Buffer<char> upload_text(const std::string& text) const {
    return device_.upload(std::span{text.c_str(), text.size() + 1});
  }

  template <typename... Values>
  static std::string on_host(const std::string& format, Values... values) {
    std::string text(std::snprintf(nullptr, 0, format.c_str(), values...), '\0');
    std::snprintf(text.data(), text.size() + 1, format.c_str(), values...);
    return text;
  }

  template <typename... Values>
  void compare(const std::string& format, Values... values) {
    INFO(format);
    REQUIRE(on_device(format, values...) == on_host(format, values...));
  }

 private:
  std::string printed_;
  Device device_ = Device::cpu({.threads = 1, .print = [this](std::string_view text) { printed_ += text; }});
  Kernel<void(char*, char*)> kernel_ = device_
                                           .load(verify(module_with(R"(
    .extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
    .entry k(.param .u64 format, .param .u64 values) {
      .reg .u64 %format, %values;  .reg .b32 %count;
      ld.param.u64 %format, [format];  ld.param.u64 %values, [values];
      call (%count), vprintf, (%format, %values);
    })")))
                                           .kernel<void(char*, char*)>("k");
};

// Each set of flags, with each kind of width and precision.
std::vector<std::string> conversion_starts() {
  std::vector<std::string> starts;
  for (unsigned chosen = 0; chosen < 32; ++chosen) {
    std::string flags = "%";
    for (unsigned at = 0; at < 5; ++at) flags.append(chosen >> at & 1, "-+ #0"[at]);
    for (const std::string_view rest : split("1 12 . .0 .3 12. 12.1 9.20", " "))
      starts.push_back(flags + std::string(rest));
    starts.push_back(flags);
  }
  return starts;
}

}  // namespace

TEST_CASE("printf has C's flags, widths, precisions, lengths and conversions", "[emulator]") {
  Printer printer;
  const Buffer<char> word = printer.upload_text("kernel");
  for (const std::string& start : conversion_starts()) {
    const auto repeated = [&](int times, const std::string& end) {
      std::string format;
      while (times-- > 0) format.append(start).append(end).append("|");
      return format;
    };
    for (const char kind : std::string_view("diouxX")) {
      for (const std::string length : {"", "h", "hh"})
        printer.compare(repeated(5, length + kind), 0, 5, -1, 0x18080, INT32_MIN);
      for (const std::string length : {"l", "ll", "z", "j", "t"})
        printer.compare(repeated(3, length + kind), 0LL, -7LL, INT64_MIN);
    }
    for (const char kind : std::string_view("fFeEgGaA")) {
      printer.compare(repeated(9, {kind}), 0.0, -0.0, 2.5, -1.0 / 3, 999999.5, 1e22, 5e-324, -HUGE_VAL, std::nan(""));
    }
    printer.compare(repeated(3, "c"), int{'a'}, 0, 0x1FF);
    printer.compare(repeated(2, "p"), static_cast<void*>(nullptr), static_cast<void*>(&printer));
    REQUIRE(printer.on_device(start + "s", DevicePtr<const char>(word).address()) ==
            Printer::on_host(start + "s", "kernel"));
  }
  for (const int field : {-12, -1, 0, 3, 5000})
    printer.compare("%*d|%.*f|%0*.*x|100%%", field, 7, field, 0.1, field, field, 255);
  printer.compare("%d %lf %c %lld", 1, 2.0, int{'3'}, 4LL);
  check_contains(message_of<KernelFault>([&] { printer.on_device("%1$d", 1); }), "'%1$' in a format");
}

}  // namespace ptxkit::test
