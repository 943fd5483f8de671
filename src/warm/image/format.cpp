#include "warm/image/format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/vm.h"
#include "warm/store/file.h"

// The linker defines them.
extern "C" [[gnu::visibility("hidden")]] const uint8_t __ehdr_start[], _end[];  // NOLINT(bugprone-reserved-identifier)

namespace carafe::image {

Bytes vm_library() { return {__ehdr_start, _end}; }

std::string image_path() {
  const std::string* class_path = vm.property("java.class.path");
  bool has_jar = class_path->ends_with(".jar") || class_path->find(".jar:") != std::string::npos;
  return format("{}/lib/server/{}.image", vm.java_home, has_jar ? "jar" : "folder");
}

void fail_making(std::string_view reason) {
  print_error("Cannot make the JDK image: {}\n", reason);
  std::_Exit(1);
}

size_t Header::shared_start() const {
  return std::min<size_t>(align_up(size_t{written_size}, store::write_size), parsed_classes.offset);
}

uint64_t checksum_of(Bytes bytes) {
  Bytes rest = bytes.subspan(sizeof(uint64_t));
  return XXH3_64bits(rest.data(), rest.size());
}

uint64_t shared_checksum_of(const uint8_t* file, const Header& header) {
  return XXH3_64bits(file + header.shared_start(), header.parsed_classes.offset - header.shared_start());
}

}  // namespace carafe::image
