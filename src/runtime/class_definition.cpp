// Deriving a class from its class file (JVMS 5.3.5).
#include "base/log.h"
#include "classfile/parser.h"
#include "runtime/access.h"
#include "runtime/boot_class_path.h"
#include "runtime/calls.h"
#include "runtime/class_creation.h"
#include "runtime/class_errors.h"
#include "runtime/class_origin.h"
#include "runtime/class_unloading.h"
#include "runtime/class_versions.h"
#include "runtime/events.h"
#include "runtime/hidden_names.h"
#include "runtime/loader_constraints.h"
#include "runtime/modules.h"
#include "runtime/monitors.h"
#include "runtime/safepoint.h"
#include "runtime/statistics.h"
#include "runtime/stored_classes.h"
#include "runtime/supertype_loading.h"
#include "runtime/witness.h"

namespace carafe {

namespace {

bool preview_enabled = false;

// What the warm cache knows a file by. It is zero for one that the cache has no use for.
Digest digest_to_store_under(const ClassDefinition& definition) {
  return stored_classes && !definition.bytes_persist && !definition.is_hidden ? digest_of(definition.bytes) : Digest{};
}

std::optional<ClassFile> find_stored(const ClassDefinition& definition, Digest digest, bool is_privileged) {
  std::optional<ClassFile> file =
      digest != Digest{} ? stored_classes->find_parsed(digest, is_privileged) : std::nullopt;
  if (!file) return std::nullopt;
  file->bytes = definition.bytes;
  // The parser has the words for a wrong name.
  return definition.name.empty() || definition.name == file->name() ? file : std::nullopt;
}

Result<ClassFile> parse(Thread& thread, const ClassDefinition& definition, bool is_privileged, Arena& scratch) {
  ParseOptions options{.expected_name = definition.is_hidden ? "" : definition.name,
                       .trusted = definition.bytes_persist && !flags.verify_local,
                       .privileged = is_privileged,
                       .preview_enabled = preview_enabled};
  ClassFileError error;
  Result<ClassFile> parsed = parse_class_file(definition.bytes, options, scratch, error);
  return parsed.ok() ? parsed : raise_class_file_error(thread, error);
}

// The result lives as long as `lifetime`.
Result<ClassFile> make_file(Thread& thread, Lifetime& lifetime, const ClassDefinition& definition, bool is_privileged) {
  if (definition.bytes_persist && find_parsed_class) {
    if (std::optional<ClassFile> ready = find_parsed_class(definition.bytes, is_privileged)) return *ready;
  }
  Arena scratch;
  ClassFile file = definition.parsed ? *definition.parsed : TRY(parse(thread, definition, is_privileged, scratch));
  HiddenName hidden_name;
  if (definition.is_hidden) {
    std::string_view given = definition.name.empty() ? file.name() : definition.name;
    TRY(hidden_name.give_to(thread, file, given, definition.hidden_number));
  }
  if (!definition.bytes_persist) file.bytes = lifetime.copy(file.bytes);
  file.constant_offsets = lifetime.copy(file.constant_offsets);
  file.fields = lifetime.copy(file.fields);
  file.methods = lifetime.copy(file.methods);
  file.bootstrap_offsets = lifetime.copy(file.bootstrap_offsets);
  return file;
}

Result<void> load_supertypes(Thread& thread, Class& outline, Handle<Object> domain) {
  TRY(thread.check_stack());
  const ClassFile& file = outline.file;
  outline.interfaces = outline.lifetime->make_array<Class*>(file.interfaces().size());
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

Result<bool> permits(Thread& thread, const Class& super, const Class& type) {
  std::optional<Bytes> attribute = super.file.find_attribute(super.file.attributes, "PermittedSubclasses");
  if (!attribute) return true;
  if (super.package->module != type.package->module || (!type.is_public() && !is_same_package(super, type)))
    return false;
  IndexList permitted(attribute->data());
  for (size_t i = 0; i < permitted.size(); i++) {
    if (super.file.class_name(permitted[i]) == type.name) return true;
  }
  if (!jdk_has(Change::explained_sealing)) return false;
  return thread.raise<IncompatibleClassChangeError>(
      "Failed listed permitted subclass check: class {} is not a permitted subclass of {}", type.external_name(),
      super.external_name());
}

Result<void> check_supertype_access(Thread& thread, Class& type, Class& super) {
  if (can_access_class(type, super)) return {};
  bool is_interface = super.is_interface();
  if (super.is_public()) {
    return thread.raise<IllegalAccessError>("{} check failed: {}",
                                            is_interface ? "superinterface" : "superclass access",
                                            explain_module_denial(type, super));
  }
  std::string_view relation = super.is_abstract() ? "abstract superclass" : "superclass";
  return thread.raise<IllegalAccessError>("class {} cannot access its {} {} ({})", type.external_name(),
                                          is_interface ? "superinterface" : relation, super.external_name(),
                                          describe_origins(type, super));
}

Result<void> check_superclass(Thread& thread, Class& type) {
  Class& super = *type.super;
  auto refuse = [&](std::string_view relation, std::string_view suffix = "") {
    return thread.raise<IncompatibleClassChangeError>("class {} {} {}{}", type.external_name(), relation,
                                                      super.external_name(), suffix);
  };
  if (super.is_interface()) return refuse("has interface", " as super class");
  if (super.is_final()) return refuse("cannot inherit from final class");
  if (!TRY(permits(thread, super, type))) return refuse("cannot inherit from sealed class");
  // Its subclasses are exempt from all checks.
  if (is_magic_accessor(super) && !type.loader->is_bootstrap() && !type.loader->is_reflection_loader()) {
    return thread.raise<IllegalAccessError>("class {} loaded by {} cannot access jdk/internal/reflect superclass {}",
                                            type.external_name(), type.loader->name_and_id(), super.external_name());
  }
  return check_supertype_access(thread, type, super);
}

Result<void> check_final_methods(Thread& thread, const Class& type) {
  for (const Class* super = type.super; super; super = super->super) {
    for (const Method& inherited : super->methods) {
      if ((inherited.access() & (acc_final | acc_private | acc_static)) != acc_final) continue;
      for (const MethodInfo& own : type.file.methods) {
        if (own.key != inherited.info->key || (own.access & (acc_private | acc_static)) != 0) continue;
        if (type.file.utf8(own.name_index) != inherited.name() ||
            type.file.utf8(own.descriptor_index) != inherited.descriptor() || !can_override(inherited, type.package)) {
          continue;
        }
        return thread.raise<IncompatibleClassChangeError>("class {} overrides final method {}.{}{}",
                                                          type.external_name(), super->external_name(),
                                                          inherited.name(), inherited.descriptor());
      }
    }
  }
  return {};
}

Result<void> check_supertypes(Thread& thread, Class& type) {
  if (type.super) TRY(check_superclass(thread, type));
  for (Class* interface : type.interfaces) {
    if (!TRY(permits(thread, *interface, type))) {
      return thread.raise<IncompatibleClassChangeError>("class {} cannot {} sealed interface {}", type.external_name(),
                                                        type.is_interface() ? "extend" : "implement",
                                                        interface->external_name());
    }
    TRY(check_supertype_access(thread, type, *interface));
  }
  return check_final_methods(thread, type);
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

Result<Class*> derive_class(Thread& thread, Loader& loader, const ClassDefinition& given) {
  DefinitionTimer timer;
  ClassDefinition definition = with_jdk_bytes(loader, given);
  bool is_privileged = definition.is_privileged || loader.is_privileged();
  TRY(make_room_for_class(thread, loader, definition));
  Lifetime& lifetime = definition.has_own_lifetime ? Lifetime::create() : loader.lifetime();
  PinnedLifetime pinned(lifetime);
  Class outline{};
  outline.lifetime = &lifetime;
  const Digest digest = digest_to_store_under(definition);
  const std::optional<ClassFile> stored = find_stored(definition, digest, is_privileged);
  if (stored) definition.parsed = &*stored;
  outline.file = TRY(make_file(thread, lifetime, definition, is_privileged));
  outline.name = outline.file.name();
  outline.is_hidden = definition.is_hidden;
  if (!definition.is_hidden) {
    outline.origin = definition.bytes_persist ? ClassOrigin::jdk : origin_of_source(definition.source);
  }
  if (outline.origin == ClassOrigin::file) outline.content_digest = digest;
  if (outline.name.starts_with("java/") && !loader.is_privileged()) {
    return thread.raise<SecurityException>("Class loader (instance of): {} tried to load prohibited package name: {}",
                                           loader.name_and_id(), dotted(package_of(outline.name)));
  }
  outline.access = outline.file.access;
  outline.loader = &loader;
  outline.package = &package_for(loader, package_of(outline.name));
  outline.nest_host = definition.nest_host;
  TRY(load_supertypes(thread, outline, definition.protection_domain));
  // The image's classes were compiled together.
  if (!definition.bytes_persist) TRY(check_supertypes(thread, outline));

  Class* type = TRY(create_class(thread, outline, is_privileged));
  class_statistics.defined++;
  if (digest != Digest{} && !stored) stored_classes->keep_parsed(digest, is_privileged, *type);
  if (type->is_hidden && !type->nest_host) type->nest_host = type;
  TRY(create_mirror(thread, *type, definition.protection_domain, definition.class_data));
  if (type->nest_host) type->lifetime->keep(*type->nest_host);
  if (Class& published = publish(thread, *type); &published != type) {
    // Threads race to load the bootstrap loader's classes.
    if (definition.may_lose_race && published.loader == &loader) return &published;
    return raise_constraint_violation(thread, loader, *type, published);
  }
  if (is_logged(LogTopic::class_load)) {
    log_line(LogTopic::class_load, format("{} source: {}", type->external_name(), definition.source));
  }
  if (!loader.is_bootstrap() && !type->is_hidden) {
    TRY(call(thread, LoaderObject::add_class, loader.object(), mirror_of(*type)));
  }
  if (witness) witness->class_defined(*type);
  if (observer) observer->class_loaded(thread, *type);
  return type;
}

Result<Class*> derive_rewritten_class(Thread& thread, Loader& loader, const ClassDefinition& definition) {
  if (!observer) return derive_class(thread, loader, definition);
  return observer->rewrite_class(thread, loader, definition, [&](const ClassDefinition& rewritten) {
    return derive_class(thread, loader, rewritten);
  });
}

}  // namespace

Result<ClassFile> parse_new_version(Thread& thread, const Class& type, Bytes bytes) {
  return make_file(thread, *type.lifetime, {.bytes = bytes, .name = type.name}, type.loader->is_privileged());
}

void enable_preview_features() { preview_enabled = true; }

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
