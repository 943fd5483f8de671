#include "runtime/lifetime.h"

#include <mutex>

#include "base/log.h"
#include "runtime/class_creation.h"
#include "runtime/engine.h"
#include "runtime/loader_constraints.h"

namespace carafe {
namespace {

std::mutex lifetimes_mutex;
// Without the permanent one.
std::vector<Lifetime*> lifetimes;
std::atomic<int> no_unloading_count = 0;

}  // namespace

NoUnloading::NoUnloading() { no_unloading_count++; }

NoUnloading::~NoUnloading() { no_unloading_count--; }

struct Lifetime::RootChunk {
  static constexpr size_t capacity = 14;

  RootChunk* next;
  size_t count;
  Ref<Object> slots[capacity];
};

Lifetime& Lifetime::permanent() {
  static Lifetime lifetime;
  return lifetime;
}

Lifetime& Lifetime::create() {
  std::scoped_lock lock(lifetimes_mutex);
  return *lifetimes.emplace_back(new Lifetime);
}

Ref<Object>& Lifetime::add_root(Ref<Object> value) {
  std::scoped_lock lock(lifetimes_mutex);
  if (!chunks_ || chunks_->count == RootChunk::capacity) chunks_ = new RootChunk{.next = chunks_};
  return chunks_->slots[chunks_->count++] = value;
}

void Lifetime::adopt_root(Ref<Object>& slot) {
  std::scoped_lock lock(lifetimes_mutex);
  adopted_.push_back(&slot);
}

void Lifetime::keep(const Class& type) {
  if (type.lifetime != this && type.lifetime != &permanent()) add_root(type.mirror);
}

void Lifetime::add_class(Class& type) {
  std::scoped_lock lock(lifetimes_mutex);
  classes_.push_back(&type);
}

void Lifetimes::visit_roots(Lifetime& lifetime, RootVisitor& visitor) {
  for (Lifetime::RootChunk* chunk = lifetime.chunks_; chunk; chunk = chunk->next) {
    for (Ref<Object>& slot : std::span(chunk->slots, chunk->count)) visitor(slot);
  }
  for (Ref<Object>* slot : lifetime.adopted_) visitor(*slot);
  for (Class* type : lifetime.classes_) visitor(type->mirror);
}

void Lifetimes::visit_all_roots(RootVisitor& visitor) {
  visit_roots(Lifetime::permanent(), visitor);
  for (Lifetime* lifetime : lifetimes) visit_roots(*lifetime, visitor);
}

void Lifetimes::start_marking(std::span<Thread* const> threads, RootVisitor& visitor) {
  Lifetime::permanent().is_marked_ = false;
  for (Lifetime* lifetime : lifetimes) lifetime->is_marked_ = false;
  mark(Lifetime::permanent(), visitor);
  if (no_unloading_count > 0) {
    for (Lifetime* lifetime : lifetimes) mark(*lifetime, visitor);
  }
  for (Thread* thread : threads) {
    engine->walk_frames(*thread, [&](const JavaFrame& frame) {
      mark(*frame.method->holder->lifetime, visitor);
      return true;
    });
  }
}

void Lifetimes::mark(Lifetime& lifetime, RootVisitor& visitor) {
  if (!std::exchange(lifetime.is_marked_, true)) visit_roots(lifetime, visitor);
}

void Lifetimes::mark_kept_by(Ref<Object> object, RootVisitor& visitor) {
  const Class& type = object->type();
  mark(*type.lifetime, visitor);
  if (type.kind == ClassKind::mirror) {
    if (const Class* mirrored = object.as<ClassMirror>()->mirrored) mark(*mirrored->lifetime, visitor);
  } else if (LoaderObject::java_class.has_instance(object)) {
    if (Loader* loader = object.as<LoaderObject>()->loader()) mark(loader->lifetime(), visitor);
  }
}

void Lifetimes::unload_unmarked() {
  std::vector<Class*> unloaded;
  std::erase_if(lifetimes, [&](Lifetime* lifetime) {
    // Nothing can reach a hidden class's lifetime yet while its mirror is being allocated.
    bool is_unborn = lifetime->classes_.empty() && lifetime->adopted_.empty();
    if (lifetime->is_marked_ || is_unborn) return false;
    for (Class* type : lifetime->classes_) {
      if (is_logged(LogTopic::class_unload))
        log_line(LogTopic::class_unload, "unloading class " + type->external_name());
      type->mirror = nullptr;
      type->is_unloaded = true;
      unloaded.push_back(type);
    }
    lifetime->classes_ = std::vector<Class*>();
    lifetime->adopted_ = std::vector<Ref<Object>*>();
    return true;
  });
  if (unloaded.empty()) return;
  remove_from_hierarchy(unloaded);
  forget_constraints_of_unloaded_classes();
}

}  // namespace carafe
