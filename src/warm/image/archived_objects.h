// The objects that the class library offers to an archive, in static fields that it asks the VM to fill in.
#pragma once

#include "base/hash_map.h"
#include "warm/image/format.h"

namespace carafe::image {

// Makes the platform or the application loader forget the program.
Result<void> reset_loader(Thread& thread, Loader& loader);

// Before the static fields of the classes that are not `pure` are cleared.
std::vector<ArchivedField> collect_archived_fields(std::span<Class* const> classes, const HashSet<Class*>& pure);

// Makes them available to hand_over_archived_objects().
void offer_archived_fields(std::span<const ArchivedField> fields);

}  // namespace carafe::image
