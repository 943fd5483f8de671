#include "tooling/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "base/flags.h"
#include "execution/compiled/code_cache.h"
#include "runtime/safepoint.h"
#include "runtime/vm.h"
#include "tooling/commands/command.h"
#include "warm/store/file.h"

namespace carafe {
namespace {

// The world is stopped.
std::string list_code() {
  std::string map;
  code_space::for_each([&](const CodeBlob& blob) {
    const InstalledCode* code = InstalledCode::at(blob.start);
    map += code_space::perf_map_line(blob.start, blob.size, code ? code->method().external_name() : blob.name);
  });
  return map;
}

// Gives what went wrong, if anything. Anybody may have put a link in /tmp, so an earlier map is not written through.
std::optional<std::string> write_map(const std::string& map) {
  // That map is complete, and is still being added to.
  if (flags.write_perf_map) return std::nullopt;
  const std::string path = code_space::perf_map_path();
  unlink(path.c_str());
  const store::File file(path, O_WRONLY | O_CREAT | O_EXCL);
  if (file && file.write_at(0, map.data(), map.size())) return std::nullopt;
  return format("Cannot write {}: {}", path, std::strerror(errno));
}

Result<std::string> dump_map(Thread& thread, const commands::Arguments&) {
  const std::string map = [&] {
    StoppedWorld world(thread);
    return list_code();
  }();
  if (std::optional<std::string> error = write_map(map)) return thread.raise<IllegalStateException>("{}", *error);
  return std::string();
}

DIAGNOSTIC_COMMANDS commands::Command perf_commands[] = {
    {.name = "Compiler.perfmap",
     .description = "Names the generated code for Linux perf, in /tmp/perf-PID.map.",
     .run = dump_map,
     .is_remote = false},
};

}  // namespace

void arrange_perf_map_at_exit() {
  if (!flags.dump_perf_map_at_exit) return;
  when_vm_has_stopped([] {
    if (std::optional<std::string> error = write_map(list_code())) warn(*error);
  });
}

}  // namespace carafe
