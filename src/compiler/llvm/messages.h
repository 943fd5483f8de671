// What the VM and carafe-llvm say to each other over their socket. The program sends an empty message when it is ready.
// The VM then sends modules as text, and the answer to each is its machine code or a failure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace carafe::compiler {

struct Message {
  static Message failure(std::string why) { return {.is_failure = true, .content = std::move(why)}; }

  bool is_failure = false;
  std::string content;
};

// Each gives up when the other side has gone, or os::monotonic_nanos() reaches the deadline.
bool send_message(int socket, const Message& message, int64_t deadline);
std::optional<Message> receive_message(int socket, int64_t deadline);

}  // namespace carafe::compiler
