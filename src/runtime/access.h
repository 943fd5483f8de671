// Access control (JVMS 5.4.4), and nests.
#pragma once

#include "runtime/thread.h"

namespace carafe {

bool is_same_package(const Class& first, const Class& second);
// The accessors that reflection generates extend a class that exempts them from verification and access checks.
bool is_magic_accessor(const Class& type);
bool can_access_class(Class& accessor, Class& target);
Result<void> check_class_access(Thread& thread, Class& accessor, Class& target);
// Why a public class is out of reach, in the terms of modules.
std::string explain_module_denial(Class& accessor, Class& target);

// `referenced` is the class through which the member was named.
Result<bool> can_access_member(Thread& thread, Class& accessor, Class& referenced, Class& holder, uint16_t access);

// A class whose host cannot be loaded or does not list it is its own host. Only a VirtualMachineError is thrown.
Result<Class*> nest_host_of(Thread& thread, Class& type);
// What was wrong with the nest hosts of the two, for a message; empty if nothing.
std::string explain_nest_errors(Class& first, Class& second);

// "interface", "abstract class" or "class".
std::string_view kind_name(const Class& type);

// "java.lang.String is in module java.base of loader 'bootstrap'"
std::string describe_origin(Class& type, bool with_parent_loader = false);
// The same for two classes, in one phrase if they share a module.
std::string describe_origins(Class& first, Class& second, bool with_parent_loader = false);

}  // namespace carafe
