#include "tooling/commands/arguments.h"

#include <strings.h>

#include <algorithm>
#include <charconv>

#include "base/format.h"

namespace carafe::commands {
namespace {

template <typename... Args>
Thrown refuse(std::string& error, fmt::format_string<Args...> text, Args&&... arguments) {
  error = format(text, std::forward<Args>(arguments)...);
  return {};
}

std::optional<int64_t> parse_number(std::string_view text) {
  int64_t number = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Result<std::string> checked_value(const Parameter& parameter, std::string value, std::string& error) {
  if (parameter.type == Type::boolean) {
    if (value.empty() || strcasecmp(value.c_str(), "true") == 0) return "true";
    if (strcasecmp(value.c_str(), "false") == 0) return "false";
    return refuse(error, "Boolean parsing error in command arguments: {} must be true or false, not '{}'",
                  parameter.name, value);
  }
  if (parameter.type == Type::integer && !parse_number(value)) {
    return refuse(error, "Integer parsing error in command arguments: {} must be a number, not '{}'", parameter.name,
                  value);
  }
  return value;
}

}  // namespace

Result<std::vector<std::string>> split_words(std::string_view line, std::string& error) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (char each : line) {
    if (each == quote || (quote == 0 && (each == '"' || each == '\''))) {
      quote = quote == 0 ? each : '\0';
    } else if (quote == 0 && (each == ' ' || each == '\t' || each == '\r')) {
      words.emplace_back();
    } else {
      words.back() += each;
    }
  }
  if (quote != 0) return refuse(error, "Unmatched quote in diagnostic command arguments");
  std::erase(words, "");
  return words;
}

Result<Arguments> Arguments::parse(std::span<const Parameter> parameters, std::span<const std::string> words,
                                   std::string& error) {
  Arguments result;
  result.parameters_ = parameters;
  result.values_.resize(parameters.size());
  auto value_of = [&](const Parameter& parameter) -> auto& { return result.values_[&parameter - parameters.data()]; };
  for (const std::string& word : words) {
    std::string key = word.substr(0, word.find('='));
    auto found =
        std::ranges::find_if(parameters, [&](auto& each) { return each.form == Form::option && each.name == key; });
    bool is_option = found != parameters.end();
    if (!is_option) {
      found =
          std::ranges::find_if(parameters, [&](auto& each) { return each.form != Form::option && !value_of(each); });
    }
    if (found == parameters.end()) {
      return refuse(error, "Unknown argument '{}' in diagnostic command.", key);
    }
    if (value_of(*found)) {
      return refuse(error, "Duplicates in diagnostic command arguments: {}", key);
    }
    value_of(*found) =
        TRY(checked_value(*found, is_option ? word.substr(std::min(key.size() + 1, word.size())) : word, error));
  }
  for (const Parameter& parameter : parameters) {
    if (value_of(parameter)) continue;
    if (parameter.form == Form::mandatory_word) {
      return refuse(error, "The argument '{}' is mandatory.", parameter.name);
    }
    if (parameter.default_value) value_of(parameter) = parameter.default_value;
  }
  return result;
}

const std::optional<std::string>& Arguments::text(std::string_view name) const {
  auto found = std::ranges::find(parameters_, name, &Parameter::name);
  CHECK(found != parameters_.end());
  return values_[found - parameters_.begin()];
}

int64_t Arguments::number(std::string_view name) const { return parse_number(text(name).value_or("")).value_or(0); }

}  // namespace carafe::commands
