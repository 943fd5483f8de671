#include "runtime/modules.h"

#include <algorithm>

#include "base/hash_map.h"
#include "base/log.h"
#include "runtime/safepoint.h"
#include "runtime/young_class_roots.h"

namespace carafe {

struct ModuleTable {
  Module unnamed;
  HashMap<std::string_view, Module*> named;
  HashMap<std::string_view, Package*> packages;
};

namespace {

constexpr std::string_view java_base_name = "java.base";

std::mutex module_mutex;
Module* java_base = nullptr;  // Set before a second thread runs.

Ref<ModuleObject>* make_root(Loader& loader, Ref<ModuleObject> object) {
  return reinterpret_cast<Ref<ModuleObject>*>(&loader.lifetime().add_root(object));
}

void set_object(Module& module, Ref<ModuleObject> object) {
  *module.object = object;
  young_class_roots::note(*module.object);
}

// This and the next three are called with the mutex held.
ModuleTable& table_of(Loader& loader) {
  if (!loader.modules) {
    Ref<ModuleObject> object = loader.is_bootstrap() ? nullptr : loader.object()->unnamed_module();
    loader.modules =
        loader.make<ModuleTable>(ModuleTable{.unnamed = {.loader = &loader, .object = make_root(loader, object)}});
  }
  return *loader.modules;
}

Package* lookup_package(Loader& loader, std::string_view name) {
  auto& packages = table_of(loader).packages;
  auto found = packages.find(name);
  return found == packages.end() ? nullptr : found->second;
}

Package& add_package(Module& module, std::string_view name) {
  Loader& loader = *module.loader;
  auto* package = loader.make<Package>(Package{.name = loader.copy_text(name), .module = &module});
  table_of(loader).packages.emplace(package->name, package);
  return *package;
}

void log_definition(const Module& module) {
  log(LogTopic::module_load, "{} location: {}", module.name, module.location);
}

// Completes `module`, which has its name, loader and root. java.base has some of its packages already.
void publish(Module& module, Ref<ModuleObject> object, const ModuleDefinition& definition) {
  Loader& loader = *module.loader;
  module.version = loader.copy_text(definition.version);
  module.location = loader.copy_text(definition.location);
  module.is_open = definition.is_open;
  for (const std::string& name : definition.packages) {
    if (!lookup_package(loader, name)) add_package(module, name);
  }
  table_of(loader).named.emplace(module.name, &module);
  set_object(module, object);
  object->set_module(&module);
  log_definition(module);
}

// For the classes that were loaded before their module had an object. The world is stopped, so none is half made.
void complete_early_mirrors(const Module& module) {
  for (Class* type : registered_classes()) {
    const Module* owner = type->package ? type->package->module : &java_base_module();
    if (type->mirror && owner == &module) type->mirror->set_module(*module.object);
  }
}

Result<void> define_java_base(Thread& thread, Handle<ModuleObject> object, const ModuleDefinition& definition) {
  if (object->loader()) return thread.raise<IllegalArgumentException>("Class loader must be the boot class loader");
  Module& module = java_base_module();
  if (*module.object) return thread.raise<InternalError>("Module java.base is already defined");
  StoppedWorld world{thread};
  std::scoped_lock lock(module_mutex);
  publish(module, object.get(), definition);
  complete_early_mirrors(module);
  return {};
}

// Gives the reason instead if the module cannot be added.
std::optional<std::string> try_add_module(Ref<ModuleObject> object, const ModuleDefinition& definition) {
  Loader& loader = Loader::of(object->loader().as<LoaderObject>());
  std::scoped_lock lock(module_mutex);
  if (table_of(loader).named.contains(definition.name)) return format("Module {} is already defined", definition.name);
  for (const std::string& name : definition.packages) {
    if (Package* taken = lookup_package(loader, name)) {
      std::string owner =
          taken->module->is_named() ? format("another module, {},", taken->module->name) : "the unnamed module";
      return format("Package {} for module {} is already in {} defined to the class loader", name, definition.name,
                    owner);
    }
  }
  auto* module = loader.make<Module>(
      Module{.name = loader.copy_text(definition.name), .loader = &loader, .object = make_root(loader, nullptr)});
  publish(*module, object, definition);
  return std::nullopt;
}

bool contains(const std::vector<const Module*>& modules, const Module& wanted) {
  return std::ranges::find(modules, &wanted) != modules.end();
}

// A module in a list that may outlive it.
struct Mention {
  const Module* owner;
  std::vector<const Module*>* list;
  const Module* mentioned;
};
[[clang::no_destroy]] std::vector<Mention> mentions;

void add_once(const Module& owner, std::vector<const Module*>& modules, const Module& added) {
  if (contains(modules, added)) return;
  modules.push_back(&added);
  if (added.loader != owner.loader && !added.loader->is_built_in()) mentions.push_back({&owner, &modules, &added});
}

}  // namespace

bool Module::reads(const Module& other) const {
  if (!is_named() || this == &other || &other == &java_base_module()) return true;
  std::scoped_lock lock(module_mutex);
  return (reads_all_unnamed && !other.is_named()) || contains(read_modules, other);
}

void Module::add_read(const Module* other) {
  std::scoped_lock lock(module_mutex);
  if (other) {
    add_once(*this, read_modules, *other);
  } else {
    reads_all_unnamed = true;
  }
}

bool Package::is_exported_to(const Module& reader) const {
  if (!module->is_named() || module->is_open || module == &reader) return true;
  std::scoped_lock lock(module_mutex);
  return audience >= (reader.is_named() ? Audience::all : Audience::all_unnamed) || contains(readers, reader);
}

void Package::export_to(const Module& reader) {
  std::scoped_lock lock(module_mutex);
  add_once(*module, readers, reader);
}

void Package::export_to(Audience wider) {
  std::scoped_lock lock(module_mutex);
  audience = std::max(audience, wider);
}

Module& java_base_module() {
  if (!java_base) {
    Loader& loader = Loader::bootstrap();
    java_base =
        loader.make<Module>(Module{.name = java_base_name, .loader = &loader, .object = make_root(loader, nullptr)});
  }
  return *java_base;
}

Package& package_for(Loader& loader, std::string_view name) {
  std::scoped_lock lock(module_mutex);
  if (Package* package = lookup_package(loader, name)) return *package;
  bool is_early = loader.is_bootstrap() && !*java_base_module().object;
  return add_package(is_early ? java_base_module() : table_of(loader).unnamed, name);
}

Package* find_package(Loader& loader, std::string_view name) {
  std::scoped_lock lock(module_mutex);
  return lookup_package(loader, name);
}

void forget_unloaded_modules() {
  std::erase_if(mentions, [](const Mention& mention) {
    const bool is_dead = mention.mentioned->loader->lifetime().is_unloaded();
    if (is_dead) std::erase(*mention.list, mention.mentioned);
    return is_dead || mention.owner->loader->lifetime().is_unloaded();
  });
}

Module* module_of(Ref<ModuleObject> object) {
  if (object->name()) return object->module();
  Loader& loader = Loader::of(object->loader().as<LoaderObject>());
  std::scoped_lock lock(module_mutex);
  return &table_of(loader).unnamed;
}

Result<void> define_module(Thread& thread, Handle<ModuleObject> object, const ModuleDefinition& definition) {
  if (definition.name == java_base_name) return define_java_base(thread, object, definition);
  if (auto refusal = try_add_module(object.get(), definition)) {
    return thread.raise<IllegalStateException>("{}", *refusal);
  }
  return {};
}

void define_bootstrap_unnamed_module(Thread& thread, Handle<ModuleObject> object) {
  StoppedWorld world{thread};
  Module& module = *module_of(object.get());
  set_object(module, object.get());
  complete_early_mirrors(module);
}

void forget_bootstrap_unnamed_module() { table_of(Loader::bootstrap()).unnamed.object = nullptr; }

bool has_module(const ModuleTable& table, std::string_view name) { return table.named.contains(name); }

void adopt_modules(Loader& loader, ModuleTable& table) {
  loader.modules = &table;
  if (is_logged(LogTopic::module_load)) {
    for (const auto& entry : table.named) log_definition(*entry.second);
  }
  if (!loader.is_bootstrap()) return;
  table.unnamed.object = make_root(loader, nullptr);
  java_base = table.named.at(java_base_name);
}

}  // namespace carafe
