#include "tooling/attach/request.h"

#include "base/bits.h"

namespace carafe::attach {

std::optional<Request> read_request(FunctionRef<size_t(std::span<char>)> receive) {
  constexpr size_t longest_request = 256 * kib;
  Request request;
  auto& [first, second, third] = request.arguments;
  const std::array parts{&request.version, &request.operation, &first, &second, &third};
  size_t finished = 0;
  for (size_t total = 0; total < longest_request;) {
    char buffer[1024];
    const size_t count = receive(buffer);
    if (count == 0) break;
    total += count;
    for (char each : std::span(buffer, count)) {
      if (each != '\0') {
        *parts[finished] += each;
      } else if (++finished == parts.size() || !request.has_known_version()) {
        return request;
      }
    }
  }
  return std::nullopt;
}

}  // namespace carafe::attach
