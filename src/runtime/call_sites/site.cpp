#include "runtime/call_sites/site.h"

#include "base/hash_map.h"
#include "runtime/access.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/resolution.h"

namespace carafe::call_sites {
namespace {

Result<Class*> define_written(Thread& thread, Loader& loader, const ClassWriter& writer, ClassDefinition definition) {
  std::string bytes = writer.finish();
  definition.bytes = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  definition.is_hidden = true;
  // Linking ahead changes the order of definitions, which must not show in any class's name.
  definition.hidden_number = member_key(definition.name, bytes) | (uint64_t{1} << 32);
  definition.is_privileged = true;
  Class* type = TRY(define_class(thread, loader, definition));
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

void Site::sign(ClassWriter& writer) const {
  writer.utf8(host.name);
  writer.integer(caller.info->key);
  writer.integer(bci);
}

Result<Class*> Site::define_nestmate(const ClassWriter& writer, std::string_view suffix) const {
  std::string class_name = std::string(host.name).append(suffix);
  std::string source = host.external_name();
  Class* nest_host = TRY(nest_host_of(thread, host));
  Rooted<Object> domain{thread, host.mirror->protection_domain()};
  Result<Class*> defined =
      define_written(thread, *host.loader, writer,
                     {.name = class_name, .source = source, .protection_domain = domain, .nest_host = nest_host});
  if (TRY(has_failed(thread, defined.ok()))) return nullptr;
  return defined;
}

Linkage Site::call_helper(const ClassWriter& writer, std::string_view suffix) const {
  Class* type = TRY(define_nestmate(writer, suffix));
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

Result<Method*> shared_method(Thread& thread, const std::string& class_name, FunctionRef<void(ClassWriter&)> write) {
  static std::mutex mutex;
  static auto& methods = *new HashMap<std::string, Method*>;
  {
    std::scoped_lock lock(mutex);
    if (auto found = methods.find(class_name); found != methods.end()) return found->second;
  }
  ClassWriter writer(written_class_access);
  write(writer);
  Class* type = TRY(define_written(thread, Loader::bootstrap(), writer, {.name = class_name, .source = "Carafe"}));
  TRY(initialize_written(thread, *type));
  std::scoped_lock lock(mutex);
  return methods.try_emplace(class_name, &type->methods.back()).first->second;
}

}  // namespace carafe::call_sites
