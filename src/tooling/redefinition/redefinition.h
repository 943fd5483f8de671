// Giving loaded classes new class files, all of a batch or none.
//
// A class keeps its Class, its mirror and its instances, and a method keeps its Method, so whatever names one goes on
// to the new code. What they were before is copied to an obsolete version (runtime/class_versions.h), and the frames
// of changed methods are moved to that.
#pragma once

#include <jvmti.h>

#include <optional>
#include <string>

#include "runtime/thread.h"

namespace carafe::redefinition {

struct NewClassFile {
  Class* type;
  Bytes bytes;
};

struct Refusal {
  // The same, with the class named in the reason.
  Refusal about(const Class& type) const;

  jvmtiError error;
  std::string reason;
};

// The caller keeps the classes loaded. No exception is left pending.
std::optional<Refusal> redefine_classes(Thread& thread, std::span<const NewClassFile> batch);

// Told of each class in the pause that changes it, just before.
inline void (*redefinition_listener)(Class& type) = nullptr;

// A Method stays behind when its class gains or loses others. This gives the one that took its place, or itself.
Method& successor_of(Method& method);

}  // namespace carafe::redefinition
