#include "warm/image/archived_objects.h"

#include "runtime/calls.h"
#include "runtime/initialization.h"
#include "warm/image/image.h"
#include "warm/image/object_graph.h"

namespace carafe::image {
namespace {

struct Entry {
  std::string_view holder;
  std::string_view field;
};

constexpr Entry entries[] = {
    {"java/lang/ModuleLayer", "EMPTY_LAYER"},
    {"java/lang/module/Configuration", "EMPTY_CONFIGURATION"},
    {"java/util/ImmutableCollections", "archivedObjects"},
    {"java/lang/Module$ArchivedData", "archivedData"},
    {"jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders"},
    {"jdk/internal/module/ArchivedBootLayer", "archivedBootLayer"},
};

// Beside the holders above, these set their constants to archived objects when there are any, or the
// archived ones are only keys that nobody looks up again.
constexpr std::string_view takers[] = {"java/lang/Module", "jdk/internal/loader/BuiltinClassLoader",
                                       "jdk/internal/loader/ClassLoaders", "jdk/internal/module/ModuleLoaderMap$Mapper",
                                       "jdk/internal/module/ServicesCatalog"};

std::span<const ArchivedField> offered_fields;

const Field* find_static(const Entry& entry) {
  Class* holder = Loader::bootstrap().find_loaded(entry.holder);
  if (!holder || !holder->is_initialized()) return nullptr;
  auto found = std::ranges::find_if(holder->fields, [&](const Field& field) { return field.name() == entry.field; });
  return found == holder->fields.end() ? nullptr : &*found;
}

std::span<Class*> classes_to_initialize(Ref<Object> value, const HashSet<Class*>& pure) {
  ObjectGraph graph(Mirrors::not_followed);
  graph.add(value);
  graph.close();
  std::vector<Class*> classes;
  for (Ref<Object> object : graph.objects()) {
    Class* type = &object->type();
    if (type->kind == ClassKind::reference) fatal("the JDK image cannot hold a {}", type->external_name());
    if (type->has_class_file() && !pure.contains(type) && std::ranges::find(classes, type) == classes.end()) {
      classes.push_back(type);
    }
  }
  return Loader::bootstrap().copy(classes);
}

bool takes_from_archive(const Class& type) {
  return std::ranges::find(takers, type.name) != std::end(takers) ||
         std::ranges::find(entries, type.name, &Entry::holder) != std::end(entries);
}

// An initialiser that runs again would make a second object, while the archived ones still lead to the first.
void check_no_shared_constants(const Class& type, const ObjectGraph& archived) {
  for (const Field& field : type.fields) {
    if (!field.is_static() || !field.is_final() || field.type != BasicType::reference) continue;
    Ref<Object> value = type.mirror->reference_at(field.offset);
    if (!archived.contains(value) || value->type().kind == ClassKind::mirror) continue;
    if (String::java_class.has_instance(value)) continue;
    fatal("the JDK image cannot hold the value of {}.{}", type.external_name(), field.name());
  }
}

}  // namespace

Result<void> reset_loader(Thread& thread, Loader& loader) {
  for (Class* type = &loader.object()->type(); type; type = type->super) {
    Method* reset = type->find_declared_method("resetArchivedStates", "()V");
    if (reset) TRY(call(thread, *reset, loader.object()));
  }
  return {};
}

std::vector<ArchivedField> collect_archived_fields(std::span<Class* const> classes, const HashSet<Class*>& pure) {
  std::vector<ArchivedField> fields;
  ObjectGraph all(Mirrors::not_followed);
  for (const Entry& entry : entries) {
    const Field* field = find_static(entry);
    Ref<Object> value = field ? field->holder->mirror->reference_at(field->offset) : nullptr;
    if (!value) fatal("the class library has left nothing to archive in {}.{}", entry.holder, entry.field);
    all.add(value);
    fields.push_back({.holder = field->holder,
                      .offset = field->offset,
                      .value = &Lifetime::permanent().add_root(value),
                      .classes = classes_to_initialize(value, pure)});
  }
  all.close();
  for (Class* type : classes) {
    if (!pure.contains(type) && !takes_from_archive(*type)) check_no_shared_constants(*type, all);
  }
  return fields;
}

void offer_archived_fields(std::span<const ArchivedField> fields) { offered_fields = fields; }

Result<void> hand_over_archived_objects(Thread& thread, Class& type) {
  for (const ArchivedField& field : offered_fields) {
    if (field.holder != &type) continue;
    // First, as the initialisers below may ask for it.
    heap::store_reference(type.mirror.operator->(), field.offset, *field.value);
    for (Class* used : field.classes) TRY(initialize_class(thread, *used));
  }
  return {};
}

}  // namespace carafe::image
