#include "runtime/code_source.h"

#include "runtime/core_classes.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

struct ProtectionDomain : Object {
  JAVA_CLASS("java/security/ProtectionDomain");
  JAVA_FIELD(Ref<Object>, source, "codesource");
};

struct CodeSource : Object {
  JAVA_CLASS("java/security/CodeSource");
  JAVA_FIELD(Ref<String>, location, "locationNoFragString");
};

}  // namespace

std::string code_source_of(const Class& type) {
  auto domain = type.mirror->protection_domain().as<ProtectionDomain>();
  Ref<String> location = domain && domain->source() ? domain->source().as<CodeSource>()->location() : nullptr;
  return location ? to_modified_utf8(location) : "";
}

}  // namespace carafe
