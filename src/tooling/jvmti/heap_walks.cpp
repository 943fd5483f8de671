// The functions that show an agent the heap. Its callbacks run in the pause.
#include "runtime/field_access.h"
#include "runtime/garbage_collection.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"
#include "tooling/jvmti/functions.h"
#include "tooling/jvmti/object_graph.h"
#include "tooling/jvmti/tags.h"

namespace carafe::jvmti {
namespace {

// What callbacks are told of an object. They may change its tag.
struct Subject {
  Subject(TagTable& tags, Ref<Object> object)
      : tags(tags),
        object(object),
        tag(object ? tags.get(object) : 0),
        old_tag(tag),
        class_tag(object ? tags.get(object->type().mirror) : 0) {}
  Subject(const Subject&) = delete;
  ~Subject() {
    if (tag != old_tag) tags.set(object, tag);
  }

  jlong size() const { return static_cast<jlong>(align_up(object->data_size(), object_alignment)); }
  jint length() const { return object->type().is_array() ? object.as<Array>()->length() : -1; }

  TagTable& tags;
  Ref<Object> object;
  jlong tag;
  jlong old_tag;
  jlong class_tag;
};

jvmtiPrimitiveType primitive_type(BasicType type) { return static_cast<jvmtiPrimitiveType>(facts_of(type).letter); }

class Walk {
 public:
  Walk(Call call, jint filter, const Class* type, const jvmtiHeapCallbacks& callbacks, const void* data)
      : tags_(TagTable::of(call.environment)),
        filter_(filter),
        type_(type),
        callbacks_(callbacks),
        data_(const_cast<void*>(data)) {}

  void show(Ref<Object> object) {
    Subject subject(tags_, object);
    if (is_aborted_ || !is_wanted(subject)) return;
    if (callbacks_.heap_iteration_callback) {
      heed(
          callbacks_.heap_iteration_callback(subject.class_tag, subject.size(), &subject.tag, subject.length(), data_));
    }
    show_primitives(subject);
  }

  // From the roots, unless there is a first object.
  void follow(std::span<Thread* const> threads, Ref<Object> first) {
    if (first) {
      reach(first);
    } else {
      ObjectGraph::for_each_root(threads, [&](const Edge& edge) { show_edge(nullptr, edge); });
    }
    while (!pending_.empty() && !is_aborted_) {
      Ref<Object> object = pending_.back();
      pending_.pop_back();
      graph_.for_each_edge(object, [&](const Edge& edge) { show_edge(object, edge); });
      if (Subject subject(tags_, object); is_wanted(subject)) show_primitives(subject);
    }
  }

