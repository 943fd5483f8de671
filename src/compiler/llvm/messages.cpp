#include "compiler/llvm/messages.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "base/bits.h"
#include "base/os.h"

namespace carafe::compiler {
namespace {

constexpr uint32_t longest_content = 1 << 24;

struct Head {
  static constexpr uint32_t expected_mark = 0x4c4c564d;

  uint32_t mark = expected_mark;
  uint32_t is_failure = 0;
  uint32_t size = 0;
};

// `move` is given the number of bytes that have been moved, and acts as send() or recv() does on the rest.
template <typename Move>
bool move_all(int socket, int16_t event, size_t size, int64_t deadline, Move move) {
  for (size_t done = 0; done < size;) {
    const int64_t nanos = deadline - os::monotonic_nanos();
    if (nanos <= 0) return false;
    pollfd awaited{.fd = socket, .events = event};
    poll(&awaited, 1, static_cast<int>(std::min<int64_t>((nanos / nanos_per_milli) + 1, INT32_MAX)));
    const ssize_t count = move(done);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

bool send_all(int socket, const void* data, size_t size, int64_t deadline) {
  return move_all(socket, POLLOUT, size, deadline, [&](size_t done) {
    return send(socket, static_cast<const char*>(data) + done, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
  });
}

bool receive_all(int socket, void* data, size_t size, int64_t deadline) {
  return move_all(socket, POLLIN, size, deadline, [&](size_t done) {
    return recv(socket, static_cast<char*>(data) + done, size - done, MSG_DONTWAIT);
  });
}

// The stack maps take the rest.
struct PartSizes {
  uint32_t bytes;
  uint32_t word_uses;
};

}  // namespace

std::string ObjectCode::pack() const {
  const PartSizes sizes{.bytes = static_cast<uint32_t>(bytes.size()),
                        .word_uses = static_cast<uint32_t>(word_uses.size())};
  std::string packed(reinterpret_cast<const char*>(&sizes), sizeof sizes);
  packed += bytes;
  for (const WordUse& use : word_uses) packed.append(reinterpret_cast<const char*>(&use), sizeof use);
  return packed + stack_maps;
}

bool ObjectCode::unpack(std::string_view packed) {
  if (packed.size() < sizeof(PartSizes)) return false;
  const auto sizes = load_unaligned<PartSizes>(packed.data());
  packed.remove_prefix(sizeof sizes);
  if (sizes.bytes == 0 || packed.size() < sizes.bytes + (sizes.word_uses * sizeof(WordUse))) return false;
  bytes = packed.substr(0, sizes.bytes);
  for (packed.remove_prefix(sizes.bytes); word_uses.size() < sizes.word_uses; packed.remove_prefix(sizeof(WordUse))) {
    word_uses.push_back(load_unaligned<WordUse>(packed.data()));
  }
  stack_maps = packed;
  return true;
}

bool send_message(int socket, const Message& message, int64_t deadline) {
  const Head head{.is_failure = message.is_failure ? 1U : 0U, .size = static_cast<uint32_t>(message.content.size())};
  return send_all(socket, &head, sizeof head, deadline) &&
         send_all(socket, message.content.data(), head.size, deadline);
}

std::optional<Message> receive_message(int socket, int64_t deadline) {
  Head head;
  if (!receive_all(socket, &head, sizeof head, deadline)) return std::nullopt;
  if (head.mark != Head::expected_mark || head.size > longest_content) return std::nullopt;
  Message message{.is_failure = head.is_failure != 0, .content = std::string(head.size, '\0')};
  if (!receive_all(socket, message.content.data(), head.size, deadline)) return std::nullopt;
  return message;
}

}  // namespace carafe::compiler
