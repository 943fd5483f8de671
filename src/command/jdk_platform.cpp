#include "command/jdk_platform.h"

#include <elf.h>

#include <cstring>

#include "base/format.h"

namespace carafe::command {
namespace {

std::string processor_name(uint16_t machine) {
  switch (machine) {
    case EM_386: return "32-bit x86";
    case EM_ARM: return "32-bit ARM";
    case EM_AARCH64: return "AArch64";
    case EM_PPC64: return "PowerPC";
    case EM_S390: return "IBM Z";
    case EM_RISCV: return "RISC-V";
    default: return format("the processor with ELF number {}", machine);
  }
}

}  // namespace

std::optional<std::string> foreign_platform(std::string_view library) {
  Elf64_Ehdr header{};
  if (library.size() < sizeof header || !library.starts_with(ELFMAG)) return "another system than Linux";
  std::memcpy(&header, library.data(), sizeof header);
  const uint16_t machine =
      header.e_ident[EI_DATA] == ELFDATA2MSB ? __builtin_bswap16(header.e_machine) : header.e_machine;
  if (machine != EM_X86_64) return processor_name(machine);
  // It has the names of the libraries that it needs.
  if (library.find("libc.so.6") != std::string_view::npos) return std::nullopt;
  return library.find("musl") != std::string_view::npos ? "musl" : "another C library than glibc";
}

}  // namespace carafe::command
