#include "command/conflicts/definitions.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace carafe::command {
namespace {

// Those that are being tried out are not resolved unless an option asks for them.
std::vector<std::string> modules_of(const fs::path& jdk) {
  constexpr std::string_view start = "MODULES=\"";
  std::vector<std::string> modules;
  std::ifstream release(jdk / "release");
  for (std::string line; std::getline(release, line);) {
    std::istringstream names(line.starts_with(start) ? line.substr(start.size(), line.rfind('"') - start.size()) : "");
    for (std::string name; names >> name;) {
      if (!name.starts_with("jdk.incubator.")) modules.push_back(name);
    }
  }
  if (modules.empty()) fail("{} lists no modules", (jdk / "release").string());
  return modules;
}

}  // namespace

Definitions::Definitions(const fs::path& jdk, const std::vector<ClassPathEntry>& entries)
    : entries_(entries), modules_(modules_of(jdk)), image_(jdk / "lib/modules") {}

Definition Definitions::define(std::string_view name, std::string source, Bytes bytes, bool is_in_jdk) {
  Definition made{.source = std::move(source), .is_in_jdk = is_in_jdk, .bytes = bytes};
  Result<ClassFile> file = parse_class_file(bytes, {.expected_name = name, .trusted = is_in_jdk}, arena_, made.error);
  if (file.ok()) made.file = file.value();
  return made;
}

std::span<const Definition> Definitions::all(std::string_view name) {
  auto [row, is_new] = by_name_.try_emplace(std::string(name));
  auto& [key, definitions] = *row;
  if (!is_new) return definitions;
  for (const std::string& module : modules_) {
    std::optional<BootClassBytes> found = package_of(name).empty() ? std::nullopt : image_.find_class(module, name);
    if (!found) continue;
    definitions.push_back(
        define(name, "the JDK's " + module, jdk_classes_.emplace_back(std::move(*found)).bytes, true));
    break;
  }
  for (const ClassPathEntry& entry : entries_) {
    auto found = entry.classes.find(key);
    if (found != entry.classes.end()) definitions.push_back(define(name, entry.path, found->second, false));
  }
  return definitions;
}

const Definition* Definitions::winner(std::string_view name) {
  const std::span<const Definition> definitions = all(name);
  return !definitions.empty() && definitions[0].file ? definitions.data() : nullptr;
}

const std::vector<const Definition*>& Definitions::lineage(const Definition& type) {
  std::vector<const Definition*>& types = lineages_[&type];
  if (!types.empty()) return types;
  auto add = [&](const Definition* each) {
    const bool is_new = std::ranges::count(types, each) == 0;
    if (is_new) types.push_back(each);
    return is_new && each;
  };
  for (const Definition* each = &type; add(each) && each->file->super_index != 0;) {
    each = winner(each->file->class_name(each->file->super_index));
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < types.size(); next++) {
    const Definition* each = types[next];
    for (size_t i = 0; each && i < each->file->interfaces().size(); i++) {
      add(winner(each->file->class_name(each->file->interfaces()[i])));
    }
  }
  return types;
}

}  // namespace carafe::command
