// RedefineClasses and RetransformClasses.
#include "runtime/vm.h"
#include "tooling/jvmti/class_file_hook.h"
#include "tooling/jvmti/classes.h"
#include "tooling/jvmti/functions.h"
#include "tooling/redefinition/redefinition.h"

namespace carafe::jvmti {
namespace {

jvmtiError find_modifiable(jclass handle, Class*& type) {
  Ref<Object> mirror = resolve_handle(handle);
  if (!ClassMirror::java_class.has_instance(mirror)) return JVMTI_ERROR_INVALID_CLASS;
  type = mirror.as<ClassMirror>()->mirrored;
  return is_modifiable(*type) ? ok : JVMTI_ERROR_UNMODIFIABLE_CLASS;
}

jvmtiError redefine_or_warn(Thread& thread, std::span<redefinition::NewClassFile> batch, bool is_retransformation) {
  std::optional<redefinition::Refusal> refusal = transform_and_redefine(thread, batch, is_retransformation);
  // The error's number is all that an agent learns.
  if (refusal) warn(refusal->reason);
  return refusal ? refusal->error : ok;
}

jvmtiError redefine(Call call, jint count, const jvmtiClassDefinition& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<redefinition::NewClassFile> batch;
  for (const jvmtiClassDefinition& definition : std::span(&first, count)) {
    TRY_JVMTI(find_modifiable(definition.klass, batch.emplace_back().type));
    if (!definition.class_bytes) return JVMTI_ERROR_NULL_POINTER;
    if (definition.class_byte_count <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    batch.back().bytes = {definition.class_bytes, static_cast<size_t>(definition.class_byte_count)};
  }
  return redefine_or_warn(call.thread, batch, false);
}

jvmtiError retransform(Call call, jint count, const jclass& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<redefinition::NewClassFile> batch;
  std::vector<std::vector<uint8_t>> bases;
  for (jclass handle : std::span(&first, count)) {
    TRY_JVMTI(find_modifiable(handle, batch.emplace_back().type));
    batch.back().bytes = bases.emplace_back(base_bytes_of(*batch.back().type));
  }
  return redefine_or_warn(call.thread, batch, true);
}

}  // namespace

void add_redefinition_functions(Table& table) {
  table.RedefineClasses = entry<redefine, live, Can::redefine_classes>;
  table.RetransformClasses = entry<retransform, live, Can::retransform_classes>;
}

}  // namespace carafe::jvmti
