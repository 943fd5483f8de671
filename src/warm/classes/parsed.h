// Parsed class files in the store: those that loaders define, and those that the VM writes for call sites.
#pragma once

#include <vector>

#include "classfile/class_file.h"

namespace carafe {

void start_storing_parsed_classes();

// A file's index as a record, with whatever bytes the file has.
std::vector<uint8_t> pack_class_file(const ClassFile& file);
// The result points into the record.
ClassFile unpack_class_file(Bytes record);

}  // namespace carafe
