#include "libjvm/option_files.h"

#include <cerrno>
#include <cstring>

#include "base/text.h"

namespace carafe {
namespace {

constexpr std::string_view options_file_prefix = "-XX:VMOptionsFile=";

Result<std::vector<std::string>> words_in_file(std::string_view path, OptionReport& report) {
  std::optional<std::string> text = read_text_file(path);
  if (!text) return report.fail("Could not open options file '{}': {}", path, std::strerror(errno));
  auto words = split_options(*text, Comments::from_hash_sign);
  if (!words) return report.fail("Unmatched quote in {}", path);
  return std::move(*words);
}

Result<std::vector<Option>> with_options_files_read(std::span<const Option> given, OptionReport& report) {
  std::vector<Option> options;
  for (const Option& option : given) {
    auto path = after(option.text, options_file_prefix);
    for (std::string& word : path ? TRY(words_in_file(*path, report)) : std::vector{option.text}) {
      if (word.starts_with(options_file_prefix) && path) {
        return report.fail("Options file '{}' names another: {}", *path, word);
      }
      options.push_back({.text = std::move(word), .origin = option.origin});
    }
  }
  return options;
}

Result<std::vector<Option>> with_flags_files_read(std::vector<Option> given, OptionReport& report) {
  std::vector<Option> from_files;
  for (const Option& option : given) {
    auto path = after(option.text, "-XX:Flags=");
    if (!path) continue;
    for (const std::string& word : TRY(words_in_file(*path, report))) {
      from_files.push_back({format("-XX:{}", after(word, "-XX:").value_or(word)), FlagOrigin::config_file});
    }
  }
  std::erase_if(given, [](const Option& option) { return option.text.starts_with("-XX:Flags="); });
  given.insert(given.begin(), from_files.begin(), from_files.end());
  return given;
}

}  // namespace

Result<std::vector<Option>> with_files_read(std::span<const Option> given, OptionReport& report) {
  return with_flags_files_read(TRY(with_options_files_read(given, report)), report);
}

}  // namespace carafe
