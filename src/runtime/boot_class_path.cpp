#include "runtime/boot_class_path.h"

#include <sys/stat.h>

#include <cstdio>

#include "runtime/boot_class_path_image.h"
#include "runtime/modules.h"
#include "runtime/native_linking.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

using Contents = std::optional<std::vector<uint8_t>>;

template <typename Function>
Function* libzip(const char* symbol) {
  return reinterpret_cast<Function*>(jdk_library_symbol("zip", symbol));
}

Contents read_from_jar(void* jar, const std::string& name) {
  static auto* const find = libzip<void*(void*, const char*, int32_t*, int32_t*)>("ZIP_FindEntry");
  static auto* const read = libzip<uint8_t(void*, void*, uint8_t*, char*)>("ZIP_ReadEntry");
  int32_t size = 0;
  int32_t name_length = 0;
  void* entry = find(jar, name.c_str(), &size, &name_length);
  if (!entry || size < 0) return std::nullopt;
  std::vector<uint8_t> bytes(size);
  std::string entry_name(name_length, '\0');
  if (read(jar, entry, bytes.data(), entry_name.data()) == 0) return std::nullopt;
  return bytes;
}

// Folders and jars. An entry that is neither is passed over, as on the class path.
class SearchPath {
 public:
  explicit SearchPath(std::string_view paths) {
    while (!paths.empty()) {
      std::string path{paths.substr(0, paths.find(':'))};
      paths.remove_prefix(std::min(paths.size(), path.size() + 1));
      add(path);
    }
  }

  std::optional<BootClassBytes> find_class(std::string_view name) const {
    for (const Entry& entry : entries_) {
      std::string file = format("{}.class", name);
      if (Contents contents = entry.jar ? read_from_jar(entry.jar, file) : read_file(entry.path + '/' + file)) {
        BootClassBytes found{.storage = std::move(*contents), .source = entry.path};
        found.bytes = found.storage;
        return found;
      }
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    std::string path;
    void* jar;  // Null for a folder.
  };

  void add(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return;
    char* error = nullptr;
    if (S_ISDIR(status.st_mode)) {
      entries_.push_back({.path = path, .jar = nullptr});
    } else if (void* jar = libzip<void*(const char*, char**)>("ZIP_Open")(path.c_str(), &error)) {
      entries_.push_back({.path = path, .jar = jar});
    }
  }

  std::vector<Entry> entries_;
};

std::optional<BootClassBytes> find_in_module(std::string_view module, std::string_view name) {
  static const JdkImage image{vm.java_home + "/lib/modules"};
  static const std::vector<SearchPath> patches = [] {
    std::vector<SearchPath> paths;
    for (const ModulePatch& patch : vm.patches) paths.emplace_back(patch.path);
    return paths;
  }();
  for (size_t i = 0; i < patches.size(); i++) {
    if (vm.patches[i].module != module) continue;
    if (std::optional<BootClassBytes> found = patches[i].find_class(name)) return found;
  }
  return image.find_class(module, name);
}

}  // namespace

Contents read_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rbe"), std::fclose};
  if (!file) return std::nullopt;
  std::vector<uint8_t> bytes(status.st_size);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  return bytes;
}

std::optional<BootClassBytes> find_boot_class(std::string_view name) {
  bool is_java_base_defined = static_cast<bool>(*java_base_module().object);
  if (!is_java_base_defined) return find_in_module("java.base", name);
  Package* package = find_package(Loader::bootstrap(), package_of(name));
  if (package && package->module->is_named()) return find_in_module(package->module->name, name);
  static const SearchPath appended{vm.boot_class_path};
  return appended.find_class(name);
}

}  // namespace carafe
