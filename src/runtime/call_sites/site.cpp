#include "runtime/call_sites/site.h"

#include "base/hash_map.h"
#include "runtime/access.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/resolution.h"
#include "runtime/stored_classes.h"

namespace carafe::call_sites {
namespace {

// The class's name, its host's file and `facts` decide its bytes.
Result<Class*> define_written(Thread& thread, Class* host, ClassDefinition definition, const std::string& facts,
                              Write write) {
  const Digest recipe = stored_classes ? stored_classes->recipe(host, std::string(definition.name) + facts) : Digest{};
  const std::optional<ClassFile> stored = stored_classes ? stored_classes->find_written(recipe) : std::nullopt;
  std::string written;
  if (stored) {
    definition.bytes = stored->bytes;
    definition.parsed = &*stored;
  } else {
    ClassWriter writer(acc_final | acc_super | acc_synthetic);
    write(writer);
    written = writer.finish();
    definition.bytes = {reinterpret_cast<const uint8_t*>(written.data()), written.size()};
  }
  definition.is_hidden = true;
  // Linking ahead changes the order of definitions, which must not show in any class's name.
  definition.hidden_number = member_key(definition.name, facts) | (uint64_t{1} << 32);
  definition.is_privileged = true;
  Class* type = TRY(define_class(thread, host ? *host->loader : Loader::bootstrap(), definition));
  if (stored_classes && !stored) stored_classes->keep_written(recipe, host, *type);
  type->file.hints |= hint_injected;
  TRY(link_class(thread, *type));
  return type;
}

// The host's loader would not have been asked for the library's classes that the code calls.
Result<void> preset_library_classes(Thread& thread, Class& type) {
  for (uint16_t index = ClassWriter::this_class + 1; index < type.file.constant_count(); index++) {
    if (type.file.tag(index) != ConstantTag::class_ || !type.file.class_name(index).starts_with("java/")) continue;
    Loader& loader = type.loader->is_privileged() ? *type.loader : Loader::bootstrap();
    preset_class(type, index, *TRY(load_class(thread, loader, type.file.class_name(index))));
  }
  return {};
}

}  // namespace

Result<Signature> Site::method_type_argument(size_t position) const {
  Signature signature;
  TRY(resolve_partly(thread, *version, arguments[position], [&]() -> Result<void> {
    signature = TRY(load_signature(thread, host, version->file.method_type_descriptor(arguments[position])));
    return {};
  }));
  return signature;
}

Result<HandleTarget> Site::method_handle_argument(size_t position, Signature& member_type) const {
  HandleTarget target{};
  TRY(resolve_partly(thread, *version, arguments[position], [&]() -> Result<void> {
    target = TRY(look_up_handle_target(thread, *version, arguments[position]));
    std::string_view descriptor =
        version->file.member(version->file.method_handle_member_index(arguments[position])).descriptor;
    if (target.method) {
      member_type = TRY(load_signature(thread, host, descriptor));
    } else {
      member_type = {.descriptor = descriptor, .result = TRY(load_accessible_type(thread, host, descriptor))};
    }
    return {};
  }));
  return target;
}

Result<Class*> Site::define_nestmate(std::string_view suffix, std::string_view facts, Write write) const {
  std::string class_name = std::string(host.name).append(suffix);
  std::string source = host.external_name();
  Class* nest_host = TRY(nest_host_of(thread, host));
  Rooted<Object> domain{thread, host.mirror->protection_domain()};
  // The class's bytes differ from those of every other site, so that its digest names it alone.
  auto sign_and_write = [&](ClassWriter& writer) {
    writer.utf8(host.name);
    writer.integer(caller.info->key);
    writer.integer(bci);
    write(writer);
  };
  Result<Class*> defined = define_written(
      thread, &*version, {.name = class_name, .source = source, .protection_domain = domain, .nest_host = nest_host},
      format(";{};{};{};{}", index, caller.info->key, bci, facts), sign_and_write);
  if (TRY(has_failed(thread, defined.ok()))) return nullptr;
  return defined;
}

Linkage Site::call_helper(std::string_view suffix, std::string_view facts, Write write) const {
  Class* type = TRY(define_nestmate(suffix, facts, write));
  if (!type) return {std::nullopt};
  TRY(preset_library_classes(thread, *type));
  TRY(initialize_written(thread, *type));
  return {LinkedCall{.method = &type->methods.back(), .dispatch = Dispatch::static_}};
}

LinkedCall Site::call_with_appendix(Method& method, Ref<Object> appendix) const {
  return {.method = &method, .appendix = &host.lifetime->add_root(appendix), .dispatch = Dispatch::static_};
}

Result<void> initialize_written(Thread& thread, Class& type) {
  Loud loud(thread);
  return initialize_class(thread, type);
}

Result<bool> has_failed(Thread& thread, bool is_ok) {
  if (is_ok) return false;
  if (thread.has_pending<VirtualMachineError>()) return Thrown{};
  thread.take_exception();
  return true;
}

Result<Method*> shared_method(Thread& thread, const std::string& class_name, Write write) {
  static std::mutex mutex;
  static auto& methods = *new HashMap<std::string, Method*>;
  {
    std::scoped_lock lock(mutex);
    if (auto found = methods.find(class_name); found != methods.end()) return found->second;
  }
  Class* type = TRY(define_written(thread, nullptr, {.name = class_name, .source = "Carafe"}, "", write));
  TRY(initialize_written(thread, *type));
  std::scoped_lock lock(mutex);
  return methods.try_emplace(class_name, &type->methods.back()).first->second;
}

}  // namespace carafe::call_sites
