// Making a home: a folder that mirrors a JDK, with Carafe in place of its VMs.
//
// The launchers and libjli.so are copies, because they find the VM from their own real path. The rest are links, unless
// copies are asked for. A VM may be running from the home meanwhile, so a file that is right is left alone, and one
// that is not is replaced by renaming.
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <vector>

#include "command/commands.h"
#include "command/image.h"
#include "command/jdk_platform.h"
#include "command/neighbour_libraries.h"
#include "runtime/release.h"
#include "warm/store/file.h"
#include "warm/store/home_stamp.h"
#include "warm/store/keys.h"

namespace carafe::command {
namespace {

// Paths below a home or a JDK.
using Names = std::set<fs::path>;

constexpr const char* mirrored_folders[] = {"", "bin", "lib"};
const Names own_names{"bin", "bin/carafe", "lib", "lib/jvm.cfg", "lib/server"};

bool is_jdk(const fs::path& folder) { return fs::is_regular_file(folder / "lib/modules"); }

bool is_home(const fs::path& folder) { return fs::exists(folder / "bin/carafe") && fs::exists(folder / "lib/server"); }

bool holds_own_jdk(const fs::path& folder) { return is_jdk(folder) && !fs::is_symlink(folder / "lib/modules"); }

std::string contents_of(const fs::path& path) {
  std::string text(fs::file_size(path), '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) fail("Cannot read {}", path.string());
  return text;
}

void replace(const fs::path& path, const auto& make) {
  fs::path draft = path.string() + format(".{}.draft", getpid());
  make(draft);
  fs::rename(draft, path);
}

void write_file(const fs::path& path, const std::string& text, fs::perms permissions) {
  if (fs::is_regular_file(fs::symlink_status(path)) && contents_of(path) == text) return;
  replace(path, [&](const fs::path& draft) {
    if (!store::write_for_mapping(draft, store::bytes_of<char>(text))) fail("Cannot write {}", path.string());
    fs::permissions(draft, permissions);
  });
}

// A package upgrade keeps the packaged files' old times, so only contents show a change.
void renew_copy(const fs::path& from, const fs::path& to) {
  if (from != to) write_file(to, contents_of(from), fs::status(from).permissions());
}

void renew_link(const fs::path& target, const fs::path& link) {
  if (fs::is_symlink(link) && fs::read_symlink(link) == target) return;
  replace(link, [&](const fs::path& draft) { fs::create_symlink(target, draft); });
}

// Follows links, and passes over those that lead nowhere. The time of lib/modules is part of the JDK's identity.
void copy_tree(const fs::path& from, const fs::path& to) {
  if (fs::is_symlink(to)) fs::remove(to);
  if (fs::is_directory(from)) {
    fs::create_directory(to);
    for (const fs::path& entry : fs::directory_iterator(from)) copy_tree(entry, to / entry.filename());
  } else if (fs::is_regular_file(from)) {
    replace(to, [&](const fs::path& draft) {
      fs::copy_file(from, draft);
      fs::last_write_time(draft, fs::last_write_time(from));
    });
  }
}

Names names_in(const fs::path& root) {
  Names names;
  for (const char* folder : mirrored_folders) {
    if (!fs::is_directory(root / folder)) continue;
    for (const fs::path& entry : fs::directory_iterator(root / folder)) names.insert(folder / entry.filename());
  }
  std::erase_if(names, [&](const fs::path& name) {
    return own_names.contains(name) || name == "lib/jvm.cfg-default" || fs::exists(root / name / "libjvm.so");
  });
  return names;
}

void mirror_jdk(const fs::path& jdk, const fs::path& home, bool copies) {
  Names names = names_in(jdk);
  // Only jlink reads them, and one holds HotSpot.
  if (copies) names.erase("jmods");
  for (const fs::path& name : names_in(home)) {
    if (!names.contains(name) && (fs::is_symlink(home / name) || name.parent_path() == "bin")) fs::remove(home / name);
  }
  if (copies) {
    for (const fs::path& library : neighbour_libraries(jdk, home / "libraries.draft"))
      copy_tree(library, home / "lib" / library.filename());
  }
  // It comes last, since it marks a copy as complete.
  std::vector<fs::path> ordered(names.begin(), names.end());
  std::partition(ordered.begin(), ordered.end(), [](const fs::path& name) { return name != "lib/modules"; });
  for (const fs::path& name : ordered) {
    if (fs::is_regular_file(jdk / name) && (name.parent_path() == "bin" || name == "lib/libjli.so")) {
      renew_copy(jdk / name, home / name);
    } else if (copies) {
      copy_tree(jdk / name, home / name);
    } else {
      renew_link(jdk / name, home / name);
    }
  }
}

void add_carafe(const fs::path& home) {
  fs::create_directories(home / "bin");
  fs::create_directories(home / "lib/server");
  for (const char* name : {"bin/carafe", "lib/server/libjvm.so"}) renew_copy(own_home() / name, home / name);
  // A build without LLVM has none.
  if (const char* name = "lib/server/carafe-llvm"; fs::exists(own_home() / name)) {
    renew_copy(own_home() / name, home / name);
  }
  fs::create_directory(home / training_folder);
  for (const fs::path& file : fs::directory_iterator(own_home() / training_folder)) {
    renew_copy(file, home / training_folder / file.filename());
  }
  renew_link("../libjsig.so", home / "lib/server/libjsig.so");
  // The launcher swallows every name listed here. -client is left out so that it reaches the VM as an option.
  using enum fs::perms;
  write_file(home / "lib/jvm.cfg", "-server KNOWN\n", owner_read | owner_write | group_read | others_read);
}

// What training gave in this command's own home holds for every home over the same JDK.
bool reuse_training(const fs::path& home) {
  if (home == own_home() || store::jdk_identity(home) != store::jdk_identity(own_home())) return false;
  if (!std::ranges::all_of(trained_files, [](const char* name) { return fs::exists(own_home() / name); })) return false;
  for (const char* name : trained_files) renew_copy(own_home() / name, home / name);
  return true;
}

// Every run-time image has it, while one that jlink made names no platform in its `release` file.
std::string native_library_of(const fs::path& jdk) {
  return fs::is_regular_file(jdk / "lib/libjava.so") ? contents_of(jdk / "lib/libjava.so") : "";
}

fs::path choose_jdk(const InstallOptions& options) {
  fs::path jdk = options.jdk;
  if (jdk.empty() && is_home(options.destination) && is_jdk(options.destination)) jdk = options.destination;
  if (const char* java_home = std::getenv("JAVA_HOME"); jdk.empty() && java_home) jdk = java_home;
  if (jdk.empty()) jdk = own_home();
  if (!is_jdk(jdk)) fail("{} is not a JDK: it has no lib/modules", jdk.string());
  if (is_home(jdk) && !holds_own_jdk(jdk)) jdk = fs::read_symlink(jdk / "lib/modules").parent_path().parent_path();
  if (std::optional<std::string> error = choose_release(jdk)) fail("{}", *error);
  if (std::optional<std::string> platform = foreign_platform(native_library_of(jdk))) {
    fail("{} is a JDK for {}, and Carafe supports only Linux on x86-64 with glibc", jdk.string(), *platform);
  }
  return fs::canonical(jdk);
}

// Nothing of the user's is overwritten, but for the VM of a JDK that is named twice.
void check_destination(const fs::path& home, const fs::path& jdk, const InstallOptions& options) {
  if (holds_own_jdk(home)) {
    if (is_home(home) ? store::jdk_identity(home) == store::jdk_identity(jdk) : home == jdk && !options.jdk.empty())
      return;
    fail("{0} holds a JDK of its own. Choose another folder, or replace that JDK's VM with --jdk {0}", home.string());
  }
  if (fs::exists(home) && !fs::is_directory(home)) fail("{} is not a folder", home.string());
  if (fs::exists(home) && !fs::is_empty(home) && !is_home(home)) {
    fail("{} is neither empty nor a home of Carafe", home.string());
  }
  if (std::mismatch(jdk.begin(), jdk.end(), home.begin(), home.end()).first == jdk.end()) {
    fail("{} is inside the JDK {}", home.string(), jdk.string());
  }
}

}  // namespace

void install(const InstallOptions& options) {
  if (options.destination.empty()) fail("DEST is empty");
  fs::path jdk = choose_jdk(options);
  fs::path home = fs::weakly_canonical(fs::absolute(options.destination));
  if (!home.has_filename()) home = home.parent_path();
  check_destination(home, jdk, options);
  bool has_jdk = holds_own_jdk(home);
  add_carafe(home);
  if (!has_jdk) mirror_jdk(jdk, home, options.copies);
  store::stamp_home(home);
  options.trains && !reuse_training(home) ? train(home) : make_start_up_image(home);
}

}  // namespace carafe::command
