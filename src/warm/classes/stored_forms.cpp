#include "warm/classes/stored_forms.h"

#include <algorithm>

#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/class_loading.h"
#include "runtime/field_access.h"
#include "runtime/hidden_names.h"
#include "runtime/initialization.h"
#include "runtime/method_handles.h"
#include "runtime/native_handles.h"
#include "runtime/strings.h"
#include "runtime/vm.h"
#include "warm/classes/form_shape.h"
#include "warm/classes/parsed.h"
#include "warm/image/fit.h"
#include "warm/store/file.h"
#include "warm/store/record_arrays.h"
#include "warm/store/store.h"

namespace carafe {
namespace {

struct Generator : Object {
  JAVA_CLASS("java/lang/invoke/InvokerBytecodeGenerator");
  JAVA_METHOD(generate, "generateCustomizedCode",
              "(Ljava/lang/invoke/LambdaForm;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MemberName;");
};

struct SpeciesFactory : Object {
  JAVA_CLASS("java/lang/invoke/ClassSpecializer$Factory");
  JAVA_METHOD(generate, "generateConcreteSpeciesCodeFile",
              "(Ljava/lang/String;Ljava/lang/invoke/ClassSpecializer$SpeciesData;)[B");
};

constinit store::Counter reused{"Method-handle forms", "taken from the JDK image"};
constinit store::Counter generated{"Method-handle forms", "generated: the JDK image lacks them"};

bool is_training() { return vm.property("carafe.training") != nullptr; }

struct StoredForm {
  std::span<const char> class_name;
  Bytes file;                        // Empty for a class that the JDK came with.
  std::span<const uint32_t> places;  // Among the shape's objects, of each static field's value.
};

// The objects of a shape, for as long as the native method runs.
std::vector<jobject> hold(Thread& thread, const FormShape& shape) {
  std::vector<jobject> handles;
  for (Ref<Object> object : shape.objects) handles.push_back(make_local_handle(thread, object));
  return handles;
}

// Its initialiser would copy the same objects from the class's data.
Result<Class*> define_form(Thread& thread, const StoredForm& stored, std::span<const jobject> objects) {
  std::string_view name(stored.class_name.data(), stored.class_name.size());
  if (stored.file.empty()) return JavaClass(name).initialize(thread);
  ClassFile file = unpack_class_file(stored.file);
  Class* type = TRY(define_class(thread, Loader::bootstrap(),
                                 {.bytes = file.bytes,
                                  .parsed = &file,
                                  .name = name,
                                  .is_hidden = true,
                                  .has_own_lifetime = true,
                                  .is_privileged = true}));
  make_local_handle(thread, type->mirror);
  TRY(link_class(thread, *type));
  for (size_t i = 0; i < stored.places.size(); i++) {
    store_field(type->mirror, type->fields[i], resolve_handle(objects[stored.places[i]]));
  }
  mark_initialized(*type);
  return type;
}

Result<Ref<MemberName>> restore(Thread& thread, Bytes record, std::span<const jobject> objects,
                                Handle<MethodType> method_type) {
  StoredForm stored;
  auto method_place = read_arrays<uint64_t>(record, stored.class_name, stored.file, stored.places);
  Class* type = TRY(define_form(thread, stored, objects));
  Ref<MemberName> member = TRY(allocate<MemberName>(thread));
  fill_member_name(member, type->methods[method_place], *type, /*dispatches=*/false);
  member->set_member_type(method_type.get());
  return member;
}

void keep(Digest key, const Method& method, std::span<const jobject> objects) {
  const Class& type = *method.holder;
  std::vector<uint8_t> file;
  std::vector<uint32_t> places;
  if (type.is_hidden) {
    file = pack_class_file(without_hidden_name(type.file));
    for (const Field& field : type.fields) {
      auto found = std::ranges::find(objects, type.mirror->reference_at(field.offset), resolve_handle<>);
      // The generator has made the object itself.
      if (found == objects.end()) return;
      places.push_back(found - objects.begin());
    }
  }
  uint64_t method_place = &method - type.methods.data();
  store::put(store::Kind::linkage, key,
             write_arrays(method_place, std::span<const char>(given_name(type)), Bytes(file),
                          std::span<const uint32_t>(places)));
}

}  // namespace

bool may_use_stored_forms() {
  return store::is_on() && image::find_option_against_skipping().empty() &&
         image::find_property("java.lang.invoke.").empty() && image::find_property("jdk.invoke.").empty();
}

Result<Ref<MemberName>> generate_customized_code(Thread& thread, Handle<LambdaForm> form, Handle<MethodType> type) {
  std::optional<FormShape> shape = shape_of(form.get());
  std::vector<jobject> objects = shape ? hold(thread, *shape) : std::vector<jobject>();
  if (std::optional<Bytes> record = shape ? store::find(store::Kind::linkage, shape->digest) : std::nullopt) {
    reused.add();
    return restore(thread, *record, objects, type);
  }
  auto member = TRY(call<Ref<MemberName>>(thread, Generator::generate, form, type));
  generated.add(member->target_method()->name());
  if (shape && is_training()) keep(shape->digest, *member->target_method(), objects);
  return member;
}

Result<Ref<ByteArray>> generate_concrete_species_code_file(Thread& thread, Handle<Object> factory, Handle<String> name,
                                                           Handle<Object> species) {
  std::string text = to_modified_utf8(name.get());
  Digest key = combine("species", factory->type().name, text);
  if (std::optional<Bytes> record = store::find(store::Kind::linkage, key)) {
    reused.add();
    Ref<ByteArray> file =
        TRY(allocate_primitive_array(thread, BasicType::byte, static_cast<int32_t>(record->size()))).as<ByteArray>();
    std::ranges::copy(*record, file->raw_elements());
    return file;
  }
  auto file = TRY(call_virtual<Ref<ByteArray>>(thread, SpeciesFactory::generate, factory, name, species));
  generated.add(text);
  if (is_training()) store::put(store::Kind::linkage, key, store::bytes_of<int8_t>(file->elements()));
  return file;
}

}  // namespace carafe
