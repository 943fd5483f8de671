// The counts that a compilation consulted, kept for the compilations of later runs. Those of earlier runs are halved
// and added to this run's, so a path that any run took is not pruned, and recent behaviour weighs most.
#pragma once

#include <vector>

#include "base/digest.h"
#include "base/hash_map.h"
#include "compiler/profiles.h"
#include "object/class.h"

namespace carafe::warm {

class StoredProfile {
 public:
  explicit StoredProfile(Digest key);

  // A context is known between runs by the chain of calls that leads to it.
  void name_context(compiler::ContextId context, compiler::ContextId caller, uint32_t bci, const Method& method);
  // For Counted::classes, this needs hierarchy_mutex() and a running thread.
  compiler::Counts add_earlier_runs(const compiler::ProfileSite& site, compiler::Counts live);
  // The sites that were not asked for keep their counts too.
  void keep_the_rest();
  void save();

 private:
  // A site that counts classes has a row for its total, and one for each class.
  struct Row {
    uint64_t site;
    uint64_t class_key;
    uint32_t counts[2];
  };

  void add_classes(uint64_t site, std::span<const Row> earlier, compiler::Counts& counts);

  const Digest key_;
  std::span<const Row> earlier_;  // By site, and then by class.
  std::vector<Row> consulted_;
  HashMap<compiler::ContextId, uint64_t> context_names_;
  HashMap<uint64_t, compiler::Counts> sums_;
};

}  // namespace carafe::warm
