// The natives that stand on the heap: those of Runtime and java.lang.ref, and hashing, cloning, copying and interning.
#include "jni/entry.h"
#include "runtime/allocation.h"
#include "runtime/garbage_collection.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

Ref<ReferenceObject> take_pending_list(Thread&) { return take_pending_references(); }

bool has_pending_list(Thread&) { return has_pending_references(); }

// Takes no keep-alive barrier, as the referent does not escape.
bool refers_to(Thread&, Ref<ReferenceObject> reference, Ref<Object> object) { return reference->referent() == object; }

void clear_referent(Thread&, Ref<ReferenceObject> reference) {
  reference->slot_at(ReferenceObject::referent_field.offset()).store(nullptr);
}

Result<Ref<String>> intern_string(Thread& thread, Handle<String> string) {
  return string ? intern(thread, string) : Ref<String>();
}

int32_t hash_of(Thread&, Ref<Object> object) { return object ? identity_hash(object) : 0; }

}  // namespace

CARAFE_EXPORT void JVM_GC() { enter_current<collect_garbage>(); }

CARAFE_EXPORT jlong JVM_TotalMemory() { return static_cast<jlong>(heap_usage().total.committed); }

CARAFE_EXPORT jlong JVM_FreeMemory() {
  heap::Usage usage = heap_usage().total;
  return static_cast<jlong>(usage.committed - usage.used);
}

CARAFE_EXPORT jlong JVM_MaxMemory() { return static_cast<jlong>(heap_usage().total.max); }

// The milliseconds since every object was last looked at.
CARAFE_EXPORT jlong JVM_MaxObjectInspectionAge() {
  return (os::monotonic_nanos() - collection_history(heap::Scope::full).last_end) / nanos_per_milli;
}

CARAFE_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* env) { return enter<take_pending_list>(env); }

CARAFE_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* env) { return enter<has_pending_list>(env); }

CARAFE_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* env) { enter<wait_for_pending_references>(env); }

CARAFE_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return enter<refers_to>(env, reference, object);
}

CARAFE_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return enter<refers_to>(env, reference, object);
}

CARAFE_EXPORT void JVM_ReferenceClear(JNIEnv* env, jobject reference) { enter<clear_referent>(env, reference); }

CARAFE_EXPORT jstring JVM_InternString(JNIEnv* env, jstring string) { return enter<intern_string>(env, string); }

CARAFE_EXPORT jint JVM_IHashCode(JNIEnv* env, jobject object) { return enter<hash_of>(env, object); }

CARAFE_EXPORT jobject JVM_Clone(JNIEnv* env, jobject object) { return enter<clone_object>(env, object); }

CARAFE_EXPORT jint Java_java_lang_Object_hashCode(JNIEnv* env, jobject object) { return JVM_IHashCode(env, object); }

CARAFE_EXPORT jobject Java_java_lang_Object_clone(JNIEnv* env, jobject object) { return JVM_Clone(env, object); }

CARAFE_EXPORT void JVM_ArrayCopy(JNIEnv* env, jclass, jobject from, jint from_index, jobject to, jint to_index,
                                 jint length) {
  enter<copy_array>(env, from, from_index, to, to_index, length);
}

}  // namespace carafe
