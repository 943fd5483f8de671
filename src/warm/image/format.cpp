#include "warm/image/format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/vm.h"

// The linker defines them.
extern "C" [[gnu::visibility("hidden")]] const uint8_t __ehdr_start[], _end[];  // NOLINT(bugprone-reserved-identifier)

namespace carafe::image {

Bytes vm_library() { return {__ehdr_start, _end}; }

std::string image_path() { return vm.java_home + "/lib/server/start-up.image"; }

uint64_t checksum_of(Bytes bytes) {
  Bytes rest = bytes.subspan(sizeof(uint64_t));
  return XXH3_64bits(rest.data(), rest.size());
}

}  // namespace carafe::image
