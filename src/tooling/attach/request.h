// A request of HotSpot's attach protocol: a version, an operation and three arguments, each ended by a zero byte.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "base/function_ref.h"

namespace carafe::attach {

using Arguments = std::array<std::string, 3>;

struct Request {
  std::string version;
  std::string operation;
  Arguments arguments;

  // Otherwise the rest was not read.
  bool has_known_version() const { return version == "1"; }
};

// `receive` fills the start of a buffer, and says with how many bytes; with none at the end. The result is empty if the
// request breaks off or is too long.
std::optional<Request> read_request(FunctionRef<size_t(std::span<char>)> receive);

}  // namespace carafe::attach
