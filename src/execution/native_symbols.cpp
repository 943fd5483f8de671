#include "execution/native_symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/bits.h"

namespace carafe {
namespace {

// Empty unless the file has all of them.
template <typename T>
std::vector<T> read_items(int file, uint64_t offset, uint64_t bytes) {
  std::vector<T> items(bytes <= 256 * mib ? bytes / sizeof(T) : 0);
  const size_t size = items.size() * sizeof(T);
  if (pread(file, items.data(), size, static_cast<off_t>(offset)) != static_cast<ssize_t>(size)) items.clear();
  return items;
}

std::string demangled(const char* name) {
  char* text =
      std::string_view(name).starts_with("_Z") ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
  std::string result = text ? text : name;
  std::free(text);
  return result;
}

}  // namespace

backtrace_state* native_symbols() {
  static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignore_backtrace_error, nullptr);
  return state;
}

FunctionNames::Table FunctionNames::read_table(const char* path) {
  Table table;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return table;
  for (const Elf64_Ehdr& header : read_items<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr))) {
    const auto sections = read_items<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const auto found = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
    if (found == sections.end() || found->sh_link >= sections.size()) continue;
    table.names = read_items<char>(file, sections[found->sh_link].sh_offset, sections[found->sh_link].sh_size);
    for (const Elf64_Sym& symbol : read_items<Elf64_Sym>(file, found->sh_offset, found->sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 || symbol.st_name >= table.names.size())
        continue;
      table.symbols.push_back({.start = symbol.st_value, .size = symbol.st_size, .name = symbol.st_name});
    }
  }
  close(file);
  table.names.push_back('\0');
  std::ranges::sort(table.symbols, {}, &Symbol::start);
  return table;
}

std::string FunctionNames::at(const void* pc) {
  Dl_info exported{};
  link_map* library = nullptr;
  if (dladdr1(pc, &exported, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) return "";
  if (exported.dli_sname) return demangled(exported.dli_sname);
  if (!tables_.contains(library)) tables_[library] = read_table(*library->l_name ? library->l_name : "/proc/self/exe");
  const Table& table = tables_.at(library);
  const uint64_t address = reinterpret_cast<uintptr_t>(pc) - library->l_addr;
  const auto next = std::ranges::upper_bound(table.symbols, address, {}, &Symbol::start);
  const bool is_covered = next != table.symbols.begin() && address - next[-1].start < next[-1].size;
  return is_covered ? demangled(&table.names[next[-1].name]) : "";
}

}  // namespace carafe
