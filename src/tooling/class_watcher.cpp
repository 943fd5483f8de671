// A compiler writes its files one after another, so those that have changed are taken as one batch, once a whole round
// has passed in which none did. A batch with a file that is not a whole class file waits for the next change, and
// a warning says so if that is long in coming.
#include "tooling/class_watcher.h"

#include <sys/stat.h>

#include <algorithm>
#include <tuple>

#include "base/digest.h"
#include "base/flags.h"
#include "base/hash_map.h"
#include "base/url.h"
#include "runtime/boot_class_path.h"
#include "runtime/code_source.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/jvmti/class_file_hook.h"
#include "tooling/jvmti/classes.h"

namespace carafe {
namespace {

constexpr int64_t round_millis = 100;
constexpr int rounds_until_warning = 20;

// Differs after a file is written. It is zero for a missing one.
using Stamp = std::tuple<int64_t, int64_t, int64_t, uint64_t>;

Stamp stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size, status.st_ino};
}

// From the URL of the class's code source, if that is a folder. It ends in a slash.
std::optional<std::string> folder_of(const Class& type) {
  const std::string url = code_source_of(type);
  constexpr std::string_view scheme = "file://";
  if (!url.starts_with(scheme) || !url.ends_with('/')) return std::nullopt;
  return decode_url_path(url.substr(scheme.size()));
}

class Watcher {
 public:
  explicit Watcher(Thread& thread) : thread_(thread), loader_(Loader::of(vm.system_loader.get())) {}

  [[noreturn]] void run() {
    for (int64_t quiet_rounds = 1;; sleep_until(thread_, deadline_after_millis(round_millis), [] { return false; })) {
      add_new_classes();
      quiet_rounds = look_for_changes() ? 0 : quiet_rounds + 1;
      if (quiet_rounds == 1) swap_changed_classes();
      if (quiet_rounds == rounds_until_warning && !unfinished_.empty()) warn(unfinished_);
    }
  }

 private:
  struct Watched {
    Class* type;
    std::string path;
    Stamp stamp;
    bool may_differ;
    std::optional<Digest> in_use;  // Of the file from which the class's code came, before any agent changed it.
    Digest last_read;
  };

  static bool differs(Watched& watched, Bytes bytes) {
    watched.last_read = digest_of(bytes);
    if (!watched.in_use && (std::ranges::equal(bytes, watched.type->file.bytes) || jvmti::was_replaced(bytes)))
      watched.in_use = watched.last_read;
    return watched.in_use != watched.last_read;
  }

  // The application's loader is never unloaded.
  void add_new_classes() {
    for (Class* type : jvmti::loaded_classes()) {
      if (type->loader != &loader_ || !jvmti::is_modifiable(*type) || !known_.insert(type).second) continue;
      // With no stamp yet, the file is compared once: it may have changed since the class was loaded.
      if (std::optional<std::string> folder = folder_of(*type)) {
        watched_.push_back({.type = type, .path = format("{}{}.class", *folder, type->name)});
      }
    }
  }

  bool look_for_changes() {
    SafeRegion safe(thread_);
    bool has_any = false;
    for (Watched& each : watched_) {
      Stamp stamp = stamp_of(each.path);
      if (std::exchange(each.stamp, stamp) != stamp) has_any = each.may_differ = true;
    }
    return has_any;
  }

  void swap_changed_classes() {
    unfinished_.clear();
    std::vector<std::vector<uint8_t>> contents;
    std::vector<redefinition::NewClassFile> batch;
    for (Watched& each : watched_) {
      std::optional<std::vector<uint8_t>> bytes = each.may_differ ? read_file(each.path) : std::nullopt;
      each.may_differ = bytes && differs(each, *bytes);
      if (each.may_differ) batch.push_back({each.type, contents.emplace_back(std::move(*bytes))});
    }
    if (batch.empty()) return;
    if (std::optional<redefinition::Refusal> refusal = jvmti::transform_and_redefine(thread_, batch, false)) {
      if (refusal->error != JVMTI_ERROR_INVALID_CLASS_FORMAT) return warn(refusal->reason);
      unfinished_ = refusal->reason + "; all changes wait until its file is whole";
      return;
    }
    for (Watched& each : watched_) {
      if (std::exchange(each.may_differ, false)) each.in_use = each.last_read;
    }
  }

  Thread& thread_;
  Loader& loader_;
  HashSet<const Class*> known_;
  std::vector<Watched> watched_;
  std::string unfinished_;  // What the last batch waits for.
};

}  // namespace

void start_watching_classes(Thread& thread) {
  if (!flags.watch_classes) return;
  if (flags.use_bytecode_interpreter) fail_start_up("-XX:+WatchClasses does not work with -XX:+UseBytecodeInterpreter");
  auto body = [](Thread& self) { Watcher(self).run(); };
  if (!start_vm_thread(thread, "Class Watcher", vm.system_thread_group, body).ok())
    fail_start_up("Cannot start the thread for -XX:+WatchClasses");
}

}  // namespace carafe
