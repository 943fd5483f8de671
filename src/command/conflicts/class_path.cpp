#include "command/conflicts/class_path.h"

#include <minizip/unzip.h>

#include <memory>
#include <regex>
#include <set>
#include <sstream>

#include "base/url.h"
#include "command/commands.h"
#include "runtime/boot_class_path.h"

namespace carafe::command {
namespace {

using Files = std::map<std::string, std::vector<uint8_t>>;

constexpr std::string_view class_suffix = ".class";
constexpr std::string_view versions_folder = "META-INF/versions/";
constexpr const char* manifest_name = "META-INF/MANIFEST.MF";
constexpr int first_versioned_release = 8;
constexpr size_t largest_file = size_t{256} << 20;

// Its class files and its manifest.
Files read_jar(const fs::path& path) {
  const std::unique_ptr<void, int (*)(unzFile)> jar{unzOpen64(path.c_str()), unzClose};
  unz_global_info64 whole{};
  if (!jar || unzGetGlobalInfo64(jar.get(), &whole) != UNZ_OK) fail("cannot read {} as a jar", path.string());
  Files files;
  std::vector<char> name(UINT16_MAX + 1);
  for (int status = whole.number_entry == 0 ? UNZ_END_OF_LIST_OF_FILE : unzGoToFirstFile(jar.get());
       status != UNZ_END_OF_LIST_OF_FILE; status = unzGoToNextFile(jar.get())) {
    unz_file_info64 info{};
    if (status != UNZ_OK ||
        unzGetCurrentFileInfo64(jar.get(), &info, name.data(), name.size(), nullptr, 0, nullptr, 0) != UNZ_OK) {
      fail("the directory of {} is damaged", path.string());
    }
    const bool is_manifest = strcasecmp(name.data(), manifest_name) == 0;
    if (!is_manifest && !std::string_view(name.data()).ends_with(class_suffix)) continue;
    std::vector<uint8_t>& bytes = files[is_manifest ? manifest_name : name.data()];
    bytes.resize(std::min<size_t>(info.uncompressed_size, largest_file));
    const bool is_whole =
        unzOpenCurrentFile(jar.get()) == UNZ_OK &&
        std::cmp_equal(unzReadCurrentFile(jar.get(), bytes.data(), bytes.size()), info.uncompressed_size) &&
        unzCloseCurrentFile(jar.get()) == UNZ_OK;
    if (!is_whole) fail("{} in {} is damaged", name.data(), path.string());
  }
  return files;
}

Files read_folder(const fs::path& folder) {
  using enum fs::directory_options;
  Files files;
  for (const fs::path& path :
       fs::recursive_directory_iterator(folder, follow_directory_symlink | skip_permission_denied)) {
    if (path.extension() != class_suffix) continue;
    if (auto bytes = read_file(path)) files[path.lexically_relative(folder)] = std::move(*bytes);
  }
  return files;
}

// Of the main section, which ends at an empty line. A line that starts with a space goes on with the one before.
std::string main_attribute(const Files& files, const std::string& key) {
  auto manifest = files.find(manifest_name);
  if (manifest == files.end()) return "";
  static const std::regex line_end("\r\n?"), continuation("\n ");
  const std::string text(manifest->second.begin(), manifest->second.end());
  std::istringstream lines(std::regex_replace(std::regex_replace(text, line_end, "\n"), continuation, ""));
  const std::string start = key + ": ";
  std::string value;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    if (strncasecmp(line.c_str(), start.c_str(), start.size()) == 0) value = line.substr(start.size());
  }
  return value;
}

// Lets each versioned file replace the plain one, the newest last.
void apply_versions(Files& files, int release) {
  for (int version = first_versioned_release; version <= release; version++) {
    const std::string prefix = format("{}{}/", versions_folder, version);
    for (auto file = files.lower_bound(prefix); file != files.end() && file->first.starts_with(prefix); ++file) {
      files[file->first.substr(prefix.size())] = file->second;
    }
  }
}

class Reader {
 public:
  explicit Reader(int release) : release_(release) {}

  void add_given(const std::string& given) {
    const fs::path path = given.empty() ? "." : given;
    const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (fs::exists(path)) return add(path);
    if (path.filename() != "*" || !fs::is_directory(folder)) {
      return print_error("carafe: warning: {} does not exist\n", given);
    }
    // The launcher does not sort them either.
    for (const fs::path& jar : fs::directory_iterator(folder)) {
      if (jar.extension() == ".jar" || jar.extension() == ".JAR") add(path.parent_path() / jar.filename());
    }
  }

  std::vector<ClassPathEntry> entries;

 private:
  void add(const fs::path& path) {
    if (!fs::exists(path) || !seen_.insert(fs::canonical(path)).second) return;
    Files files = fs::is_directory(path) ? read_folder(path) : read_jar(path);
    if (strcasecmp(main_attribute(files, "Multi-Release").c_str(), "true") == 0) apply_versions(files, release_);
    std::istringstream urls(main_attribute(files, "Class-Path"));
    ClassPathEntry& entry = entries.emplace_back(path);
    for (auto& [name, bytes] : files) {
      if (name.starts_with("META-INF/") || name == "module-info.class") continue;
      entry.classes[name.substr(0, name.size() - class_suffix.size())] = std::move(bytes);
    }
    for (std::string url; urls >> url;) add_from_manifest(path, url);
  }

  // The URL is relative to where the jar really is, and stands for a folder only if it ends in a slash.
  void add_from_manifest(const fs::path& jar, std::string_view url) {
    constexpr std::string_view scheme = "file:";
    if (url.starts_with(scheme)) url.remove_prefix(scheme.size());
    const fs::path base = fs::is_symlink(jar) ? fs::canonical(jar) : jar;
    const fs::path path = (base.parent_path() / decode_url_path(url)).lexically_normal();
    if (fs::is_directory(path) == url.ends_with('/') || url == ".") add(path);
  }

  int release_;
  std::set<fs::path> seen_;
};

}  // namespace

std::vector<ClassPathEntry> read_class_path(const std::string& text, int release) {
  Reader reader(release);
  std::istringstream parts(text + ':');
  for (std::string part; std::getline(parts, part, ':');) reader.add_given(part);
  if (reader.entries.empty()) fail("the class path has no jar and no folder");
  return std::move(reader.entries);
}

}  // namespace carafe::command
