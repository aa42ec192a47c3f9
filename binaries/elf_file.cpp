#include "elf_file.h"

#include <gelf.h>

#include <cstdint>
#include <memory>

#include "bytes.h"

namespace ptxkit::binaries {
namespace {

void require_of_libelf(bool succeeded) {
  if (!succeeded) throw Unreadable(fmt::format("the ELF headers are damaged ({})", elf_errmsg(-1)));
}

GElf_Shdr header_of(Elf_Scn* section) {
  GElf_Shdr header{};
  require_of_libelf(gelf_getshdr(section, &header) != nullptr);
  return header;
}

bool is_named(const GElf_Shdr& section, std::string_view name, std::string_view names) {
  if (section.sh_name >= names.size()) throw Unreadable("the name of an ELF section is damaged");
  return up_to_nul(names.substr(section.sh_name, name.size() + 1)) == name;
}

}  // namespace

ElfFile read_elf(std::string_view bytes) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  bytes_at(bytes, 0, sizeof(Elf64_Ehdr), "the ELF file");
  // libelf writes to the image only when it is asked to change it.
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(const_cast<char*>(bytes.data()), bytes.size()), elf_end);
  GElf_Ehdr header{};
  std::size_t count = 0;
  require_of_libelf(elf && gelf_getehdr(elf.get(), &header) != nullptr && elf_getshdrnum(elf.get(), &count) == 0);
  if (header.e_machine == EM_CUDA) return {.is_cubin = true};
  if (header.e_shoff == 0) throw Unreadable("its ELF section headers have been stripped");
  // That is how libelf answers for headers past the end.
  if (count == 0) throw Unreadable("the ELF file is cut short");

  const auto contents_of = [&](const GElf_Shdr& section) {
    return bytes_at(bytes, section.sh_offset, section.sh_size, "an ELF section");
  };
  std::size_t names_index = 0;
  require_of_libelf(elf_getshdrstrndx(elf.get(), &names_index) == 0);
  const std::string_view names = contents_of(header_of(elf_getscn(elf.get(), names_index)));
  ElfFile file;
  std::uint64_t total = 0;
  for (const std::string_view name : {".nv_fatbin", "__nv_relfatbin"}) {
    for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf.get(), each)) != nullptr;) {
      const GElf_Shdr section = header_of(each);
      // A file of separate debug information keeps the headers alone.
      if (section.sh_type == SHT_NOBITS || !is_named(section, name, names)) continue;
      total += file.fatbin_sections.emplace_back(contents_of(section)).size();
      if (total > bytes.size()) throw Unreadable("its ELF sections overlap");
    }
  }
  return file;
}

}  // namespace ptxkit::binaries
