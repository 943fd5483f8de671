#include "runtime/native_fence.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/safepoint.h"

namespace carafe {
namespace {

// Changes under world_mutex().
bool needs_fence = true;

bool membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

// The kernel makes the caller wait until every processor has passed a quiescent state.
void* register_with_kernel(void*) {
  if (!membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) return nullptr;
  std::scoped_lock lock(world_mutex());
  store_release(needs_fence, false);
  return nullptr;
}

}  // namespace

void move_fence_to_stopper() {
  static std::atomic<bool> has_begun;
  if (pthread_t helper{};
      !has_begun.exchange(true) && pthread_create(&helper, nullptr, register_with_kernel, nullptr) == 0)
    pthread_detach(helper);
}

void fence_other_threads() {
  if (!needs_fence) CHECK(membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
}

const bool& natives_need_fence() { return needs_fence; }

}  // namespace carafe
