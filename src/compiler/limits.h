// The caps on the time and the memory of one compilation.
#pragma once

#include "base/arena.h"

namespace carafe::compiler {

class Limits {
 public:
  explicit Limits(const Arena& arena);

  // Once true, it stays so.
  bool are_exceeded();
  // The same for a caller that asks very often and allocates as it works: it looks only when the arena has grown.
  bool are_exceeded_on_growth() { return arena_.reserved_bytes() != seen_bytes_ ? are_exceeded() : !refusal_.empty(); }
  // Which cap was exceeded, for the log.
  std::string_view refusal() const { return refusal_; }

 private:
  const Arena& arena_;
  size_t seen_bytes_ = 0;
  int64_t start_nanos_;
  int64_t start_cpu_nanos_;
  std::string_view refusal_;
};

}  // namespace carafe::compiler
