// Why each object is alive: a breadth-first search from the roots, along the references that the collector follows.
// The world stays stopped while one of these lives, and nothing is collected.
//
// A class's own roots count only once something has led to its lifetime, or every loader would hold itself. Soft
// references and pending finalisers are followed last, so a chain has one only if nothing stronger holds the object.
#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "runtime/lifetime.h"

namespace carafe::loaders {

class Holders {
 public:
  struct Reached {
    Ref<Object> object;
    size_t holder;  // Its place in reached(). For a root, its own.
  };

  explicit Holders(std::span<Thread* const> threads);

  std::span<const Reached> reached() const { return reached_; }
  // The root, and then a line for each reference that leads on to the object in that place.
  std::vector<std::string> chain_to(size_t place) const;

 private:
  void add_roots(std::span<Thread* const> threads);
  void add_root(Ref<Object> object, const std::string& description);
  void reach(Ref<Object> object, size_t holder);
  void follow(size_t place);

  std::vector<Reached> reached_;
  std::vector<std::string> roots_;  // They come first in `reached_`.
  std::vector<Reached> weakly_held_;
  HashSet<uintptr_t> seen_;
  HashSet<const Lifetime*> seen_lifetimes_;
};

// With its name and identity hash, as in messages, or "the class X", "thread "main"", "java.util.ArrayList".
std::string describe(Ref<Object> object);

}  // namespace carafe::loaders
