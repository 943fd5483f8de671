#include "libjvm/option_spelling.h"

#include "base/format.h"
#include "base/spelling.h"
#include "base/text.h"
#include "runtime/flag_parsing.h"

namespace carafe {
namespace {

constexpr std::string_view whole_options =
    "-Xint -Xmixed -Xcomp -Xbatch -Xrs -Xcheck:jni -Xnoclassgc -Xinternalversion -Xlog -Xverify:all -Xverify:remote "
    "-Xverify:none -Xshare:auto -Xshare:on -Xshare:off -Xshare:dump -verbose:class -verbose:gc -verbose:jni "
    "-verbose:module -client -server -enableassertions -disableassertions -enablesystemassertions "
    "-disablesystemassertions --enable-preview";

constexpr std::string_view options_with_values =
    "-Xlog: -Xloggc: -Xbootclasspath/a: -agentlib: -agentpath: -javaagent: --add-modules= --add-reads= --add-exports= "
    "--add-opens= --patch-module= --enable-native-access= --illegal-native-access= --limit-modules= --module-path= "
    "--upgrade-module-path= --finalization= --sun-misc-unsafe-memory-access=";

// As in "-xx:+UseG1GC", "-XX+UseG1GC" or "+UseG1GC".
std::string as_flag(std::string_view typed) {
  std::string_view rest = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  rest.remove_prefix(std::min(rest.find_first_not_of("Xx"), rest.size()));
  rest.remove_prefix(std::min(rest.find_first_not_of(":;="), rest.size()));
  Flags scratch;
  return apply_flag(scratch, rest) <= FlagOutcome::has_no_effect ? format("-XX:{}", rest) : "";
}

// As in "-XMX2g" or "Xmx2g".
std::string as_size_option(std::string_view typed) {
  size_t digit = typed.find_first_of("0123456789");
  if (digit == std::string_view::npos) return "";
  std::string_view head = nearest_of(typed.substr(0, digit), Names{"-Xmx", "-Xms", "-Xmn", "-Xss"});
  std::string size = respell_size(typed.substr(digit));
  return head.empty() || size.empty() ? "" : format("{}{}", head, size);
}

}  // namespace

std::string nearest_option(std::string_view typed) {
  // A word processor turns a hyphen into a dash.
  if (starts_with_any(typed, {"–", "—", "−"})) return format("-{}", typed.substr(3));
  if (std::string flag = as_flag(typed); !flag.empty()) return flag;
  if (std::string sized = as_size_option(typed); !sized.empty()) return sized;
  if (size_t end = typed.find_first_of(":="); end != std::string_view::npos) {
    std::string_view head = nearest_of(typed.substr(0, end + 1), split_at(options_with_values, ' '));
    if (!head.empty()) return format("{}{}", head, typed.substr(end + 1));
    if (typed.starts_with("-d") && typed[end] == '=') return format("-D{}", typed.substr(2));
  }
  return std::string(nearest_of(typed, split_at(whole_options, ' ')));
}

}  // namespace carafe
