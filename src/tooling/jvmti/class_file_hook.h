// The class file load hook: each agent in turn may replace a class's bytes.
//
// Those that cannot retransform come first, and what they leave is the class's *base*, from which every later
// retransformation starts.
#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "runtime/class_loading.h"
#include "tooling/redefinition/redefinition.h"

namespace carafe::jvmti {

Result<Class*> define_transformed(Thread& thread, Loader& loader, const ClassDefinition& definition,
                                  FunctionRef<Result<Class*>(const ClassDefinition&)> define);

// The batch is left with bytes that are gone.
std::optional<redefinition::Refusal> transform_and_redefine(Thread& thread, std::span<redefinition::NewClassFile> batch,
                                                            bool is_retransformation);

// With -XX:+WatchClasses: whether an agent has put other bytes in place of these.
bool was_replaced(Bytes bytes);

// What a retransformation of the class starts from.
std::vector<uint8_t> base_bytes_of(const Class& type);

}  // namespace carafe::jvmti
