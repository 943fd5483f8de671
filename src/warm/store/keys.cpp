#include "warm/store/keys.h"

#include <fcntl.h>
#include <link.h>

#include "base/bits.h"
#include "base/check.h"
#include "base/flags.h"
#include "warm/store/file.h"
#include "warm/store/report.h"
#include "warm/store/store.h"

// The linker's name for the start of this library.
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start;  // NOLINT(bugprone-reserved-identifier)

namespace carafe::store {
namespace {

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

void add_flag(Hasher& hasher, const auto& value) {
  if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(value)>>) {
    hasher.add_bytes(&value, sizeof value);
  } else {
    hasher.add(value.size());
    for (const auto& part : value) hasher.add(part);
  }
}

}  // namespace

Digest build_identity() {
  const auto* start = reinterpret_cast<const uint8_t*>(&__ehdr_start);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(start + __ehdr_start.e_phoff);
  for (const ElfW(Phdr) & segment : std::span(segments, __ehdr_start.e_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    for (const uint8_t* next = start + segment.p_vaddr; next < start + segment.p_vaddr + segment.p_memsz;) {
      auto note = load_unaligned<ElfW(Nhdr)>(next);
      const uint8_t* content = next + align_up(sizeof note + note.n_namesz, segment.p_align);
      if (note.n_type == NT_GNU_BUILD_ID) return digest_of({content, note.n_descsz});
      next = content + align_up(note.n_descsz, segment.p_align);
    }
  }
  fatal("Carafe was linked without --build-id");
}

Digest jdk_identity(const std::string& java_home) {
  std::string path = java_home + "/lib/modules";
  File modules = File::following_links(path);
  struct stat status = modules.status().value_or<struct stat>({});
  char first_page[4 * kib] = {};
  modules.read_at(0, first_page, sizeof first_page);
  return combine(status.st_size, status.st_mtim.tv_sec, std::string_view(first_page, sizeof first_page));
}

std::string without_digits(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, [](char c) { return c >= '0' && c <= '9'; });
  return rest;
}

ProgramName name_program(std::string_view command, std::string_view class_path) {
  auto is_followed_by_space = [&] { return command.size() == class_path.size() || command[class_path.size()] == ' '; };
  bool runs_jar = !class_path.empty() && command.starts_with(class_path) && is_followed_by_space();
  std::string_view label = base_name(runs_jar ? class_path : command.substr(0, command.find(' ')));
  uint64_t jars = 0;  // In any order.
  while (!class_path.empty()) {
    std::string_view entry = class_path.substr(0, class_path.find(':'));
    class_path.remove_prefix(std::min(class_path.size(), entry.size() + 1));
    if (entry.ends_with(".jar")) jars += combine(without_digits(base_name(entry))).low;
  }
  return {.label = printable(label.empty() ? "(no main class)" : label),
          .digest = combine(runs_jar ? without_digits(label) : label, jars)};
}

Digest compiler_settings() {
  static const Digest settings = [] {
    Hasher hasher;
#define FLAG(member, name, type, initial, help) \
  if (!std::string_view(help).starts_with("Print")) add_flag(hasher, flags.member);
#include "base/flags/optimizer.def"
#undef FLAG
    add_flag(hasher, flags.compile_commands);
    add_flag(hasher, flags.compile_only);
    return hasher.finish();
  }();
  return settings;
}

}  // namespace carafe::store
