// The text of an -XX:CompileCommand. execution/jit/directives.h gives some of the commands an effect.
#pragma once

#include <string>
#include <string_view>

namespace carafe {

struct CompileCommand {
  static CompileCommand read(std::string_view line);

  std::string word;          // In lower case.
  std::string_view pattern;  // With the value, if the command takes one.
};

// The nearest line with a command of HotSpot's or Carafe's, which for a right line is itself.
std::string respell_compile_command(std::string_view line);

}  // namespace carafe
