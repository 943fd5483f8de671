#include "execution/jit/compiler_pause.h"

#include <shared_mutex>

#include "runtime/safepoint.h"

namespace carafe::jit {
namespace {

// Never destroyed, as the compiler threads outlive the one that exits.
auto& pause_mutex = *new std::shared_mutex;

}  // namespace

CompilerAtWork::CompilerAtWork(Thread& thread) {
  if (pause_mutex.try_lock_shared()) return;
  SafeRegion safe(thread);
  pause_mutex.lock_shared();
}

CompilerAtWork::~CompilerAtWork() { pause_mutex.unlock_shared(); }

CompilerPause::CompilerPause(Thread& thread) {
  SafeRegion safe(thread);
  pause_mutex.lock();
}

CompilerPause::~CompilerPause() { pause_mutex.unlock(); }

}  // namespace carafe::jit
