#include "runtime/thread_host.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "base/bits.h"
#include "base/check.h"

namespace carafe {
namespace {

// Enough for a crash report. Its pages cost nothing until a signal comes.
constexpr size_t signal_stack_size = 96 * kib;

// Each is null unless the VM provided it.
thread_local char* guard_page = nullptr;
thread_local char* signal_stack = nullptr;

// The `java` launcher asks for none on the thread that runs main().
bool has_guard_page() {
  // The kernel keeps a gap below the stack of a process's first thread.
  if (gettid() == getpid()) return true;
  pthread_attr_t attributes;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  size_t size = 0;
  pthread_attr_getguardsize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size != 0;
}

// Libraries block all signals in their threads. The kernel would then end the process at a null check.
void unblock_faults() {
  sigset_t faults;
  sigemptyset(&faults);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigaddset(&faults, number);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

// Null if there is none.
void* current_signal_stack() {
  stack_t current{};
  CHECK(sigaltstack(nullptr, &current) == 0);
  return (current.ss_flags & SS_DISABLE) != 0 ? nullptr : current.ss_sp;
}

}  // namespace

void set_host_thread_name(const std::string& name) {
  // Linux takes no longer one.
  constexpr size_t max_length = 15;
  pthread_setname_np(pthread_self(), name.substr(0, max_length).c_str());
}

void guard_native_stack(os::StackBounds stack) {
  unblock_faults();
  auto* lowest_page = reinterpret_cast<char*>(align_up(stack.low, os::page_size));
  if (!has_guard_page() && os::protect(lowest_page, os::page_size, os::Access::none)) guard_page = lowest_page;
  if (current_signal_stack()) return;
  signal_stack = new char[signal_stack_size];
  stack_t added{.ss_sp = signal_stack, .ss_size = signal_stack_size};
  CHECK(sigaltstack(&added, nullptr) == 0);
}

void unguard_native_stack() {
  if (guard_page) CHECK(os::protect(std::exchange(guard_page, nullptr), os::page_size, os::Access::read_write));
  if (signal_stack && current_signal_stack() == signal_stack) {
    stack_t none{.ss_flags = SS_DISABLE};
    CHECK(sigaltstack(&none, nullptr) == 0);
  }
  delete[] std::exchange(signal_stack, nullptr);
}

}  // namespace carafe
