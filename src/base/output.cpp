#include "base/output.h"

#include <unistd.h>

#include <cerrno>

#include "base/format.h"

namespace carafe {

const char* fatal_message = nullptr;

bool write_all(int file, std::string_view text) {
  while (!text.empty()) {
    ssize_t written = TEMP_FAILURE_RETRY(write(file, text.data(), text.size()));
    if (written <= 0) return false;
    text.remove_prefix(written);
  }
  return true;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (unsigned char each : text) {
    if (each < ' ' && each != '\t') {
      line += format("\\x{:02x}", each);
    } else {
      line += static_cast<char>(each);
    }
  }
  return line;
}

}  // namespace carafe
