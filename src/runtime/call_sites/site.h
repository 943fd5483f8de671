// What the linkers of the known bootstrap methods share: the site, its arguments, and defining a written class.
#pragma once

#include "classfile/class_writer.h"
#include "runtime/call_sites/known_sites.h"
#include "runtime/class_versions.h"
#include "runtime/dynamic_linking.h"

namespace carafe::call_sites {

inline constexpr std::string_view object_descriptor = "Ljava/lang/Object;";
inline constexpr std::string_view string_descriptor = "Ljava/lang/String;";

// Adds a class's members. It is not called if the warm cache has the class.
using Write = FunctionRef<void(ClassWriter&)>;

struct Site {
  Thread& thread;
  Class& host;
  ClassVersion version;  // Of the host: the one whose constants the indexes mean.
  Method& caller;
  uint32_t bci;
  uint16_t index;
  std::string_view name;
  Signature type;
  IndexList arguments;

  bool has_argument(size_t position, ConstantTag tag) const {
    return position < arguments.size() && version->file.tag(arguments[position]) == tag;
  }

  // Each resolves a static argument as far as the VM would before it calls up, with the same errors.
  Result<Signature> method_type_argument(size_t position) const;
  // `member_type` gets the member's types: for a field only the result.
  Result<HandleTarget> method_handle_argument(size_t position, Signature& member_type) const;

  // Defines a hidden nestmate of the host, and links it. Null if that fails with anything but a lack of room. `facts`
  // has all that `write` knows and the host's file does not tell.
  Result<Class*> define_nestmate(std::string_view suffix, std::string_view facts, Write write) const;
  // Defines a nestmate that no program gets to see, and calls its last method.
  Linkage call_helper(std::string_view suffix, std::string_view facts, Write write) const;
  LinkedCall call_with_appendix(Method& method, Ref<Object> appendix) const;
};

// Lets a quiet thread take a step that is known to run no Java code.
class Loud {
 public:
  explicit Loud(Thread& thread) : thread_(thread), was_quiet_(std::exchange(thread.is_quiet, false)) {}
  Loud(const Loud&) = delete;
  ~Loud() { thread_.is_quiet = was_quiet_; }

 private:
  Thread& thread_;
  bool was_quiet_;
};

// A quiet thread has made sure that no interface of the class has anything to initialise.
Result<void> initialize_written(Thread& thread, Class& type);

// Whether a step that the class library would repeat has failed. Its error is dropped, unless room has run out.
Result<bool> has_failed(Thread& thread, bool is_ok);

// The last method of a hidden class of the bootstrap loader that all sites share. `write` is called at its first use.
Result<Method*> shared_method(Thread& thread, const std::string& class_name, Write write);

Linkage link_plain_lambda(const Site& site);
Linkage link_lambda_with_options(const Site& site);
Linkage link_plain_concatenation(const Site& site);
Linkage link_concatenation_by_recipe(const Site& site);
Linkage link_record_method(const Site& site);
Linkage link_type_switch(const Site& site);

}  // namespace carafe::call_sites
