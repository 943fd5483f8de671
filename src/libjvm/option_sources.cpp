#include "libjvm/option_sources.h"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/text.h"

namespace carafe {
namespace {

constexpr std::string_view no_break_space = "\xc2\xa0";

// A backslash at the end of a line continues it, as in a shell.
size_t blanks_at_start(std::string_view text) {
  if (starts_with_any(text, {no_break_space, "\\\n", "\\\r"})) return 2;
  return std::string_view(" \t\n\v\f\r").find(text[0]) != std::string_view::npos ? 1 : 0;
}

bool takes_next_word(std::string_view word) {
  return is_among(word, {"--add-modules", "--add-reads", "--add-exports", "--add-opens", "--patch-module",
                         "--enable-native-access", "--limit-modules", "--module-path", "--upgrade-module-path"});
}

// It need not be a regular file: /dev/stdin and a shell's <(...) have no size.
std::optional<std::string> read_to_end(const std::string& path) {
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string bytes;
  char buffer[4096];
  ssize_t count = 0;
  while ((count = TEMP_FAILURE_RETRY(read(file, buffer, sizeof buffer))) > 0) bytes.append(buffer, count);
  int error = errno;
  close(file);
  errno = error;
  return count == 0 ? std::optional(std::move(bytes)) : std::nullopt;
}

std::optional<std::string> from_utf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return unread == 0 ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> split_options(std::string_view text, Comments comments) {
  std::vector<std::string> words;
  char quote = 0;
  bool is_in_word = false;
  while (!text.empty()) {
    size_t skipped = quote == 0 ? blanks_at_start(text) : 0;
    if (!is_in_word && text[0] == '#' && comments != Comments::none) skipped = text.find_first_of("\r\n");
    char next = text[0];
    text.remove_prefix(std::clamp<size_t>(skipped, 1, text.size()));
    bool starts_word = !std::exchange(is_in_word, skipped == 0);
    if (skipped != 0) continue;
    if (starts_word && !words.empty() && takes_next_word(words.back())) {
      words.back() += '=';
    } else if (starts_word) {
      words.emplace_back();
    }
    if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
      quote ^= next;
    } else {
      words.back() += next;
    }
  }
  return quote == 0 ? std::optional(std::move(words)) : std::nullopt;
}

std::optional<std::string> read_text_file(std::string_view path) {
  std::optional<std::string> text = read_to_end(std::string(path));
  if (text && starts_with_any(*text, {"\xff\xfe", "\xfe\xff"})) text = from_utf16(*text);
  if (!text) return std::nullopt;
  if (text->find('\0') != std::string::npos) {
    errno = EILSEQ;
    return std::nullopt;
  }
  return std::string(after(*text, "\xef\xbb\xbf").value_or(*text));
}

std::vector<std::string> lines_without_comments(std::string_view text) {
  constexpr std::string_view blanks = " \t";
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
    line = line.substr(0, std::min(line.find(" #"), line.find("\t#")));
    if (!line.empty() && !line.starts_with('#')) lines.emplace_back(line.substr(0, line.find_last_not_of(blanks) + 1));
  }
  return lines;
}

}  // namespace carafe
