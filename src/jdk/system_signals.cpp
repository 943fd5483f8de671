#include "jdk/system_signals.h"

#include <csignal>

#include "base/flags.h"
#include "jni/entry.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/threads.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

struct Signal : Object {
  JAVA_CLASS("jdk/internal/misc/Signal");
  JAVA_METHOD(dispatch, "dispatch", "(I)V");
};

// How Signal.handle0 names handlers, beside SIG_DFL, SIG_IGN and the addresses of functions.
constexpr intptr_t refused = -1;
constexpr intptr_t handled_in_java = 2;

std::atomic<uint32_t> pending[NSIG];
std::atomic<uint32_t> arrivals;

void note_signal(int number) {
  int saved_errno = errno;
  pending[number]++;
  arrivals++;
  os::futex_wake_all(arrivals);
  errno = saved_errno;
}

// Returns the handler that it replaced, or SIG_ERR.
sighandler_t set_handler(int number, sighandler_t handler) {
  struct sigaction action{};
  struct sigaction previous{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  return sigaction(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

bool ends_the_process(int number) { return number == SIGHUP || number == SIGINT || number == SIGTERM; }

// As under nohup, whose choice stands.
bool is_ignored_for_good(int number) {
  struct sigaction current{};
  return ends_the_process(number) && sigaction(number, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

bool is_left_alone(int number) { return flags.reduce_signal_usage && (ends_the_process(number) || number == SIGQUIT); }

void dispatch(Thread& thread, int number, const DispatcherDuties& duties) {
  if (number == SIGQUIT) {
    duties.on_quit(thread);
  } else if (!call(thread, Signal::dispatch, number).ok()) {
    print_error("Signal {} could not be dispatched to its handler:\n", number);
    print_throwable(thread.take_exception());
  }
}

[[noreturn]] void dispatch_forever(Thread& thread, DispatcherDuties duties) {
  while (true) {
    uint32_t seen = arrivals;
    for (int number = 1; number < NSIG; number++) {
      for (uint32_t count = pending[number].exchange(0); count > 0; count--) dispatch(thread, number, duties);
    }
    if (os::monotonic_nanos() >= duties.errand_time) {
      duties.errand_time = os::forever;
      duties.errand(thread);
    }
    SafeRegion asleep{thread};
    os::futex_wait(arrivals, seen, duties.errand_time);
  }
}

}  // namespace

Result<void> start_signal_dispatcher(Thread& thread, DispatcherDuties duties) {
  set_handler(SIGQUIT, note_signal);
  // A parent process may have blocked them.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&wanted, number);
  return start_vm_thread(thread, "Signal Dispatcher", vm.system_thread_group, [wanted, duties](Thread& dispatcher) {
    pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
    dispatch_forever(dispatcher, duties);
  });
}

CARAFE_EXPORT intptr_t JVM_RegisterSignal(jint number, intptr_t handler) {
  bool is_the_vms = number == SIGSEGV || number == SIGFPE || number == SIGILL || number == SIGQUIT;
  if (is_the_vms || is_left_alone(number)) return refused;
  if (is_ignored_for_good(number)) return reinterpret_cast<intptr_t>(SIG_IGN);
  sighandler_t previous =
      set_handler(number, handler == handled_in_java ? note_signal : reinterpret_cast<sighandler_t>(handler));
  return previous == note_signal ? handled_in_java : reinterpret_cast<intptr_t>(previous);
}

CARAFE_EXPORT jboolean JVM_RaiseSignal(jint number) {
  if (is_left_alone(number) || is_ignored_for_good(number)) return JNI_FALSE;
  std::raise(number);
  return JNI_TRUE;
}

// The name comes without its "SIG".
CARAFE_EXPORT jint JVM_FindSignal(const char* text) {
  std::string_view name = text;
  if (name == "IO") return SIGIO;
  if (name == "IOT") return SIGIOT;
  if (name == "CLD") return SIGCLD;
  for (int number = 1; number < NSIG; number++) {
    if (const char* known = sigabbrev_np(number); known && name == known) return number;
  }
  return -1;
}

}  // namespace carafe
