// Finds what is reachable, and changes no object but the references that it clears.
//
// A marking of the whole heap runs in one pause. A marking of the old generation may run beside the program, and then
// finds all that was reachable at its start (a snapshot): the barrier reports each reference that is overwritten, and
// newer objects count as marked. It starts when no young object has references, and so never looks at young ones.
#pragma once

#include "heap/spaces.h"
#include "heap/work_list.h"

namespace carafe::heap {

class Extents;

// When work that can be resumed stops early.
struct Interruption {
  bool is_due() const {
    return (requests && *requests != 0) || (deadline != os::forever && os::monotonic_nanos() > deadline);
  }

  const std::atomic<uint32_t>* requests = nullptr;
  int64_t deadline = os::forever;
};

// Sets the starts of the objects in the old space's marks, which are empty.
class Marking {
 public:
  struct Options {
    bool is_snapshot = false;
    std::optional<int64_t> soft_deadline;  // See Discovery.
    Extents* extents = nullptr;            // Gets every marked object.
  };

  // In a pause. Marks the roots.
  Marking(Spaces& spaces, const Options& options);

  // Returns whether nothing is left to scan. The barrier may yet report more.
  bool trace(size_t workers, const Interruption& interruption = {});
  // For a snapshot, from any thread: these objects were reachable.
  void add(std::span<const Ref<Object>> objects);
  // In each pause that may end a snapshot.
  void mark_running_classes();
  // Shortens the pause of finish().
  void forget_reached_references();
  // In a pause, when nothing is left to scan. Judges the references.
  void finish();

  bool is_live(Word object) const { return object == 0 || is_ignored(object) || marks_.contains(object); }

 private:
  class Marker;

  bool is_ignored(Word object) const { return options_.is_snapshot && spaces_.regions.is_young(object); }

  Spaces& spaces_;
  Bitmap& marks_;
  const Options options_;
  WorkPool pool_;
  Discovery discovery_;
};

}  // namespace carafe::heap
