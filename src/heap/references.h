// Soft, weak, final and phantom references, for any kind of trace.
//
// A trace offers each Reference whose referent it has not reached. Once it has reached all that is strongly reachable,
// the referents are judged in order of strength, and the references that die join the pending list.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "heap/host.h"
#include "heap/objects.h"

namespace carafe::heap {

class Tracer {
 public:
  // True for null.
  virtual bool has_reached(Word object) = 0;
  // Keeps the object in the slot alive, and updates the slot.
  virtual void trace(ReferenceSlot slot) = 0;
  virtual void drain() = 0;

 protected:
  ~Tracer() = default;
};

struct References {
  ReferenceSlot referent_of(Ref<Object> reference) const { return reference->slot_at(layout.referent); }

  ReferenceLayout layout;
  Ref<Object> pending;  // A root, linked through `discovered`.
};

// Soft references whose timestamp is lower than a trace's deadline count as weak, and the others as strong.
inline constexpr int64_t keep_soft = INT64_MIN;
inline constexpr int64_t clear_soft = INT64_MAX;

// The references that one trace has met.
class Discovery {
 public:
  // Without a deadline, all referents count as strong.
  Discovery(References& references, std::optional<int64_t> soft_deadline)
      : references_(references), soft_deadline_(soft_deadline) {}

  // Traces the referent, or leaves it to process(). The reference is in its final place for this trace. Any worker may
  // call it.
  void discover(Ref<Object> reference, Tracer& tracer);
  // Forgets the references whose referents have been reached meanwhile. For a trace that moves nothing, and may run
  // beside the program.
  void forget_reached(Tracer& tracer);
  void process(Tracer& tracer);

 private:
  using List = std::vector<Word>;

  List* list_for(Ref<Object> reference, int64_t soft_deadline);
  // Updates the references whose referents were reached, and makes the others pending. Only those stay in the list.
  void take_dead(List& list, Tracer& tracer);
  void clear_dead(List& list, Tracer& tracer);

  References& references_;
  std::optional<int64_t> soft_deadline_;
  std::mutex mutex_;
  List weak_;
  List final_;
  List phantom_;
};

}  // namespace carafe::heap
