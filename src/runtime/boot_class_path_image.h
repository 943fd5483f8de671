// The JDK's lib/modules, mapped whole so that classes are parsed where they lie.
//
//   | header | redirects | location offsets | locations | strings | contents ...
//
// libjimage can only copy a resource out, and loading it brings in the C++ library, so it is left for compressed
// images.
#pragma once

#include "runtime/boot_class_path.h"

namespace carafe {

class JdkImage {
 public:
  // Ends start-up if the file is not an image.
  explicit JdkImage(std::string path);

  std::optional<BootClassBytes> find_class(std::string_view module, std::string_view name) const;
  Bytes contents() const { return contents_; }

 private:
  struct Location;

  std::optional<Location> locate(std::string_view resource) const;
  std::vector<uint8_t> decompress(std::string_view module, std::string_view name) const;

  std::string path_;
  std::span<const int32_t> redirects_;
  const uint32_t* location_offsets_;
  const uint8_t* locations_;
  const char* strings_;
  Bytes contents_;
};

}  // namespace carafe
