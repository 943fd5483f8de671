// A heap with a fake VM around it, for the unit tests.
#pragma once

#include <gtest/gtest.h>

#include <condition_variable>
#include <deque>
#include <functional>

#include "heap/barrier.h"
#include "heap/heap.h"

namespace carafe::heap {

class TestHeap : public testing::Test, public Host {
 protected:
  // A node has a number and two references. The sizes differ in whether there is padding for a hash.
  static constexpr uint32_t number_offset = 4;
  static constexpr uint32_t left_offset = 8;
  static constexpr uint32_t right_offset = 12;
  static constexpr ReferenceLayout layout{.referent = 4, .next = 8, .discovered = 12, .timestamp = 16};

  void start(Settings chosen) {
    chosen.initial_size = std::min(chosen.max_size, 2 * mib);
    ASSERT_TRUE(reserve_address_space(chosen.max_size));
    heap = std::make_unique<Heap>(*this, chosen);
    node_ = &define(ClassKind::instance, 16);
    padded_ = &define(ClassKind::instance, 20);
    objects_ = &define(ClassKind::object_array, 0);
    ints_ = &define(ClassKind::primitive_array, 0);
  }

  void SetUp() override { attach(thread); }
  void TearDown() override {
    detach();
    heap.reset();
  }

  // A thread that is attached polls now and then, or is safe.
  void attach(ThreadContext& context) {
    std::scoped_lock turn(world_);
    context.is_marking = is_marking;
    threads_.push_back(current_ = &context);
    become_running();
  }
  void detach() {
    Heap::retire_thread(*current_);
    become_safe();
    std::scoped_lock turn(world_);
    std::erase(threads_, std::exchange(current_, nullptr));
  }
  void poll() {
    if (is_stopping_) safely([] {});
  }
  void safely(FunctionRef<void()> wait) {
    become_safe();
    wait();
    become_running();
  }
  // Returns false after half a minute.
  bool wait_until(FunctionRef<bool()> condition) {
    for (int attempt = 0; attempt < 30'000 && !condition(); attempt++) safely([] { usleep(1000); });
    return condition();
  }

  Class& define(ClassKind kind, uint32_t data_size) {
    Class& type = classes_.emplace_back();
    type.name = "Test";
    type.kind = kind;
    type.data_size = data_size;
    type.element_shift = 2;
    if (!type.is_array()) type.instance_references = two_references_;
    CHECK(register_class(type));
    return type;
  }

  // Null if the heap is full.
  Ref<Object> make(const Class& type, uint32_t second_word) {
    char* memory = heap->allocate(*current_, align_up(data_size_of(type, second_word), object_alignment));
    if (!memory) return nullptr;
    store_unaligned(memory, (uint64_t{second_word} << 32) | (type.index << header::class_shift));
    return Ref<Object>::at(memory);
  }
  Ref<Object> make_node(uint32_t number) { return make(*node_, number); }
  Ref<Object> make_padded_node(uint32_t number) { return make(*padded_, number); }
  Ref<Object> make_objects(uint32_t length) { return make(*objects_, length); }
  Ref<Object> make_ints(uint32_t length) { return make(*ints_, length); }

  // `referent` is a root.
  Ref<Object> make_reference(ReferenceStrength strength, const Ref<Object>& referent) {
    Class& type = define(ClassKind::reference, 24);
    type.strength = strength;
    Ref<Object> reference = make(type, 0);
    store_reference(reference, layout.referent, referent);
    reference->at<int64_t>(layout.timestamp) = clock;
    return reference;
  }

  static uint32_t number_of(Ref<Object> node) { return node->at<uint32_t>(number_offset); }
  Ref<Object>& root(Ref<Object> object = nullptr) { return roots.emplace_back(object); }
  void collect(Scope scope) { heap->collect(*current_, scope); }
  uint64_t collections(Scope scope) { return heap->history(scope).count; }

  void stop_world(ThreadContext* stopper, FunctionRef<bool()> is_needed, FunctionRef<void()> work) override {
    if (stopper) become_safe();
    std::scoped_lock turn(world_);
    if (stopper) become_running();
    if (!is_needed()) return;
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    changed_.wait(lock, [&] { return running_ == (stopper ? 1 : 0); });
    is_stopped = true;
    work();
    is_stopped = is_stopping_ = false;
    changed_.notify_all();
  }
  ThreadContext* current_thread() override { return current_; }
  int64_t spare_memory() override { return spare; }
  void trim_memory() override {}
  void for_each_thread(FunctionRef<void(ThreadContext&)> visit) override {
    for (ThreadContext* each : threads_) visit(*each);
  }
  void visit_roots(RootVisitor& visitor) override {
    for (Ref<Object>& slot : roots) visitor(slot);
    visitor(class_root);
  }
  void visit_marking_roots(RootVisitor& visitor) override {
    for (Ref<Object>& slot : roots) visitor(slot);
    is_class_marked_ = false;
  }
  void visit_classes_kept_by(Ref<Object>, RootVisitor& visitor) override {
    if (on_marking) on_marking();
    if (!is_class_marked_.exchange(true)) visitor(class_root);
  }
  void visit_running_classes(RootVisitor&) override {}
  void unload_unmarked_classes() override {
    if (!is_class_marked_) class_root = nullptr;
  }
  void visit_weak_roots(RootVisitor& visitor, Scope) override {
    for (Ref<Object>& slot : weak_roots) visitor(slot);
  }
  size_t metadata_size() override { return 0; }
  ReferenceLayout reference_layout() override { return layout; }
  void collection_ended(int64_t clock_millis) override { clock = clock_millis; }

  ThreadContext thread;
  std::unique_ptr<Heap> heap;
  std::deque<Ref<Object>> roots;
  std::deque<Ref<Object>> weak_roots;
  Ref<Object> class_root;            // Of the classes that have `keeps_classes_alive`.
  std::function<void()> on_marking;  // Called by whoever scans an instance of such a class.
  int64_t clock = 0;
  int64_t spare = 0;
  std::atomic<bool> is_stopped = false;

 private:
  void become_safe() {
    std::scoped_lock lock(mutex_);
    running_--;
    changed_.notify_all();
  }
  void become_running() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !is_stopping_; });
    running_++;
  }

  static constexpr ReferenceRun two_references_[] = {{.offset = left_offset, .count = 2}};

  std::deque<Class> classes_;
  std::atomic<bool> is_class_marked_ = false;

  static inline thread_local ThreadContext* current_ = nullptr;
  std::vector<ThreadContext*> threads_;
  std::mutex world_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> is_stopping_ = false;
  int running_ = 0;

  Class* node_ = nullptr;
  Class* padded_ = nullptr;
  Class* objects_ = nullptr;
  Class* ints_ = nullptr;
};

}  // namespace carafe::heap
