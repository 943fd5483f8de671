// `carafe record`: has VMs record themselves, and makes a page of their data.
#pragma once

#include <string>
#include <vector>

namespace carafe::command {

struct RecordOptions {
  std::string output;                // Empty for a name with the time in it.
  double seconds = 0;                // Zero for no limit.
  std::vector<std::string> subject;  // A process's id, or a command.
};

// Returns the exit status, unless it ends this process by the signal that ended the command.
int record(const RecordOptions& options);

}  // namespace carafe::command
