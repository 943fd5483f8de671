#include "warm/image/archived_objects.h"

#include "runtime/calls.h"
#include "runtime/initialization.h"
#include "runtime/vm.h"
#include "warm/image/image.h"
#include "warm/image/module_options.h"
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

constinit JavaClass archived_boot_layer{"jdk/internal/module/ArchivedBootLayer"};
constinit JavaMethod archive_boot_layer{archived_boot_layer, "archive", "(Ljava/lang/ModuleLayer;)V"};

std::span<const ArchivedField> offered_fields;

const Field& field_of(const Entry& entry) {
  if (Class* holder = Loader::bootstrap().find_loaded(entry.holder)) {
    for (const Field& field : holder->fields) {
      if (field.name() == entry.field && holder->mirror->reference_at(field.offset)) return field;
    }
  }
  fail_making(format("the class library has left nothing in {}.{}", entry.holder, entry.field));
}

Ref<Object> value_of(const Field& field) { return field.holder->mirror->reference_at(field.offset); }

ObjectGraph all_archived_objects() {
  ObjectGraph graph(Mirrors::not_followed);
  for (const Entry& entry : entries) graph.add(value_of(field_of(entry)));
  graph.close();
  return graph;
}

std::span<Class*> classes_to_initialize(Ref<Object> value, const HashSet<Class*>& pure) {
  ObjectGraph graph(Mirrors::not_followed);
  graph.add(value);
  graph.close();
  std::vector<Class*> classes;
  for (Ref<Object> object : graph.objects()) {
    Class* type = &object->type();
    if (type->kind == ClassKind::reference) fail_making(format("an archived object is a {}", type->external_name()));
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
    Ref<Object> value = value_of(field);
    if (!archived.contains(value) || value->type().kind == ClassKind::mirror) continue;
    // Nothing depends on the identity of these.
    if (String::java_class.has_instance(value) || value->type().name.starts_with("java/util/ImmutableCollections$"))
      continue;
    fail_making(format("the value of {}.{} is an archived object", type.external_name(), field.name()));
  }
}

Result<void> reset_loader(Thread& thread, Handle<LoaderObject> loader) {
  for (Class* type = &loader->type(); type; type = type->super) {
    if (Method* reset = type->find_declared_method("resetArchivedStates", "()V")) TRY(call(thread, *reset, loader));
  }
  return {};
}

}  // namespace

Result<void> prepare_archived_objects(Thread& thread) {
  // Since release 25 the library does this only in a mode that also loads the whole of streams and method handles.
  Rooted layer{thread, boot_layer()};
  TRY(call(thread, archive_boot_layer, layer));
  Rooted platform_loader{thread, vm.system_loader->parent()};
  TRY(reset_loader(thread, platform_loader));
  return reset_loader(thread, vm.system_loader);
}

HashSet<Class*> archived_enums() {
  HashSet<Class*> enums;
  ObjectGraph all = all_archived_objects();
  for (Ref<Object> object : all.objects()) {
    if ((object->type().access & acc_enum) != 0) enums.insert(&object->type());
  }
  return enums;
}

std::vector<ArchivedField> collect_archived_fields(std::span<Class* const> classes, const HashSet<Class*>& pure) {
  ObjectGraph all = all_archived_objects();
  for (Class* type : classes) {
    if (!pure.contains(type) && !takes_from_archive(*type)) check_no_shared_constants(*type, all);
  }
  std::vector<ArchivedField> fields;
  for (const Entry& entry : entries) {
    const Field& field = field_of(entry);
    fields.push_back({.holder = field.holder,
                      .offset = field.offset,
                      .value = &Lifetime::permanent().add_root(value_of(field)),
                      .classes = classes_to_initialize(value_of(field), pure)});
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
