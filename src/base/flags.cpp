#include "base/flags.h"

namespace carafe {

Flags flags;

}  // namespace carafe
