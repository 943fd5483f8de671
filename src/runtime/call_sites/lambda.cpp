// Reads a lambda's site, decides whether the VM can link it, and does.
#include "runtime/call_sites/lambda.h"

#include <algorithm>

#include "runtime/access.h"
#include "runtime/allocation.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/method_handles.h"
#include "runtime/release.h"
#include "runtime/resolution.h"
#include "runtime/vm.h"

namespace carafe::call_sites {
namespace {

struct Serializable : Object {
  JAVA_CLASS("java/io/Serializable");
};

struct FactoryError : InternalError {
  JAVA_METHOD(init_with_cause, "<init>", "(Ljava/lang/Throwable;)V");
};

constexpr size_t plain_argument_count = 3;
// Of altMetafactory.
enum Option : uint8_t { serializable = 1, with_markers = 2, with_bridges = 4 };

// These make the factory dump its classes, or initialise them later.
bool is_factory_configured() {
  static bool is_configured = std::ranges::any_of(vm.properties, [](const SystemProperty& property) {
    return property.key.starts_with("jdk.internal.lambda.") ||
           property.key.starts_with("jdk.invoke.LambdaMetafactory.");
  });
  return is_configured;
}

// A method handle needs the types of its method to mean the same to the method's own class, whose loader is asked.
Result<bool> is_seen_alike(Thread& thread, Class& type, Loader& loader) {
  Class& element = type.innermost_element();
  if (element.is_primitive() || element.loader == &loader) return true;
  if (element.loader->is_bootstrap() && element.name.starts_with("java/")) return true;
  if (loader.is_bootstrap()) return false;
  Result<Class*> seen = try_load_class(thread, loader, element.name);
  return !TRY(has_failed(thread, seen.ok())) && seen.value() == &element;
}

// Whether another class in the host's nest can call the target with an ordinary instruction.
bool is_plainly_callable(const HandleTarget& target, Class& host) {
  if (!target.method || target.referenced->is_array() || is_signature_polymorphic(*target.method)) return false;
  Class& holder = *target.method->holder;
  if (target.kind == ReferenceKind::invoke_special) {
    return target.referenced == &host && &holder == &host && target.method->is_private();
  }
  return can_access_class(host, holder) && (!target.method->is_protected() || is_same_package(host, holder));
}

Result<bool> read_target(Lambda& lambda) {
  const Site& site = lambda.site;
  Signature& type = lambda.implementation;
  lambda.target = TRY(site.method_handle_argument(1, type));
  if (!is_plainly_callable(lambda.target, site.host)) return false;
  if (TRY(has_failed(site.thread, link_class(site.thread, *lambda.target.referenced).ok()))) return false;
  Loader& loader = *lambda.target.method->holder->loader;
  if (!TRY(is_seen_alike(site.thread, *type.result, loader))) return false;
  for (Class* parameter : type.parameters) {
    if (!TRY(is_seen_alike(site.thread, *parameter, loader))) return false;
  }
  if (lambda.has_receiver()) type.parameters.insert(type.parameters.begin(), lambda.target.referenced);
  if (lambda.constructs()) type.result = lambda.target.referenced;
  return true;
}

// Each reader gives false for arguments that it leaves to the factory.
Result<bool> read_plain_arguments(Lambda& lambda) {
  const Site& site = lambda.site;
  // A hidden host's methods cannot be named.
  if (site.host.is_hidden || is_factory_configured() || !site.has_argument(0, ConstantTag::method_type) ||
      !site.has_argument(1, ConstantTag::method_handle) || !site.has_argument(2, ConstantTag::method_type)) {
    return false;
  }
  lambda.interfaces = {site.type.result};
  lambda.methods.push_back(TRY(site.method_type_argument(0)));
  if (!TRY(read_target(lambda))) return false;
  lambda.dynamic = TRY(site.method_type_argument(2));
  return true;
}

// A count, and then as many constants of one kind.
Result<bool> read_list(const Site& site, size_t& position, ConstantTag tag, FunctionRef<Result<void>()> read) {
  if (!site.has_argument(position, ConstantTag::integer)) return false;
  for (uint32_t count = site.version->file.bits32(site.arguments[position++]); count > 0; count--, position++) {
    if (!site.has_argument(position, tag)) return false;
    TRY(read());
  }
  return true;
}

Result<bool> read_options(Lambda& lambda) {
  const Site& site = lambda.site;
  size_t position = plain_argument_count;
  constexpr size_t most_arguments = 100;
  if (!site.has_argument(position, ConstantTag::integer) || site.arguments.size() > most_arguments) return false;
  uint32_t options = site.version->file.bits32(site.arguments[position++]);
  auto read_marker = [&]() -> Result<void> {
    Class* marker = TRY(resolve_class(site.thread, *site.version, site.arguments[position]));
    if (std::ranges::count(lambda.interfaces, marker) == 0) lambda.interfaces.push_back(marker);
    return {};
  };
  auto read_bridge = [&]() -> Result<void> {
    lambda.methods.push_back(TRY(site.method_type_argument(position)));
    return {};
  };
  if ((options & with_markers) != 0 && !TRY(read_list(site, position, ConstantTag::class_, read_marker))) return false;
  if ((options & with_bridges) != 0 && !TRY(read_list(site, position, ConstantTag::method_type, read_bridge)))
    return false;
  lambda.is_serializable = (options & serializable) != 0;
  if (lambda.is_serializable && !lambda.has_serializable_interface()) {
    lambda.interfaces.push_back(TRY(Serializable::java_class.load(site.thread)));
  }
  return position == site.arguments.size();
}

bool is_ordinary(const Lambda& lambda) {
  // Method handles take fewer arguments than methods do.
  constexpr int most_slots = 250;
  if (parameter_slots(lambda.implementation.descriptor) > most_slots) return false;
  if (lambda.site.name.starts_with('<') || lambda.site.name == "finalize") return false;
  // The serial form of a method that is inherited from or by an interface depends on how it is dispatched.
  Class& holder = *lambda.target.method->holder;
  Class& referenced = *lambda.target.referenced;
  return !lambda.is_serializable || &holder == &referenced || !(holder.is_interface() || referenced.is_interface());
}

// Whether initialising a class that implements the interface would do nothing for it.
bool is_inert(const Class& interface) {
  auto has_nothing_to_do = [](const Class& type) {
    return !type.declares_default_methods || type.is_initialized() ||
           (type.fields.empty() && !type.find_declared_method("<clinit>", "()V"));
  };
  return has_nothing_to_do(interface) &&
         std::ranges::all_of(std::span(interface.secondaries, interface.secondary_count),
                             [&](SecondarySuper super) { return has_nothing_to_do(class_at(super.class_index)); });
}

Result<bool> can_be_made_unseen(const Lambda& lambda) {
  for (Class* interface : lambda.interfaces) {
    if (!is_inert(*interface)) return false;
    TRY(link_class(lambda.site.thread, *interface));
  }
  return true;
}

// The factory wraps what the initialisers of the interfaces throw.
Result<void> initialize_lambda_class(Thread& thread, Class& type) {
  if (initialize_written(thread, type).ok()) return {};
  Rooted<Throwable> cause{thread, thread.take_exception()};
  return thread.raise(TRY(construct(thread, FactoryError::init_with_cause, cause)));
}

// A site that captures nothing gives its appendix.
Result<Method*> identity_method(Thread& thread) {
  return shared_method(thread, "java/lang/invoke/ConstantSite", [](ClassWriter& writer) {
    CodeWriter code(writer, 1, 1);
    code.load(BasicType::reference, 0);
    code.return_value(BasicType::reference);
    writer.add_method(acc_static, {"get", "(Ljava/lang/Object;)Ljava/lang/Object;"}, code, injected_annotation);
  });
}

Linkage link(const Lambda& lambda) {
  const Site& site = lambda.site;
  if (!is_ordinary(lambda) || !TRY(has_valid_types(lambda))) return {std::nullopt};
  if (site.thread.is_quiet && !TRY(can_be_made_unseen(lambda))) return {std::nullopt};
  // Where the factory has a counter, the constant's index makes a name that does not depend on the order of linking.
  std::string suffix = jdk_has(Change::unnumbered_lambdas) ? "$$Lambda" : format("$$Lambda${}", site.index);
  Class* type = TRY(site.define_nestmate(suffix, facts_beyond_host(lambda),
                                         [&](ClassWriter& writer) { write_lambda_class(lambda, writer); }));
  if (!type) return {std::nullopt};
  TRY(initialize_lambda_class(site.thread, *type));
  if (lambda.capture_count() != 0) return {LinkedCall{.method = &type->methods.back(), .dispatch = Dispatch::static_}};
  Method* identity = TRY(identity_method(site.thread));
  return {site.call_with_appendix(*identity, TRY(allocate_instance(site.thread, *type)))};
}

}  // namespace

bool Lambda::has_serializable_interface() const {
  Class* marker = Serializable::java_class.if_loaded();
  return marker && std::ranges::any_of(interfaces, [&](const Class* type) { return type->is_subtype_of(*marker); });
}

Linkage link_plain_lambda(const Site& site) {
  Lambda lambda{.site = site};
  if (site.arguments.size() != plain_argument_count || !TRY(read_plain_arguments(lambda))) return {std::nullopt};
  return link(lambda);
}

Linkage link_lambda_with_options(const Site& site) {
  Lambda lambda{.site = site};
  if (!TRY(read_plain_arguments(lambda)) || !TRY(read_options(lambda))) return {std::nullopt};
  return link(lambda);
}

}  // namespace carafe::call_sites
