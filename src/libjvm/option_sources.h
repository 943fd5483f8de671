// Options that come as one text: in an environment variable, or in a file as an editor saved it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/vm_flags.h"

namespace carafe {

struct Option {
  std::string text;
  FlagOrigin origin = FlagOrigin::command_line;
};

enum class Comments : bool { none, from_hash_sign };

// Splits at white space outside quotes. A comment runs from a word that begins with '#' to the end of its line. A
// module option and its value become one word, as the launcher makes them. Null if a quote is open.
std::optional<std::vector<std::string>> split_options(std::string_view text, Comments comments = Comments::none);

// As UTF-8 with no byte order mark, from UTF-8 or from UTF-16 with such a mark. Null, with `errno` set, if it fails.
std::optional<std::string> read_text_file(std::string_view path);

// Trimmed, without comments, and none empty.
std::vector<std::string> lines_without_comments(std::string_view text);

}  // namespace carafe
