#include "jdk/stand_ins.h"

#include "jni/entry.h"
#include "runtime/call_sites/stand_ins.h"
#include "warm/classes/stored_forms.h"

namespace carafe {
namespace {

jobject form_code(JNIEnv* env, jclass, jobject form, jobject type) {
  return enter<generate_customized_code>(env, form, type);
}

jobject species_file(JNIEnv* env, jclass, jobject factory, jobject name, jobject species) {
  return enter<generate_concrete_species_code_file>(env, factory, name, species);
}

}  // namespace

void offer_stored_forms() {
  static const call_sites::StandIn stand_ins[] = {
      {"java/lang/invoke/InvokerBytecodeGenerator", "generateCustomizedCode", reinterpret_cast<void*>(form_code)},
      {"java/lang/invoke/ClassSpecializer$Factory", "generateConcreteSpeciesCodeFile",
       reinterpret_cast<void*>(species_file)}};
  if (may_use_stored_forms()) call_sites::offer_stand_ins(stand_ins);
}

}  // namespace carafe
