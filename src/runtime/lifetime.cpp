#include "runtime/lifetime.h"

#include "base/hash_map.h"
#include "runtime/class_unloading.h"
#include "runtime/engine.h"
#include "runtime/loader.h"
#include "runtime/statistics.h"
#include "runtime/young_class_roots.h"

namespace carafe {
namespace {

// Guards the list and all roots. A marker holds it while it visits them, and the visitor may mark further lifetimes.
std::recursive_mutex roots_mutex;
// Without the permanent one. Never destroyed, as other threads may outlive the one that exits.
[[clang::no_destroy]] std::vector<Lifetime*> lifetimes;
std::atomic<int> no_unloading_count = 0;
std::atomic<size_t> permanent_metadata = 0;
std::atomic<size_t> unloadable_metadata = 0;

void visit_slots(std::span<Ref<Object>* const> slots, RootVisitor& visitor) {
  for (Ref<Object>* slot : slots) visitor(*slot);
}

}  // namespace

NoUnloading::NoUnloading() { no_unloading_count++; }

NoUnloading::~NoUnloading() { no_unloading_count--; }

struct Lifetime::RootChunk {
  static constexpr size_t capacity = 14;

  RootChunk* next;
  size_t count;
  Ref<Object> slots[capacity];
};

struct Lifetime::Ending {
  Ending* next;
  void* subject;
  void (*action)(void*);
};

Lifetime& Lifetime::permanent() {
  static auto* lifetime = new Lifetime;
  return *lifetime;
}

Lifetime& Lifetime::create() {
  std::scoped_lock lock(roots_mutex);
  return *lifetimes.emplace_back(new Lifetime);
}

Lifetime::~Lifetime() {
  while (chunks_) delete std::exchange(chunks_, chunks_->next);
  unloadable_metadata -= arena_.reserved_bytes();
  class_statistics.unloaded_bytes += arena_.reserved_bytes();
}

Ref<Object>& Lifetime::add_root(Ref<Object> value) {
  std::scoped_lock lock(roots_mutex);
  if (!chunks_ || chunks_->count == RootChunk::capacity) chunks_ = new RootChunk{.next = chunks_};
  Ref<Object>& slot = chunks_->slots[chunks_->count++] = value;
  young_class_roots::note(slot);
  return slot;
}

void Lifetime::adopt_root(Ref<Object>& slot) {
  std::scoped_lock lock(roots_mutex);
  adopted_.push_back(&slot);
  young_class_roots::note(slot);
}

void Lifetime::keep(const Class& type) {
  if (type.lifetime != this && !type.lifetime->is_permanent()) add_root(type.mirror);
}

void Lifetime::add_class(Class& type) {
  std::scoped_lock lock(roots_mutex);
  classes_.push_back(&type);
  young_class_roots::note(type.mirror);
}

const Class& Lifetime::some_class() const {
  std::scoped_lock lock(roots_mutex);
  return *classes_.front();
}

void* Lifetime::allocate(size_t size) {
  std::scoped_lock lock(arena_mutex_);
  size_t before = arena_.reserved_bytes();
  void* memory = arena_.allocate(size);
  if (size_t added = arena_.reserved_bytes() - before)
    (is_permanent() ? permanent_metadata : unloadable_metadata) += added;
  return memory;
}

std::string_view Lifetime::copy_text(std::string_view text) {
  auto* copy = static_cast<char*>(allocate(text.size() + 1));
  return {copy, text.copy(copy, text.size())};
}

void Lifetime::add_ending(void* subject, void (*action)(void*)) {
  if (is_permanent()) return;
  void* place = allocate(sizeof(Ending));
  std::scoped_lock lock(arena_mutex_);
  endings_ = new (place) Ending{endings_, subject, action};
}

void Lifetimes::add_joint_roots(const JointRoots& roots) {
  if (roots.slots.empty()) return;
  std::scoped_lock lock(roots_mutex);
  for (Lifetime* owner : roots.owners) owner->joint_roots_.push_back(&roots);
  for (Ref<Object>* slot : roots.slots) young_class_roots::note(*slot);
}

void Lifetimes::drop_joint_roots(std::span<const JointRoots* const> dropped) {
  const HashSet<const JointRoots*> is_dropped(dropped.begin(), dropped.end());
  HashSet<Lifetime*> owners;
  for (const JointRoots* roots : dropped) {
    if (!roots->slots.empty()) owners.insert(roots->owners.begin(), roots->owners.end());
  }
  if (!owners.empty()) young_class_roots::invalidate();
  std::scoped_lock lock(roots_mutex);
  for (Lifetime* owner : owners) {
    std::erase_if(owner->joint_roots_, [&](const JointRoots* roots) { return is_dropped.contains(roots); });
  }
}

size_t Lifetimes::metadata_bytes() { return permanent_metadata + unloadable_metadata; }

size_t Lifetimes::unloadable_bytes() { return unloadable_metadata; }

std::span<Lifetime* const> Lifetimes::unloadable() { return lifetimes; }

void Lifetimes::visit_own_roots(Lifetime& lifetime, RootVisitor& visitor) {
  for (Lifetime::RootChunk* chunk = lifetime.chunks_; chunk; chunk = chunk->next) {
    for (Ref<Object>& slot : std::span(chunk->slots, chunk->count)) visitor(slot);
  }
  visit_slots(lifetime.adopted_, visitor);
  for (Class* type : lifetime.classes_) visitor(type->mirror);
}

void Lifetimes::visit_all_roots(RootVisitor& visitor) {
  auto visit = [&](Lifetime& lifetime) {
    visit_own_roots(lifetime, visitor);
    for (const JointRoots* roots : lifetime.joint_roots_) {
      if (roots->owners[0] == &lifetime) visit_slots(roots->slots, visitor);
    }
  };
  visit(Lifetime::permanent());
  for (Lifetime* lifetime : lifetimes) visit(*lifetime);
}

void Lifetimes::start_marking(std::span<Thread* const> threads, RootVisitor& visitor) {
  Lifetime::permanent().is_marked_ = false;
  for (Lifetime* lifetime : lifetimes) lifetime->is_marked_ = false;
  mark(Lifetime::permanent(), visitor);
  mark_running(threads, visitor);
}

void Lifetimes::mark_running(std::span<Thread* const> threads, RootVisitor& visitor) {
  for (Lifetime* lifetime : lifetimes) {
    if (no_unloading_count > 0 || lifetime->pins_ > 0) mark(*lifetime, visitor);
  }
  for (Thread* thread : threads) engine->visit_running_lifetimes(*thread, [&](Lifetime& each) { mark(each, visitor); });
}

void Lifetimes::mark(Lifetime& lifetime, RootVisitor& visitor) {
  if (lifetime.is_marked_) return;
  std::scoped_lock lock(roots_mutex);
  if (lifetime.is_marked_.exchange(true)) return;
  visit_own_roots(lifetime, visitor);
  auto is_marked = [](const Lifetime* owner) { return owner->is_marked_.load(); };
  for (const JointRoots* roots : lifetime.joint_roots_) {
    if (std::ranges::all_of(roots->owners, is_marked)) visit_slots(roots->slots, visitor);
  }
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
  std::vector<Lifetime*> unloaded;
  std::erase_if(lifetimes, [&](Lifetime* lifetime) {
    lifetime->is_unloaded_ = !lifetime->is_marked_;
    if (lifetime->is_unloaded_) unloaded.push_back(lifetime);
    return lifetime->is_unloaded_;
  });
  if (unloaded.empty()) return;
  young_class_roots::invalidate();
  forget_unloaded_classes();
  for (const Lifetime* lifetime : unloaded) {
    for (const Lifetime::Ending* ending = lifetime->endings_; ending; ending = ending->next)
      ending->action(ending->subject);
  }
  for (const Lifetime* lifetime : unloaded) delete lifetime;
}

}  // namespace carafe
