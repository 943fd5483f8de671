// What a collector needs to know of an object: its size, its references and its identity hash.
//
// A hash goes into the object's padding at once if there is any. Otherwise it waits in its region's table until the
// object moves, and then the object grows by one word to hold it.
#pragma once

#include "heap/regions.h"
#include "object/object.h"

namespace carafe::heap {

constexpr size_t hash_offset(size_t data_size) { return align_up(data_size, sizeof(Hash)); }

constexpr size_t object_size(uint32_t header, size_t data_size) {
  size_t hash_size = (header & header::hash_stored) != 0 ? sizeof(Hash) : 0;
  return align_up(data_size + hash_size, object_alignment);
}

inline size_t object_size(Ref<Object> object) { return object_size(object->header, object->data_size()); }

inline Word end_of(Word object) { return object + words_in(object_size(object_at(object))); }

constexpr bool grows_when_moved(uint32_t header) {
  return (header & (header::hashed | header::hash_stored)) == header::hashed;
}

inline Hash waiting_hash(const Regions& regions, Word place) {
  return regions.hashes(region_of(place)).get(place % region_words);
}

// For the new copy of an object that grows_when_moved.
inline void store_hash_after_move(const Regions& regions, Word old_place, Ref<Object> copy) {
  copy->at<Hash>(hash_offset(copy->data_size())) = waiting_hash(regions, old_place);
  copy->header |= header::hash_stored;
}

inline bool has_references(const Class& type) {
  return type.kind == ClassKind::instance ? !type.instance_references.empty() : type.kind != ClassKind::primitive_array;
}

// Shows each run of adjacent reference slots as `visit(begin, end)`. A Reference's referent is not among them.
// `Stored` is the type that with_stored_type() gives.
template <typename Stored, typename Visit>
[[gnu::always_inline]] inline void for_each_run(Ref<Object> object, const Class& type, Visit&& visit) {
  auto visit_run = [&](ReferenceRun run) __attribute__((always_inline)) {
    Stored* begin = &object->at<Stored>(run.offset);
    visit(begin, begin + run.count);
  };
  if (type.kind == ClassKind::object_array) {
    return visit_run({.offset = Array::elements_offset, .count = static_cast<uint32_t>(object.as<Array>()->length())});
  }
  for (ReferenceRun run : type.instance_references) visit_run(run);
  if (type.kind == ClassKind::mirror) [[unlikely]] {
    if (const Class* mirrored = object.as<MirrorHeader>()->mirrored) visit_run(mirrored->static_references);
  }
}

// The same with the referent.
template <typename Stored, typename Visit>
[[gnu::always_inline]] inline void for_each_run_and_referent(Ref<Object> object, uint32_t referent_offset,
                                                             Visit&& visit) {
  const Class& type = object->type();
  for_each_run<Stored>(object, type, visit);
  if (type.kind == ClassKind::reference) {
    Stored* referent = &object->at<Stored>(referent_offset);
    visit(referent, referent + 1);
  }
}

}  // namespace carafe::heap
