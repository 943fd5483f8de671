#include "execution/jit/constancy.h"

#include <algorithm>
#include <mutex>

#include "base/hash_map.h"
#include "classfile/instruction.h"
#include "runtime/boxing.h"
#include "runtime/lifetime.h"
#include "runtime/loader.h"

namespace carafe::jit {
namespace {

// How the names of the JDK's classes start whose final fields nothing tampers with.
constexpr std::string_view trusted_prefixes[] = {"java/lang/invoke/",
                                                 "sun/invoke/",
                                                 "jdk/internal/foreign/",
                                                 "jdk/internal/reflect/",
                                                 "java/util/concurrent/atomic/Atomic",
                                                 "jdk/incubator/vector/",
                                                 "jdk/internal/vm/vector/"};
constexpr std::string_view trusted_classes[] = {"java/lang/String", "java/lang/Class", "java/lang/Enum"};

bool writes_static_final(const Class& type, const Method& method) {
  if (!method.has_code() || method.is_class_initializer()) return false;
  for (Instruction instruction : Instructions(method.code().instructions())) {
    if (instruction.code() != Bytecode::putstatic) continue;
    NameAndType member = type.file.member(instruction.constant_index());
    const Field* field = type.find_declared_field(member.name, member.descriptor);
    if (field && field->is_final()) return true;
  }
  return false;
}

// Before Java 9, any method of a class might write its final fields.
bool rewrites_static_finals(const Class& type) {
  if (type.file.major_version >= version_of_java(9)) return false;
  static std::mutex mutex;
  static auto& answers = *new HashMap<const Class*, bool>;
  std::scoped_lock lock(mutex);
  if (auto found = answers.find(&type); found != answers.end()) return found->second;
  type.lifetime->when_unloaded([&type] {
    std::scoped_lock ending(mutex);
    answers.erase(&type);
  });
  return answers[&type] =
             std::ranges::any_of(type.methods, [&](const Method& method) { return writes_static_final(type, method); });
}

}  // namespace

// JDK 17 does not yet say so of reflection's fields. Where threads race to set an accessor, any of them will do.
bool is_stable(const Field& field) {
  if (field.has_hint(hint_stable)) return true;
  if (field.is_static() || field.type != BasicType::reference || !field.holder->loader->is_bootstrap()) return false;
  const std::string_view holder = field.holder->name;
  if (holder.starts_with("jdk/internal/reflect/Delegating")) return field.name() == "delegate";
  return holder.starts_with("java/lang/reflect/") && (field.name() == "clazz" || field.name().ends_with("Accessor"));
}

bool is_provisional(const Class& value) { return value.name.starts_with("jdk/internal/reflect/Native"); }

bool is_truly_final(const Field& field) {
  if (!field.is_final()) return false;
  const Class& holder = *field.holder;
  if (field.is_static()) {
    // System.setOut() and its like write these.
    bool is_stream = holder.name == "java/lang/System" && field.descriptor().starts_with("Ljava/io/");
    return !is_stream && holder.is_initialized() && !rewrites_static_finals(holder);
  }
  if (field.is_trusted_final()) return true;
  return holder.loader->is_bootstrap() &&
         (boxed_type(holder) != BasicType::reference || std::ranges::count(trusted_classes, holder.name) != 0 ||
          std::ranges::any_of(trusted_prefixes,
                              [&](std::string_view prefix) { return holder.name.starts_with(prefix); }));
}

}  // namespace carafe::jit
