#include "execution/crash_report.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unistd.h>

#include "execution/compiled/code_cache.h"
#include "execution/faults.h"
#include "execution/interpreter/interpreted_frame.h"
#include "machine/code_space.h"
#include "runtime/engine.h"

// From GCC's libbacktrace, whose header lies among GCC's own, where Clang must not look.
extern "C" {
struct backtrace_state;
using BacktraceError = void (*)(void* data, const char* message, int error);
backtrace_state* backtrace_create_state(const char* program, int is_threaded, BacktraceError error, void* data);
int backtrace_simple(backtrace_state* state, int skip, int (*visit)(void* data, uintptr_t pc), BacktraceError error,
                     void* data);
int backtrace_syminfo(backtrace_state* state, uintptr_t address,
                      void (*take)(void* data, uintptr_t pc, const char* name, uintptr_t start, uintptr_t size),
                      BacktraceError error, void* data);
}

namespace carafe {
namespace {

constexpr int max_frames = 64;

// Past stdio, whose lock the dying code may hold.
template <typename... Args>
void say(fmt::format_string<Args...> pattern, Args&&... arguments) {
  char line[1024];
  char* end = fmt::format_to_n(line, sizeof line - 1, pattern, std::forward<Args>(arguments)...).out;
  *end++ = '\n';
  [[maybe_unused]] ssize_t written = write(STDERR_FILENO, line, end - line);
}

void say_method(std::string_view prefix, const Method& method, std::string_view suffix = "") {
  say("{}{}.{}{}{}", prefix, method.holder->name, method.name(), method.descriptor(), suffix);
}

void ignore_error(void*, const char*, int) {}

backtrace_state* symbols() {
  static backtrace_state* const state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
  return state;
}

// Reads the symbol table, as dladdr() knows only what a library exports.
const char* symbol_at(const void* pc) {
  const char* name = nullptr;
  auto take = [](void* result, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
    *static_cast<const char**>(result) = symbol;
  };
  backtrace_syminfo(symbols(), reinterpret_cast<uintptr_t>(pc), take, ignore_error, &name);
  if (!name) return "?";
  const char* demangled = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
  return demangled ? demangled : name;
}

void print_machine_frame(const uint8_t* pc, FrameRecord* fp) {
  const CodeBlob* code = code_space::find(pc);
  if (!code) {
    Dl_info library{};
    if (dladdr(pc, &library) == 0) return say("  {}", static_cast<const void*>(pc));
    return say("  {}  ({}+{:#x})", symbol_at(pc), library.dli_fname, pc - static_cast<uint8_t*>(library.dli_fbase));
  }
  std::string place = format("  ({}+{:#x})", code->name.empty() ? "compiled" : code->name, pc - code->start);
  if (code->kind == CodeKind::compiled) return say_method("  ", InstalledCode::at(pc)->method(), place);
  if (code->kind == CodeKind::interpreter) return say_method("  ", InterpretedFrame{fp}.method(), place);
  say("{}", place);
}

void print_machine_frames(const SignalContext& context) {
  say("\nJava and native frames:");
  const uint8_t* pc = context.pc();
  FrameRecord* fp = context.fp();
  for (int count = 0; count < max_frames; count++) {
    print_machine_frame(pc, fp);
    if (!fp || fp->caller <= fp) break;
    pc = fp->return_address;
    fp = fp->caller;
  }
}

// Code without frame pointers, such as abort(), breaks their chain. Unwind tables lead through it, up to generated
// code.
void print_unwound_frames(const SignalContext& context) {
  say("\nNative frames:");
  struct Progress {
    const uint8_t* first;  // The frames of the report itself come before it.
    int count;
  } progress{.first = context.pc(), .count = 0};
  auto print = [](void* data, uintptr_t pc) {
    auto& [first, count] = *static_cast<Progress*>(data);
    auto* address = reinterpret_cast<const uint8_t*>(pc);
    if (count == 0 && address != first) return 0;
    if (code_space::find(address) || ++count > max_frames) return 1;
    print_machine_frame(address, nullptr);
    return 0;
  };
  backtrace_simple(symbols(), 0, print, ignore_error, &progress);
}

void print_java_frames(Thread& thread) {
  say("\nJava frames:");
  int count = 0;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    int line = frame.method->line_number(frame.bci);
    say_method("  at ", *frame.method,
               frame.method->is_native() ? " native" : format(" bci {} line {}", frame.bci, line));
    return ++count < max_frames;
  });
}

template <typename Part>
void print_part(Part part) {
  if (!fault_detail::try_to(part)) say("  (cut short by another fault)");
}

}  // namespace

void print_crash_report(const siginfo_t& signal, const SignalContext& context) {
  say("\nCarafe crashed: SIG{} at pc {}, in thread {} of process {}", sigabbrev_np(signal.si_signo),
      static_cast<const void*>(context.pc()), gettid(), getpid());
  if (signal.si_code > 0) say("Faulting address: {}", signal.si_addr);
  print_part([] {
    if (method_being_compiled) say_method("While compiling ", *method_being_compiled);
  });
  context.for_each_register([](const char* name, uint64_t value) { say("  {:3} {:#018x}", name, value); });

  // In generated code, `exit_frame` is out of date, and the frame pointers lead through the Java frames.
  bool is_in_generated_code = code_space::find(context.pc()) != nullptr;
  print_part([&] { is_in_generated_code ? print_machine_frames(context) : print_unwound_frames(context); });
  if (Thread* thread = Thread::current(); thread && !is_in_generated_code)
    print_part([&] { print_java_frames(*thread); });
}

}  // namespace carafe
