// The VM's side of a class loader: the names that it has resolved. It lives in its own lifetime's memory.
#pragma once

#include <memory>
#include <mutex>

#include "base/arena.h"
#include "base/function_ref.h"
#include "runtime/lifetime.h"

namespace carafe {

// Nothing here reaches a safepoint.
class Loader {
 public:
  static Loader& bootstrap();
  // Null is the bootstrap loader.
  static Loader& of(Ref<LoaderObject> object);

  Handle<LoaderObject> object() const { return Handle<LoaderObject>::of_root(object_); }
  bool is_bootstrap() const { return !object_; }
  bool is_platform() const;
  // The bootstrap or the platform loader.
  bool is_privileged() const { return is_bootstrap() || is_platform(); }
  // One of those, or the JDK's own application loader.
  bool is_built_in() const;
  // It defines the accessors that reflection generates, which are exempt from verification and access checks.
  bool is_reflection_loader() const;
  bool is_parallel_capable() const { return is_bootstrap() || object_->parallel_lock_map(); }
  // As in messages: "'app'", "'bootstrap'", "com.example.Loader @1b6d3586".
  std::string name_and_id() const;

  // The class for which this is a defining or initiating loader, if any. Not for arrays.
  Class* find_loaded(std::string_view name);
  // Returns the class that the name has from now on, which is another if it had one before.
  Class& record(Class& type);

  Lifetime& lifetime() const { return *lifetime_; }

  // For what lasts as long as the loader, as in Lifetime. A class's own metadata belongs to the class's lifetime.
  template <typename T, typename... Args>
  T* make(Args&&... arguments) {
    return lifetime_->make<T>(std::forward<Args>(arguments)...);
  }
  std::string_view copy_text(std::string_view text) { return lifetime_->copy_text(text); }
  template <typename T>
  std::span<T> make_array(size_t count) {
    return lifetime_->make_array<T>(count);
  }
  template <typename Range>
  auto copy(const Range& items) {
    return lifetime_->copy(items);
  }

  // The packages and modules of runtime/modules.cpp.
  struct ModuleTable* modules = nullptr;

 private:
  struct Tables;
  Loader(Ref<LoaderObject> object, Lifetime& lifetime);

  Ref<LoaderObject> object_;
  std::mutex mutex_;
  Tables* tables_;
  Lifetime* lifetime_;
};

}  // namespace carafe
