#include "execution/jit/compile_queue.h"

#include <condition_variable>

#include "base/flags.h"
#include "execution/jit/compilation.h"
#include "execution/jit/llvm_tier.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"

namespace carafe::jit {
namespace {

using compiler::Tier;

// Never destroyed, as the compiler threads outlive the one that exits.
auto& queue = *new std::vector<Entry*>;
auto& unrefined = *new std::vector<Entry*>;
auto& has_work = *new std::condition_variable;

std::atomic<bool> have_started = false;

// Only a program that runs on while the compilers have nothing else to do will gain from refined code.
void wait_for_work(std::unique_lock<std::mutex>& lock) {
  constexpr std::chrono::milliseconds calm(200);
  while (queue.empty()) {
    if (unrefined.empty()) {
      has_work.wait(lock);
    } else if (has_work.wait_for(lock, calm) == std::cv_status::timeout) {
      for (Entry* entry : std::exchange(unrefined, {})) {
        if (!entry->code || entry->tier != Tier::optimizing || entry->status != Entry::Status::idle) continue;
        // Only a loop that stays hot is worth starting LLVM for.
        entry->heat.is_unrefined = entry->code->has_llvm_code();
        if (entry->heat.is_unrefined) continue;
        entry->is_refining = true;
        entry->stored.record = {};
        request_compilation(*entry, 0);
      }
    }
  }
}

// The entry is taken in the running state, so that its class is not unloaded before the compilation can keep it.
Entry& take_most_urgent(Thread& thread) {
  for (;;) {
    {
      SafeRegion safe(thread);
      std::unique_lock lock(records_mutex());
      wait_for_work(lock);
    }
    std::scoped_lock lock(records_mutex());
    if (queue.empty()) continue;
    auto most_urgent = std::ranges::max_element(queue, {}, &Entry::priority);
    Entry& entry = **most_urgent;
    queue.erase(most_urgent);
    entry.status = Entry::Status::compiling;
    return entry;
  }
}

}  // namespace

int64_t compiler_thread_count() {
  static const int64_t count =
      flags.compiler_count > 0 ? flags.compiler_count : std::clamp(os::processor_count() / 4, 1, 3);
  return count;
}

void start_compiler_threads(Thread& thread) {
  if (have_started.load() || have_started.exchange(true)) return;
  for (int64_t i = 0; i < compiler_thread_count(); i++) {
    Result<void> started = start_vm_thread(thread, format("C1 CompilerThread{}", i), nullptr, [](Thread& compiler) {
      for (;;) {
        Entry& entry = take_most_urgent(compiler);
        const bool is_optimized = entry.next_tier == Tier::optimizing;
        compile_now(compiler, entry);
        if (is_optimized) start_sampling(compiler);
      }
    });
    if (started.ok()) continue;
    // The program can do without a compiler for now; the next request tries again.
    thread.take_exception();
    have_started = i > 0;
    return;
  }
}

bool have_compiler_threads_started() { return have_started; }

void request_compilation(Entry& entry, uint32_t urgency) {
  if (entry.status == Entry::Status::idle) {
    entry.status = Entry::Status::queued;
    entry.priority = 0;
    queue.push_back(&entry);
    has_work.notify_one();
  }
  entry.priority += urgency;
}

void refine_later(Entry& entry) {
  if (std::ranges::count(unrefined, &entry) == 0) unrefined.push_back(&entry);
  if (unrefined.size() == 1) has_work.notify_one();
}

bool is_any_code_unrefined() { return !unrefined.empty(); }

size_t queue_length() { return queue.size(); }

std::span<Entry* const> queued_entries() { return queue; }

void drop_needless_requests() {
  auto is_needless = [](const Entry* entry) {
    return entry->record.is_abandoned || entry->record.method.holder->is_unloaded;
  };
  std::erase_if(queue, is_needless);
  std::erase_if(unrefined, is_needless);
}

}  // namespace carafe::jit
