// Modules and their packages, as far as access checks and the bootstrap loader need them. Nothing declared here reaches
// a safepoint.
#pragma once

#include "runtime/loader.h"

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

  bool is_named() const { return !name.empty(); }
  bool reads(const Module& other) const;
};

struct Package {
  std::string_view name;  // "java/lang"; empty for the unnamed package.
  Module* module;

  bool is_exported_to(const Module& reader) const;
};

Module& java_base_module();

// The one Package of that loader and name. If no module has declared it, it is made: in java.base for the bootstrap
// loader until java.base is defined, and otherwise in the loader's unnamed module.
Package& package_for(Loader& loader, std::string_view name);
Package* find_package(Loader& loader, std::string_view name);

}  // namespace carafe
