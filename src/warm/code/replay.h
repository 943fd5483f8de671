// Puts the questions of a stored compilation to this run's VM, to find what its numbers stand for here and which of
// its gates may open. Nothing that it does can be seen by the program.
//
// Each number is bound to the first thing that fits its row, and no two to the same, since the compiler took them to
// differ. Nothing outlasts the replay: when more may have come true, there is another, and a fresh copy of the code.
#pragma once

#include "warm/code/stored_code.h"

namespace carafe::warm {

class Replay final : public jit::RuntimeQuery {
 public:
  enum class Verdict : uint8_t { usable, waiting, stale };

  // The thread is running, and may reach safepoints in run().
  Replay(Thread& thread, jit::Entry& entry, const StoredCode& stored);

  Verdict run();
  // Differs between two replays if one confirmed more.
  uint32_t progress() const { return progress_; }
  bool has_closed_gates() const { return std::ranges::count(is_closed_, true) != 0; }
  // A class that differs from the one that the code was compiled for, if any was met.
  const Class* changed_class() const { return changed_class_; }

  bool are_assumptions_true() override;
  InstalledCode* install(const CodeView& code) override;

 private:
  enum class Outcome : uint8_t { deferred, confirmed, failed };
  // This run's ids by the stored ones. Zero is unbound, but for the first.
  struct Bindings {
    std::span<uint16_t> ids;
    std::span<uint16_t> owners;  // The reverse, as far as it has been needed.
  };

  std::optional<uint32_t> translate(Sort sort, uint32_t stored) const;
  Outcome take(const Step& step);
  std::optional<uint64_t> ask(const Step& step, uint32_t subject, uint32_t argument);
  bool match(const Step& step, uint64_t answer);
  bool match(Sort sort, uint32_t stored, uint32_t live);
  bool fits(Sort sort, uint32_t stored, uint32_t live);
  bool fits_class(uint32_t stored, Class& type);

  Outcome take_declared_bound(const Class& accessor, uint32_t stored);
  Outcome take_seen_class(uint32_t stored);
  Outcome bind_with_arrays(uint32_t stored, Class& innermost);
  uint32_t innermost_of(uint32_t stored) const;
  Class* bound_class(uint32_t stored);
  Class* known_class(uint32_t stored);
  void await(uint64_t key, uint32_t present) { awaited_.push_back({key, present}); }

  Class& class_of(uint32_t subject) override;
  Method& method_of(uint32_t subject) override;
  Ref<Object> object_of(uint32_t subject) override;
  bool is_open(uint32_t gate) override { return !is_closed_[gate]; }

  struct Awaited {
    uint64_t key;
    uint32_t present;  // How many classes had the key.
  };

  const StoredCode& stored_;
  Bindings bindings_[static_cast<int>(Sort::object) + 1];
  std::span<bool> is_closed_;
  ArenaVector<Awaited> awaited_{arena_};
  uint32_t progress_ = 0;
  bool is_stale_ = false;
  bool must_wait_ = false;
  const Class* changed_class_ = nullptr;
};

}  // namespace carafe::warm
