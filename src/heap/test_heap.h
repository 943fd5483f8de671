// A heap with a fake VM around it, for the unit tests.
#pragma once

#include <gtest/gtest.h>

#include <deque>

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
  Class& once(Class*& type, ClassKind kind, uint32_t data_size = 0) {
    return type ? *type : *(type = &define(kind, data_size));
  }

  // Null if the heap is full.
  Ref<Object> make(const Class& type, uint32_t second_word) {
    char* memory = heap->allocate(thread, align_up(data_size_of(type, second_word), object_alignment));
    if (!memory) return nullptr;
    store_unaligned(memory, (uint64_t{second_word} << 32) | (type.index << header::class_shift));
    return Ref<Object>::at(memory);
  }
  Ref<Object> make_node(uint32_t number) { return make(once(node_, ClassKind::instance, 16), number); }
  Ref<Object> make_padded_node(uint32_t number) { return make(once(padded_, ClassKind::instance, 20), number); }
  Ref<Object> make_objects(uint32_t length) { return make(once(objects_, ClassKind::object_array), length); }
  Ref<Object> make_ints(uint32_t length) { return make(once(ints_, ClassKind::primitive_array), length); }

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
  void collect(Scope scope) { heap->collect(thread, scope); }
  uint64_t collections(Scope scope) { return heap->history(scope).count; }

  void stop_world(ThreadContext&, FunctionRef<void()> work) override { work(); }
  void for_each_thread(FunctionRef<void(ThreadContext&)> visit) override { visit(thread); }
  void visit_roots(RootVisitor& visitor) override {
    for (Ref<Object>& slot : roots) visitor(slot);
    visitor(class_root);
  }
  void visit_marking_roots(RootVisitor& visitor) override {
    for (Ref<Object>& slot : roots) visitor(slot);
    is_class_marked_ = false;
  }
  void visit_classes_kept_by(Ref<Object>, RootVisitor& visitor) override {
    is_class_marked_ = true;
    visitor(class_root);
  }
  void unload_unmarked_classes() override {
    if (!is_class_marked_) class_root = nullptr;
  }
  void visit_weak_roots(RootVisitor& visitor, Scope) override {
    for (Ref<Object>& slot : weak_roots) visitor(slot);
  }
  ReferenceLayout reference_layout() override { return layout; }
  void collection_ended(int64_t clock_millis) override { clock = clock_millis; }

  ThreadContext thread;
  std::unique_ptr<Heap> heap;
  std::deque<Ref<Object>> roots;
  std::deque<Ref<Object>> weak_roots;
  Ref<Object> class_root;  // Of the classes that have `keeps_classes_alive`.
  int64_t clock = 0;

 private:
  static constexpr ReferenceRun two_references_[] = {{.offset = left_offset, .count = 2}};

  std::deque<Class> classes_;
  bool is_class_marked_ = false;
  Class* node_ = nullptr;
  Class* padded_ = nullptr;
  Class* objects_ = nullptr;
  Class* ints_ = nullptr;
};

}  // namespace carafe::heap