 private:
  bool is_wanted(const Subject& subject) const {
    jint excluding = (subject.tag != 0 ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                     (subject.class_tag != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    return (filter_ & excluding) == 0 && (!type_ || &subject.object->type() == type_);
  }

  // Returns whether the object's own references are wanted.
  bool heed(jint answer) {
    is_aborted_ |= (answer & JVMTI_VISIT_ABORT) != 0;
    return (answer & JVMTI_VISIT_OBJECTS) != 0;
  }

  void reach(Ref<Object> object) {
    if (reached_.insert(object.bits()).second) pending_.push_back(object);
  }

  std::optional<jvmtiHeapReferenceInfo> details_of(const Edge& edge) {
    jlong thread_tag = edge.thread ? tags_.get(edge.thread) : 0;
    jlong thread_id = edge.thread ? edge.thread->id() : 0;
    switch (edge.kind) {
      case JVMTI_HEAP_REFERENCE_FIELD:
      case JVMTI_HEAP_REFERENCE_STATIC_FIELD: return jvmtiHeapReferenceInfo{.field = {edge.index}};
      case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT: return jvmtiHeapReferenceInfo{.array = {edge.index}};
      case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        return jvmtiHeapReferenceInfo{.jni_local = {thread_tag, thread_id, 0, nullptr}};
      case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
        return jvmtiHeapReferenceInfo{
            .stack_local = {thread_tag, thread_id, edge.depth, id_of(*edge.method), edge.bci, edge.index}};
      default: return std::nullopt;
    }
  }

  void show_edge(Ref<Object> from, const Edge& edge) {
    if (is_aborted_) return;
    Subject target(tags_, edge.target);
    if (!callbacks_.heap_reference_callback || !is_wanted(target)) return reach(edge.target);
    Subject referrer(tags_, from);
    jlong* referrer_tag = from == edge.target ? &target.tag : &referrer.tag;
    std::optional<jvmtiHeapReferenceInfo> details = details_of(edge);
    if (heed(callbacks_.heap_reference_callback(edge.kind, details ? &*details : nullptr, target.class_tag,
                                                referrer.class_tag, target.size(), &target.tag,
                                                from ? referrer_tag : nullptr, target.length(), data_))) {
      reach(edge.target);
    }
  }

  void show_primitives(Subject& subject) {
    Ref<Object> object = subject.object;
    const Class& type = object->type();
    if (callbacks_.primitive_field_callback) show_primitive_fields(subject);
    if (is_aborted_) return;
    if (callbacks_.array_primitive_value_callback && type.kind == ClassKind::primitive_array) {
      heed(callbacks_.array_primitive_value_callback(subject.class_tag, subject.size(), &subject.tag, subject.length(),
                                                     primitive_type(type.element_type),
                                                     object.as<Array>()->raw_elements(), data_));
    }
    if (callbacks_.string_primitive_value_callback && String::java_class.has_instance(object) &&
        object.as<String>()->value()) {
      std::u16string text(object.as<String>()->length(), u'\0');
      auto length = static_cast<jint>(text.size());
      copy_chars(object.as<String>(), 0, length, text.data());
      heed(callbacks_.string_primitive_value_callback(subject.class_tag, subject.size(), &subject.tag,
                                                      reinterpret_cast<const jchar*>(text.data()), length, data_));
    }
  }

  void show_primitive_fields(Subject& subject) {
    for (auto [field, index] : graph_.fields_of(subject.object)) {
      if (is_aborted_ || field->type == BasicType::reference) continue;
      jvmtiHeapReferenceInfo details{.field = {index}};
      jvalue value{.j = load_value(subject.object, field->offset, field->type).as<jlong>()};
      heed(callbacks_.primitive_field_callback(
          field->is_static() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD, &details,
          subject.class_tag, &subject.tag, value, primitive_type(field->type), data_));
    }
  }

  TagTable& tags_;
  jint filter_;
  const Class* type_;
  const jvmtiHeapCallbacks& callbacks_;
  void* data_;
  ObjectGraph graph_;
  HashSet<uintptr_t> reached_;
  std::vector<Ref<Object>> pending_;
  bool is_aborted_ = false;
};

jvmtiError find_class(MaybeNull mirror, const Class*& type) {
  if (mirror && !ClassMirror::java_class.has_instance(mirror.get())) return JVMTI_ERROR_INVALID_CLASS;
  type = mirror ? mirror.as<ClassMirror>()->mirrored : nullptr;
  return ok;
}

jvmtiError follow_references(Call call, jint filter, MaybeNull mirror, MaybeNull first,
                             const jvmtiHeapCallbacks& callbacks, const void* data) {
  const Class* type = nullptr;
  TRY_JVMTI(find_class(mirror, type));
  StoppedWorld world(call.thread);
  Walk(call, filter, type, callbacks, data).follow(world.threads(), first.get());
  return ok;
}

jvmtiError iterate_through_heap(Call call, jint filter, MaybeNull mirror, const jvmtiHeapCallbacks& callbacks,
                                const void* data) {
  const Class* type = nullptr;
  TRY_JVMTI(find_class(mirror, type));
  Walk walk(call, filter, type, callbacks, data);
  for_each_object(call.thread, [&](Ref<Object> object) { walk.show(object); });
  return ok;
}

// JVMTI 1.0's form, which takes in subclasses.
jvmtiError iterate_over_instances(Call call, Class& type, jvmtiHeapObjectFilter filter,
                                  jvmtiHeapObjectCallback callback, const void* data) {
  if (!callback) return JVMTI_ERROR_NULL_POINTER;
  bool is_aborted = false;
  for_each_object(call.thread, [&](Ref<Object> object) {
    if (is_aborted || !object->is_instance_of(type)) return;
    Subject subject(TagTable::of(call.environment), object);
    if ((filter & (subject.tag != 0 ? JVMTI_HEAP_OBJECT_TAGGED : JVMTI_HEAP_OBJECT_UNTAGGED)) == 0) return;
    is_aborted =
        callback(subject.class_tag, subject.size(), &subject.tag, const_cast<void*>(data)) == JVMTI_ITERATION_ABORT;
  });
  return ok;
}

jvmtiError iterate_over_heap(Call call, jvmtiHeapObjectFilter filter, jvmtiHeapObjectCallback callback,
                             const void* data) {
  return iterate_over_instances(call, JavaLangObject::java_class.get(), filter, callback, data);
}

// Unlike System.gc(), it cannot be disabled.
jvmtiError force_collection(Call call) {
  collect_fully(call.thread, heap::Cause::request);
  return ok;
}

}  // namespace

void add_heap_functions(Table& table) {
  table.FollowReferences = entry<follow_references, live, Can::tag_objects>;
  table.IterateThroughHeap = entry<iterate_through_heap, live, Can::tag_objects>;
  table.IterateOverInstancesOfClass = entry<iterate_over_instances, live, Can::tag_objects>;
  table.IterateOverHeap = entry<iterate_over_heap, live, Can::tag_objects>;
  table.ForceGarbageCollection = entry<force_collection>;
}

}  // namespace carafe::jvmti
