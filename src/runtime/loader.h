// The VM's side of a class loader: the names that it has resolved, and the memory of the classes it defined.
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

  // Zeroed memory for metadata.
  void* allocate(size_t size);
  template <typename T, typename... Args>
  T* make(Args&&... arguments) {
    return new (allocate(sizeof(T))) T{std::forward<Args>(arguments)...};
  }
  std::string_view copy_text(std::string_view text);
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
  static size_t total_metadata_bytes();

  // The packages and modules of runtime/modules.cpp.
  struct ModuleTable* modules = nullptr;

 private:
  struct Tables;
  explicit Loader(Ref<LoaderObject> object);

  Ref<LoaderObject> object_;
  std::mutex mutex_;
  Arena arena_;
  Tables* tables_;
  Lifetime* lifetime_;
};

}  // namespace carafe
