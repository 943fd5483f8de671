#include "heap/heap.h"

#include "heap/marker.h"
#include "heap/verifier.h"

namespace carafe::heap {
namespace {

constexpr size_t smallest_buffer = 1 * kib;
// Small enough to be in the cache still when the program comes to use what was zeroed.
constexpr size_t largest_buffer = 32 * kib;
constexpr size_t error_reserve = 1;
// Under stress, every so many collections one is full.
constexpr uint64_t stress_cycle = 16;
constexpr int64_t nanos_per_milli = 1'000'000;

}  // namespace

Heap::Heap(Host& host, const Settings& settings)
    : settings_(settings),
      spaces_(host, settings.max_size, settings.verifies),
      collector_(make_serial_collector(spaces_, settings_)),
      reserve_(error_reserve) {
  for (CollectionHistory& history : histories_) history.last_start = history.last_end = start_nanos_;
}

void Heap::retire_buffer(ThreadContext& thread) {
  AllocationBuffer buffer = std::exchange(thread.allocation, {});
  thread.allocated_bytes -= buffer.end - buffer.top;
}

char* Heap::allocate_slowly(ThreadContext& thread, size_t size) {
  if (size > settings_.max_size) return nullptr;
  if (settings_.stress_interval != 0) stress(thread);
  Grant grant;
  {
    std::scoped_lock lock(mutex_);
    grant = claim(thread, size);
  }
  if (!grant) in_pause(thread, [&] { grant = collect_and_claim(thread, size); });
  if (!grant) return nullptr;

  std::memset(grant.start, 0, grant.dirty_size);
  thread.allocated_bytes += grant.size;
  if (grant.size > size) {
    retire_buffer(thread);
    thread.allocation = {.top = grant.start + size, .end = grant.start + grant.size};
  }
  return grant.start;
}

void Heap::stress(ThreadContext& thread) {
  uint64_t count = ++stress_count_;
  if (count % settings_.stress_interval != 0) return;
  bool is_full = (count / settings_.stress_interval) % stress_cycle == 0;
  in_pause(thread, [&] { run_collection(is_full ? Scope::full : collector_->next_scope(), Cause::stress); });
}

void Heap::in_pause(ThreadContext& thread, FunctionRef<void()> work) {
  spaces_.host.stop_world(thread, [&] {
    std::scoped_lock lock(mutex_);
    spaces_.references.set_layout(spaces_.host.reference_layout());
    work();
  });
}

Heap::Grant Heap::claim(ThreadContext& thread, size_t size) {
  return size > humongous_size ? claim_humongous(size) : claim_in_eden(thread, size);
}

// The first claim after a collection may be of any size.
size_t Heap::find_young_regions(size_t count) {
  Regions& regions = spaces_.regions;
  if (claimed_regions_ > 0 && claimed_regions_ + count > collector_->eden_limit()) return Regions::none;
  if (regions.count(RegionKind::free) < count + reserve_) return Regions::none;
  size_t first = regions.find_free(count);
  if (first != Regions::none) claimed_regions_ += count;
  return first;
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
    eden = BumpSpace::of(region);
    // So that a stale reference meets poison, and not the new object that has taken its place.
    if (settings_.verifies) eden.take(collection_count() * kib % humongous_size);
  }
  size_t granted = std::min(size + buffer_size_for(thread), eden.room());
  return {.start = eden.take(granted), .size = granted, .dirty_size = is_eden_zero_ ? 0 : granted};
}

// Grows with what the thread has allocated so far, within its share of Eden. Under stress there are no buffers, so that
// generated code comes here for every object.
size_t Heap::buffer_size_for(const ThreadContext& thread) const {
  if (settings_.stress_interval != 0) return 0;
  size_t share = collector_->eden_limit() * region_size / (16 * allocating_threads_);
  size_t wanted = std::min<size_t>(thread.allocated_bytes / 8, share);
  return align_up(std::clamp(wanted, smallest_buffer, largest_buffer), object_alignment);
}

