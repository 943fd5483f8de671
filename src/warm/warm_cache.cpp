#include "warm/warm_cache.h"

#include "warm/classes/recurrence.h"
#include "warm/classes/verification.h"
#include "warm/store/store.h"

namespace carafe {

void start_warm_cache() {
  store::open();
  if (!store::is_on()) return;
  start_noting_generated_classes();
  start_caching_verification();
}

}  // namespace carafe
