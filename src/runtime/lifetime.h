// Classes that live and die together (JLS 12.7): those of one loader, or one hidden class with its arrays. A lifetime
// holds their metadata and their roots, and is kept alive by an instance, a mirror, a running method, or the loader's
// object.
//
// Marking starts from the permanent lifetime and follows the others' roots only once it reaches them. The rest are
// unloaded, and their memory is freed in the same pause. So a pointer to metadata outlasts a safepoint only if
// something keeps its class alive, and a table that is keyed by one must hear of the end through when_unloaded().
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "base/arena.h"
#include "runtime/thread.h"

namespace carafe {

// Roots that count only while all their owners are alive, and that keep none of them so: the constants of compiled
// code. Whoever made them drops them when an owner is unloaded.
struct JointRoots {
  std::span<Lifetime* const> owners;  // At least one.
  std::span<Ref<Object>* const> slots;
};

// Nothing here reaches a safepoint, and the calling thread is running.
class Lifetime {
 public:
  static Lifetime& permanent();
  // It must be given a root, or be pinned, before the next safepoint.
  static Lifetime& create();

  bool is_permanent() const { return this == &permanent(); }
  // Only in the pause that frees it.
  bool is_unloaded() const { return is_unloaded_; }

  // A slot that keeps its object alive for as long as this lives.
  Ref<Object>& add_root(Ref<Object> value);
  // The same for a slot that stays where it is.
  void adopt_root(Ref<Object>& slot);
  // Keeps the class loaded for as long as this lives.
  void keep(const Class& type);
  void add_class(Class& type);
  // It has one. Its mirror keeps this alive.
  const Class& some_class() const;

  size_t metadata_bytes() const { return arena_.reserved_bytes(); }

  // Zeroed memory for metadata.
  void* allocate(size_t size);
  // The destructor runs as an action of when_unloaded().
  template <typename T, typename... Args>
  T* make(Args&&... arguments) {
    T* made = new (allocate(sizeof(T))) T{std::forward<Args>(arguments)...};
    if constexpr (!std::is_trivially_destructible_v<T>) {
      add_ending(made, [](void* object) { static_cast<T*>(object)->~T(); });
    }
    return made;
  }
  template <typename T>
  std::span<T> make_array(size_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T))), count};  // NOLINT(bugprone-sizeof-expression)
  }
  template <typename Range>
  auto copy(const Range& items) {
    auto result = make_array<typename Range::value_type>(items.size());
    std::copy(items.begin(), items.end(), result.begin());
    return result;
  }
  // The copy is followed by a NUL.
  std::string_view copy_text(std::string_view text);

  // The actions run in the pause that unloads this, the newest first, while all metadata can still be read.
  template <typename Action>
  void when_unloaded(Action action) {
    if (!is_permanent())
      add_ending(make<Action>(std::move(action)), [](void* made) { (*static_cast<Action*>(made))(); });
  }

 private:
  friend struct Lifetimes;
  friend class PinnedLifetime;
  struct RootChunk;
  struct Ending;

  Lifetime() = default;
  ~Lifetime();

  void add_ending(void* subject, void (*action)(void*));

  std::mutex arena_mutex_;
  Arena arena_;
  Ending* endings_ = nullptr;
  RootChunk* chunks_ = nullptr;
  std::vector<Ref<Object>*> adopted_;
  std::vector<Class*> classes_;
  std::vector<const JointRoots*> joint_roots_;
  std::atomic<int> pins_ = 0;
  std::atomic<bool> is_marked_ = true;  // One that is born during a marking survives it.
  bool is_unloaded_ = false;
};

// Keeps a lifetime that nothing in the heap may lead to yet.
class PinnedLifetime {
 public:
  explicit PinnedLifetime(Lifetime& lifetime) : lifetime_(lifetime) { lifetime_.pins_++; }
  PinnedLifetime(const PinnedLifetime&) = delete;
  ~PinnedLifetime() { lifetime_.pins_--; }

 private:
  Lifetime& lifetime_;
};

// Nothing is unloaded while one of these lives: for code that holds on to the methods of other threads' frames.
class NoUnloading {
 public:
  NoUnloading();
  NoUnloading(const NoUnloading&) = delete;
  ~NoUnloading();
};

struct Lifetimes {
  static void add_joint_roots(const JointRoots& roots);
  static void drop_joint_roots(std::span<const JointRoots* const> dropped);

  static size_t metadata_bytes();
  // The part of that which belongs to classes that might be unloaded.
  static size_t unloadable_bytes();

  // The rest is for the collector, in a pause. Only mark() and mark_kept_by() may be called outside one, and by several
  // threads at once.
  static void visit_all_roots(RootVisitor& visitor);
  // All but the permanent one, the oldest first.
  static std::span<Lifetime* const> unloadable();
  static size_t metadata_bytes_of(const Lifetime& lifetime) { return lifetime.arena_.reserved_bytes(); }

  // Marking. Each lifetime shows its roots to the visitor when it is first reached.
  static void start_marking(std::span<Thread* const> threads, RootVisitor& visitor);
  // What the threads' frames need. A marking that let the program run must do this again in its last pause.
  static void mark_running(std::span<Thread* const> threads, RootVisitor& visitor);
  // For each marked object whose class has `keeps_classes_alive`.
  static void mark_kept_by(Ref<Object> object, RootVisitor& visitor);
  static void mark(Lifetime& lifetime, RootVisitor& visitor);
  // After marking, references included, and before anything moves. Dead objects have no class afterwards.
  static void unload_unmarked();
  // Its mirrors, its loader, and the constants that its classes have resolved.
  static void visit_own_roots(Lifetime& lifetime, RootVisitor& visitor);
};

}  // namespace carafe
