#include "runtime/boot_class_path_image.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "runtime/mapped_class_files.h"
#include "runtime/native_linking.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

struct Header {
  uint32_t magic;
  uint32_t version;
  uint32_t flags;
  uint32_t resource_count;
  uint32_t table_length;
  uint32_t locations_size;
  uint32_t strings_size;
};

constexpr uint32_t image_magic = 0xcafedada;
constexpr uint32_t image_version = 0x10000;
constexpr uint32_t hash_multiplier = 0x01000193;

uint32_t hash_of(std::string_view text, uint32_t seed) {
  for (uint8_t byte : text) seed = (seed * hash_multiplier) ^ byte;
  return seed & INT32_MAX;
}

Bytes map_file(const std::string& path) {
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  off_t size = file < 0 ? -1 : lseek(file, 0, SEEK_END);
  void* start = size < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  if (start == MAP_FAILED) fail_start_up(format("Cannot read {}: {}", path, std::strerror(errno)));
  close(file);
  return {static_cast<const uint8_t*>(start), static_cast<size_t>(size)};
}

template <typename Function>
Function* libjimage(const char* symbol) {
  return reinterpret_cast<Function*>(jdk_library_symbol("jimage", symbol));
}

}  // namespace

// The first four are offsets of strings.
struct JdkImage::Location {
  uint64_t module, folder, base_name, extension, offset, compressed_size, size;
};

JdkImage::JdkImage(std::string path) : path_(std::move(path)) {
  Bytes file = map_file(path_);
  Header header = file.size() < sizeof(Header) ? Header{} : load_unaligned<Header>(file.data());
  size_t index_size =
      sizeof(Header) + (2 * sizeof(uint32_t) * header.table_length) + header.locations_size + header.strings_size;
  if (header.magic != image_magic || header.version != image_version || header.table_length == 0 ||
      index_size > file.size()) {
    fail_start_up(format("{} is not a JDK image", path_));
  }
  redirects_ = {reinterpret_cast<const int32_t*>(file.data() + sizeof(Header)), header.table_length};
  location_offsets_ = reinterpret_cast<const uint32_t*>(redirects_.data() + header.table_length);
  locations_ = reinterpret_cast<const uint8_t*>(location_offsets_ + header.table_length);
  strings_ = reinterpret_cast<const char*>(locations_ + header.locations_size);
  contents_ = file.subspan(index_size);
  add_mapped_class_files(contents_);
}

// The table is a perfect hash, which gives some other resource for a name that it does not have.
std::optional<JdkImage::Location> JdkImage::locate(std::string_view resource) const {
  int32_t redirect = redirects_[hash_of(resource, hash_multiplier) % redirects_.size()];
  if (redirect == 0) return std::nullopt;
  size_t index = redirect < 0 ? ~redirect : hash_of(resource, redirect) % redirects_.size();

  // Each attribute is a byte with its kind and length, then a big-endian number. Kind zero ends them.
  std::array<uint64_t, sizeof(Location) / sizeof(uint64_t)> values{};
  for (const uint8_t* next = locations_ + location_offsets_[index]; *next >> 3 != 0;) {
    uint64_t& value = values.at((*next >> 3) - 1);
    for (int length = (*next++ & 7) + 1; length > 0; length--) value = (value << 8) | *next++;
  }
  return std::bit_cast<Location>(values);
}

std::vector<uint8_t> JdkImage::decompress(std::string_view module, std::string_view name) const {
  static auto* const find =
      libjimage<int64_t(void*, const char*, const char*, const char*, int64_t*)>("JIMAGE_FindResource");
  static auto* const read = libjimage<int64_t(void*, int64_t, uint8_t*, int64_t)>("JIMAGE_GetResource");
  int32_t error = 0;
  static void* const image = libjimage<void*(const char*, int32_t*)>("JIMAGE_Open")(path_.c_str(), &error);
  if (!image) fatal("libjimage cannot open {}: error {}", path_, error);

  int64_t size = 0;
  int64_t location = find(image, std::string(module).c_str(), "", format("{}.class", name).c_str(), &size);
  std::vector<uint8_t> bytes(size);
  read(image, location, bytes.data(), size);
  return bytes;
}

std::optional<BootClassBytes> JdkImage::find_class(std::string_view module, std::string_view name) const {
  std::optional<Location> location = locate(format("/{}/{}.class", module, name));
  std::string_view folder = package_of(name);
  if (!location || module != strings_ + location->module || folder != strings_ + location->folder ||
      name.substr(folder.size() + 1) != strings_ + location->base_name ||
      std::string_view("class") != strings_ + location->extension) {
    return std::nullopt;
  }
  BootClassBytes found{.source = format("jrt:/{}", module)};
  if (location->compressed_size != 0) {
    found.storage = decompress(module, name);
    found.bytes = found.storage;
  } else if (location->offset + location->size <= contents_.size()) {
    found.bytes = contents_.subspan(location->offset, location->size);
  } else {
    fail_start_up(format("{} is cut short", path_));
  }
  return found;
}

}  // namespace carafe
