// What the VM and carafe-llvm say to each other over their socket. The program sends an empty message when it is ready.
// The VM then sends modules as text, and the answer to each is an ObjectCode or a failure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carafe::compiler {

struct Message {
  static Message failure(std::string why) { return {.is_failure = true, .content = std::move(why)}; }

  bool is_failure = false;
  std::string content;
};

struct ObjectCode {
  static constexpr uint32_t alignment = 64;
  // A module names a word that it cannot know the address of as a global variable, with this before its number.
  static constexpr std::string_view word_prefix = "word.";

  // The distance from the end of the four bytes at `offset` to that word is still to be added to them.
  struct WordUse {
    uint32_t offset;
    uint32_t word;
  };

  std::string pack() const;
  // Gives whether it is well formed.
  bool unpack(std::string_view packed);

  std::string bytes;  // The function, then its constants.
  std::vector<WordUse> word_uses;
  std::string stack_maps;  // LLVM's section of that name.
};

// Each gives up when the other side has gone, or os::monotonic_nanos() reaches the deadline.
bool send_message(int socket, const Message& message, int64_t deadline);
std::optional<Message> receive_message(int socket, int64_t deadline);

}  // namespace carafe::compiler
