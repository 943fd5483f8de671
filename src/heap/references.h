// Soft, weak, final and phantom references, for any kind of trace.
//
// A trace offers each Reference whose referent it has not reached. Once it has reached all that is strongly reachable,
// the referents are judged in order of strength, and the references that die join the pending list.
#pragma once

#include <vector>

#include "heap/host.h"
#include "heap/objects.h"

namespace carafe::heap {

class Tracer {
 public:
  virtual bool has_reached(Word object) = 0;
  // Keeps the object in the slot alive, and updates the slot.
  virtual void trace(HeapReference* slot) = 0;
  virtual void drain() = 0;

 protected:
  ~Tracer() = default;
};

class References {
 public:
  static constexpr int64_t keep_soft = INT64_MIN;
  static constexpr int64_t clear_soft = INT64_MAX;

  const ReferenceLayout& layout() const { return layout_; }
  void set_layout(const ReferenceLayout& layout) { layout_ = layout; }
  HeapReference* referent_of(Ref<Object> reference) const { return &reference->at<HeapReference>(layout_.referent); }

  // Soft references whose timestamp is lower than `soft_deadline` count as weak, and the others as strong.
  void start_discovery(int64_t soft_deadline);
  // Traces the referent, or leaves it to process(). The reference is in its final place for this trace.
  void discover(Ref<Object> reference, Tracer& tracer);
  void process(Tracer& tracer);

  // A root, linked through `discovered`.
  Ref<Object>& pending() { return pending_; }

 private:
  using List = std::vector<HeapReference>;

  List* list_for(Ref<Object> reference);
  // Updates the references whose referents were reached, and makes the others pending. Only those stay in the list.
  void take_dead(List& list, Tracer& tracer);
  void clear_dead(List& list, Tracer& tracer);

  ReferenceLayout layout_;
  int64_t soft_deadline_ = keep_soft;
  bool is_discovering_ = false;
  List weak_;
  List final_;
  List phantom_;
  Ref<Object> pending_;
};

}  // namespace carafe::heap
