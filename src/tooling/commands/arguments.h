// Reading a diagnostic command's line. A function that fails leaves the reason in `error`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"

namespace carafe::commands {

enum class Type : uint8_t { string, boolean, integer };

// An option is given as `name=value`, or a boolean one by its name alone. The other parameters go by their order.
enum class Form : uint8_t { option, optional_word, mandatory_word };

struct Parameter {
  const char* name;
  const char* description;
  Type type = Type::string;
  Form form = Form::option;
  const char* default_value = nullptr;
};

// The values have been checked against their types. Each function takes the name of one of the command's parameters.
class Arguments {
 public:
  static Result<Arguments> parse(std::span<const Parameter> parameters, std::span<const std::string> words,
                                 std::string& error);

  // The default, if the parameter was not given.
  const std::optional<std::string>& text(std::string_view name) const;
  bool is_on(std::string_view name) const { return text(name) == "true"; }
  int64_t number(std::string_view name) const;

 private:
  std::span<const Parameter> parameters_;
  std::vector<std::optional<std::string>> values_;
};

// At blanks outside quotes.
Result<std::vector<std::string>> split_words(std::string_view line, std::string& error);

}  // namespace carafe::commands
