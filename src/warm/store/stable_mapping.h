// Mapping a file so that its bytes stay as they are, even if another process writes into it or truncates it.
//
// Carafe never does that to a pack, but `cp` over a cache does, and compiled code keeps using its record. The mapping
// holds a lease (fcntl(2)), so the kernel signals this process and delays the writer until the bytes have been copied
// into memory. Only a file's owner gets a lease; a mapping without one is no safer than that of libjvm.so.
#pragma once

#include "warm/store/file.h"

namespace carafe::store {

// For the rest of the run. MADV_DONTNEED never loses the bytes. Null if there is no address space.
const uint8_t* map_stably(const File& file, size_t size);

}  // namespace carafe::store
