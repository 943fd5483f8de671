// How the compiler names the VM's things. An id counts from one within a compilation, and a thing has just one id.
#pragma once

#include <cstdint>

namespace carafe::compiler {

enum class ClassId : uint32_t { none };
enum class MethodId : uint32_t { none };
enum class FieldId : uint32_t { none };
enum class ObjectId : uint32_t { null };

}  // namespace carafe::compiler
