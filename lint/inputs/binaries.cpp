#include "inputs/binaries.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <set>

#include "identity.h"
#include "ptxkit/support/process.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

// ELF, archive, thin archive, fatbin.
constexpr std::array<std::string_view, 4> kMagics{"\177ELF", "!<arch>\n", "!<thin>\n", "\x50\xed\x55\xba"};

constexpr std::array<std::string_view, 7> kNumericOptions{
    "-regUsageLevel", "-maxrregcount", "-maxntid", "-minnctapersm", "-O", "-opt-level", "-register-usage-level"};

// Only what changes a kernel's resources is passed on to ptxas: the rest is the file's word, and could name any path.
Build build_from(std::string_view options) {
  Build build;
  const std::vector<std::string_view> words = split(options, " =");
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at].substr(words[at].starts_with("--") ? 1 : 0);
    const std::string_view next = at + 1 < words.size() ? words[at + 1] : "";
    std::uint32_t number = 0;
    const bool has_number = std::from_chars(next.begin(), next.end(), number).ec == std::errc{} &&
                            next.find_first_not_of("0123456789,") == std::string_view::npos;
    if (has_number && std::ranges::count(kNumericOptions, word) > 0) {
      build.ptxas_options.push_back(fmt::format("{}={}", words[at], next));
      if (word == "-maxrregcount" && number > 0) build.max_registers = number;
    } else if (word == "-maxrregcount" && (next == "archmin" || next == "archmax")) {
      build.ptxas_options.push_back(fmt::format("{}={}", words[at], next));
      // As ptxas 13.0 takes them, for every GPU.
      build.max_registers = next == "archmin" ? 32 : 255;
    } else if (matches("-O[0-4]", std::string(word)) || word == "-g") {
      build.ptxas_options.emplace_back(word);
    } else if (word == "-compile-only" || word == "-c") {
      build.ptxas_options.emplace_back("-c");
      build.levels = {{"unresolved-extern", Level::Allow}};  // The device linker sees to those.
    }
  }
  return build;
}

// Reads the output of `cuobjdump --dump-ptx`: sections, each with a title, `key = value` lines, and then its text.
class DumpReader {
 public:
  DumpReader(const fs::path& path, Binary& binary) : path_(path), binary_(binary) {}

  void read(std::string_view piece) {
    unpacked_ += piece.size();
    if (unpacked_ > kMaxUnpackedBytes) exceed(fmt::format("it unpacks to over {} GiB", kMaxUnpackedBytes >> 30));
    while (!piece.empty()) {
      const std::size_t length = std::min(piece.find('\n'), piece.size() - 1) + 1;
      text_ += piece.substr(0, length);
      piece.remove_prefix(length);
      if (text_.size() > kMaxSourceBytes)
        exceed(fmt::format("it holds a module of over {} MiB", kMaxSourceBytes >> 20));
      if (text_.back() == '\n') end_line();
    }
  }

  void end_section() {
    if (std::exchange(state_, State::Outside) == State::Text) {
      ++count_;
      // A library that was linked with -rdc may hold a module twice.
      if (seen_.insert(digest(text_, 16) + fields_["ptxasOptions"]).second) add_module();
    }
    text_.clear();
    line_start_ = 0;
    fields_.clear();
  }

 private:
  enum class State : std::uint8_t { Outside, Fields, Text };

  [[noreturn]] void exceed(std::string message) const {
    throw Error("a limit was exceeded",
                {{.rule = std::string(kLimitExceeded), .message = std::move(message), .file = path_.string()}});
  }

  void end_line() {
    const std::string_view line = std::string_view(text_).substr(line_start_, text_.size() - line_start_ - 1);
    const bool is_title = line.starts_with("Fatbin ") && line.ends_with(" code:");
    if (is_title || (line.starts_with("member ") && line.ends_with(':'))) return start_section(std::string(line));
    if (state_ == State::Fields && line.empty()) state_ = State::Text;
    if (const std::size_t equals = line.find(" = "); state_ == State::Fields && equals != std::string_view::npos)
      fields_[std::string(line.substr(0, equals))] = line.substr(equals + 3);
    // The empty line after the fields is the module's first.
    if (state_ != State::Text) text_.clear();
    line_start_ = text_.size();
  }

