// Classes that live and die together (JLS 12.7): those of one loader, or one hidden class with its arrays. A lifetime
// holds their roots, and is kept alive by an instance, a mirror, a running method, or the loader's object.
//
// A full collection starts from the permanent lifetimes and follows the others' roots only once it reaches them. The
// rest are unloaded: their objects go, their classes leave the hierarchy, and their mirrors are null. Their metadata
// and code stay in memory, so a stale pointer to those is harmless.
#pragma once

#include <vector>

#include "runtime/thread.h"

namespace carafe {

// Nothing here reaches a safepoint, and the calling thread is running.
class Lifetime {
 public:
  static Lifetime& permanent();
  static Lifetime& create();

  // A slot that keeps its object alive for as long as this lives.
  Ref<Object>& add_root(Ref<Object> value);
  // The same for a slot that stays where it is.
  void adopt_root(Ref<Object>& slot);
  // Keeps the class loaded for as long as this lives.
  void keep(const Class& type);

  void add_class(Class& type);

 private:
  friend struct Lifetimes;
  struct RootChunk;

  Lifetime() = default;

  RootChunk* chunks_ = nullptr;
  std::vector<Ref<Object>*> adopted_;
  std::vector<Class*> classes_;
  bool is_marked_ = false;
};

// Nothing is unloaded while one of these lives: for code that holds on to the methods of other threads' frames.
class NoUnloading {
 public:
  NoUnloading();
  NoUnloading(const NoUnloading&) = delete;
  ~NoUnloading();
};

// For the collector, in a pause.
struct Lifetimes {
  // Of all that are not unloaded.
  static void visit_all_roots(RootVisitor& visitor);

  // Marking. Each lifetime shows its roots to the visitor once, when it is first reached.
  static void start_marking(std::span<Thread* const> threads, RootVisitor& visitor);
  // For each marked object whose class has `keeps_classes_alive`.
  static void mark_kept_by(Ref<Object> object, RootVisitor& visitor);
  static void mark(Lifetime& lifetime, RootVisitor& visitor);
  // After marking, references included, and before anything moves.
  static void unload_unmarked();

 private:
  static void visit_roots(Lifetime& lifetime, RootVisitor& visitor);
};

}  // namespace carafe
