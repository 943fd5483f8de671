// Who is calling: the stack walks behind caller-sensitive methods, the security manager and AccessController.
#include "jni/entry.h"
#include "runtime/continuations.h"
#include "runtime/loader.h"
#include "runtime/reflection.h"

namespace carafe {
namespace {

struct AccessControlContext : Object {
  JAVA_CLASS("java/security/AccessControlContext");
  JAVA_FIELD(Ref<ObjectArray>, domains, "context");
  JAVA_FIELD(Ref<Object>, privileged_context, "privilegedContext");
  JAVA_FIELD(bool, is_privileged, "isPrivileged");
  JAVA_FIELD(bool, is_authorized, "isAuthorized");
};

struct ProtectionDomain : Object {
  JAVA_CLASS("java/security/ProtectionDomain");
};

// The locals of AccessController.executePrivileged(action, context, caller), which keeps them alive for this purpose.
constexpr uint16_t context_local = 1;
constexpr uint16_t caller_local = 2;

constexpr std::string_view method_accessor = "jdk/internal/reflect/MethodAccessorImpl";
constexpr std::string_view constructor_accessor = "jdk/internal/reflect/ConstructorAccessorImpl";

// By name, since a program that uses no reflection never loads the classes that are asked for.
bool is_boot_class(const Class& type, std::string_view name) {
  return type.name == name && type.loader->is_bootstrap();
}

bool extends_boot_class(const Class& type, std::string_view name) {
  return is_boot_class(type, name) || (type.super && extends_boot_class(*type.super, name));
}

// Reflection and method handles pass a call on without becoming its caller.
bool is_go_between(const Method& method) {
  return method.has_hint(hint_compiled_lambda_form) || extends_boot_class(*method.holder, method_accessor) ||
         (is_boot_class(*method.holder, "java/lang/reflect/Method") && method.name() == "invoke");
}

// Frame 0 is Reflection.getCallerClass, and frame 1 the method that asks.
Result<Class*> caller_class(Thread& thread) {
  int depth = 0;
  bool is_allowed = true;
  Class* caller = nullptr;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    if (depth == 1) is_allowed = frame.method->has_hint(hint_caller_sensitive);
    if (depth++ > 1 && !is_go_between(*frame.method)) caller = frame.method->holder;
    return is_allowed && !caller;
  });
  if (!is_allowed) return thread.raise<InternalError>("CallerSensitive annotation expected at frame 1");
  return caller;
}

Result<Ref<ObjectArray>> class_context(Thread& thread) {
  std::vector<Class*> classes;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    if (!frame.method->is_native() && !is_go_between(*frame.method)) classes.push_back(frame.method->holder);
    return true;
  });
  return make_class_array(thread, classes);
}

Handle<LoaderObject> latest_user_defined_loader(Thread& thread) {
  Handle<LoaderObject> loader;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    const Class& holder = *frame.method->holder;
    if (!holder.loader->is_privileged() && !extends_boot_class(holder, method_accessor) &&
        !extends_boot_class(holder, constructor_accessor)) {
      loader = holder.loader->object();
    }
    return !loader;
  });
  return loader;
}

// The classes whose protection domains a permission check must consult, up to the newest privileged action.
struct Callers {
  void add(Class& type) {
    Ref<Object> domain = type.mirror->protection_domain();
    if (domain && (classes.empty() || domain != classes.back()->mirror->protection_domain())) classes.push_back(&type);
  }

  std::vector<Class*> classes;
  std::optional<size_t> privileged_depth;
};

Callers find_callers(Thread& thread) {
  Callers callers;
  size_t depth = 0;
  walk_current_frames(thread, [&](const JavaFrame& frame) {
    Class& holder = *frame.method->holder;
    if (is_boot_class(holder, "java/security/AccessController") && frame.method->name() == "executePrivileged") {
      callers.privileged_depth = depth;
      return false;
    }
    callers.add(holder);
    depth++;
    return true;
  });
  return callers;
}

// Null for a privileged action that only system code took part in, and that no context limits.
Result<Ref<Object>> stack_context(Thread& thread) {
  Callers callers = find_callers(thread);
  Rooted<Object> privileged_context{thread};
  if (callers.privileged_depth) {
    privileged_context = engine->reference_local(thread, *callers.privileged_depth, context_local);
    // A native thread that has no Java frames gives no caller.
    auto caller = engine->reference_local(thread, *callers.privileged_depth, caller_local).as<ClassMirror>();
    if (caller) callers.add(*caller->mirrored);
    if (callers.classes.empty() && !privileged_context) return nullptr;
  }
  Rooted<ObjectArray> domains{thread};
  if (!callers.classes.empty()) {
    domains = TRY(make_array<ProtectionDomain>(thread, callers.classes.size(), [&](size_t i) -> Result<Ref<Object>> {
      return callers.classes[i]->mirror->protection_domain();
    }));
  }
  Ref<AccessControlContext> context = TRY(allocate<AccessControlContext>(thread));
  context->set_domains(domains.get());
  context->set_privileged_context(privileged_context.get());
  context->set_is_privileged(callers.privileged_depth.has_value());
  context->set_is_authorized(true);
  return context;
}

Ref<Object> inherited_context(Thread& thread) { return thread.current_object()->inherited_access_context(); }

}  // namespace

CARAFE_EXPORT jclass JVM_GetCallerClass(JNIEnv* env) { return enter<caller_class>(env); }
CARAFE_EXPORT jobjectArray JVM_GetClassContext(JNIEnv* env) { return enter<class_context>(env); }
CARAFE_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) { return enter<latest_user_defined_loader>(env); }
CARAFE_EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv* env, jclass) { return enter<stack_context>(env); }
CARAFE_EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv* env, jclass) {
  return enter<inherited_context>(env);
}

}  // namespace carafe
