#include "instructions/builtins.h"

#include <fmt/format.h>

#include <cstdio>

#include "instructions/call_values.h"
#include "ptxkit/support/text.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {

// One thread in a call.
struct Caller {
  Warp& warp;
  unsigned lane;

  [[nodiscard]] u64 read(u64 address, u32 size) const {
    warp.run.effort += kLaneEffort;
    Addresses addresses{};
    addresses[lane] = address;
    Payload payload;
    Request(warp, Space::Generic, AccessKind::Read, lane_bit(lane), size, addresses).load(payload);
    const auto joined = [&](const auto& rows) { return rows[0][lane] | (size > 4 ? u64{rows[1][lane]} << 32 : 0); };
    if (payload.is_tainted && joined(payload.unwritten) != 0) {
      fail(warp, lane, {kUninitialized, "prints a value from memory that was never written"});
    }
    return joined(payload.words);
  }

  [[nodiscard]] std::string read_text(u64 address, std::size_t most = SIZE_MAX) const {
    if (address == 0) return "(null)";
    std::string text;
    while (text.size() < most) {
      const auto next = static_cast<char>(read(address + text.size(), 1));
      if (next == '\0') break;
      text += next;
    }
    return text;
  }
};

struct Builtin {
  std::string_view name;
  std::size_t arguments;
  u64 (*run)(const Caller& caller, std::span<const u64> arguments);
};

namespace {

// The format and the arguments of one printf. As for a GPU, the host's C library does each conversion.
class Formatter {
 public:
  Formatter(const Caller& caller, std::string_view format, u64 arguments, std::string& output)
      : caller_(caller), rest_(format), next_(arguments), output_(output) {}

  void run() {
    while (!rest_.empty()) rest_.front() == '%' ? convert() : append(take(rest_.find('%')));
  }

  u64 arguments_taken = 0;

 private:
  // More would not be kept.
  static constexpr s64 kMaxField = Block::kMaxOutputBytes;

  void append(std::string_view text) {
    if (output_.size() < Block::kMaxOutputBytes) output_ += text;
  }

  template <typename Value>
  void append(const std::string& specification, Value value) {
    if (output_.size() >= Block::kMaxOutputBytes) return;
    std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
    output_ += text;
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_all(std::string_view characters) { return take(rest_.find_first_not_of(characters)); }
  bool take_if(char wanted) { return rest_.starts_with(wanted) && !take(1).empty(); }

  u64 argument(u32 size) {
    next_ = round_up(next_, size) + size;
    ++arguments_taken;
    return caller_.read(next_ - size, size);
  }

  s64 field() {
    if (take_if('*')) return std::clamp<s64>(static_cast<s32>(argument(4)), -kMaxField, kMaxField);
    s64 value = 0;
    for (const char digit : take_all("0123456789")) value = std::min(value * 10 + (digit - '0'), kMaxField);
    return value;
  }

  void convert() {
    const std::string_view start = rest_;
    take(1);
    std::string specification = fmt::format("%{}", take_all("-+ #0'"));
    if (const s64 width = field(); width != 0) specification += std::to_string(width);
    const s64 precision = take_if('.') ? field() : -1;
    if (precision >= 0) specification += fmt::format(".{}", precision);
    const std::string_view length = take_all("hlzjtL");
    const char kind = rest_.empty() ? '\0' : take(1).front();
    const auto is_one_of = [&](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };

    if (is_one_of("diouxX")) {
      const unsigned bits = length == "hh" ? 8 : length == "h" ? 16 : length.empty() ? 32 : 64;
      const u64 top = argument(bits == 64 ? 8 : 4) << (64 - bits);
      if (is_one_of("di")) return append(specification + "lld", static_cast<long long>(top) >> (64 - bits));
      return append(specification + "ll" + kind, static_cast<unsigned long long>(top) >> (64 - bits));
    }
    const std::string_view whole = start.substr(0, start.size() - rest_.size());
    if (is_one_of("n$") || (is_one_of("cs") && length == "l")) {
      fail(caller_.warp, caller_.lane,
           {kUnsupported, fmt::format("the emulator does not support {} in a format", quote(whole))});
    }
    if (is_one_of("fFeEgGaA")) return append(specification + kind, std::bit_cast<double>(argument(8)));
    if (kind == 'c') return append(specification + kind, static_cast<int>(argument(4)));
    if (kind == 's') return append(specification + kind, caller_.read_text(argument(8), precision).c_str());
    if (kind == 'p') return append(specification + kind, std::bit_cast<const void*>(argument(8)));
    append(kind == '%' ? "%" : whole);
  }

  const Caller& caller_;
  std::string_view rest_;
  u64 next_;
  std::string& output_;
};

u64 print(const Caller& caller, std::span<const u64> arguments) {
  if (arguments[0] == 0) return ~u64{0};
  const std::string format = caller.read_text(arguments[0]);
  Formatter formatter(caller, format, arguments[1], caller.warp.block.output);
  formatter.run();
  return formatter.arguments_taken;
}

u64 fail_assertion(const Caller& caller, std::span<const u64> arguments) {
  fail(caller.warp, caller.lane,
       {.name = kTrap,
        .message = fmt::format("the assertion {} fails at {}:{}, in {}", quote(caller.read_text(arguments[0])),
                               caller.read_text(arguments[1]), static_cast<u32>(arguments[2]),
                               quote(caller.read_text(arguments[3]))),
        .is_assertion = true});
}

u64 allocate(const Caller& caller, std::span<const u64> arguments) {
  const Launch& launch = caller.warp.block.launch;
  const u64 address = launch.heap.allocate(arguments[0], launch.settings.heap_bytes);
  if (address != 0 && caller.warp.observer != nullptr) caller.warp.observer->renew(address, arguments[0]);
  return address;
}

u64 release(const Caller& caller, std::span<const u64> arguments) {
  if (arguments[0] == 0 || caller.warp.block.launch.heap.release(arguments[0])) return 0;
  fail(caller.warp, caller.lane,
       {kOutOfBounds, fmt::format("frees {:#x}, which is not from 'malloc' or is free already", arguments[0])});
}

constexpr auto kBuiltins = std::to_array<Builtin>({
    {"vprintf", 2, print},
    {"__assertfail", 5, fail_assertion},
    {"malloc", 1, allocate},
    {"free", 1, release},
});

}  // namespace

const Builtin* find_builtin(std::string_view name, std::size_t arguments) {
  const auto* found = std::ranges::find(kBuiltins, name, &Builtin::name);
  return found != kBuiltins.end() && found->arguments == arguments ? found : nullptr;
}

void call_builtin(Warp& warp, const Builtin& builtin, const CallSite& site, Mask lanes) {
  const CallValues values(warp, site.arguments, lanes);
  PerLane<u64> results{};
  std::vector<u64> arguments(builtin.arguments);
  for (const unsigned lane : Each{lanes}) {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const std::optional<u64> number = values.number(index, lane);
      if (!number)
        fail(warp, lane,
             {kUninitialized, fmt::format("passes {} a value that was never written", quote(builtin.name))});
      arguments[index] = *number;
    }
    warp.run.effort += kLaneEffort;
    results[lane] = builtin.run({warp, lane}, arguments);
  }
  CallValues(results).deliver(warp, site.results, lanes);
}

}  // namespace ptxkit::emulator
