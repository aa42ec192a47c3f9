// The PTX in shared libraries, executables, objects, archives and fatbins.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ptxkit::binaries {

inline constexpr std::uint64_t kMaxUnpackedBytes = std::uint64_t{8} << 30;  ///< Of all the PTX in one binary.
inline constexpr std::size_t kMaxModules = 1 << 16;
inline constexpr std::size_t kMaxConcatenated = 64;     ///< Entries that are compressed as one.
inline constexpr std::size_t kMaxNameBytes = 16 << 10;  ///< Of a source's or a member's name, or ptxas's options.

/// Bytes as they lie in the file.
struct Payload {
  enum class Encoding : std::uint8_t { Plain, Lz4, Zstd, UnknownCompression, Obfuscated };

  std::string_view bytes;
  Encoding encoding = Encoding::Plain;
  std::uint64_t unpacked_size = 0;
};

/// A module that is still packed. It lives no longer than its Binary.
struct Module {
  std::size_t number = 0;   ///< From 1, as in `cuobjdump --list-ptx`.
  std::string name;         ///< Its source, archive member or number, and `arch`: "k.cu@sm_80", "#3@sm_90a".
  std::string arch;         ///< Such as "sm_90a". It may be newer than any that ptxkit knows.
  std::string_view source;  ///< Only -lineinfo and -G record it.
  std::string_view ptxas_options;
  Payload payload;           ///< With `nvcc --concat`, several modules share one.
  std::uint64_t offset = 0;  ///< Of the text in the unpacked payload.
  std::uint64_t size = 0;    ///< With the NUL bytes that pad it.
};

struct Unread {
  std::size_t count = 0;
  std::string_view first_member;  ///< Empty outside an archive.
};

struct Contents {
  std::vector<Module> modules;  ///< By their numbers.
  bool has_device_code = false;
  std::set<std::string_view> members_without_ptx;  ///< Those of an archive that hold only machine code.
  std::map<std::string, Unread> unread;  ///< What is neither PTX nor machine code, by a name such as "LTO-IR".
};

/// Whether it is a library, archive, object, executable or fatbin, by its first bytes. A `.ptx` file never is.
bool is_binary(const std::filesystem::path& path);

class MappedFile;

/// A file that is mapped into memory. Opening it unpacks nothing, and any thread may then use it.
/// Each function throws LimitExceeded, or an Error that names the file and the cause.
class Binary {
 public:
  explicit Binary(const std::filesystem::path& path);
  /// Reads `bytes`, which must outlive it, and opens no file, not even a thin archive's members.
  Binary(std::string name, std::string_view bytes);
  ~Binary();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Contents& contents() const { return contents_; }
  /// The modules without repeats, which linking with -rdc leaves. There is at least one, or it throws why not.
  [[nodiscard]] std::vector<const Module*> distinct_modules() const;
  [[nodiscard]] std::string text_of(const Module& module) const;
  /// "libk.so(k.cu@sm_80)".
  [[nodiscard]] std::string label_of(const Module& module) const;
  /// A sentence on each kind of code that no module stands for.
  [[nodiscard]] std::vector<std::string> remarks() const;

 private:
  void read(std::string_view bytes);
  void read_archive(std::string_view bytes);
  std::string_view map_member(std::string_view name);

  std::string name_;
  std::vector<std::unique_ptr<MappedFile>> files_;  // The file itself, and the members of a thin archive.
  Contents contents_;
};

}  // namespace ptxkit::binaries
