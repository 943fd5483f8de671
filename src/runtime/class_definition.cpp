// Deriving a class from its class file (JVMS 5.3.5): parse, load and check the supertypes, create, publish, announce.
// Until it is created, the class is an outline on the stack.
#include "base/log.h"
#include "runtime/access.h"
#include "runtime/boot_class_path.h"
#include "runtime/calls.h"
#include "runtime/class_creation.h"
#include "runtime/class_errors.h"
#include "runtime/class_origin.h"
#include "runtime/class_parsing.h"
#include "runtime/class_unloading.h"
#include "runtime/events.h"
#include "runtime/loader_constraints.h"
#include "runtime/modules.h"
#include "runtime/monitors.h"
#include "runtime/safepoint.h"
#include "runtime/statistics.h"
#include "runtime/stored_classes.h"
#include "runtime/supertype_checks.h"
#include "runtime/supertype_loading.h"
#include "runtime/witness.h"

namespace carafe {
namespace {

bool do_supertypes_need_java(Loader& loader, const ClassFile& file) {
  auto is_missing = [&](uint16_t index) { return index != 0 && !loader.find_loaded(file.class_name(index)); };
  for (size_t i = 0; i < file.interfaces().size(); i++) {
    if (is_missing(file.interfaces()[i])) return true;
  }
  return is_missing(file.super_index) || has_security_manager();
}

Result<void> load_supertypes(Thread& thread, Class& outline, Handle<Object> domain, Arena& scratch) {
  TRY(thread.check_stack());
  const ClassFile& file = outline.file;
  outline.interfaces = scratch.make_array<Class*>(file.interfaces().size());
  for (size_t i = 0; i < outline.interfaces.size(); i++) {
    Class* interface = TRY(load_supertype(thread, outline, file.class_name(file.interfaces()[i]), domain));
    if (!interface->is_interface()) {
      return thread.raise<IncompatibleClassChangeError>(
          "class {} can not implement {}, because it is not an interface ({})", outline.external_name(),
          interface->external_name(), describe_origin(*interface));
    }
    outline.interfaces[i] = interface;
  }
  if (file.super_index != 0) {
    outline.super = TRY(load_supertype(thread, outline, file.class_name(file.super_index), domain));
  }
  return {};
}

// Returns the class that the name has from now on.
Class& publish(Thread& thread, Class& type) {
  std::unique_lock lock = lock_safely(thread, hierarchy_mutex());
  if (Class* existing = type.is_hidden ? nullptr : type.loader->find_loaded(type.name)) return *existing;
  // Code that the class proves wrong is gone before anyone can make an instance.
  add_to_hierarchy(thread, type);
  return type.is_hidden ? type : record_if_allowed(*type.loader, type);
}

// A supertype's definition is part of its subtype's time.
class DefinitionTimer {
 public:
  DefinitionTimer() : start_(depth++ == 0 ? os::monotonic_nanos() : 0) {}
  DefinitionTimer(const DefinitionTimer&) = delete;
  ~DefinitionTimer() {
    if (--depth == 0) class_statistics.defining_nanos += os::monotonic_nanos() - start_;
    note_new_statistics();
  }

