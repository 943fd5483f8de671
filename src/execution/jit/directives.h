// What -XX:CompileCommand and -XX:CompileOnly ask for.
#pragma once

#include <string>
#include <vector>

#include "compiler/vm_query.h"

namespace carafe::jit {

// "java/lang/String.indexOf", "java.lang.String::index*", "*.main([Ljava/lang/String;)V", "java/lang/String".
class MethodPattern {
 public:
  explicit MethodPattern(std::string_view text);

  bool matches(std::string_view holder, std::string_view name, std::string_view descriptor) const;

 private:
  std::string holder_;
  std::string name_;
  std::string descriptor_start_;
};

// Reads the flags. Until a `quiet` command, each is echoed or, if it means nothing here, warned of.
void load_directives();

// A debugger sets this, for the methods that it watches.
inline bool (*stays_interpreted)(const Method& method) = nullptr;

bool may_compile(const Method& method);
compiler::Directive directive_for(const Method& method);
bool prints_ir(const Method& method);
bool prints_assembly(const Method& method);

}  // namespace carafe::jit