Heap::Grant Heap::claim_humongous(size_t size) {
  Regions& regions = spaces_.regions;
  size_t count = regions_for(size);
  size_t head = find_young_regions(count);
  if (head == Regions::none) return {};
  size_t dirty_size = 0;
  for (size_t i = 0; i < count; i++) {
    if (regions.is_resident(head + i)) dirty_size = std::min((i + 1) * region_size, size);
    regions.set_kind(head + i, i == 0 ? RegionKind::humongous : RegionKind::humongous_tail);
  }
  return {.start = start_of(head), .size = size, .dirty_size = dirty_size};
}

Heap::Grant Heap::collect_and_claim(ThreadContext& thread, size_t size) {
  // Another thread may have collected meanwhile.
  if (Grant grant = claim(thread, size)) return grant;
  if (collector_->next_scope() == Scope::young) {
    run_collection(Scope::young, Cause::allocation);
    if (Grant grant = claim(thread, size)) return grant;
  }
  for (Cause cause : {Cause::allocation, Cause::last_resort}) {
    run_collection(Scope::full, cause);
    if (Grant grant = claim(thread, size)) return grant;
  }
  reserve_ = 0;
  return {};
}

void Heap::collect(ThreadContext& thread, Scope scope) {
  in_pause(thread, [&] { run_collection(scope, Cause::request); });
}

void Heap::run_collection(Scope scope, Cause cause) {
  int64_t start = os::monotonic_nanos();
  PoolUsages before = measure();
  retire_all_buffers();
  if (settings_.verifies) verify_heap(spaces_, "before a collection");

  bool had_room = true;
  if (scope == Scope::young) {
    had_room = collector_->collect_young();
  } else {
    collector_->collect_full({.soft_deadline = soft_deadline(cause), .is_requested = cause == Cause::request});
  }
  claimed_regions_ = 0;
  if (spaces_.regions.count(RegionKind::free) > 2 * error_reserve) reserve_ = error_reserve;

  if (settings_.verifies) verify_heap(spaces_, "after a collection");
  clock_millis_ = (os::monotonic_nanos() - start_nanos_) / nanos_per_milli;
  spaces_.host.collection_ended(clock_millis_);
  record(scope, cause, start, before);
  if (!had_room) run_collection(Scope::full, cause);
}

void Heap::retire_all_buffers() {
  size_t count = 0;
  spaces_.host.for_each_thread([&](ThreadContext& thread) {
    if (thread.allocation.end) count++;
    retire_buffer(thread);
  });
  allocating_threads_ = std::max<size_t>(count, 1);
}

// A soft reference may go unused the longer, the more of the heap was free after the last full collection.
int64_t Heap::soft_deadline(Cause cause) const {
  if (cause == Cause::last_resort) return References::clear_soft;
  size_t free = settings_.max_size - histories_[static_cast<size_t>(Scope::full)].after_last.total.used;
  return clock_millis_ - (static_cast<int64_t>(free / mib) * settings_.soft_reference_millis_per_mib);
}

void Heap::for_each_object(ThreadContext& thread, FunctionRef<void(Ref<Object>)> visit) {
  in_pause(thread, [&] {
    Word end = first_word_of(spaces_.regions.end());
    Bitmap live(end);
    mark_heap(spaces_, live);
    for_each_marked(live, end, [&](Word object, size_t) { visit(object_at(object)); });
  });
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

// Threads that race here compute the same value, as nothing that it follows from changes outside a pause.
Hash Heap::identity_hash(Ref<Object> object) {
  std::atomic_ref header(object->header);
  uint32_t bits = header.load(std::memory_order_acquire);
  size_t offset = hash_offset(object->data_size());
  if ((bits & header::hash_stored) != 0) return object->at<Hash>(offset);
  if (offset % object_alignment == 0) {
    if ((bits & header::hashed) == 0) header.fetch_or(header::hashed);
    return hash_of_place(spaces_.regions, object.bits());
  }
  // A stored hash need not be found again from the place, so it can differ after each collection.
  Hash hash = hash_of_place(object.bits(), ~static_cast<uint32_t>(collection_count()));
  object->at<Hash>(offset) = hash;
  header.fetch_or(header::hashed | header::hash_stored);
  return hash;
}

}  // namespace carafe::heap
