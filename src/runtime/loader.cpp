#include "runtime/loader.h"

#include <atomic>

#include "base/hash_map.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

std::mutex loaders_mutex;
std::vector<Loader*> loaders;

bool is_loader_of_class(const Loader& loader, std::string_view name) {
  if (loader.is_bootstrap()) return false;
  const Class& type = loader.object()->type();
  return type.name == name && type.loader->is_bootstrap();
}

}  // namespace

struct Loader::Tables {
  HashMap<std::string_view, Class*> classes;
};

Loader::Loader(Ref<LoaderObject> object) : object_(object), tables_(new Tables) {
  lifetime_ = is_built_in() ? &Lifetime::permanent() : &Lifetime::create();
  lifetime_->adopt_root(reinterpret_cast<Ref<Object>&>(object_));
  loaders.push_back(this);
}

Loader& Loader::bootstrap() {
  static auto* loader = new Loader(nullptr);
  return *loader;
}

Loader& Loader::of(Ref<LoaderObject> object) {
  if (!object) return bootstrap();
  auto& slot = object->at<Loader*>(LoaderObject::loader_field.offset());
  if (!load_acquire(slot)) {
    std::scoped_lock lock(loaders_mutex);
    if (!slot) store_release(slot, new Loader(object));
  }
  return *slot;
}

bool Loader::is_platform() const {
  return is_loader_of_class(*this, "jdk/internal/loader/ClassLoaders$PlatformClassLoader");
}

bool Loader::is_built_in() const {
  return is_privileged() || is_loader_of_class(*this, "jdk/internal/loader/ClassLoaders$AppClassLoader");
}

bool Loader::is_reflection_loader() const {
  return is_loader_of_class(*this, "jdk/internal/reflect/DelegatingClassLoader");
}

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

void* Loader::allocate(size_t size) {
  std::scoped_lock lock(mutex_);
  return arena_.allocate(size);
}

std::string_view Loader::copy_text(std::string_view text) {
  std::scoped_lock lock(mutex_);
  return arena_.copy_text(text);
}

size_t Loader::total_metadata_bytes() {
  std::scoped_lock all(loaders_mutex);
  size_t total = 0;
  for (Loader* loader : loaders) {
    std::scoped_lock lock(loader->mutex_);
    total += loader->arena_.reserved_bytes();
  }
  return total;
}

}  // namespace carafe
