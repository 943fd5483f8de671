#include "runtime/call_sites/known_sites.h"

#include "base/flags.h"
#include "base/log.h"
#include "runtime/call_sites/site.h"
#include "runtime/class_loading.h"
#include "runtime/events.h"
#include "runtime/resolution.h"

namespace carafe::call_sites {
namespace {

struct KnownBootstrap {
  std::string_view holder;
  NameAndType method;
  Linkage (*link)(const Site&);
};

#define INVOKE(name) "Ljava/lang/invoke/" name ";"
#define LOOKUP_AND_NAME "(" INVOKE("MethodHandles$Lookup") "Ljava/lang/String;"
#define CALL_SITE(more) LOOKUP_AND_NAME INVOKE("MethodType") more ")" INVOKE("CallSite")

constexpr std::string_view lambda_factory = "java/lang/invoke/LambdaMetafactory";
constexpr std::string_view concatenation_factory = "java/lang/invoke/StringConcatFactory";

constexpr KnownBootstrap known_bootstraps[] = {
    {lambda_factory,
     {"metafactory", CALL_SITE(INVOKE("MethodType") INVOKE("MethodHandle") INVOKE("MethodType"))},
     link_plain_lambda},
    {concatenation_factory,
     {"makeConcatWithConstants", CALL_SITE("Ljava/lang/String;[Ljava/lang/Object;")},
     link_concatenation_by_recipe},
    {lambda_factory, {"altMetafactory", CALL_SITE("[Ljava/lang/Object;")}, link_lambda_with_options},
    {concatenation_factory, {"makeConcat", CALL_SITE("")}, link_plain_concatenation},
    {"java/lang/runtime/ObjectMethods",
     {"bootstrap", LOOKUP_AND_NAME INVOKE("TypeDescriptor") "Ljava/lang/Class;Ljava/lang/String;[" INVOKE(
                       "MethodHandle") ")Ljava/lang/Object;"},
     link_record_method},
    {"java/lang/runtime/SwitchBootstraps", {"typeSwitch", CALL_SITE("[Ljava/lang/Object;")}, link_type_switch},
};

const KnownBootstrap* find_known(const ClassFile& file, uint16_t handle_index) {
  uint16_t member_index = file.method_handle_member_index(handle_index);
  if (file.method_handle_kind(handle_index) != ReferenceKind::invoke_static) return nullptr;
  if (file.tag(member_index) != ConstantTag::method) return nullptr;
  std::string_view holder = file.class_name(file.member_class_index(member_index));
  auto [name, descriptor] = file.member(member_index);
  for (const KnownBootstrap& known : known_bootstraps) {
    if (known.holder == holder && known.method.name == name && known.method.descriptor == descriptor) return &known;
  }
  return nullptr;
}

// A user's loader is asked for the bootstrap method's class, which can only be the JDK's.
Result<void> announce(Thread& thread, Class& host, uint16_t handle_index) {
  if (host.loader->is_built_in()) return {};
  TRY(resolve_class(thread, host, host.file.member_class_index(host.file.method_handle_member_index(handle_index))));
  return {};
}

// Often a lambda is the first to need its interface. Loading one of the JDK's runs no Java code.
void load_library_type(Thread& thread, std::string_view descriptor) {
  if (!descriptor.starts_with("Ljava/")) return;
  Loud loud(thread);
  if (!try_load_class(thread, Loader::bootstrap(), class_name_of(descriptor)).ok()) thread.take_exception();
}

}  // namespace

Linkage link_known_site(Thread& thread, Method& caller, uint32_t bci, uint16_t index) {
  Class& host = *caller.holder;
  ClassVersion version(host);
  if (!flags.link_call_sites || has_security_manager()) return {std::nullopt};
  BootstrapMethod bootstrap = host.file.bootstrap_method(index);
  const KnownBootstrap* known = find_known(host.file, bootstrap.method_handle_index);
  if (!known) return {std::nullopt};
  TRY(thread.check_stack());
  auto [name, descriptor] = host.file.member(index);
  if (thread.is_quiet) {
    if (observer || is_logged(LogTopic::class_load)) return {std::nullopt};
    load_library_type(thread, result_of(descriptor));
  }
  TRY(announce(thread, *version, bootstrap.method_handle_index));
  return known->link({.thread = thread,
                      .host = newest_version(host),
                      .version = version,
                      .caller = caller,
                      .bci = bci,
                      .index = index,
                      .name = name,
                      .type = TRY(load_signature(thread, host, descriptor)),
                      .arguments = bootstrap.arguments});
}

}  // namespace carafe::call_sites
