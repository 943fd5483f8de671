// The objects that the class library offers to an archive, in static fields that it asks the VM to fill in.
#pragma once

#include "base/hash_map.h"
#include "warm/image/format.h"

namespace carafe::image {

// Offers the boot layer, and makes the built-in loaders forget the program. This is the last Java code that runs.
Result<void> prepare_archived_objects(Thread& thread);

// Those whose constants are among the objects. The library counts on an archive to keep them initialised.
HashSet<Class*> archived_enums();

// Before the static fields of the classes that are not `pure` are cleared.
std::vector<ArchivedField> collect_archived_fields(std::span<Class* const> classes, const HashSet<Class*>& pure);

// Makes them available to hand_over_archived_objects().
void offer_archived_fields(std::span<const ArchivedField> fields);

}  // namespace carafe::image
