// Modules and their packages, as far as access checks and the bootstrap loader need them. Readability and exports only
// grow, and one lock guards them all. Only the functions that take a Thread& reach a safepoint.
#pragma once

#include "runtime/loader.h"
#include "runtime/thread.h"

namespace carafe {

struct Module {
  std::string_view name;  // Empty for an unnamed module.
  std::string_view version;
  std::string_view location;
  Loader* loader;
  // A root. It holds null for java.base and the bootstrap loader's unnamed module until the class library defines
  // them, which then sets the `module` of the mirrors made so far.
  Ref<ModuleObject>* object;
  bool is_open;
  bool reads_all_unnamed;
  std::vector<const Module*> read_modules;

  bool is_named() const { return !name.empty(); }
  bool reads(const Module& other) const;
  // Null stands for all unnamed modules.
  void add_read(const Module* other);
};

// To whom a package is exported, apart from the modules that it names.
enum class Audience : uint8_t { nobody, all_unnamed, all };

struct Package {
  std::string_view name;  // "java/lang"; empty for the unnamed package.
  Module* module;
  Audience audience;
  std::vector<const Module*> readers;

  bool is_exported_to(const Module& reader) const;
  void export_to(const Module& reader);
  void export_to(Audience wider);
};

Module& java_base_module();

// The one Package of that loader and name. If no module has declared it, it is made: in java.base for the bootstrap
// loader until java.base is defined, and otherwise in the loader's unnamed module.
Package& package_for(Loader& loader, std::string_view name);
Package* find_package(Loader& loader, std::string_view name);

// Null for a named module that has not been defined.
Module* module_of(Ref<ModuleObject> object);

// In the pause that unloads their loaders: no module reads them any longer, and no package is exported to them.
void forget_unloaded_modules();

struct ModuleDefinition {
  std::string name;
  std::string version;
  std::string location;
  std::vector<std::string> packages;
  bool is_open;
};

// Throws if the module's loader has a module of that name, or one of the packages, already.
Result<void> define_module(Thread& thread, Handle<ModuleObject> object, const ModuleDefinition& definition);
void define_bootstrap_unnamed_module(Thread& thread, Handle<ModuleObject> object);

// For the JDK image: every run defines that module anew, and takes over the built-in loaders' other modules.
void forget_bootstrap_unnamed_module();
void adopt_modules(Loader& loader, ModuleTable& table);
bool has_module(const ModuleTable& table, std::string_view name);

}  // namespace carafe
