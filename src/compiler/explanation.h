// What a compilation did with a method, in words, for those who ask. It names no class or method by a pointer.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace carafe::compiler {

struct Explanation {
  // A method is named as in "java/lang/String.length()I". A line is negative if the class file has none.
  struct Call {
    uint32_t caller;  // An index into `calls`.
    int line;
    std::string method;
    std::string_view verdict;  // Starts with "yes" if it was inlined, and otherwise with "no".
  };

  enum class Fate : uint8_t {
    removed,
    delayed,    // The object is allocated only on the paths where it escapes.
    in_frame,   // An array.
    coarsened,  // The monitor is still held from before.
    kept,
  };

  // An allocation or a lock.
  struct Subject {
    uint32_t call;  // In whose method it stands.
    int line;
    std::string type;  // Empty if it is not known.
    Fate fate;
    std::string why;  // Of one that is delayed or kept.
  };

  // The machine code from `offset` up to the next stretch.
  struct Stretch {
    uint32_t offset;
    uint32_t call;
  };

  // The first is the compiled method itself. Only the optimising tier lists the calls that it did not inline.
  std::vector<Call> calls;
  std::vector<Subject> allocations;
  std::vector<Subject> locks;
  std::vector<Stretch> stretches;
};

}  // namespace carafe::compiler
