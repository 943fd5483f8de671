// The classes that java.lang.invoke generates, ready-made: the code of LambdaForms, and the species of bound handles.
//
// Only training stores them. The generator loads classes and draws identity hashes, so a run that skipped it on the
// word of the user's cache would differ from the run before.
#pragma once

#include "runtime/core_classes.h"
#include "runtime/thread.h"

namespace carafe {

// False if an option configures the generator, or would notice that it does not run.
bool may_use_stored_forms();

// Each gives what the library's method of that name would, and calls it if nothing is stored.
Result<Ref<MemberName>> generate_customized_code(Thread& thread, Handle<LambdaForm> form, Handle<MethodType> type);
Result<Ref<ByteArray>> generate_concrete_species_code_file(Thread& thread, Handle<Object> factory, Handle<String> name,
                                                           Handle<Object> species);

}  // namespace carafe
