// The command VM.loaders, which `carafe loaders` runs: the tree of live loaders, and what holds the replaced ones.
//
// A loader counts as *replaced* once a younger one of the same class has defined a class of a name that it has defined
// too. Two versions that run side by side on purpose look the same.
#include <algorithm>

#include "runtime/loader.h"
#include "runtime/safepoint.h"
#include "tooling/commands/command.h"
#include "tooling/loaders/holders.h"

namespace carafe::loaders {
namespace {

// A long chain is that of a linked list, and only its ends tell something.
constexpr size_t lines_at_each_end = 20;
// It defines no class.
constexpr std::string_view finder_of_boot_resources = "jdk/internal/loader/ClassLoaders$BootClassLoader";

struct Row {
  Ref<LoaderObject> object;  // Null for the bootstrap loader.
  size_t place = 0;          // Among the reached objects.
  std::vector<size_t> children;
  std::vector<const Class*> classes;
  size_t metadata_bytes = 0;
  size_t instance_count = 0;
  size_t instance_bytes = 0;
  size_t successor = 0;
};

// Permanent classes share their memory, so theirs is added up from its parts.
size_t parts_of(const Class& type) {
  return sizeof type + type.file.bytes.size() + type.fields.size_bytes() + type.methods.size_bytes() +
         ((type.file.constant_count() + type.virtual_slot_count) * sizeof(void*));
}

size_t kibibytes(size_t bytes) { return align_up(bytes, kib) / kib; }

class Tree {
 public:
  explicit Tree(std::span<Thread* const> threads) : holders_(threads) {
    find_loaders();
    count_classes();
    count_instances();
    find_successors();
  }

  std::string show(bool shows_all_holders) const {
    std::string text = format("{:>7} {:>12} {:>10} {:>10}  Loader\n", "Classes", "Metadata KiB", "Objects", "Heap KiB");
    show_row(0, 0, text);
    if (!unreachable_.empty())
      text += format("\nUnreachable loaders that await a collection: {}\n", unreachable_.size());
    for (const Row& row : rows_) {
      const Loader* loader = row.object ? row.object->loader() : &Loader::bootstrap();
      if (row.successor != 0 || (shows_all_holders && !(loader && loader->is_built_in()))) show_holders(row, text);
    }
    return text;
  }

 private:
  static bool serves_reflection(Ref<LoaderObject> object) {
    return object && object->loader() && object->loader()->is_reflection_loader();
  }

  // Reflection's accessors are counted with the loader that they serve.
  std::optional<size_t> row_of(Ref<LoaderObject> object) const {
    if (!object) return 0;
    if (serves_reflection(object)) return row_of(object->parent());
    auto found = by_object_.find(object.bits());
    return found == by_object_.end() ? std::nullopt : std::optional(found->second);
  }

  // The oldest comes first, and those that have loaded nothing last.
  void find_loaders() {
    HashMap<const Lifetime*, size_t> ages{{&Lifetime::permanent(), 0}};
    for (const Lifetime* lifetime : Lifetimes::unloadable()) ages.emplace(lifetime, ages.size());
    for (size_t place = 0; place < holders_.reached().size(); place++) {
      const Ref<Object> object = holders_.reached()[place].object;
      if (!LoaderObject::java_class.has_instance(object) || object->type().name == finder_of_boot_resources) continue;
      const auto loader = object.as<LoaderObject>();
      if (!serves_reflection(loader)) rows_.push_back({.object = loader, .place = place});
    }
    std::ranges::sort(std::span(rows_).subspan(1), {}, [&](const Row& row) {
      return row.object->loader() ? ages.at(&row.object->loader()->lifetime()) : SIZE_MAX;
    });
    for (size_t row = 1; row < rows_.size(); row++) by_object_[rows_[row].object.bits()] = row;
    for (size_t row = 1; row < rows_.size(); row++) {
      rows_[row_of(rows_[row].object->parent()).value_or(0)].children.push_back(row);
    }
  }

  void count_classes() {
    HashSet<const Lifetime*> counted;
    for (const Class* type : registered_classes()) {
      if (type->is_unloaded || !type->has_class_file() || !type->mirror) continue;
      const std::optional<size_t> row = row_of(type->mirror->class_loader());
      if (!row) {
        if (!type->loader->is_reflection_loader()) unreachable_.insert(type->loader);
        continue;
      }
      rows_[*row].classes.push_back(type);
      if (type->lifetime->is_permanent()) {
        rows_[*row].metadata_bytes += parts_of(*type);
      } else if (counted.insert(type->lifetime).second) {
        rows_[*row].metadata_bytes += Lifetimes::metadata_bytes_of(*type->lifetime);
      }
    }
  }

  void count_instances() {
    for (const Holders::Reached& each : holders_.reached()) {
      Row& row = rows_[row_of(each.object->type().mirror->class_loader()).value_or(0)];
      row.instance_count++;
      row.instance_bytes += align_up(each.object->data_size(), object_alignment);
    }
  }

  void find_successors() {
    HashMap<std::string, size_t> youngest_definers;
    for (size_t index = rows_.size() - 1; index > 0; index--) {
      Row& row = rows_[index];
      for (const Class* type : row.classes) {
        if (type->loader != row.object->loader() || type->lifetime->is_permanent() || type->is_hidden) continue;
        auto [definer, is_new] = youngest_definers.emplace(format("{} {}", row.object->type().name, type->name), index);
        if (!is_new) row.successor = std::max(row.successor, definer->second);
      }
    }
  }

  static std::string name_of(const Row& row) { return row.object ? describe(row.object) : "'bootstrap'"; }

  void show_row(size_t index, size_t depth, std::string& text) const {
    const Row& row = rows_[index];
    text += format("{:7} {:12} {:10} {:10}  {:{}}{}{}\n", row.classes.size(), kibibytes(row.metadata_bytes),
                   row.instance_count, kibibytes(row.instance_bytes), "", 2 * depth, name_of(row),
                   row.successor != 0 ? " (replaced)" : "");
    for (size_t child : row.children) show_row(child, depth + 1, text);
  }

  void show_holders(const Row& row, std::string& text) const {
    const std::string fate =
        row.successor != 0 ? format(" was replaced by {}, but", name_of(rows_[row.successor])) : "";
    text += format("\n{}{} is held by:\n", name_of(row), fate);
    std::vector<std::string> chain = holders_.chain_to(row.place);
    if (chain.size() > (2 * lines_at_each_end) + 1) {
      chain[lines_at_each_end] = format("... {} more references", chain.size() - (2 * lines_at_each_end));
      chain.erase(chain.begin() + lines_at_each_end + 1, chain.end() - lines_at_each_end);
    }
    for (const std::string& line : chain) text += format("  {}\n", line);
  }

  Holders holders_;
  std::vector<Row> rows_{1};
  HashMap<uintptr_t, size_t> by_object_;
  HashSet<const Loader*> unreachable_;
};

Result<std::string> show_loaders(Thread& thread, const commands::Arguments& arguments) {
  StoppedWorld world(thread);
  return Tree(world.threads()).show(arguments.is_on("-all"));
}

using commands::Command;

constexpr commands::Parameter parameters[] = {{.name = "-all",
                                               .description = "Show what holds each loader, replaced or not.",
                                               .type = commands::Type::boolean,
                                               .default_value = "false"}};

DIAGNOSTIC_COMMANDS Command rows[] = {{"VM.loaders",
                                       "Prints the class loaders, and what holds those that were replaced.",
                                       show_loaders, parameters, "High: Depends on Java heap size and content."}};

}  // namespace
}  // namespace carafe::loaders
