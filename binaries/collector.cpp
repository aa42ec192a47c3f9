#include "collector.h"

#include <fmt/format.h>

#include <algorithm>

#include "elf_file.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/diagnostics/source.h"

namespace ptxkit::binaries {
namespace {

// Empty if nothing is lost by leaving the entry out.
std::string what_goes_unread(EntryKind kind, bool is_beside_ptx) {
  switch (kind) {
    case EntryKind::Ptx:
    case EntryKind::Elf:
    case EntryKind::OldCubin:
    case EntryKind::OtherElf:
    case EntryKind::Index:
    case EntryKind::Concatenated: return {};
    case EntryKind::LtoIr: return is_beside_ptx ? "" : "LTO-IR";
    case EntryKind::RelocatablePtx: return "relocatable PTX";
    case EntryKind::TileIr: return "Tile IR";
  }
  return fmt::format("a fatbin entry of the unknown kind {}", static_cast<int>(kind));
}

}  // namespace

void Collector::add_elf(std::string_view bytes, std::string_view member) {
  const ElfFile file = read_elf(bytes);
  if (file.is_cubin) add_fatbin({{EntryKind::Elf}}, member);
  for (const std::string_view section : file.fatbin_sections) add_fatbins(section, member);
}

void Collector::add_fatbins(std::string_view bytes, std::string_view member) {
  for_each_fatbin(bytes, [&](std::vector<Entry> entries) { add_fatbin(std::move(entries), member); });
}

void Collector::add_unread(std::string_view what, std::string_view member) {
  Unread& unread = contents_.unread[std::string(what)];
  if (unread.count++ == 0) unread.first_member = member;
}

void Collector::add_fatbin(std::vector<Entry> entries, std::string_view member) {
  if (entries.empty()) return;
  contents_.has_device_code = true;
  const bool has_ptx = std::ranges::count(entries, EntryKind::Ptx, &Entry::kind) > 0;
  std::set<std::string> unread;
  for (Entry& entry : entries) {
    if (entry.kind == EntryKind::Ptx) add_module(std::move(entry.module), member);
    if (std::string what = what_goes_unread(entry.kind, has_ptx); !what.empty()) unread.insert(std::move(what));
  }
  for (const std::string& what : unread) add_unread(what, member);

  if (member.empty()) return;
  if (has_ptx || !unread.empty()) members_with_more_.insert(member);
  if (members_with_more_.contains(member)) {
    contents_.members_without_ptx.erase(member);
  } else {
    contents_.members_without_ptx.insert(member);
  }
}

void Collector::add_module(Module module, std::string_view member) {
  if (contents_.modules.size() == kMaxModules)
    throw LimitExceeded(fmt::format("it holds over {} modules", kMaxModules));
  if (module.payload.unpacked_size > kMaxSourceBytes)
    throw LimitExceeded(fmt::format("it holds a module of over {} MiB", kMaxSourceBytes >> 20));
  // Concatenated modules share a payload, which counts once.
  if (contents_.modules.empty() || contents_.modules.back().payload.bytes.data() != module.payload.bytes.data())
    unpacked_bytes_ += module.payload.unpacked_size;
  if (unpacked_bytes_ > kMaxUnpackedBytes)
    throw LimitExceeded(fmt::format("it unpacks to over {} GiB", kMaxUnpackedBytes >> 30));

  module.number = contents_.modules.size() + 1;
  const std::string_view path = module.source.empty() ? member : module.source;
  module.name = path.empty() ? fmt::format("#{}@{}", module.number, module.arch)
                             : fmt::format("{}@{}", path.substr(path.rfind('/') + 1), module.arch);
  contents_.modules.push_back(std::move(module));
}

}  // namespace ptxkit::binaries