  void start_section(std::string title) {
    text_.resize(line_start_);
    end_section();
    if (title.starts_with("member ")) {
      title.pop_back();
      member_ = title.substr(title.rfind(':') + 1);
    } else if (title == "Fatbin ptx code:") {
      state_ = State::Fields;
      members_with_ptx_.insert(member_);
      binary_.members_without_ptx.erase(member_);
    } else if (!member_.empty() && !members_with_ptx_.contains(member_)) {
      binary_.members_without_ptx.insert(member_);
    }
  }

  void add_module() {
    // Only -lineinfo and -G record the source's name. The number is that of `cuobjdump --list-ptx`.
    const std::string& source = fields_["identifier"];
    const fs::path name = !source.empty() ? source : !member_.empty() ? member_ : fmt::format("#{}", count_);
    binary_.modules.push_back({fmt::format("{}@{}", name.filename().string(), fields_["arch"]),
                               isa::Target::parse(fields_["arch"]), build_from(fields_["ptxasOptions"]),
                               binary_.folder.write(std::to_string(count_), text_)});
  }

  const fs::path& path_;
  Binary& binary_;
  State state_ = State::Outside;
  std::string text_;  // The section's text so far, and then the line being read.
  std::size_t line_start_ = 0;
  std::map<std::string, std::string> fields_;
  std::string member_;
  std::set<std::string> members_with_ptx_;
  std::set<std::string> seen_;
  std::size_t count_ = 0;
  std::uint64_t unpacked_ = 0;
};

std::string why_unpacking_failed(const ProcessResult& run) {
  switch (run.end) {
    case ProcessResult::End::NotStarted: return "could not be started: " + std::generic_category().message(run.code);
    case ProcessResult::End::TimedOut: return "timed out; see --ptxas-timeout";
    case ProcessResult::End::Signalled: return fmt::format("crashed: {}", strsignal(run.code));
    case ProcessResult::End::Exited: break;
  }
  return fmt::format("failed with exit status {}: {}", run.code, quote(run.output.substr(0, run.output.find('\n'))));
}

}  // namespace

bool is_binary(const fs::path& path) {
  std::error_code ignored;
  if (path.extension() == ".ptx" || path == "-" || !fs::is_regular_file(path, ignored)) return false;
  std::string start(8, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  return std::ranges::any_of(kMagics, [&](std::string_view magic) { return start.starts_with(magic); });
}

std::shared_ptr<const Binary> unpack(const fs::path& path, std::chrono::milliseconds timeout) {
  const std::optional<fs::path> cuobjdump = find_toolkit_program("cuobjdump");
  if (!cuobjdump) {
    throw Error(fmt::format(
        "{} is a binary, and reading its PTX needs cuobjdump, which was not found; install it from the CUDA toolkit, "
        "and put it on the PATH or set CUDA_HOME",
        path.string()));
  }
  auto binary = std::make_shared<Binary>();
  DumpReader reader(path, *binary);
  // An absolute path cannot pass for an option.
  const ProcessResult run = run_process({*cuobjdump, "--dump-ptx", "--all-fatbin", fs::absolute(path)}, timeout,
                                        [&](std::string_view piece) { reader.read(piece); });
  if (run.output.find("does not contain device code") != std::string::npos && binary->modules.empty())
    throw Error(fmt::format("{} holds no PTX; cuobjdump finds no CUDA code in it at all", path.string()));
  if (!run.succeeded())
    throw Error(fmt::format("cannot read the PTX in {}: cuobjdump {}", path.string(), why_unpacking_failed(run)));
  reader.end_section();
  if (binary->modules.empty()) {
    throw Error(fmt::format(
        "{} holds no PTX; have nvcc keep it, with -arch=sm_90 or -gencode arch=compute_90,code=compute_90, or in "
        "CMake with an architecture that does not end in -real",
        path.string()));
  }
  return binary;
}

}  // namespace ptxkit::lint
