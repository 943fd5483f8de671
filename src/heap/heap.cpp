#include "heap/heap.h"

#include "heap/card_table.h"
#include "heap/gc_log.h"

namespace carafe::heap {
namespace {

constexpr size_t smallest_buffer = 1 * kib;
// Small enough to be in the cache still when the program comes to use what was zeroed.
constexpr size_t largest_buffer = 32 * kib;
constexpr size_t error_reserve = 1;
// Of the margin below a memory limit, for making errors.
constexpr int64_t most_overdraft = 2 * mib;
// Any program may start, however full its cgroup is.
constexpr size_t smallest_allowance = regions_for(8 * mib);
// The tables beside the heap take one part in so many, at their peak in a full collection.
constexpr int64_t table_ratio = 16;

}  // namespace

Heap::Heap(Host& host, const Settings& settings)
    : settings_(settings), spaces_(host, settings_), collector_(spaces_, settings_), reserve_(error_reserve) {
  for (CollectionHistory& history : histories_) history.last_start = history.last_end = start_nanos_;
  gc_log::heap_created(settings_);
  if (settings_.touches_early) touch(spaces_.regions.grow_by(regions_for(settings_.initial_size)));
}

bool Heap::adopt_image(size_t size) {
  if (size > settings_.max_size / 4) return false;
  spaces_.regions.adopt_mapped(regions_for(size));
  image_end_ = first_word_of(Regions::first()) + words_in(size);
  spaces_.old.reset_buffers(
      {.top = object_at(image_end_).address(), .end = object_at(align_up(image_end_, region_words)).address()});
  return true;
}

void Heap::retire_buffer(ThreadContext& thread) {
  AllocationBuffer buffer = std::exchange(thread.allocation, {});
  thread.allocated_bytes -= buffer.end - buffer.top;
}

void Heap::retire_thread(ThreadContext& thread) {
  retire_buffer(thread);
  hand_in_snapshot_buffer(thread);
}

void Heap::retire_all_buffers() {
  size_t count = 0;
  spaces_.host.for_each_thread([&](ThreadContext& thread) {
    if (thread.allocation.end) count++;
    retire_buffer(thread);
  });
  allocating_threads_ = std::max<size_t>(count, 1);
}

char* Heap::allocate_slowly(ThreadContext& thread, size_t size) {
  if (size > settings_.max_size) {
    // No soft reference may outlast an OutOfMemoryError.
    collect(thread, Scope::full, Cause::last_resort);
    return nullptr;
  }
  if (settings_.stress_interval != 0) stress(thread);
  Grant grant;
  auto is_full = [&] {
    std::scoped_lock lock(mutex_);
    grant = claim(thread, size);
    return !grant;
  };
  // Of the threads that find Eden full together, only the first stops the world.
  if (is_full()) in_pause_if(&thread, is_full, [&] { grant = collect_and_claim(thread, size); });
  if (!grant) return nullptr;

  std::memset(grant.start, 0, grant.dirty_size);
  thread.allocated_bytes += grant.size;
  if (grant.size > size) {
    retire_buffer(thread);
    thread.allocation = {.top = grant.start + size, .end = grant.start + grant.size};
  }
  return grant.start;
}

Heap::Grant Heap::claim(ThreadContext& thread, size_t size) {
  if (size > humongous_size) return claim_humongous(size);
  return settings_.pretenure_size != 0 && size > settings_.pretenure_size ? claim_old(size)
                                                                          : claim_in_eden(thread, size);
}

// The first claim after a collection may be of any size.
size_t Heap::find_young_regions(size_t count) {
  Regions& regions = spaces_.regions;
  if (claimed_regions_ > 0 && claimed_regions_ + count > collector_.eden_limit()) return Regions::none;
  if (regions.used_count() + count > regions.resident_count()) update_allowance();
  if (regions.available() < count + reserve_) return Regions::none;
  size_t first = regions.find_free(count);
  if (first == Regions::none) return first;
  claimed_regions_ += count;
  all_claimed_regions_ += count;
  return first;
}

void Heap::update_allowance() {
  Regions& regions = spaces_.regions;
  if (regions.available() > 2 * error_reserve) {
    reserve_ = error_reserve;
    least_allowance_ = 0;
  }
  if (!settings_.has_memory_limit) return;
  auto resident = static_cast<int64_t>(regions.resident_count());
  int64_t room = resident + (spaces_.host.spare_memory() / static_cast<int64_t>(region_size));
  auto least = static_cast<int64_t>(std::max(least_allowance_, smallest_allowance));
  regions.set_allowance(std::max(room - (room / table_ratio), least));
  regions.shrink_to(regions.allowance());
}

Heap::Grant Heap::claim_in_eden(ThreadContext& thread, size_t size) {
  BumpSpace& eden = spaces_.eden;
  // A buffer that is the newest part of Eden simply grows.
  if (thread.allocation.end == eden.top && size <= static_cast<size_t>(eden.end - thread.allocation.top)) {
    eden.top = thread.allocation.top;
    retire_buffer(thread);
  } else if (size > eden.room()) {
    size_t region = find_young_regions(1);
    if (region == Regions::none) return {};
    is_eden_zero_ = !spaces_.regions.is_resident(region);
    spaces_.regions.set_kind(region, RegionKind::eden);
    spaces_.regions.note_filling(std::exchange(eden, BumpSpace::of(region)));
    report_usage();
    // So that a stale reference meets poison, and not the new object that has taken its place.
    if (settings_.verifies) eden.take(pause_count_ * kib % humongous_size);
  }
  size_t granted = std::min(size + buffer_size_for(thread), eden.room());
  return {.start = eden.take(granted), .size = granted, .dirty_size = is_eden_zero_ ? 0 : granted};
}

// Grows with what the thread has allocated so far, within its share of Eden. Generated code must come here for every
// object under stress, and for each one that starts old.
size_t Heap::buffer_size_for(const ThreadContext& thread) const {
  if (settings_.stress_interval != 0) return 0;
  size_t share = collector_.eden_limit() * region_size / (16 * allocating_threads_);
  size_t size = std::clamp(std::min<size_t>(thread.allocated_bytes / 8, share), smallest_buffer, largest_buffer);
  if (settings_.pretenure_size != 0) size = std::min(size, settings_.pretenure_size);
  return align_down(size, object_alignment);
}

// Under a limit all pages are touched at once, so that they count.
Heap::Grant Heap::claim_humongous(size_t size) {
  Regions& regions = spaces_.regions;
  size_t count = regions_for(size);
  size_t head = find_young_regions(count);
  if (head == Regions::none) return {};
  size_t dirty_size = settings_.has_memory_limit ? size : 0;
  for (size_t i = 0; i < count; i++) {
    if (regions.is_resident(head + i)) dirty_size = std::max(dirty_size, std::min((i + 1) * region_size, size));
    regions.set_kind(head + i, i == 0 ? RegionKind::humongous : RegionKind::humongous_tail);
  }
  wake_background();
  report_usage();
  return {.start = start_of(head), .size = size, .dirty_size = dirty_size};
}

// Code that fills a new object takes no barrier, so its cards start dirty.
Heap::Grant Heap::claim_old(size_t size) {
  bool is_due = pretenured_size_ > collector_.eden_limit() * region_size || spaces_.regions.available() <= reserve_;
  BumpSpace* space = is_due ? nullptr : spaces_.old.buffer(0).with_room(spaces_.old, size);
  if (!space) return {};
  char* start = space->take(size);
  dirty_cards(start, size);
  pretenured_.push_back(word_at(start));
  pretenured_size_ += size;
  return {.start = start, .size = size, .dirty_size = size};
}

Heap::Grant Heap::collect_and_claim(ThreadContext& thread, size_t size) {
  if (collector_.next_scope() == Scope::young) {
    run_collection(Scope::young, Cause::allocation);
    if (Grant grant = claim(thread, size)) return grant;
  }
  for (Cause cause : {Cause::allocation, Cause::last_resort}) {
    run_collection(Scope::full, cause);
    if (Grant grant = claim(thread, size)) return grant;
  }
  bool had_reserve = std::exchange(reserve_, 0) != 0;
  // Under a limit an allocation is tried again, which may have used the reserve up before any error was made.
  if (settings_.has_memory_limit && (had_reserve || spaces_.host.spare_memory() > -most_overdraft)) {
    least_allowance_ = spaces_.regions.used_count() + (2 * error_reserve);
    spaces_.regions.set_allowance(std::max(spaces_.regions.allowance(), least_allowance_));
  }
  return {};
}

void Heap::shrink() {
  std::scoped_lock lock(mutex_);
  spaces_.regions.shrink_to(0);
  report_usage();
}

bool Heap::is_held_back() {
  std::scoped_lock lock(mutex_);
  return spaces_.regions.allowance() < spaces_.regions.capacity();
}

void Heap::pin(Ref<Object> object) {
  std::scoped_lock lock(mutex_);
  spaces_.pins.push_back(object.bits());
}

void Heap::unpin(Ref<Object> object) {
  std::scoped_lock lock(mutex_);
  auto found = std::find(spaces_.pins.begin(), spaces_.pins.end(), object.bits());
  if (found != spaces_.pins.end()) spaces_.pins.erase(found);
}

Hash Heap::identity_hash(Ref<Object> object) {
  std::atomic_ref header(object->header);
  size_t offset = hash_offset(object->data_size());
  if ((header.load() & header::hashed) == 0) {
    WaitingHashes& waiting = spaces_.regions.hashes(region_of(object.bits()));
    std::scoped_lock lock(waiting);
    if ((header.load() & header::hashed) == 0) {
      Hash hash = next_hash();
      bool has_padding = offset % object_alignment != 0;
      if (has_padding) {
        object->at<Hash>(offset) = hash;
      } else {
        waiting.put(object.bits() % region_words, hash);
      }
      // An atomic instruction would double the cost of a first hash.
      uint32_t bits = header.load() | header::hashed | (has_padding ? header::hash_stored : 0);
      store_release(object->at<uint8_t>(header::hash_byte), static_cast<uint8_t>(bits >> (8 * header::hash_byte)));
      return hash;
    }
  }
  bool is_stored = (header.load() & header::hash_stored) != 0;
  return is_stored ? object->at<Hash>(offset) : waiting_hash(spaces_.regions, object.bits());
}

}  // namespace carafe::heap
