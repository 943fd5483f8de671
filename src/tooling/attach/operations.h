// What an attached tool may ask for: the protocol's own operations, and the diagnostic commands of `jcmd`.
#pragma once

#include <string>

#include "runtime/thread.h"
#include "tooling/attach/request.h"

namespace carafe::attach {

struct Reply {
  int status = 0;
  std::string output;
};

inline Reply failure(const std::string& reason) { return {.status = -1, .output = reason + '\n'}; }

Reply perform(Thread& thread, std::string_view operation, const Arguments& arguments);

// These serve both. The options of a Java agent are its jar, and perhaps "=" and more.
Result<Reply> load_agent(Thread& thread, const std::string& library, bool is_path, const std::string& options);
Result<std::string> list_system_properties(Thread& thread);

}  // namespace carafe::attach
