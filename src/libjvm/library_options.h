// The options that set no flag, and that the VM only keeps for others: those of modules and assertions for the class
// library, and those of agents.
#pragma once

#include "libjvm/option_report.h"
#include "runtime/vm.h"

namespace carafe {

class LibraryOptions {
 public:
  LibraryOptions(Vm& vm, OptionReport& report) : vm_(vm), report_(report) {}

  // Gives false if the option is of another kind.
  Result<bool> apply(std::string_view option);

 private:
  Vm& vm_;
  OptionReport& report_;
  std::vector<int> module_option_counts_;  // By the row of their table.
};

// Only the option that it stands for may set such a property.
bool is_reserved_property(std::string_view key);

}  // namespace carafe
