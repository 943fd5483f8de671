// The report allocates and takes locks in a process that is broken, so each part runs under a guard and a clock, and
// writes its lines as it goes. The parts that take locks come last.
#include "execution/crash_report.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>

#include "base/log.h"
#include "base/output.h"
#include "execution/crash_frames.h"
#include "execution/faults.h"
#include "machine/code_space.h"
#include "runtime/garbage_collection.h"
#include "runtime/lifetime.h"
#include "runtime/out_of_memory.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "runtime/vm_flags.h"

namespace carafe {
namespace {

constexpr int no_file = -1;

int report_file = no_file;
// The first parts go to standard error too, which may be all that is left of a container.
int echo_file = no_file;
bool has_lost_text = false;

void put(std::string_view text) {
  if (report_file != no_file) has_lost_text |= !write_all(report_file, text);
  if (echo_file != no_file) write_all(echo_file, text);
}

void say_line(const std::string& line) { put(on_one_line(line) + '\n'); }

template <typename... Args>
void say(fmt::format_string<Args...> pattern, Args&&... arguments) {
  say_line(fmt::vformat(pattern, fmt::make_format_args(arguments...)));
}

void guarded(FunctionRef<void()> work) {
  alarm((flags.error_log_timeout + 3) / 4);
  bool has_ended = fault_detail::try_to(work);
  alarm(0);
  if (!has_ended) put("[cut short by another fault, or by ErrorLogTimeout]\n");
}

void part(std::string_view title, FunctionRef<void()> work) {
  put("\n");
  put(title);
  put("\n");
  guarded(work);
}

// The report has the environment and the command line, so only its owner may read it. A file of the default name is
// never replaced. Returns the path, which is empty if there is no file.
std::string open_report() {
  if (flags.error_file_to_stdout || flags.error_file_to_stderr) {
    report_file = flags.error_file_to_stdout ? STDOUT_FILENO : STDERR_FILENO;
    echo_file = no_file;
    return "";
  }
  const std::string patterns[] = {flags.error_file, "hs_err_pid%p.log", "/tmp/hs_err_pid%p.log"};
  for (const std::string& pattern : patterns) {
    std::string path = with_process_id(pattern);
    struct stat status{};
    bool is_device = lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
    int mode = &pattern == patterns ? (is_device ? O_APPEND : O_TRUNC) : O_EXCL;
    report_file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, S_IRUSR | S_IWUSR);
    if (report_file == no_file) continue;
    if (!is_device) fchmod(report_file, S_IRUSR | S_IWUSR);
    return path;
  }
  return "";
}

std::string property(std::string_view key) { return vm.property(key) ? *vm.property(key) : ""; }

void say_headline(const siginfo_t& signal, const SignalContext& context) {
  say("#  SIG{} ({:#x}) at pc={}, pid={}, tid={}", sigabbrev_np(signal.si_signo), signal.si_signo,
      static_cast<const void*>(context.pc()), getpid(), gettid());
  if (signal.si_code > 0) say("#  Faulting address: {}", signal.si_addr);
  if (signal.si_code == SI_USER) say("#  Sent by process {}", signal.si_pid);
  if (fatal_message) say("#  fatal error: {}", fatal_message);
  say("#");
  say("# Java VM: {} ({}, {}, linux-amd64)", vm_name, property("java.vm.version"), property("java.vm.info"));
  if (method_being_compiled) say("# While compiling {}", describe_crashed_method(*method_being_compiled));
  say("# Problematic frame:");
  say("# {}", describe_machine_frame(context.pc(), context.fp()));
  say("#");
}

void say_thread(const Thread& thread) {
  say("{} {} \"{}\"{} [{}, id={}, stack({:#x},{:#x})]", &thread == Thread::current() ? "=>" : "  ",
      thread.object() ? "JavaThread" : "Thread", thread_name(thread), thread.is_daemon ? " daemon" : "",
      thread.state == ThreadState::running ? "running" : "blocked or in native code", thread.native_id,
      thread.stack.low, thread.stack.high);
}

void say_stack(const SignalContext& context) {
  Thread* thread = Thread::current();
  auto* visit = &say_line;
  part("Current thread:", [&] { thread ? say_thread(*thread) : say("not attached to the VM"); });
  part("Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)",
       [&] { list_machine_frames(context, visit); });
  // In generated code, `exit_frame` is out of date.
  if (thread && !code_space::find(context.pc())) {
    part("Java frames:", [&] { list_java_frames(*thread, visit); });
  }
}

template <typename T>
void say_memory(const T* start, int lines, int per_line) {
  for (; lines-- > 0; start += per_line) {
    std::string line = format("{}:", static_cast<const void*>(start));
    for (int i = 0; i < per_line; i++) line += format(" {:0{}x}", start[i], 2 * sizeof(T));
    say_line(line);
  }
}

void say_machine_state(const siginfo_t& signal, const SignalContext& context) {
  part("siginfo:",
       [&] { say("si_signo: {}, si_code: {}, si_addr: {}", signal.si_signo, signal.si_code, signal.si_addr); });
  part("Registers:",
       [&] { context.for_each_register([](const char* name, uint64_t value) { say("{:3}={:#018x}", name, value); }); });
  part("Top of Stack:", [&] { say_memory(context.sp(), 16, 2); });
  part("Instructions: (the third line starts at the pc)", [&] { say_memory(context.pc() - 32, 4, 16); });
}

void copy_file(const char* path) {
  part(path, [&] {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    char buffer[1024];
    for (ssize_t count = 0; (count = read(file, buffer, sizeof buffer)) > 0;) put({buffer, static_cast<size_t>(count)});
    close(file);
  });
}

void say_launch() {
  std::string options;
  for (const std::string& argument : vm.arguments) options += argument + ' ';
  say("Command Line: {}{}", options, property("sun.java.command"));
  say("java_class_path (initial): {}", property("java.class.path"));
  say("java.home: {}", vm.java_home);
  for (const char* name : {"JAVA_HOME", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH", "PATH", "LD_LIBRARY_PATH",
                           "LD_PRELOAD", "LANG", "LC_ALL", "TZ"}) {
    if (const char* value = std::getenv(name)) say("{}={}", name, value);
  }
  utsname system{};
  uname(&system);
  say("Host: {} {} {}, {} processors, {}M", system.sysname, system.release, system.machine, os::processor_count(),
      os::physical_memory() / mib);
  say("Time: {} elapsed time: {:.3f} seconds", local_time_text(),
      static_cast<double>(os::monotonic_nanos() - vm.start_nanos) / 1e9);
}

void say_heap() {
  say(" Metaspace      used {}K", Lifetimes::metadata_bytes() / kib);
  say(" CodeCache      used {}K", code_space::used_bytes() / kib);
  heap::PoolUsages usage = heap_usage();
  say(" Java heap      total {}K, used {}K, max {}K, base {}", usage.total.committed / kib, usage.total.used / kib,
      usage.total.max / kib, static_cast<void*>(heap_base));
  say("  eden {}K, survivor {}K, old {}K", usage[heap::Pool::eden].used / kib, usage[heap::Pool::survivor].used / kib,
      usage[heap::Pool::old].used / kib);
  say("  {} young and {} full collections", collection_history(heap::Scope::young).count,
      collection_history(heap::Scope::full).count);
}

void say_process() {
  part("VM Arguments:", [] { say_launch(); });
  part("Java Threads: ( => current thread )", [] {
    for (const Thread* thread : ThreadList::all()) say_thread(*thread);
  });
  for (const char* path :
       {"/proc/self/maps", "/proc/self/status", "/proc/self/limits", "/proc/meminfo", "/proc/loadavg"}) {
    copy_file(path);
  }
  part("Flags that differ from their defaults:", [] {
    std::vector<FlagValue> changed = flag_values();
    std::erase_if(changed, [](const FlagValue& flag) { return flag.origin == FlagOrigin::default_; });
    put(describe_flags(changed));
  });
  part("Heap:", [] { say_heap(); });
  put("\nEND.\n");
}

}  // namespace

void report_crash(const siginfo_t& signal, const SignalContext& context) {
  std::string path;
  echo_file = STDERR_FILENO;
  guarded([&] { path = open_report(); });
  put("#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n");
  guarded([&] { say_headline(signal, context); });
  say_stack(context);
  int echo = std::exchange(echo_file, no_file);
  if (report_file != no_file) {
    say_machine_state(signal, context);
    say_process();
  }
  report_file = echo;
  guarded([&] {
    if (path.empty()) return put("\n# No file for the full report could be made.\n");
    put(has_lost_text ? "\n# The disk had room for only a part of the error report file:\n"
                      : "\n# An error report file with more information is saved as:\n");
    say("# {}", path);
  });
  for (const std::string& command : flags.on_error) run_user_command("OnError", command, STDERR_FILENO);
}

}  // namespace carafe
