// A native agent that prints what it learns of Inspected.java.
#include <jvmti.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jvmtiEnv* tools;
static jrawMonitorID monitor;
static int freed;

#define CALL(function, ...) check((*tools)->function(tools __VA_OPT__(, ) __VA_ARGS__), #function)

static void check(jvmtiError error, const char* function) {
  if (error == JVMTI_ERROR_NONE) return;
  printf("%s failed with %d\n", function, error);
  exit(1);
}

static void on_prepare(jvmtiEnv*, JNIEnv*, jthread, jclass type) {
  char* signature;
  CALL(GetClassSignature, type, &signature, NULL);
  if (strstr(signature, "Inspected")) printf("prepared %s\n", signature);
  CALL(Deallocate, (unsigned char*)signature);
}

static void on_free(jvmtiEnv*, jlong) {
  CALL(RawMonitorEnter, monitor);
  freed++;
  CALL(RawMonitorNotifyAll, monitor);
  CALL(RawMonitorExit, monitor);
}

static void on_exhausted(jvmtiEnv*, JNIEnv*, jint kind, const void*, const char*) { printf("exhausted %d\n", kind); }
static void on_death(jvmtiEnv*, JNIEnv*) { puts("death"); }

JNIEXPORT void Java_Inspected_describe(JNIEnv*, jclass, jclass type) {
  jint count;
  jfieldID* fields;
  CALL(GetClassFields, type, &count, &fields);
  for (int i = 0; i < count; i++) {
    char *name, *signature;
    jint modifiers;
    CALL(GetFieldName, type, fields[i], &name, &signature, NULL);
    CALL(GetFieldModifiers, type, fields[i], &modifiers);
    printf("field %s %s %x\n", name, signature, modifiers);
  }
  char* source;
  printf("without the capability %d, ", (*tools)->GetSourceFileName(tools, type, &source));
  printf("without a class %d, ", (*tools)->GetClassStatus(tools, NULL, &count));
  printf("without the monitor %d\n", (*tools)->RawMonitorExit(tools, monitor));
}

JNIEXPORT void Java_Inspected_showFrames(JNIEnv*, jclass) {
  jvmtiFrameInfo frames[8];
  jint count;
  CALL(GetStackTrace, NULL, 0, 8, frames, &count);
  for (int i = 0; i < count; i++) {
    char* name;
    CALL(GetMethodName, frames[i].method, &name, NULL, NULL);
    printf("frame %s %ld\n", name, frames[i].location);
  }
  jvmtiMonitorStackDepthInfo* monitors;
  CALL(GetOwnedMonitorStackDepthInfo, NULL, &count, &monitors);
  printf("%d monitor at depth %d\n", count, monitors[0].stack_depth);
}

static jint on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo*, jlong, jlong, jlong, jlong*,
                         jlong*, jint, void*) {
  return kind == JVMTI_HEAP_REFERENCE_FIELD ? JVMTI_VISIT_OBJECTS : 0;
}

static jint on_field(jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo*, jlong class_tag, jlong* tag, jvalue value,
                     jvmtiPrimitiveType, void* sum) {
  if (class_tag != -1) return 0;
  *tag = value.i;
  *(int*)sum += value.i;
  return 0;
}

JNIEXPORT void Java_Inspected_tagFrom(JNIEnv*, jclass, jobject first, jclass type) {
  int sum = 0;
  jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference, .primitive_field_callback = on_field};
  CALL(SetTag, type, -1);
  CALL(FollowReferences, 0, NULL, first, &callbacks, &sum);
  CALL(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, type, &callbacks, &sum);
  jlong tag;
  CALL(GetTag, first, &tag);
  printf("sum %d, first tag %ld\n", sum, tag);
}

JNIEXPORT void Java_Inspected_awaitFreed(JNIEnv*, jclass, jint count) {
  CALL(ForceGarbageCollection);
  CALL(RawMonitorEnter, monitor);
  while (freed < count) CALL(RawMonitorWait, monitor, 0);
  printf("freed %d\n", freed);
  CALL(RawMonitorExit, monitor);
}

JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void*) {
  setvbuf(stdout, NULL, _IONBF, 0);
  puts(options);
  if ((*vm)->GetEnv(vm, (void**)&tools, JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities = {.can_tag_objects = 1,
                                    .can_generate_object_free_events = 1,
                                    .can_get_owned_monitor_stack_depth_info = 1,
                                    .can_generate_resource_exhaustion_heap_events = 1};
  CALL(AddCapabilities, &capabilities);
  CALL(CreateRawMonitor, "freed", &monitor);
  jvmtiEventCallbacks callbacks = {
      .VMDeath = on_death, .ClassPrepare = on_prepare, .ResourceExhausted = on_exhausted, .ObjectFree = on_free};
  CALL(SetEventCallbacks, &callbacks, sizeof callbacks);
  jvmtiEvent events[] = {JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_RESOURCE_EXHAUSTED,
                         JVMTI_EVENT_OBJECT_FREE};
  for (size_t i = 0; i < sizeof events / sizeof events[0]; i++)
    CALL(SetEventNotificationMode, JVMTI_ENABLE, events[i], NULL);
  return JNI_OK;
}

JNIEXPORT void Agent_OnUnload(JavaVM*) { puts("unloaded"); }
