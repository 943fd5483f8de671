#include "execution/faults.h"

#include <unistd.h>

#include "base/flags.h"
#include "execution/compiled/code_cache.h"
#include "execution/compiled/compiled_frame.h"
#include "execution/crash_report.h"
#include "execution/generated_code.h"
#include "machine/stubs.h"

namespace carafe {
namespace {

constexpr int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

struct sigaction earlier_actions[NSIG];
std::atomic<pid_t> reporting_thread;

// Returns whether the fault is one that generated code counts on, and then sends the code on its way.
bool redirect(const siginfo_t& signal, SignalContext& context) {
  const CodeBlob* code = code_space::find(context.pc());
  if (!code) return false;
  if (const void* return_address = fault_return_address(context.pc())) {
    context.call(address_of(Stub::deoptimize), return_address);
    return true;
  }
  InstalledCode* compiled = InstalledCode::at(context.pc());
  const void* recovery = detour_after_fault(context.pc());
  if (compiled && !recovery) recovery = compiled->recover_from_llvm_fault(context.pc());
  if (recovery) {
    context.jump(recovery);
    return true;
  }
  bool is_null_access = static_cast<size_t>(static_cast<char*>(signal.si_addr) - heap_base) < null_guard_size;
  if (code->kind != CodeKind::interpreter || !is_null_access) return false;
  context.jump(routines.throw_null_pointer);
  return true;
}

bool call_earlier_handler(int number, siginfo_t* signal, void* context) {
  const struct sigaction& action = earlier_actions[number];
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, signal, context);
  } else {
    action.sa_handler(number);
  }
  return true;
}

[[noreturn]] void end_process() {
  if (!flags.dump_core_on_crash) std::_Exit(1);
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

// A part of the report has run out of time. Any thread may get the signal.
void abandon_part(int number, siginfo_t*, void*) {
  if (reporting_thread != gettid()) {
    tgkill(getpid(), reporting_thread, number);
  } else if (fault_detail::recovery_point) {
    __builtin_longjmp(*std::exchange(fault_detail::recovery_point, nullptr), 1);
  }
}

void install(int number, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  // The signal is not blocked meanwhile, so that the handler may be left by a jump, and may fault itself.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER | SA_ONSTACK;
  CHECK(sigaction(number, &action, &earlier_actions[number]) == 0);
}

[[noreturn]] void die(const siginfo_t& signal, const SignalContext& context) {
  pid_t first = 0;
  if (reporting_thread.compare_exchange_strong(first, gettid())) {
    install(SIGALRM, abandon_part);
    if (!flags.suppress_crash_report) report_crash(signal, context);
  } else if (first != gettid()) {
    for (;;) pause();
  }
  end_process();
}

void handle_fault(int number, siginfo_t* signal, void* raw_context) {
  SignalContext context{raw_context};
  // A positive code says that an instruction caused the signal, and not kill().
  bool is_bad_access = (number == SIGSEGV || number == SIGBUS) && signal->si_code > 0;
  if (fault_detail::recovery_point && (is_bad_access || reporting_thread == gettid())) {
    __builtin_longjmp(*std::exchange(fault_detail::recovery_point, nullptr), 1);
  }
  if (is_bad_access && redirect(*signal, context)) return;
  if (!call_earlier_handler(number, signal, raw_context)) die(*signal, context);
}

// Unlike SIG_IGN, a handler is not inherited by the programs that Java starts.
void ignore(int number, siginfo_t* signal, void* context) { call_earlier_handler(number, signal, context); }

}  // namespace

void install_fault_handlers() {
  for (int number : fault_signals) install(number, handle_fault);
  install(SIGPIPE, ignore);
  install(SIGXFSZ, ignore);
}

}  // namespace carafe
