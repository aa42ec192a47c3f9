#include "fatbin.h"

#include <algorithm>

#include "bytes.h"
#include "ptxkit/diagnostics/limit.h"

namespace ptxkit::binaries {
namespace {

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t entries_size;
};

// A string in an entry's header. Offsets count from the start of the entry.
struct StringField {
  std::uint32_t offset;
  std::uint32_t size;
};

struct EntryHeader {
  EntryKind kind;
  std::uint16_t version;
  std::uint32_t payload_offset;  // For one of several concatenated entries, into what they unpack to.
  std::uint64_t payload_size;    // With its padding.
  std::uint32_t compressed_size;
  std::uint32_t options_offset;  // Of a StringField, or of a ConcatenatedTable; 0 for none.
  std::uint32_t code_version;
  std::uint32_t sm;
  StringField source;
  std::uint64_t flags;
  std::uint64_t obfuscation_key;
  std::uint64_t unpacked_size;
};
static_assert(sizeof(FatbinHeader) == 16 && sizeof(EntryHeader) == 64);

// The headers of the concatenated entries follow it, each with its strings.
struct ConcatenatedTable {
  std::uint32_t count;
  std::uint32_t size;
};

constexpr std::uint16_t kFatbinVersion = 1;
constexpr std::uint64_t kLz4Flag = 1 << 13;
constexpr std::uint64_t kZstdFlag = 1 << 15;
constexpr std::uint64_t kCompressionFlags = 0xF << 12;
constexpr std::uint64_t kArchSpecificFlag = 1 << 20;
constexpr std::uint64_t kFamilySpecificFlag = 1 << 21;

constexpr std::string_view kEntry = "a fatbin entry";

Payload payload_of(const EntryHeader& header, std::string_view padded) {
  using enum Payload::Encoding;
  const std::uint64_t compression = header.flags & kCompressionFlags;
  if (header.obfuscation_key != 0) return {padded, Obfuscated, padded.size()};
  if (compression == 0 && header.unpacked_size == 0) return {padded, Plain, padded.size()};
  if (compression != kLz4Flag && compression != kZstdFlag) return {padded, UnknownCompression, padded.size()};
  return {bytes_at(padded, 0, header.compressed_size, kEntry), compression == kLz4Flag ? Lz4 : Zstd,
          header.unpacked_size};
}

StringField options_of(const EntryHeader& header, std::string_view bytes) {
  return header.options_offset == 0 ? StringField{} : record_at<StringField>(bytes, header.options_offset, kEntry);
}

std::string_view string_at(std::string_view bytes, StringField field) {
  const std::string_view text = bytes_at(bytes, field.offset, field.size, kEntry);
  if (text.size() > kMaxNameBytes)
    throw LimitExceeded(fmt::format("it has a module whose name or options are over {} KiB", kMaxNameBytes >> 10));
  return up_to_nul(text);
}

// `bytes` start with the header, and hold its strings.
Entry entry_of(const EntryHeader& header, std::string_view bytes, const Payload& payload) {
  if (header.kind != EntryKind::Ptx) return {header.kind, {.payload = payload, .size = payload.unpacked_size}};
  const char* suffix = (header.flags & kArchSpecificFlag) != 0     ? "a"
                       : (header.flags & kFamilySpecificFlag) != 0 ? "f"
                                                                   : "";
  return {header.kind,
          {.arch = fmt::format("sm_{}{}", header.sm, suffix),
           .source = string_at(bytes, header.source),
           .ptxas_options = string_at(bytes, options_of(header, bytes)),
           .payload = payload,
           .size = payload.unpacked_size}};
}

// A string is followed by a NUL, and padded to 8 bytes.
std::uint64_t end_of(StringField field) { return (std::uint64_t{field.offset} + field.size + 8) / 8 * 8; }

void add_concatenated(const EntryHeader& outer, std::string_view bytes, const Payload& payload,
                      std::vector<Entry>& entries) {
  const auto table = record_at<ConcatenatedTable>(bytes, outer.options_offset, kEntry);
  if (table.count > kMaxConcatenated)
    throw LimitExceeded(fmt::format("it has over {} entries that are compressed as one", kMaxConcatenated));
  const std::string_view headers = bytes_at(bytes, outer.options_offset, table.size, kEntry);
  std::uint64_t at = sizeof table;
  for (std::uint32_t index = 0; index < table.count; ++index) {
    const auto header = record_at<EntryHeader>(headers, at, kEntry);
    if (header.kind == EntryKind::Concatenated) throw Unreadable("its concatenated entries are nested");
    const std::string_view own = headers.substr(at);
    Module& module = entries.emplace_back(entry_of(header, own, payload)).module;
    module.offset = header.payload_offset;
    module.size = header.payload_size;
    if (header.obfuscation_key != 0) module.payload.encoding = Payload::Encoding::Obfuscated;
    if ((header.flags & kCompressionFlags) != 0) module.payload.encoding = Payload::Encoding::UnknownCompression;
    at += std::max({std::uint64_t{sizeof header}, end_of(header.source), end_of(options_of(header, own))});
  }
  if (at != headers.size()) throw Unreadable("the table of its concatenated entries is damaged");
}

std::vector<Entry> entries_in(std::string_view bytes) {
  std::vector<Entry> entries;
  while (!bytes.empty()) {
    const auto header = record_at<EntryHeader>(bytes, 0, kEntry);
    if (header.payload_offset < sizeof header) throw Unreadable("the header of a fatbin entry is damaged");
    const std::string_view padded = bytes_at(bytes, header.payload_offset, header.payload_size, kEntry);
    const std::string_view own = bytes.substr(0, header.payload_offset);
    if (header.kind == EntryKind::Concatenated) {
      add_concatenated(header, own, payload_of(header, padded), entries);
    } else {
      entries.push_back(entry_of(header, own, payload_of(header, padded)));
    }
    if (entries.size() > kMaxModules)
      throw LimitExceeded(fmt::format("it has a fatbin of over {} entries", kMaxModules));
    bytes.remove_prefix(own.size() + padded.size());
  }
  return entries;
}

}  // namespace

void for_each_fatbin(std::string_view bytes, const std::function<void(std::vector<Entry>)>& visit) {
  // The linker pads with zeros.
  for (std::size_t at = 0; (at = bytes.find_first_not_of('\0', at)) != std::string_view::npos;) {
    if (!bytes.substr(at).starts_with(kFatbinMagic)) throw Unreadable("where a fatbin should start, there is none");
    const auto header = record_at<FatbinHeader>(bytes, at, "a fatbin");
    if (header.version != kFatbinVersion)
      throw Unreadable(fmt::format("it has a fatbin of version {}, and ptxkit knows only version 1", header.version));
    if (header.header_size < sizeof header) throw Unreadable("the header of a fatbin is damaged");
    visit(entries_in(bytes_at(bytes, at + header.header_size, header.entries_size, "a fatbin")));
    at += header.header_size + header.entries_size;
  }
}

}  // namespace ptxkit::binaries
