#include "runtime/loader.h"

#include <atomic>

#include "base/hash_map.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

std::mutex loaders_mutex;

constexpr std::string_view platform_loader = "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
constexpr std::string_view application_loader = "jdk/internal/loader/ClassLoaders$AppClassLoader";

bool is_of_class(Ref<LoaderObject> object, std::string_view name) {
  return object && object->type().name == name && object->type().loader->is_bootstrap();
}

bool is_one_of_the_jdks(Ref<LoaderObject> object) {
  return is_of_class(object, platform_loader) || is_of_class(object, application_loader);
}

}  // namespace

struct Loader::Tables {
  HashMap<std::string_view, Class*> classes;
};

Loader::Loader(Ref<LoaderObject> object, Lifetime& lifetime)
    : object_(object), tables_(new Tables), lifetime_(&lifetime) {
  lifetime.adopt_root(reinterpret_cast<Ref<Object>&>(object_));
  lifetime.when_unloaded([this] { delete tables_; });
}

Loader& Loader::bootstrap() {
  static auto* loader = new Loader(nullptr, Lifetime::permanent());
  return *loader;
}

Loader& Loader::of(Ref<LoaderObject> object) {
  if (!object) return bootstrap();
  auto& slot = object->at<Loader*>(LoaderObject::loader_field.offset());
  if (!load_acquire(slot)) {
    std::scoped_lock lock(loaders_mutex);
    if (slot) return *slot;
    Lifetime& lifetime = is_one_of_the_jdks(object) ? Lifetime::permanent() : Lifetime::create();
    store_release(slot, new (lifetime.allocate(sizeof(Loader))) Loader(object, lifetime));
  }
  return *slot;
}

bool Loader::is_platform() const { return is_of_class(object_, platform_loader); }

bool Loader::is_built_in() const { return lifetime_->is_permanent(); }

bool Loader::is_reflection_loader() const { return is_of_class(object_, "jdk/internal/reflect/DelegatingClassLoader"); }

std::string Loader::name_and_id() const {
  if (is_bootstrap()) return "'bootstrap'";
  Ref<String> text = object_->name_and_id();
  return text ? to_modified_utf8(text) : object_->type().external_name();
}

Class* Loader::find_loaded(std::string_view name) {
  std::scoped_lock lock(mutex_);
  auto found = tables_->classes.find(name);
  return found == tables_->classes.end() ? nullptr : found->second;
}

Class& Loader::record(Class& type) {
  std::scoped_lock lock(mutex_);
  auto [entry, is_new] = tables_->classes.try_emplace(type.name, &type);
  if (is_new) lifetime_->keep(type);
  return *entry->second;
}

}  // namespace carafe
