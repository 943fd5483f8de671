#include "execution/jit/directives.h"

#include <algorithm>

#include "base/flags.h"
#include "runtime/compile_commands.h"
#include "runtime/vm.h"

namespace carafe::jit {
namespace {

enum class Command : uint8_t { exclude, compile_only, inline_, dont_inline, blackhole, print_ir, print_assembly };
constexpr std::string_view command_names[] = {"exclude",   "compileonly", "inline", "dontinline",
                                              "blackhole", "printir",     "print"};

std::vector<MethodPattern> patterns[std::size(command_names)];

std::vector<MethodPattern>& patterns_of(Command command) { return patterns[static_cast<int>(command)]; }

bool applies(Command command, const Method& method) {
  return std::ranges::any_of(patterns_of(command), [&](const MethodPattern& pattern) {
    return pattern.matches(method.holder->name, method.name(), method.descriptor());
  });
}

bool is_excluded(const Method& method) {
  return applies(Command::exclude, method) || method.holder->is_obsolete ||
         (stays_interpreted && stays_interpreted(method));
}

// A '*' may stand at either end.
bool matches_wildcard(std::string_view pattern, std::string_view text) {
  bool is_open_at_start = pattern.starts_with('*');
  pattern.remove_prefix(is_open_at_start ? 1 : 0);
  bool is_open_at_end = pattern.ends_with('*');
  pattern.remove_suffix(is_open_at_end ? 1 : 0);
  if (is_open_at_start) return is_open_at_end ? text.find(pattern) != std::string_view::npos : text.ends_with(pattern);
  return is_open_at_end ? text.starts_with(pattern) : text == pattern;
}

std::string_view take_word(std::string_view& text, std::string_view separators) {
  size_t end = std::min(text.find_first_of(separators), text.size());
  std::string_view word = text.substr(0, end);
  text.remove_prefix(std::min(text.find_first_not_of(separators, end), text.size()));
  return word;
}

}  // namespace

MethodPattern::MethodPattern(std::string_view text) {
  size_t parenthesis = std::min(text.find('('), text.size());
  descriptor_start_ = text.substr(parenthesis);
  text = text.substr(0, parenthesis);
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  size_t colons = text.find("::");
  size_t end_of_holder = std::min(colons != std::string_view::npos ? colons : text.find_last_of(". ,"), text.size());
  holder_ = end_of_holder == 0 ? "*" : slashed(text.substr(0, end_of_holder));
  name_ = text.substr(std::min(text.find_first_not_of(":. ,", end_of_holder), text.size()));
  if (name_.empty()) name_ = "*";
}

bool MethodPattern::matches(std::string_view holder, std::string_view name, std::string_view descriptor) const {
  return matches_wildcard(holder_, holder) && matches_wildcard(name_, name) &&
         descriptor.starts_with(descriptor_start_);
}

void load_directives() {
  bool is_quiet = false;
  for (std::string_view line : flags.compile_commands) {
    const auto [word, pattern] = CompileCommand::read(line);
    const std::string_view* name = std::ranges::find(command_names, word);
    if (word == "quiet") {
      is_quiet = true;
    } else if (name == std::end(command_names)) {
      if (!is_quiet) warn(format("Ignoring option -XX:CompileCommand={}: it is not implemented", line));
    } else {
      patterns[name - command_names].emplace_back(pattern);
      // JMH looks for this line to learn whether a command is supported.
      if (!is_quiet) print("CompileCommand: {0} {1} bool {0} = true\n", word, pattern);
    }
  }
  for (std::string_view list : flags.compile_only) {
    while (!list.empty()) patterns_of(Command::compile_only).emplace_back(take_word(list, ","));
  }
}

bool may_compile(const Method& method) {
  return !is_excluded(method) && (patterns_of(Command::compile_only).empty() || applies(Command::compile_only, method));
}

compiler::Directive directive_for(const Method& method) {
  using enum compiler::Directive;
  if (applies(Command::blackhole, method) && method.is_static()) return blackhole;
  if (is_excluded(method) || applies(Command::dont_inline, method)) return dont_inline;
  return applies(Command::inline_, method) ? inline_ : none;
}

bool prints_ir(const Method& method) { return applies(Command::print_ir, method); }

bool prints_assembly(const Method& method) { return applies(Command::print_assembly, method); }

}  // namespace carafe::jit
