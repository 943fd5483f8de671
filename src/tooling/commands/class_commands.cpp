// The commands about classes and their loaders. Each stops the world, so that no class comes or goes.
#include <algorithm>

#include "base/flags.h"
#include "base/hash_map.h"
#include "runtime/class_unloading.h"
#include "runtime/loader.h"
#include "runtime/safepoint.h"
#include "runtime/statistics.h"
#include "runtime/strings.h"
#include "tooling/commands/command.h"
#include "tooling/text.h"

namespace carafe::commands {
namespace {

// Without arrays.
std::vector<const Class*> loaded_classes() {
  std::vector<const Class*> classes;
  for (const Class* type : registered_classes()) {
    if (!type->is_unloaded && type->has_class_file() && type->mirror) classes.push_back(type);
  }
  return classes;
}

struct LoaderFacts {
  std::string type() const { return object ? object->type().external_name() : "<boot class loader>"; }
  std::string title() const {
    if (!object) return "<bootstrap>";
    return object->name() ? format("\"{}\", {}", to_modified_utf8(object->name()), type()) : type();
  }

  Ref<LoaderObject> object;
  std::vector<const Class*> classes;
  std::vector<size_t> children;
  size_t bytes = 0;
};

// Those that have defined a class, and their parents. The first is the bootstrap loader.
class Loaders {
 public:
  Loaders() : all(1) {
    // Loaders that are never unloaded share their metadata with the bootstrap loader.
    HashSet<const Lifetime*> counted{&Lifetime::permanent()};
    all[0].bytes = Lifetime::permanent().metadata_bytes();
    for (const Class* type : loaded_classes()) {
      const size_t index = index_of(type->loader->object().get());
      all[index].classes.push_back(type);
      for (const Lifetime* lifetime : {type->lifetime, &type->loader->lifetime()}) {
        if (counted.insert(lifetime).second) all[index].bytes += lifetime->metadata_bytes();
      }
    }
  }

  std::vector<LoaderFacts> all;

 private:
  size_t index_of(Ref<LoaderObject> object) {
    if (!object) return 0;
    if (auto found = indexes_.find(object.bits()); found != indexes_.end()) return found->second;
    const size_t parent = index_of(object->parent());
    all[parent].children.push_back(all.size());
    all.push_back({.object = object});
    return indexes_[object.bits()] = all.size() - 1;
  }

  HashMap<uintptr_t, size_t> indexes_;
};

// HotSpot's columns. An arena has no blocks within its chunks, so the two sizes are the same.
Result<std::string> show_loader_statistics(Thread& thread, const Arguments&) {
  StoppedWorld world{thread};
  const Loaders loaders;
  std::string text = format("{:<19} {:<19} {:<19} {:>10} {:>9} {:>9}  Type\n", "ClassLoader", "Parent", "CLD*",
                            "Classes", "ChunkSz", "BlockSz");
  size_t classes = 0, bytes = 0;
  for (const LoaderFacts& loader : loaders.all) {
    const Loader* own = loader.object ? loader.object->loader() : &Loader::bootstrap();
    text += format("{0:#018x}  {1:#018x}  {2:#018x}  {3:10} {4:9} {4:9}  {5}\n", address_of(loader.object),
                   loader.object ? address_of(loader.object->parent()) : 0, reinterpret_cast<uintptr_t>(own),
                   loader.classes.size(), loader.bytes, loader.type());
    classes += loader.classes.size();
    bytes += loader.bytes;
  }
  return text + format("Total = {0:<51} {1:10} {2:9} {2:9}\nChunkSz, BlockSz: the bytes of metadata\n",
                       loaders.all.size(), classes, bytes);
}

// Childless siblings of the same name and class are folded into the first of them.
void add_loader_tree(const Loaders& loaders, size_t index, size_t folded, const Arguments& arguments,
                     const std::string& indent, std::string& text) {
  const LoaderFacts& loader = loaders.all[index];
  text += format("{}+-- {}{}\n", indent, loader.title(), folded > 0 ? format(" (+ {} more)", folded) : "");
  const std::string inner = indent + "      ";
  if (arguments.is_on("verbose")) {
    text += format("{}Loader object: {:#018x}, metadata: {} bytes\n", inner, address_of(loader.object), loader.bytes);
  }
  if (arguments.is_on("show-classes")) {
    for (const Class* type : loader.classes) text += format("{}  {}\n", inner, type->external_name());
    text += format("{}  ({} classes)\n", inner, loader.classes.size());
  }
  const bool folds = arguments.is_on("fold") && !arguments.is_on("show-classes") && !arguments.is_on("verbose");
  std::vector<std::pair<size_t, size_t>> shown;
  HashMap<std::string, size_t> places;
  for (size_t child : loader.children) {
    const bool may_fold = folds && loaders.all[child].children.empty();
    const size_t place =
        may_fold ? places.try_emplace(loaders.all[child].title(), shown.size()).first->second : shown.size();
    if (place == shown.size()) {
      shown.emplace_back(child, 0);
    } else {
      shown[place].second++;
    }
  }
  for (auto [child, count] : shown) {
    text += inner + "|\n";
    add_loader_tree(loaders, child, count, arguments, inner, text);
  }
}

Result<std::string> show_loader_tree(Thread& thread, const Arguments& arguments) {
  StoppedWorld world{thread};
  std::string text;
  add_loader_tree(Loaders(), 0, 0, arguments, "", text);
  return standard_utf8(text);
}

class Hierarchy {
 public:
  explicit Hierarchy(const Arguments& arguments)
      : with_interfaces_(arguments.is_on("-i")), with_subclasses_(arguments.is_on("-s")) {
    const std::optional<std::string>& name = arguments.text("classname");
    for (const Class* type : loaded_classes()) {
      if (type->super) subclasses_[type->super].push_back(type);
      if (name ? type->external_name() != *name : type->super != nullptr) continue;
      chosen_.insert(type);
      for (const Class* each = type; each; each = each->super) on_the_way_.insert(each);
    }
    with_subclasses_ |= !name;
  }

