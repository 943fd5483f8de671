// `carafe conflicts`: gathers what is wrong with a class path, and prints it by pairs of entries.
#include <algorithm>
#include <set>

#include "command/conflicts/link_check.h"
#include "runtime/release.h"
#include "runtime/vm.h"

namespace carafe::command {
namespace {

class Section {
 public:
  explicit Section(const char* title) : title_(title) {}

  void add(const std::string& heading, const std::string& line, std::string_view user = "") {
    std::set<std::string>& users = groups_[heading][line];
    if (!user.empty()) users.insert(dotted(user));
  }

  bool is_empty() const { return groups_.empty(); }

  void show() const {
    if (!is_empty()) print("{}:\n", title_);
    for (const auto& [heading, lines] : groups_) {
      print("  {}\n", heading);
      for (const auto& [line, users] : lines) {
        const std::string more = users.size() > 1 ? format(" and {} more", users.size() - 1) : "";
        print("    {}{}\n", line, users.empty() ? "" : format(" (in {}{})", *users.begin(), more));
      }
    }
  }

 private:
  const char* title_;
  std::map<std::string, std::map<std::string, std::set<std::string>>> groups_;
};

struct Report {
  void add_class(Definitions& definitions, const std::string& name) {
    const std::span<const Definition> all = definitions.all(name);
    const Definition& first = all[0];
    // A file whose class has another name, as under WEB-INF/classes, is a mere resource.
    if (!first.file && first.error.kind == ClassFileError::Kind::no_class_def_found) return;
    class_count++;
    for (const Definition& hidden : all.subspan(1)) {
      if (std::ranges::equal(first.bytes, hidden.bytes)) continue;
      different.add(format("{} wins over {}", first.source, hidden.source), dotted(name));
    }
    if (first.is_in_jdk) return;
    if (!first.file) return refused.add(first.source, format("{}: {}", dotted(name), first.error.message));
    for (const auto& [error, other] : find_link_failures(definitions, first)) {
      if (other) failing.add(format("from {} to {}", first.source, other->source), error, name);
      if (!other) missing.add(format("from {}", first.source), error, name);
    }
  }

  size_t class_count = 0;
  Section different{"Classes that are defined differently"};
  Section refused{"Class files that cannot be loaded"};
  Section failing{"References that will fail to link"};
  Section missing{"References to classes that are nowhere, as optional libraries may be"};
};

}  // namespace

void show_conflicts(const std::string& class_path) {
  vm.java_home = own_home();
  if (std::optional<std::string> error = choose_release(vm.java_home)) fail("{}", *error);
  const std::vector<ClassPathEntry> entries = read_class_path(class_path, jdk_release);
  Definitions definitions(vm.java_home, entries);
  std::set<std::string> names;
  for (const ClassPathEntry& entry : entries) {
    for (const auto& [name, bytes] : entry.classes) names.insert(name);
  }
  Report report;
  for (const std::string& name : names) report.add_class(definitions, name);
  const auto sections = {&report.different, &report.refused, &report.failing, &report.missing};
  std::ranges::for_each(sections, &Section::show);
  if (std::ranges::all_of(sections, &Section::is_empty)) print("No conflicts among {} classes.\n", report.class_count);
}

}  // namespace carafe::command
