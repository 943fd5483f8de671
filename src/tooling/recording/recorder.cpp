#include "tooling/recording/recorder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "base/flags.h"
#include "base/recording_folder.h"
#include "execution/compiled/code_witness.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "runtime/witness.h"
#include "tooling/commands/command.h"
#include "tooling/recording/recording.h"
#include "warm/store/file.h"

namespace carafe::recording {
namespace {

enum Phase : uint8_t { idle, running, ending };

std::atomic<uint32_t> phase = idle;
// Set and cleared while the world is stopped.
Recording* current = nullptr;
// Why the last recording left no data, if so.
std::string failure;
thread_local bool is_recorder = false;

// Returns when the data has been written.
void end_recording(Thread& thread) {
  uint32_t expected = running;
  if (phase.compare_exchange_strong(expected, ending)) os::futex_wake_all(phase);
  SafeRegion safe(thread);
  while (phase == ending) os::futex_wait(phase, ending);
}

class Relay final : public Witness, public CodeWitness {
 public:
  void thread_entered(Thread& thread) override { current->add_new_thread(thread); }
  void class_defined(const Class& type) override { current->add_class(type); }
  void pause_starting() override { own_activity = Activity::collecting; }
  void pause_ended() override {
    own_activity = Activity::program;
    current->add_pauses();
  }
  void vm_ending(Thread& thread) override {
    // The recorder may be the one that has run out of memory.
    if (is_recorder) return;
    end_recording(thread);
    if (!failure.empty()) warn(failure);
  }

  // These two may outlast the recording.
  void compilation_starting() override {
    own_activity = Activity::compiling;
    Recording::compile_nanos = -os::thread_cpu_nanos();
  }
  void compilation_ended() override {
    own_activity = Activity::program;
    Recording::compile_nanos += os::thread_cpu_nanos();
  }
  void code_installed(InstalledCode& code, int tier, bool is_stored, compiler::Explanation* explanation) override {
    current->add_code(code, tier, is_stored, explanation);
  }
  void deoptimizing(const InstalledCode& code, const JavaFrame& innermost, std::string_view reason) override {
    current->add_deoptimization(code, innermost, reason);
  }
  void code_being_freed() override { current->forget_condemned_code(); }
};

constinit Relay relay;

void attach_recording(Thread& thread) {
  StoppedWorld world(thread);
  current = new Recording;
  witness = &relay;
  store_release<CodeWitness*>(code_witness, &relay);
}

void detach_recording(Thread& thread) {
  std::unique_ptr<Recording> ended;
  {
    StoppedWorld world(thread);
    witness = nullptr;
    store_release<CodeWitness*>(code_witness, nullptr);
    ended.reset(std::exchange(current, nullptr));
  }
  ended = nullptr;
  phase = idle;
  os::futex_wake_all(phase);
}

bool is_awaited(const store::File& folder) {
  return folder && flock(folder.descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// The name appears only once the file is whole.
void write_data(const std::string& folder, const std::string& data) {
  const std::string partial = format("{}/{}", folder, getpid());
  const store::File file(partial, O_WRONLY | O_CREAT | O_EXCL);
  if (file && file.write_at(0, data.data(), data.size()) &&
      rename(partial.c_str(), (partial + recording_suffix).c_str()) == 0) {
    return;
  }
  failure = format("Cannot write the recording in {}: {}", folder, std::strerror(errno));
  if (file) unlink(partial.c_str());
}

void record(Thread& thread, const std::string& path) {
  is_recorder = true;
  const store::File folder(path, O_RDONLY | O_DIRECTORY);
  while (phase == running && is_awaited(folder)) current->run_round(thread, phase, running);
  if (is_awaited(folder)) {
    const std::string data = current->finish(thread);
    SafeRegion safe(thread);
    write_data(path, data);
  }
  detach_recording(thread);
}

// Gives why it cannot, if so.
std::optional<std::string> start_recording(Thread& thread, const std::string& folder) {
  if (uint32_t expected = idle; !phase.compare_exchange_strong(expected, running))
    return "This VM is being recorded already";
  failure.clear();
  if (std::optional<std::string> error = Sampler::prepare()) {
    phase = idle;
    return error;
  }
  attach_recording(thread);
  if (start_vm_thread(thread, "Recorder", nullptr, [folder](Thread& own) { record(own, folder); }).ok())
    return std::nullopt;
  thread.take_exception();
  detach_recording(thread);
  return "The recorder's thread could not be started";
}

Result<std::string> start_command(Thread& thread, const commands::Arguments& arguments) {
  const std::string folder = arguments.text("folder").value_or("");
  if (!is_awaited(store::File(folder, O_RDONLY | O_DIRECTORY))) {
    return thread.raise<IllegalArgumentException>("The VM sees no folder of `carafe record` at {}", folder);
  }
  if (std::optional<std::string> error = start_recording(thread, folder))
    return thread.raise<IllegalStateException>("{}", *error);
  return std::string();
}

Result<std::string> stop_command(Thread& thread, const commands::Arguments&) {
  end_recording(thread);
  if (!failure.empty()) return thread.raise<IllegalStateException>("{}", failure);
  return std::string();
}

constexpr commands::Parameter start_parameters[] = {{.name = "folder",
                                                     .description = "The folder that `carafe record` has made.",
                                                     .form = commands::Form::mandatory_word}};

DIAGNOSTIC_COMMANDS commands::Command recording_commands[] = {
    {.name = "Recording.start",
     .description = "Starts to record for `carafe record`, which sends this command itself.",
     .run = start_command,
     .parameters = start_parameters,
     .is_remote = false},
    {.name = "Recording.stop",
     .description = "Ends the recording, and hands its data to `carafe record`.",
     .run = stop_command,
     .impact = "Medium: Collects a heap of up to 512 MiB.",
     .is_remote = false},
};

}  // namespace

// A daemon that the recorded command started may pass the variable on long after.
void record_from_launch(Thread& thread) {
  const char* folder = secure_getenv(recording_folder_variable);
  if (!folder || flags.make_jdk_image || !is_awaited(store::File(folder, O_RDONLY | O_DIRECTORY))) return;
  if (std::optional<std::string> error = start_recording(thread, folder)) warn(*error);
}

}  // namespace carafe::recording
