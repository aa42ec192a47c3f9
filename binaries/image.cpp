// This goes into a shared library, which the static libelf cannot. So it reads a cubin's section table by <elf.h>.
#include "ptxkit/binaries/image.h"

#include <elf.h>

#include <algorithm>

#include "bytes.h"
#include "elf_file.h"
#include "fatbin.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/diagnostics/source.h"
#include "unpack.h"

namespace ptxkit::binaries {
namespace {

constexpr std::string_view kWrapperMagic = "\xb1\x43\x62\x46";
constexpr std::string_view kCubin = "the cubin";

template <typename Record>
Record record_from(const char* start, std::size_t offset) {
  return record_at<Record>({start + offset, sizeof(Record)}, 0, {});
}

std::size_t size_of_cubin(const char* start) {
  const auto header = record_from<Elf64_Ehdr>(start, 0);
  // Its tables come last.
  return std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                  header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
}

// ptxas keeps each line with a NUL after it, and leaves out comments, .loc and .file.
std::vector<std::string> texts_in(std::string_view cubin) {
  const auto header = record_at<Elf64_Ehdr>(cubin, 0, kCubin);
  if (header.e_machine != EM_CUDA) throw Unreadable("it is an ELF file for the host, not a cubin");
  const auto section = [&](std::size_t index) {
    return record_at<Elf64_Shdr>(cubin, header.e_shoff + index * sizeof(Elf64_Shdr), kCubin);
  };
  const auto contents_of = [&](const Elf64_Shdr& each) {
    return bytes_at(cubin, each.sh_offset, each.sh_size, kCubin);
  };
  const std::string_view names = contents_of(section(header.e_shstrndx));
  std::vector<std::string> texts;
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr each = section(index);
    if (!names.substr(std::min<std::size_t>(each.sh_name, names.size())).starts_with(".nv_debug_ptx_txt")) continue;
    std::ranges::replace(texts.emplace_back(contents_of(each)), '\0', '\n');
  }
  return texts;
}

}  // namespace

std::string_view image_at(const void* start) {
  constexpr std::size_t kMagicBytes = 4;
  constexpr std::size_t kWrappedAt = 8;
  constexpr std::size_t kHeaderSizeAt = 6;
  constexpr std::size_t kEntriesSizeAt = 8;
  const auto* bytes = static_cast<const char*>(start);
  const std::string_view magic(bytes, strnlen(bytes, kMagicBytes));
  if (magic == kWrapperMagic) return image_at(record_from<const void*>(bytes, kWrappedAt));
  if (magic == kElfMagic) return {bytes, size_of_cubin(bytes)};
  if (magic != kFatbinMagic) return bytes;
  return {bytes, record_from<std::uint16_t>(bytes, kHeaderSizeAt) + record_from<std::uint64_t>(bytes, kEntriesSizeAt)};
}

Image::Image(std::string_view bytes) {
  const Module whole{.payload = {bytes, Payload::Encoding::Plain, bytes.size()}, .size = bytes.size()};
  if (!bytes.starts_with(kFatbinMagic)) {
    (bytes.starts_with(kElfMagic) ? cubins_ : modules_).push_back(whole);
    return;
  }
  for_each_fatbin(bytes, [&](std::vector<Entry> entries) {
    for (Entry& entry : entries) {
      if (entry.module.payload.unpacked_size > kMaxSourceBytes)
        throw LimitExceeded(fmt::format("it holds a module of over {} MiB", kMaxSourceBytes >> 20));
      if (entry.kind == EntryKind::Ptx)
        modules_.push_back(std::move(entry.module));
      else if (entry.kind == EntryKind::Elf)
        cubins_.push_back(std::move(entry.module));
    }
  });
}

std::string Image::text_of(const Module& module) { return unpack(module); }

std::vector<std::string> Image::texts_in_cubin() const {
  for (const Module& cubin : cubins_) {
    if (std::vector<std::string> texts = texts_in(unpack_bytes(cubin)); !texts.empty()) return texts;
  }
  return {};
}

}  // namespace ptxkit::binaries
