#include "runtime/boot_class_path.h"

#include <sys/stat.h>

#include <cstdio>

#include "runtime/boot_class_path_image.h"
#include "runtime/class_loading.h"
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

// The start of libzip's jzentry.
struct ZipEntry {
  char* name;
  int64_t time;
  int64_t size;
  int64_t compressed_size;  // 0 if it is stored as it is.
};

// ZIP_ReadEntry never returns from inflating damaged data, so it is shown the entry as a stored one.
Contents read_entry(void* jar, ZipEntry& entry, int32_t name_length) {
  static auto* const read = libzip<uint8_t(void*, ZipEntry*, uint8_t*, char*)>("ZIP_ReadEntry");
  static auto* const inflate = libzip<uint8_t(void*, int64_t, void*, int64_t, char**)>("ZIP_InflateFully");
  if (static_cast<uint64_t>(entry.size | entry.compressed_size) > INT32_MAX) return std::nullopt;
  std::vector<uint8_t> bytes(entry.size);
  std::string name(name_length, '\0');
  if (entry.compressed_size == 0)
    return read(jar, &entry, bytes.data(), name.data()) != 0 ? Contents(bytes) : std::nullopt;

  std::vector<uint8_t> stream{0x78, 0x9c};  // The header that zlib expects.
  size_t header_size = stream.size();
  stream.resize(header_size + entry.compressed_size);
  ZipEntry original = entry;
  entry.size = std::exchange(entry.compressed_size, 0);
  bool is_read = read(jar, &entry, stream.data() + header_size, name.data()) != 0;
  entry = original;  // libzip keeps its last entry for the next search.
  char* error = nullptr;
  if (!is_read || inflate(stream.data(), std::ssize(stream), bytes.data(), entry.size, &error) == 0)
    return std::nullopt;
  return bytes;
}

Contents read_from_jar(void* jar, const std::string& path, const std::string& name) {
  static auto* const find = libzip<ZipEntry*(void*, const char*, int32_t*, int32_t*)>("ZIP_FindEntry");
  static std::mutex mutex;  // An entry that was read lives until the next one is.
  std::scoped_lock lock(mutex);
  int32_t size = 0;
  int32_t name_length = 0;
  ZipEntry* entry = find(jar, name.c_str(), &size, &name_length);
  if (!entry) return std::nullopt;
  Contents contents = read_entry(jar, *entry, name_length);
  if (!contents) warn(format("Cannot read {} in {}: the jar is damaged", name, path));
  return contents;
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

  // Returns whether the path is a folder or a jar.
  bool add(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return false;
    char* error = nullptr;
    if (S_ISDIR(status.st_mode)) {
      entries_.push_back({.path = path, .jar = nullptr});
    } else if (void* jar = libzip<void*(const char*, char**)>("ZIP_Open")(path.c_str(), &error)) {
      entries_.push_back({.path = path, .jar = jar});
    } else {
      return false;
    }
    return true;
  }

  std::optional<BootClassBytes> find_class(std::string_view name) const {
    for (const Entry& entry : entries_) {
      std::string file = format("{}.class", name);
      if (Contents contents =
              entry.jar ? read_from_jar(entry.jar, entry.path, file) : read_file(entry.path + '/' + file)) {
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

  std::vector<Entry> entries_;
};

std::mutex added_mutex;
SearchPath added_by_agents{""};

const JdkImage& run_time_image() {
  static const JdkImage image{vm.java_home + "/lib/modules"};
  return image;
}

// libjimage has a mapping of its own, and comparing would page in every class twice. Once two classes have agreed at
// the same distance from their places here, that distance leads into its mapping, where nothing else can lie.
bool is_same_content(Bytes own, Bytes given) {
  static std::mutex mutex;
  static const uint8_t* last_match = nullptr;
  static ptrdiff_t last_distance = 0;
  static bool is_confirmed = false;
  if (own.size() != given.size()) return false;
  ptrdiff_t distance = given.data() - own.data();
  std::scoped_lock lock(mutex);
  if (is_confirmed && distance == last_distance) return true;
  if (!std::equal(own.begin(), own.end(), given.begin())) return false;
  is_confirmed = distance == last_distance && own.data() != last_match;
  last_distance = distance;
  last_match = own.data();
  return true;
}

std::optional<BootClassBytes> find_in_module(std::string_view module, std::string_view name) {
  static const std::vector<SearchPath> patches = [] {
    std::vector<SearchPath> paths;
    for (const ModulePatch& patch : vm.patches) paths.emplace_back(patch.path);
    return paths;
  }();
  for (size_t i = 0; i < patches.size(); i++) {
    if (vm.patches[i].module != module) continue;
    if (std::optional<BootClassBytes> found = patches[i].find_class(name)) return found;
  }
  return run_time_image().find_class(module, name);
}

}  // namespace

std::optional<Bytes> find_jdk_class(Loader& loader, std::string_view name) {
  Package* package = find_package(loader, package_of(name));
  if (!package || !package->module->is_named()) return std::nullopt;
  std::optional<BootClassBytes> found = run_time_image().find_class(package->module->name, name);
  return found && found->storage.empty() ? std::optional(found->bytes) : std::nullopt;
}

ClassDefinition with_jdk_bytes(Loader& loader, const ClassDefinition& definition) {
  ClassDefinition result = definition;
  if (!definition.source.starts_with("jrt:/") || definition.is_hidden || loader.is_bootstrap() ||
      !loader.is_built_in()) {
    return result;
  }
  std::optional<Bytes> own = find_jdk_class(loader, definition.name);
  if (own && is_same_content(*own, definition.bytes)) {
    result.bytes = *own;
    result.bytes_persist = true;
  }
  return result;
}

Bytes jdk_modules_file() { return run_time_image().contents(); }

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
  if (std::optional<BootClassBytes> found = appended.find_class(name)) return found;
  std::scoped_lock lock(added_mutex);
  return added_by_agents.find_class(name);
}

bool add_to_boot_class_path(const std::string& path) {
  std::scoped_lock lock(added_mutex);
  return added_by_agents.add(path);
}

}  // namespace carafe