 private:
  static inline thread_local int depth = 0;
  int64_t start_;
};

// What a class has before its supertypes are loaded, but for its loader and its lifetime.
Result<void> fill_outline(Thread& thread, Class& outline, const ClassDefinition& definition,
                          const ParsedClass& parsed) {
  Loader& loader = *outline.loader;
  outline.file = parsed.file;
  outline.name = outline.file.name();
  if (outline.name.starts_with("java/") && !loader.is_privileged()) {
    return thread.raise<SecurityException>("Class loader (instance of): {} tried to load prohibited package name: {}",
                                           loader.name_and_id(), dotted(package_of(outline.name)));
  }
  outline.is_hidden = definition.is_hidden;
  if (!definition.is_hidden) {
    outline.origin = definition.bytes_persist ? ClassOrigin::jdk : origin_of_source(definition.source);
  }
  if (outline.origin == ClassOrigin::file) outline.content_digest = parsed.digest;
  outline.access = outline.file.access;
  outline.package = &package_for(loader, package_of(outline.name));
  outline.nest_host = definition.nest_host;
  return {};
}

// Tells the log, the loader's object, a recording and the agents of a class that is published.
Result<void> announce(Thread& thread, Class& type, std::string_view source) {
  if (is_logged(LogTopic::class_load)) {
    log_line(LogTopic::class_load, format("{} source: {}", type.external_name(), source));
  }
  if (!type.loader->is_bootstrap() && !type.is_hidden) {
    TRY(call(thread, LoaderObject::add_class, type.loader->object(), mirror_of(type)));
  }
  if (witness) witness->class_defined(type);
  if (observer) observer->class_loaded(thread, type);
  return {};
}

// The name has a class already.
Result<Class*> yield_to(Thread& thread, Class& existing, Class& type, const ClassDefinition& definition) {
  // Threads race to load the bootstrap loader's classes.
  if (definition.may_lose_race && existing.loader == type.loader) return &existing;
  return raise_constraint_violation(thread, *type.loader, type, existing);
}

Result<Class*> derive_class(Thread& thread, Loader& loader, const ClassDefinition& given) {
  DefinitionTimer timer;
  const ClassDefinition definition = with_jdk_bytes(loader, given);
  bool is_privileged = definition.is_privileged || loader.is_privileged();
  TRY(make_room_for_class(thread, loader, definition));
  Lifetime& lifetime = definition.has_own_lifetime ? Lifetime::create() : loader.lifetime();
  PinnedLifetime pinned(lifetime);
  ParsedClass parsed{};
  TRY(parse_definition(thread, definition, is_privileged, parsed));
  // A loader may read the supertypes into the very buffer that it has passed.
  if (!definition.bytes_persist && do_supertypes_need_java(loader, parsed.file))
    parsed.file.bytes = parsed.scratch.copy(parsed.file.bytes);

  Class outline{};
  outline.loader = &loader;
  outline.lifetime = &lifetime;
  TRY(fill_outline(thread, outline, definition, parsed));
  TRY(load_supertypes(thread, outline, definition.protection_domain, parsed.scratch));
  // The image's classes were compiled together.
  if (!definition.bytes_persist) TRY(check_supertypes(thread, outline));
  if (Class* existing = outline.is_hidden ? nullptr : find_settled_class(loader, outline.name))
    return yield_to(thread, *existing, outline, definition);

  outline.file = keep_file(lifetime, definition, parsed);
  outline.name = outline.file.name();
  outline.interfaces = lifetime.copy(outline.interfaces);
  Class* type = TRY(create_class(thread, outline, is_privileged));
  class_statistics.defined++;
  if (parsed.digest != Digest{} && !parsed.is_stored) stored_classes->keep_parsed(parsed.digest, is_privileged, *type);
  if (type->is_hidden && !type->nest_host) type->nest_host = type;
  TRY(create_mirror(thread, *type, definition.protection_domain, definition.class_data));
  if (type->nest_host) type->lifetime->keep(*type->nest_host);

  if (Class& published = publish(thread, *type); &published != type)
    return yield_to(thread, published, *type, definition);
  TRY(announce(thread, *type, definition.source));
  return type;
}

Result<Class*> derive_rewritten_class(Thread& thread, Loader& loader, const ClassDefinition& definition) {
  if (!observer) return derive_class(thread, loader, definition);
  return observer->rewrite_class(thread, loader, definition, [&](const ClassDefinition& rewritten) {
    return derive_class(thread, loader, rewritten);
  });
}

}  // namespace

std::mutex& hierarchy_mutex() {
  static std::mutex mutex;
  return mutex;
}

Result<Class*> define_class(Thread& thread, Loader& loader, const ClassDefinition& definition) {
  if (loader.is_parallel_capable() || definition.is_hidden) return derive_rewritten_class(thread, loader, definition);
  MonitorLock lock(thread, loader.object());
  return derive_rewritten_class(thread, loader, definition);
}

}  // namespace carafe
