#include "warm/warm_cache.h"

#include "runtime/vm.h"
#include "warm/classes/parsed.h"
#include "warm/classes/recurrence.h"
#include "warm/classes/verification.h"
#include "warm/code/rehearsal.h"
#include "warm/code/stored_methods.h"
#include "warm/store/home_stamp.h"
#include "warm/store/store.h"

namespace carafe {

void start_warm_cache() {
  if (std::string news = store::renew_home_if_stale(vm.java_home); !news.empty()) warn(news);
  store::open();
  if (!store::is_on()) return;
  start_noting_generated_classes();
  start_storing_parsed_classes();
  start_caching_verification();
  vm.property(store::rehearsal_property) ? warm::start_rehearsal() : warm::start_keeping_code();
}

}  // namespace carafe
