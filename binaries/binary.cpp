#include "ptxkit/binaries/binary.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <tuple>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "archive.h"
#include "bytes.h"
#include "collector.h"
#include "elf_file.h"
#include "mapped_file.h"
#include "ptxkit/support/text.h"
#include "unpack.h"

namespace ptxkit::binaries {
namespace {

namespace fs = std::filesystem;

constexpr std::array kMagics{kElfMagic, kArchiveMagic, kThinArchiveMagic, kFatbinMagic};

std::string why_there_is_no_ptx(const Contents& contents) {
  std::vector<std::string> unread;
  for (const auto& each : contents.unread) unread.push_back(each.first);
  const std::string only = unread.empty() ? "" : fmt::format(", and ptxkit does not read {}", one_of(unread));
  if (!contents.has_device_code) return unread.empty() ? "; there is no CUDA code in it at all" : only;
  return only +
         "; have nvcc keep it, with -arch=sm_90 or -gencode arch=compute_90,code=compute_90, or in CMake with an "
         "architecture that does not end in -real";
}

}  // namespace

bool is_binary(const fs::path& path) {
  std::error_code ignored;
  if (path.extension() == ".ptx" || path == "-" || !fs::is_regular_file(path, ignored)) return false;
  std::string start(kArchiveMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  return std::ranges::any_of(kMagics, [&](std::string_view magic) { return start.starts_with(magic); });
}

Binary::Binary(const fs::path& path) : name_(path.string()) {
  read(files_.emplace_back(std::make_unique<MappedFile>(path))->bytes());
}

Binary::Binary(std::string name, std::string_view bytes) : name_(std::move(name)) { read(bytes); }

Binary::~Binary() = default;

void Binary::read(std::string_view bytes) {
  try {
    if (bytes.starts_with(kArchiveMagic) || bytes.starts_with(kThinArchiveMagic)) return read_archive(bytes);
    Collector collector(contents_);
    if (bytes.starts_with(kElfMagic)) return collector.add_elf(bytes, {});
    collector.add_fatbins(bytes, {});
  } catch (const Unreadable& cause) {
    throw Error(fmt::format("cannot read the PTX in {}: {}", name_, cause.what()));
  }
}

void Binary::read_archive(std::string_view bytes) {
  Collector collector(contents_);
  for_each_member(bytes, [&](const Member& member) {
    const std::size_t modules_before = contents_.modules.size();
    try {
      const std::string_view object = member.bytes ? *member.bytes : map_member(member.name);
      if (object.starts_with(kElfMagic)) {
        collector.add_elf(object, member.name);
      } else {
        collector.add_unread("a member that is no ELF object", member.name);
      }
    } catch (const Unreadable& cause) {
      throw Unreadable(fmt::format("in the member {}, {}", quote(member.name), cause.what()));
    }
    // A process may have only so many mappings.
    if (!member.bytes && contents_.modules.size() == modules_before) files_.pop_back();
  });
}

std::string_view Binary::map_member(std::string_view name) {
  if (files_.empty()) throw Unreadable("there are no bytes, as the archive is thin");
  try {
    return files_.emplace_back(std::make_unique<MappedFile>(fs::path(name_).parent_path() / name))->bytes();
  } catch (const Error& error) {
    throw Error(fmt::format("{}; it is a member of the thin archive {}", error.what(), name_));
  }
}

std::vector<const Module*> Binary::distinct_modules() const {
  if (contents_.modules.empty()) throw Error(fmt::format("{} holds no PTX{}", name_, why_there_is_no_ptx(contents_)));
  // A module with a size of its own is no repeat, which spares unpacking most.
  std::map<std::uint64_t, std::size_t> with_size;
  for (const Module& module : contents_.modules) ++with_size[module.size];
  std::set<std::tuple<std::string_view, XXH64_hash_t, XXH64_hash_t>> seen;
  const auto is_repeat = [&](const Module& module) {
    try {
      const std::string text = unpack(module);
      const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
      return !seen.emplace(module.ptxas_options, hash.high64, hash.low64).second;
    } catch (const Unreadable&) {
      return false;  // Whoever asks for its text is told.
    }
  };
  std::vector<const Module*> distinct;
  for (const Module& module : contents_.modules) {
    if (with_size[module.size] == 1 || !is_repeat(module)) distinct.push_back(&module);
  }
  return distinct;
}

std::string Binary::text_of(const Module& module) const {
  try {
    return unpack(module);
  } catch (const Unreadable& cause) {
    throw Error(fmt::format("cannot read the PTX in {}: {}", label_of(module), cause.what()));
  }
}

std::string Binary::label_of(const Module& module) const { return fmt::format("{}({})", name_, module.name); }

std::vector<std::string> Binary::remarks() const {
  std::vector<std::string> remarks;
  if (const auto& members = contents_.members_without_ptx; !members.empty()) {
    remarks.push_back(fmt::format("{} of {}, such as {}, had only machine code and went unchecked",
                                  counted(members.size(), "member"), name_, *members.begin()));
  }
  for (const auto& [what, unread] : contents_.unread) {
    remarks.push_back(fmt::format("{} holds {}, which went unread ({}{}{})", name_, what,
                                  counted(unread.count, "place"), unread.first_member.empty() ? "" : ", such as ",
                                  unread.first_member));
  }
  return remarks;
}

}  // namespace ptxkit::binaries
