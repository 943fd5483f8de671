#include "classfile/parsing/modifiers.h"

#include "classfile/class_file.h"

namespace carafe {
namespace {

bool has_all(uint16_t access, int flags) { return (access & flags) == flags; }
bool has_none(uint16_t access, int flags) { return (access & flags) == 0; }
int since_java_5(uint16_t version, int flags) { return version >= version_of_java(5) ? flags : 0; }
int strict_flag(uint16_t version) { return version < version_of_java(17) ? acc_strict : 0; }

bool has_one_visibility(uint16_t access) {
  return std::popcount(static_cast<unsigned>(access & (acc_public | acc_protected | acc_private))) <= 1;
}

}  // namespace

bool are_legal_class_modifiers(uint16_t access, uint16_t version) {
  if (has_all(access, acc_abstract | acc_final)) return false;
  if (has_none(access, acc_interface)) return has_none(access, since_java_5(version, acc_annotation));
  return has_all(access, acc_abstract) && has_none(access, since_java_5(version, acc_super | acc_enum));
}

bool are_legal_field_modifiers(uint16_t access, uint16_t version, bool in_interface) {
  if (!has_one_visibility(access) || has_all(access, acc_final | acc_volatile)) return false;
  return !in_interface || (has_all(access, acc_public | acc_static | acc_final) &&
                           has_none(access, acc_transient | since_java_5(version, acc_enum)));
}

bool are_legal_interface_method_modifiers(uint16_t access, uint16_t version) {
  if (version < version_of_java(8)) {
    int forbidden_later = acc_private | acc_protected | acc_synchronized | acc_strict;
    return has_all(access, acc_public | acc_abstract) &&
           has_none(access, acc_static | acc_final | acc_native | since_java_5(version, forbidden_later));
  }
  return !has_none(access, acc_public | acc_private) &&
         has_none(access, acc_protected | acc_final | acc_native | acc_synchronized) &&
         are_legal_class_method_modifiers(access, version, false);
}

bool are_legal_class_method_modifiers(uint16_t access, uint16_t version, bool is_constructor) {
  if (!has_one_visibility(access)) return false;
  int forbidden = acc_static | acc_final | acc_native;
  if (is_constructor) {
    return has_none(access, forbidden | acc_synchronized | acc_abstract | since_java_5(version, acc_bridge));
  }
  return has_none(access, acc_abstract) ||
         has_none(access, forbidden | acc_private | since_java_5(version, acc_synchronized | strict_flag(version)));
}

}  // namespace carafe
