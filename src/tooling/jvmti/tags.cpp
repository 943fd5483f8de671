#include "tooling/jvmti/tags.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "runtime/allocation.h"
#include "runtime/threads.h"
#include "tooling/jvmti/events.h"
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {
namespace {

// A debugger tags every class, so looking for the freed ones may take only one part in so many of the time.
constexpr int64_t search_share = 500;
constexpr int64_t longest_rest = 200 * nanos_per_milli;

std::atomic<uint32_t> collection_count = 0;

// Without keeping it alive.
Ref<Object> peek(jobject weak) {
  return *reinterpret_cast<Ref<Object>*>(reinterpret_cast<uintptr_t>(weak) & ~weak_handle_tag);
}

// Agents call JNI when they hear of a freed object, so that cannot be in the pause.
void start_telling_of_freed_objects(Thread& thread) {
  static std::atomic<bool> has_started = false;
  if (has_started || has_started.exchange(true)) return;
  auto body = [seen = collection_count.load()](Thread& self) mutable {
    for (int64_t next_search = 0;;) {
      {
        SafeRegion asleep(self);
        std::this_thread::sleep_for(std::chrono::nanoseconds(next_search - os::monotonic_nanos()));
        while (collection_count == seen) os::futex_wait(collection_count, seen);
        seen = collection_count;
      }
      const int64_t begun = os::thread_cpu_nanos();
      post_freed_objects(self);
      next_search = os::monotonic_nanos() + std::min((os::thread_cpu_nanos() - begun) * search_share, longest_rest);
    }
  };
  has_started = start_vm_thread(thread, "Service Thread", nullptr, body).ok();
}

jvmtiError get_tag(Call call, Handle<Object> object, jlong& tag) {
  tag = TagTable::of(call.environment).get(object.get());
  return ok;
}

jvmtiError set_tag(Call call, Handle<Object> object, jlong tag) {
  TagTable::of(call.environment).set(object.get(), tag);
  if (may_be_wanted(JVMTI_EVENT_OBJECT_FREE)) start_telling_of_freed_objects(call.thread);
  return ok;
}

jvmtiError get_tagged(Call call, jint tag_count, const jlong& first, jint& count, jobject** objects, jlong** tags) {
  if (tag_count < 0 || std::count(&first, &first + tag_count, 0) != 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<std::pair<Ref<Object>, jlong>> found;
  TagTable::of(call.environment).for_each([&](Ref<Object> object, jlong tag) {
    if (std::count(&first, &first + tag_count, tag) != 0) found.emplace_back(object, tag);
  });
  count = static_cast<jint>(found.size());
  if (objects) give_list(found, count, *objects, [&](const auto& each) { return call.local(each.first); });
  if (tags) give_list(found, count, *tags, [](const auto& each) { return each.second; });
  return ok;
}

}  // namespace

TagTable& TagTable::of(Environment& environment) {
  if (TagTable* known = load_acquire(environment.tags)) return *known;
  std::scoped_lock lock(state_mutex());
  if (!environment.tags) store_release(environment.tags, new TagTable(environment));
  return *environment.tags;
}

TagTable::Entries::iterator TagTable::find(Ref<Object> object) {
  auto [first, last] = entries_.equal_range(identity_hash(object));
  auto found = std::find_if(first, last, [&](const auto& each) { return peek(each.second.object) == object; });
  return found == last ? entries_.end() : found;
}

jlong TagTable::get(Ref<Object> object) {
  if ((object->header & (header::hashed | header::hash_stored)) == 0) return 0;
  std::scoped_lock lock(mutex_);
  auto found = find(object);
  return found == entries_.end() ? 0 : found->second.tag;
}

void TagTable::set(Ref<Object> object, jlong tag) {
  if (tag == 0 && get(object) == 0) return;
  std::scoped_lock lock(mutex_);
  if (entries_.size() >= next_sweep_size_) drop_dead();
  auto found = find(object);
  if (found == entries_.end()) {
    entries_.emplace(identity_hash(object), Entry{make_weak_handle(object), tag});
  } else if (tag != 0) {
    found->second.tag = tag;
  } else {
    delete_weak_handle(found->second.object);
    entries_.erase(found);
  }
}

void TagTable::for_each(FunctionRef<void(Ref<Object>, jlong)> visit) {
  std::scoped_lock lock(mutex_);
  for (const auto& [hash, entry] : entries_) {
    if (Ref<Object> object = resolve_handle(entry.object)) visit(object, entry.tag);
  }
}

void TagTable::drop_dead() {
  bool is_told = wants(environment_, JVMTI_EVENT_OBJECT_FREE, nullptr);
  std::erase_if(entries_, [&](const auto& each) {
    if (peek(each.second.object)) return false;
    if (is_told) freed_.push_back(each.second.tag);
    delete_weak_handle(each.second.object);
    return true;
  });
  constexpr size_t least_growth = 1024;
  next_sweep_size_ = (2 * entries_.size()) + least_growth;
}

std::vector<jlong> TagTable::take_freed() {
  std::scoped_lock lock(mutex_);
  drop_dead();
  return std::exchange(freed_, {});
}

void note_objects_may_be_freed() {
  if (!may_be_wanted(JVMTI_EVENT_OBJECT_FREE)) return;
  collection_count++;
  os::futex_wake_all(collection_count);
}

void post_freed_objects(Thread& thread) {
  for_each_environment([&](Environment& environment) {
    auto callback = callback_of<jvmtiEventObjectFree>(environment, JVMTI_EVENT_OBJECT_FREE);
    if (!environment.tags || !callback || !wants(environment, JVMTI_EVENT_OBJECT_FREE, nullptr)) return;
    for (jlong tag : environment.tags->take_freed()) {
      Posting scope(thread);
      SafeRegion native(thread);
      callback(&environment, tag);
    }
  });
}

void add_tag_functions(Table& table) {
  table.GetTag = entry<get_tag, started, Can::tag_objects>;
  table.SetTag = entry<set_tag, started, Can::tag_objects>;
  table.GetObjectsWithTags = entry<get_tagged, live, Can::tag_objects>;
}

}  // namespace carafe::jvmti
