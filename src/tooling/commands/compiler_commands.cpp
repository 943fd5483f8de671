// The commands Compiler.*.
#include "execution/jit/compile_queue.h"
#include "execution/jit/sweeper.h"
#include "runtime/safepoint.h"
#include "tooling/commands/command.h"
#include "tooling/memory_pools.h"

namespace carafe::commands {
namespace {

std::string name_of(const jit::Entry& entry) {
  const Method& method = entry.record.method;
  return format("{}.{}{}{}", method.holder->external_name(), method.name(), method.descriptor(),
                entry.is_loop() ? format(" @ {}", entry.osr_bci) : "");
}

Result<std::string> show_code_cache(Thread& thread, const Arguments&) {
  StoppedWorld world{thread};
  const heap::Usage peak = management::peak_usage_outside_heap(management::code);
  return format("CodeCache: size={}Kb used={}Kb max_used={}Kb free={}Kb\n nmethods={} in {}Kb\n compilation: {}\n",
                code_space::capacity() / kib, code_space::used_bytes() / kib, peak.used / kib,
                (code_space::capacity() - code_space::method_bytes()) / kib, InstalledCode::all().size(),
                code_space::method_bytes() / kib,
                jit::are_compilers_resting() ? "disabled (the code cache is full)" : "enabled");
}

// The number of the compilation, its tier, and zero for code that is in use.
Result<std::string> list_code(Thread& thread, const Arguments&) {
  StoppedWorld world{thread};
  std::scoped_lock lock(jit::records_mutex());
  std::string text;
  for (const InstalledCode* code : InstalledCode::all()) {
    const jit::Entry& entry = jit::entry_of(*code);
    if (entry.code != code) continue;
    const auto start = reinterpret_cast<uintptr_t>(code->start);
    text += format("{0} {1} 0 {2} [{3:#018x}, {3:#018x} - {4:#018x}]\n", entry.compile_id, static_cast<int>(entry.tier),
                   name_of(entry), start, start + code->size);
  }
  return text;
}

Result<std::string> show_queue(Thread&, const Arguments&) {
  std::scoped_lock lock(jit::records_mutex());
  std::string text = "Compile queue:\n";
  for (const jit::Entry* entry : jit::queued_entries()) text += format("{:8} {}\n", entry->priority, name_of(*entry));
  return jit::queued_entries().empty() ? text + "Empty\n" : text;
}

DIAGNOSTIC_COMMANDS Command commands[] = {
    {"Compiler.codecache", "Prints how full the code cache is.", show_code_cache},
    {"Compiler.codelist", "Lists the compiled methods that are in use.", list_code, {}, "Medium"},
    {"Compiler.queue", "Lists the methods that wait to be compiled, with their urgency.", show_queue},
};

}  // namespace
}  // namespace carafe::commands
