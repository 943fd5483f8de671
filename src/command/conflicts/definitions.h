// What each name would mean to a program on a class path: the JDK's class, or else the first entry's.
#pragma once

#include <optional>
#include <unordered_map>

#include "classfile/parser.h"
#include "command/commands.h"
#include "command/conflicts/class_path.h"
#include "runtime/boot_class_path_image.h"

namespace carafe::command {

struct Definition {
  std::string_view name() const { return file->name(); }

  std::string source;  // The entry's path, or "the JDK's MODULE".
  bool is_in_jdk;
  Bytes bytes;
  std::optional<ClassFile> file;  // Unless it is refused.
  ClassFileError error;
};

class Definitions {
 public:
  Definitions(const fs::path& jdk, const std::vector<ClassPathEntry>& entries);

  // All of that name, in the order of the search.
  std::span<const Definition> all(std::string_view name);
  // Null if there is none, or if the first is refused.
  const Definition* winner(std::string_view name);
  // The class and its supertypes, each once, in the order in which a method is looked up. A null stands for each one
  // that cannot be loaded.
  const std::vector<const Definition*>& lineage(const Definition& type);

 private:
  Definition define(std::string_view name, std::string source, Bytes bytes, bool is_in_jdk);

  const std::vector<ClassPathEntry>& entries_;
  std::vector<std::string> modules_;
  JdkImage image_;
  std::vector<BootClassBytes> jdk_classes_;
  Arena arena_;
  std::unordered_map<std::string, std::vector<Definition>> by_name_;
  std::unordered_map<const Definition*, std::vector<const Definition*>> lineages_;
};

}  // namespace carafe::command
