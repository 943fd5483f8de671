#include "runtime/compile_commands.h"

#include <algorithm>
#include <cctype>

#include "base/format.h"
#include "base/spelling.h"
#include "base/text.h"

namespace carafe {
namespace {

constexpr std::string_view separators = ", \t";
// Among equally near ones, the first wins.
constexpr std::string_view commands =
    "exclude compileonly inline dontinline blackhole print printir quiet help log break option backgroundcompilation "
    "blocklayoutbyfrequency breakatcompile breakatexecute clonemapdebug compilethresholdscaling controlintrinsic "
    "disableintrinsic dumpinline dumpreplay igvprintlevel incrementalinlineforcecleanup maxnodelimit memlimit memstat "
    "nortmlockeliding printassembly printcompilation printdebuginfo printdependencies printideal printinlining "
    "printintrinsics printnmethods printoptoassembly printrelocations repeatcompilation replayinline traceoptooutput "
    "traceoptopipelining tracespilling usertmlockeliding vectorize vectorizedebug";

}  // namespace

CompileCommand CompileCommand::read(std::string_view line) {
  const size_t end = std::min(line.find_first_of(separators), line.size());
  std::string word(line.substr(0, end));
  for (char& letter : word) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return {.word = word, .pattern = line.substr(std::min(line.find_first_not_of(separators, end), line.size()))};
}

std::string respell_compile_command(std::string_view line) {
  const auto [word, pattern] = CompileCommand::read(line);
  const std::string_view nearest = nearest_of(word, split_at(commands, ' '));
  const bool stands_alone = is_among(nearest, {"quiet", "help"});
  if (nearest == word && !word.empty() && (stands_alone || !pattern.empty())) return std::string(line);
  if (stands_alone) return std::string(nearest);
  return format("{},{}", nearest.empty() ? "<command>" : nearest, pattern.empty() ? "<Class::method>" : pattern);
}

}  // namespace carafe
