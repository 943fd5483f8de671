// The class file load hook: each agent in turn may replace a class's bytes.
//
// Those that cannot retransform come first, and what they leave is the class's *base*, from which every later
// retransformation starts.
#pragma once

#include "base/function_ref.h"
#include "runtime/class_loading.h"

namespace carafe::jvmti {

class Transformation {
 public:
  // The bytes must outlive this.
  explicit Transformation(Bytes bytes) : bytes_(bytes), base_(bytes) {}

  // `redefined` is null for a class that is being loaded.
  void run(Thread& thread, Loader& loader, std::string_view name, Handle<Object> domain, Class* redefined,
           bool is_retransformation);
  Bytes bytes() const { return bytes_; }
  bool has_changed() const { return !replacements_.empty(); }
  // The class now has these bytes. May run Java code.
  void finish(Thread& thread, Class& type) const;

 private:
  Bytes bytes_;
  Bytes base_;
  std::vector<std::vector<uint8_t>> replacements_;
};

Result<Class*> define_transformed(Thread& thread, Loader& loader, const ClassDefinition& definition,
                                  FunctionRef<Result<Class*>(const ClassDefinition&)> define);

// What a retransformation of the class starts from.
std::vector<uint8_t> base_bytes_of(const Class& type);

}  // namespace carafe::jvmti
