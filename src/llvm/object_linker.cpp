#include "llvm/object_linker.h"

#include <elf.h>

#include <charconv>
#include <span>
#include <vector>

#include "base/bits.h"
#include "base/check.h"
#include "base/format.h"

namespace carafe {
namespace {

using compiler::Message;
using compiler::ObjectCode;

class ObjectLinker {
 public:
  explicit ObjectLinker(std::string_view object)
      : object_(object),
        sections_(at<Elf64_Shdr>(at<Elf64_Ehdr>(0)->e_shoff), at<Elf64_Ehdr>(0)->e_shnum),
        starts_(sections_.size()) {}

  Message link() {
    place_sections(SHF_ALLOC | SHF_EXECINSTR);
    place_sections(SHF_ALLOC);
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_RELA || !starts_[section.sh_info]) continue;
      for (const Elf64_Rela& relocation : entries<Elf64_Rela>(section)) {
        const Elf64_Shdr& symbols = sections_[section.sh_link];
        const Elf64_Sym& symbol = entries<Elf64_Sym>(symbols)[ELF64_R_SYM(relocation.r_info)];
        const std::string_view name = at<char>(sections_[symbols.sh_link].sh_offset + symbol.st_name);
        if (apply(relocation, symbol, name, *starts_[section.sh_info])) continue;
        return Message::failure(format("LLVM's code needs the address of \"{}\"", name));
      }
    }
    return {.content = code_.pack()};
  }

 private:
  template <typename T>
  const T* at(size_t offset) const {
    return reinterpret_cast<const T*>(object_.data() + offset);
  }
  template <typename T>
  std::span<const T> entries(const Elf64_Shdr& section) const {
    return {at<T>(section.sh_offset), section.sh_size / sizeof(T)};
  }

  std::string_view name_of(const Elf64_Shdr& section) const {
    return at<char>(sections_[at<Elf64_Ehdr>(0)->e_shstrndx].sh_offset + section.sh_name);
  }

  void place_sections(uint64_t kind) {
    for (size_t index = 0; index < sections_.size(); index++) {
      const Elf64_Shdr& section = sections_[index];
      if (section.sh_type != SHT_PROGBITS || (section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_WRITE)) != kind)
        continue;
      const std::string_view content = object_.substr(section.sh_offset, section.sh_size);
      if (name_of(section) == ".llvm_stackmaps") {
        code_.stack_maps = content;
        continue;
      }
      CHECK(section.sh_addralign <= ObjectCode::alignment);
      code_.bytes.resize(align_up(code_.bytes.size(), std::max<size_t>(section.sh_addralign, 1)));
      starts_[index] = code_.bytes.size();
      code_.bytes += content;
    }
  }

  bool apply(const Elf64_Rela& relocation, const Elf64_Sym& symbol, std::string_view name, size_t start) {
    if (ELF64_R_TYPE(relocation.r_info) != R_X86_64_PC32) return false;
    const auto field = static_cast<uint32_t>(start + relocation.r_offset);
    if (name.starts_with(ObjectCode::word_prefix)) {
      uint32_t word = 0;
      std::from_chars(name.begin() + ObjectCode::word_prefix.size(), name.end(), word);
      code_.word_uses.push_back({.offset = field, .word = word});
      store_unaligned(&code_.bytes[field], static_cast<uint32_t>(relocation.r_addend + sizeof(uint32_t)));
      return true;
    }
    if (symbol.st_shndx >= starts_.size() || !starts_[symbol.st_shndx]) return false;
    const size_t target = *starts_[symbol.st_shndx] + symbol.st_value + relocation.r_addend;
    store_unaligned(&code_.bytes[field], static_cast<uint32_t>(target - field));
    return true;
  }

  std::string_view object_;
  std::span<const Elf64_Shdr> sections_;
  std::vector<std::optional<size_t>> starts_;  // In the code, by section.
  ObjectCode code_;
};

}  // namespace

Message link_object(std::string_view object) { return ObjectLinker(object).link(); }

}  // namespace carafe
