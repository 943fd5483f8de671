// The objects that stand for members of a redefined class. Finding them takes a walk of the heap, so that is done only
// if members are removed, or if annotations may name constants that have.
#include <algorithm>
#include <array>

#include "runtime/class_versions.h"
#include "runtime/garbage_collection.h"
#include "runtime/loader.h"
#include "runtime/native_handles.h"
#include "runtime/reflection.h"
#include "tooling/redefinition/change.h"

namespace carafe::redefinition {
namespace {

constexpr std::string_view parameter_annotations = "RuntimeVisibleParameterAnnotations";
constexpr std::string_view annotation_default = "AnnotationDefault";

// Agents' libraries mostly add to the pool, and leave what is in it where it is.
bool keeps_constants(const ClassFile& old_file, const ClassFile& file) {
  constexpr size_t first = 10;
  Bytes old_pool = old_file.bytes.subspan(first, old_file.interfaces_offset - 6 - first);
  return file.interfaces_offset >= old_file.interfaces_offset &&
         std::ranges::equal(old_pool, file.bytes.subspan(first, old_pool.size()));
}

bool has_annotated_member(const ClassFile& file) {
  auto is_annotated = [&](const MemberInfo& member) {
    return std::ranges::any_of(
        std::array{visible_annotations, parameter_annotations, annotation_default},
        [&](std::string_view name) { return file.find_attribute(member.attributes, name).has_value(); });
  };
  return std::ranges::any_of(file.fields, is_annotated) || std::ranges::any_of(file.methods, is_annotated);
}

bool needs_update(const Change& change) {
  return change.methods.removes_any() || change.fields.removes_any() ||
         (!keeps_constants(change.other.file, change.file) && has_annotated_member(change.other.file));
}

// Without room for the new annotations, the member is left with none.
void refresh(Thread& thread, Handle<Object> object, JavaField& field, const Class& holder, Attributes table,
             std::string_view attribute) {
  Ref<ByteArray> bytes = copy_attribute(thread, holder, table, attribute).value_or(nullptr);
  thread.take_exception();
  heap::store_reference(object.get(), field.offset(), bytes);
}

template <typename T>
void refresh_annotations(Thread& thread, Handle<T> object) {
  const Class& holder = *object->holder()->mirrored;
  constexpr bool is_field = std::is_same_v<T, FieldObject>;
  Attributes table =
      is_field ? holder.fields[object->slot()].info->attributes : holder.methods[object->slot()].info->attributes;
  refresh(thread, object, T::annotations_field, holder, table, visible_annotations);
  if constexpr (!is_field)
    refresh(thread, object, T::parameter_annotations_field, holder, table, parameter_annotations);
  if constexpr (std::is_same_v<T, MethodObject>) {
    refresh(thread, object, T::annotation_default_field, holder, table, annotation_default);
  }
}

template <typename T>
class ReflectedMembers {
 public:
  explicit ReflectedMembers(std::span<const Change> changes) : changes_(changes) {}

  void note(Ref<Object> object) {
    if (!T::java_class.has_instance(object)) return;
    Ref<T> member = object.as<T>();
    auto change = std::ranges::find(changes_, member->holder(), [](const Change& each) { return each.type.mirror; });
    if (change == changes_.end() || member->slot() < 0) return;
    int place = (std::is_same_v<T, FieldObject> ? change->fields : change->methods).new_places[member->slot()];
    bool is_removed = place == MemberChanges::removed;
    member->set_slot(is_removed ? slot_of_removed_member(change->other.version, member->slot()) : place);
    if (!is_removed) return found_.push_back(make_global_handle(object));
    member->set_annotations(nullptr);
    if constexpr (!std::is_same_v<T, FieldObject>) member->set_parameter_annotations(nullptr);
  }

  void refresh(Thread& thread) {
    for (jobject handle : found_) {
      refresh_annotations<T>(thread, Rooted{thread, resolve_handle<T>(handle)});
      delete_global_handle(handle);
    }
  }

 private:
  std::span<const Change> changes_;
  std::vector<jobject> found_;
};

// The flags of a MemberName that stands for a method or a constructor.
constexpr int32_t names_executable = 0x30000;

void update_member_name(Ref<MemberName> name) {
  if ((name->flags() & names_executable) == 0 || !name->target_method()) return;
  name->set_target_method(&successor_of(*name->target_method()));
}

}  // namespace

void update_reflection(Thread& thread, std::span<const Change> changes) {
  if (std::ranges::none_of(changes, needs_update)) return;
  ReflectedMembers<FieldObject> fields(changes);
  ReflectedMembers<MethodObject> methods(changes);
  ReflectedMembers<ConstructorObject> constructors(changes);
  for_each_object(thread, [&](Ref<Object> object) {
    if (object->type().is_array() || !object->type().loader->is_bootstrap()) return;
    if (MemberName::java_class.has_instance(object)) update_member_name(object.as<MemberName>());
    fields.note(object);
    methods.note(object);
    constructors.note(object);
  });
  fields.refresh(thread);
  methods.refresh(thread);
  constructors.refresh(thread);
}

}  // namespace carafe::redefinition
