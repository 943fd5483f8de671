// JNI's functions for references, objects, monitors and direct buffers.
#include "jni/functions.h"
#include "runtime/allocation.h"
#include "runtime/initialization.h"
#include "runtime/monitors.h"

namespace carafe {
namespace {

struct Buffer : Object {
  JAVA_CLASS("java/nio/Buffer");
  JAVA_FIELD(void*, address, "address");
  JAVA_FIELD(int32_t, capacity, "capacity");
};

constinit JavaClass base_virtual_thread{"java/lang/BaseVirtualThread"};
constinit JavaClass direct_buffer{"sun/nio/ch/DirectBuffer"};
constinit JavaClass direct_byte_buffer{"java/nio/DirectByteBuffer"};
constinit JavaMethod wrap_memory{direct_byte_buffer, "<init>", "(JI)V"};
constinit JavaMethod wrap_long_memory{direct_byte_buffer, "<init>", "(JJ)V"};

Ref<Object> new_local(Thread&, Ref<Object> object) { return object; }
jobject new_global(Thread&, Ref<Object> object) { return make_global_handle(object); }
jobject new_weak(Thread&, Ref<Object> object) { return make_weak_handle(object); }
void delete_global(Thread&, jobject handle) { delete_global_handle(handle); }
void delete_weak(Thread&, jobject handle) { delete_weak_handle(handle); }

// References need no room set aside. A request beyond HotSpot's limit fails here too, since programs probe with one.
jint ensure_capacity(JNIEnv*, jint capacity) {
  constexpr jint most = 65536;
  return capacity >= 0 && capacity <= most ? JNI_OK : JNI_ERR;
}

jint push_frame(Thread& thread, jint capacity) {
  jint status = ensure_capacity(thread.jni_env(), capacity);
  if (status == JNI_OK) push_local_frame(thread);
  return status;
}

Ref<Object> pop_frame(Thread& thread, Ref<Object> result) {
  pop_local_frame(thread);
  return result;
}

bool is_same_object(Thread&, Ref<Object> first, Ref<Object> second) { return first == second; }
Class* class_of(Thread&, Ref<Object> object) { return &object->type(); }
bool is_instance(Thread&, Ref<Object> object, Class& type) { return !object || object->is_instance_of(type); }

bool is_virtual_thread(Thread&, Ref<Object> object) { return base_virtual_thread.has_instance(object); }

jint monitor_enter(Thread& thread, Handle<Object> object) {
  if (!object) return status_of(thread.raise<NullPointerException>());
  enter_monitor_for_jni(thread, object);
  return JNI_OK;
}

jint monitor_exit(Thread& thread, Handle<Object> object) {
  if (!object) return status_of(thread.raise<NullPointerException>());
  return status_of(exit_monitor_for_jni(thread, object));
}

void* buffer_address(Thread&, Ref<Buffer> buffer) {
  return direct_buffer.has_instance(buffer) ? buffer->address() : nullptr;
}

jlong buffer_capacity(Thread&, Ref<Buffer> buffer) {
  return direct_buffer.has_instance(buffer) ? buffer->capacity() : -1;
}

}  // namespace

Result<Ref<Object>> allocate_unconstructed(Thread& thread, Class& type) {
  TRY(check_instantiable(thread, type, /*for_reflection=*/true));
  TRY(initialize_class(thread, type));
  return allocate_instance(thread, type);
}

Result<Ref<Object>> make_direct_buffer(Thread& thread, void* address, int64_t capacity) {
  if (jdk_has(Change::long_buffer_capacity))
    return construct(thread, wrap_long_memory, reinterpret_cast<int64_t>(address), capacity);
  if (!fits<int32_t>(capacity)) {
    return thread.raise<IllegalArgumentException>("A direct buffer cannot have a capacity of {}", capacity);
  }
  return construct(thread, wrap_memory, reinterpret_cast<int64_t>(address), static_cast<int32_t>(capacity));
}

void add_object_functions(JniTable& table) {
  table.NewLocalRef = entered<new_local>;
  table.NewGlobalRef = entered<new_global>;
  table.NewWeakGlobalRef = entered<new_weak>;
  table.DeleteLocalRef = entered<delete_local_handle>;
  table.DeleteGlobalRef = entered<delete_global>;
  table.DeleteWeakGlobalRef = entered<delete_weak>;
  table.GetObjectRefType = entered<kind_of_handle>;
  table.EnsureLocalCapacity = ensure_capacity;
  table.PushLocalFrame = entered<push_frame>;
  table.PopLocalFrame = entered<pop_frame>;
  table.IsSameObject = entered<is_same_object>;
  table.AllocObject = entered<allocate_unconstructed>;
  table.GetObjectClass = entered<class_of>;
  table.IsInstanceOf = entered<is_instance>;
  table.IsVirtualThread = entered<is_virtual_thread>;
  table.MonitorEnter = entered<monitor_enter>;
  table.MonitorExit = entered<monitor_exit>;
  table.NewDirectByteBuffer = entered<make_direct_buffer>;
  table.GetDirectBufferAddress = entered<buffer_address>;
  table.GetDirectBufferCapacity = entered<buffer_capacity>;
}

}  // namespace carafe
