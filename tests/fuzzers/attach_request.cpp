// What a tool sends, in pieces of any size, and the line of `jcmd` in it. No command is run.
#include <algorithm>

#include "tooling/attach/request.h"
#include "tooling/commands/arguments.h"

namespace carafe::commands {
namespace {

constexpr Parameter parameters[] = {
    {"file", "", Type::string, Form::mandatory_word}, {"count", "", Type::integer, Form::optional_word, "1"},
    {"more", "", Type::string, Form::optional_word},  {"-all", "", Type::boolean},
    {"-gz", "", Type::integer, Form::option, "0"},    {"note", ""},
};

void read_line(std::string_view line) {
  std::string error;
  const std::vector<std::string> words = split_words(line, error).value_or({});
  if (words.empty()) return;
  const Result<Arguments> parsed = Arguments::parse(parameters, std::span(words).subspan(1), error);
  CHECK(parsed.ok() == error.empty());
  if (!parsed.ok()) return;
  const Arguments& arguments = parsed.value();
  CHECK(arguments.text("file") && arguments.text("count"));
  CHECK(arguments.is_on("-all") || arguments.text("-all").value_or("false") == "false");
  CHECK(arguments.number("-gz") == std::stoll(arguments.text("-gz").value_or("")));
}

}  // namespace
}  // namespace carafe::commands

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace carafe;
  const std::string_view sent(reinterpret_cast<const char*>(data), size);
  std::string_view rest = sent;
  const std::optional<attach::Request> request = attach::read_request([&](std::span<char> buffer) {
    const size_t count = rest.copy(buffer.data(), 1 + (size * 37 % buffer.size()));
    rest.remove_prefix(count);
    return count;
  });
  if (!request || !request->has_known_version()) return 0;
  std::string again = request->version + '\0' + request->operation + '\0';
  for (const std::string& argument : request->arguments) again += argument + '\0';
  CHECK(sent.starts_with(again));
  commands::read_line(request->arguments[0]);
  return 0;
}
