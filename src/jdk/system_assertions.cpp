// Which classes run their assertions, by -ea, -da, -esa and -dsa.
#include "jni/entry.h"
#include "runtime/allocation.h"
#include "runtime/loader.h"
#include "runtime/strings.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

struct Directives : Object {
  JAVA_CLASS("java/lang/AssertionStatusDirectives");
  JAVA_FIELD(Ref<ObjectArray>, classes, "classes");
  JAVA_FIELD(Ref<Array>, class_enabled, "classEnabled");
  JAVA_FIELD(Ref<ObjectArray>, packages, "packages");
  JAVA_FIELD(Ref<Array>, package_enabled, "packageEnabled");
  JAVA_FIELD(bool, by_default, "deflt");
};

std::optional<bool> last_option_for(std::string_view name, bool is_package) {
  std::optional<bool> status;
  for (const AssertionOption& option : vm.assertions) {
    if (option.is_package == is_package && option.name == name) status = option.is_enabled;
  }
  return status;
}

// The most specific option decides: the class's, its package's, then those of the packages around that.
bool desires_assertions(Thread&, Class& type) {
  if (!type.has_class_file()) return false;
  std::optional<bool> status = last_option_for(dotted(type.name), false);
  for (std::string_view package = package_of(type.name); !status;) {
    status = last_option_for(dotted(package), true);
    package = package_of(package);
    if (package.empty()) break;
  }
  return status.value_or(type.loader->is_bootstrap() ? vm.asserts_in_system_classes : vm.asserts_in_user_classes);
}

Result<void> list_options(Thread& thread, Handle<Directives> directives, bool of_packages) {
  std::vector<AssertionOption> options = vm.assertions;
  std::erase_if(options, [&](const AssertionOption& option) { return option.is_package != of_packages; });
  auto count = static_cast<int32_t>(options.size());
  Rooted names{thread, TRY(allocate_object_array(thread, String::java_class.get(), count))};
  Rooted enabled{thread, TRY(allocate_primitive_array(thread, BasicType::boolean, count))};
  for (int32_t i = 0; i < count; i++) {
    Ref<String> name = TRY(make_string(thread, options[i].name));
    heap::store_element(names.get(), i, name);
    enabled.get().as<BooleanArray>()->elements()[i] = options[i].is_enabled;
  }
  if (of_packages) {
    directives->set_packages(names.get());
    directives->set_package_enabled(enabled.get());
  } else {
    directives->set_classes(names.get());
    directives->set_class_enabled(enabled.get());
  }
  return {};
}

Result<Ref<Directives>> make_directives(Thread& thread) {
  Rooted directives{thread, TRY(allocate<Directives>(thread))};
  TRY(list_options(thread, directives, /*of_packages=*/false));
  TRY(list_options(thread, directives, /*of_packages=*/true));
  directives->set_by_default(vm.asserts_in_user_classes);
  return directives.get();
}

}  // namespace

CARAFE_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass, jclass type) {
  return enter<desires_assertions>(env, type);
}

CARAFE_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass) { return enter<make_directives>(env); }

}  // namespace carafe