  std::string write() {
    add(JavaLangObject::java_class.get(), "", false);
    return standard_utf8(text_);
  }

 private:
  static std::string title(const Class& type) {
    return type.loader->is_bootstrap()
               ? type.external_name() + "/null"
               : format("{}/{:#018x}", type.external_name(), reinterpret_cast<uintptr_t>(type.loader));
  }

  void add_interfaces(const Class& type, const std::string& indent) {
    for (const Class* own : type.interfaces) text_ += format("{}implements {} (declared intf)\n", indent, title(*own));
    for (const SecondarySuper& secondary : std::span(type.secondaries, type.secondary_count)) {
      const Class& super = class_at(secondary.class_index);
      if (!super.is_interface() || &super == &type || std::ranges::count(type.interfaces, &super) != 0) continue;
      text_ += format("{}implements {} (inherited intf)\n", indent, title(super));
    }
  }

  void add(const Class& type, const std::string& indent, bool is_below_chosen) {
    if (!is_below_chosen && !on_the_way_.contains(&type)) return;
    const std::string branch = indent.empty() ? "" : indent.substr(3) + "|--";
    text_ += format("{}{}{}\n", branch, title(type), type.is_interface() ? " (intf)" : "");
    if (with_interfaces_) add_interfaces(type, indent);
    auto found = subclasses_.find(&type);
    if (found == subclasses_.end()) return;
    const bool shows_all = is_below_chosen || (with_subclasses_ && chosen_.contains(&type));
    for (const Class* subclass : found->second) add(*subclass, indent + "|  ", shows_all);
  }

  bool with_interfaces_;
  bool with_subclasses_;
  HashMap<const Class*, std::vector<const Class*>> subclasses_;
  HashSet<const Class*> chosen_;
  HashSet<const Class*> on_the_way_;
  std::string text_;
};

Result<std::string> show_hierarchy(Thread& thread, const Arguments& arguments) {
  StoppedWorld world{thread};
  return Hierarchy(arguments).write();
}

Result<std::string> show_metaspace(Thread& thread, const Arguments& arguments) {
  StoppedWorld world{thread};
  const Loaders loaders;
  auto size = [](size_t bytes) { return format("{:.2f} KB", static_cast<double>(bytes) / kib); };
  std::string text;
  for (const LoaderFacts& loader : loaders.all) {
    if (!arguments.is_on("show-loaders")) break;
    text += format("{}: {} classes, {}\n", loader.title(), loader.classes.size(), size(loader.bytes));
  }
  return text + format(
                    "Total Usage - {} loaders, {} classes: {} used, of which {} can be unloaded\n"
                    "Unloaded so far - {} classes: {}\nMaxMetaspaceSize: {}\nInitial GC threshold: {}\n",
                    loaders.all.size(), loaded_classes().size(), size(Lifetimes::metadata_bytes()),
                    size(Lifetimes::unloadable_bytes()), unloaded_class_count(), size(class_statistics.unloaded_bytes),
                    flags.max_metaspace_size == UINT64_MAX ? "unlimited" : size(flags.max_metaspace_size),
                    size(flags.metaspace_size));
}

constexpr Parameter tree_parameters[] = {
    {"show-classes", "List each loader's classes.", Type::boolean, Form::option, "false"},
    {"verbose", "Print each loader's address and size.", Type::boolean, Form::option, "false"},
    {"fold", "Show loaders of the same name and class as one.", Type::boolean, Form::option, "true"},
};
constexpr Parameter hierarchy_parameters[] = {
    {"classname", "Print only this class and its superclasses.", Type::string, Form::optional_word},
    {"-i", "List the interfaces too.", Type::boolean, Form::option, "false"},
    {"-s", "List that class's subclasses too.", Type::boolean, Form::option, "false"},
};
constexpr Parameter metaspace_parameters[] = {
    {"basic", "Print only the totals, as is the default.", Type::boolean, Form::option, "false"},
    {"show-loaders", "Print each loader's share.", Type::boolean, Form::option, "false"},
};

constexpr const char* by_classes = "Medium: depends on the number of classes";

DIAGNOSTIC_COMMANDS Command commands[] = {
    {"VM.class_hierarchy", "Prints the loaded classes as a tree.", show_hierarchy, hierarchy_parameters, by_classes},
    {"VM.classloader_stats", "Prints each loader's classes and metadata.", show_loader_statistics, {}, by_classes},
    {"VM.classloaders", "Prints the class loaders as a tree.", show_loader_tree, tree_parameters, by_classes},
    {"VM.metaspace", "Prints how much memory the classes take.", show_metaspace, metaspace_parameters, by_classes},
};

}  // namespace
}  // namespace carafe::commands
