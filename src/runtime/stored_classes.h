// How the runtime takes parsed class files from earlier runs. Nothing here reaches a safepoint, and what is found stays
// mapped for good.
#pragma once

#include <optional>

#include "base/digest.h"
#include "object/class.h"

namespace carafe {

class StoredClasses {
 public:
  // The index, without the bytes, of the file with that digest. It has passed the format checks.
  virtual std::optional<ClassFile> find_parsed(Digest bytes, bool is_privileged) = 0;
  virtual void keep_parsed(Digest bytes, bool is_privileged, Class& type) = 0;

  // Stands for a class that the VM writes from those facts and from its host's file, if it has a host.
  virtual Digest recipe(Class* host, std::string_view facts) = 0;
  // The whole file of such a class, for ClassDefinition::parsed.
  virtual std::optional<ClassFile> find_written(Digest recipe) = 0;
  virtual void keep_written(Digest recipe, Class* host, const Class& type) = 0;

 protected:
  ~StoredClasses() = default;
};

// Null without the warm cache.
[[gnu::visibility("hidden")]] inline StoredClasses* stored_classes = nullptr;

}  // namespace carafe
