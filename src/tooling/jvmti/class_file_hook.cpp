#include "tooling/jvmti/class_file_hook.h"

#include <deque>

#include <algorithm>

#include "base/digest.h"
#include "base/flags.h"
#include "base/hash_map.h"
#include "runtime/calls.h"
#include "runtime/lifetime.h"
#include "runtime/modules.h"
#include "tooling/jvmti/events.h"

namespace carafe::jvmti {
namespace {

struct Modules : Object {
  JAVA_CLASS("jdk/internal/module/Modules");
  JAVA_METHOD(transformed_by_agent, "transformedByAgent", "(Ljava/lang/Module;)V");
};

// Of the classes whose base is not their class file. Guarded by state_mutex().
HashMap<const Class*, std::vector<uint8_t>>& bases() {
  static HashMap<const Class*, std::vector<uint8_t>> table;
  return table;
}

// Guarded by state_mutex().
HashSet<uint64_t>& replaced_digests() {
  static HashSet<uint64_t> digests;
  return digests;
}

void note_replaced(Bytes bytes) {
  if (!flags.watch_classes) return;
  std::scoped_lock lock(state_mutex());
  replaced_digests().insert(digest_of(bytes).low);
}

// What an agent adds to a class calls the agent's own classes, which are in unnamed modules.
void let_read_agents(Thread& thread, const Module& module) {
  static thread_local bool is_adding = false;
  if (!module.is_named() || stage < Stage::start || std::exchange(is_adding, true)) return;
  if (!call(thread, Modules::transformed_by_agent, Handle<ModuleObject>::of_root(*module.object)).ok()) {
    thread.take_exception();
  }
  is_adding = false;
}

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

void Transformation::run(Thread& thread, Loader& loader, std::string_view name, Handle<Object> domain, Class* redefined,
                         bool is_retransformation) {
  Posting posting(thread);
  std::string terminated_name(name);
  auto offer = [&](Environment& environment) {
    if (environment.phase() == JVMTI_PHASE_PRIMORDIAL && !environment.can(Can::early_class_hook_events)) return;
    jint length = 0;
    unsigned char* replacement = nullptr;
    posting.post_to(environment, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, redefined ? posting.local(*redefined) : nullptr,
                    posting.local(loader.object().get()), name.empty() ? nullptr : terminated_name.c_str(),
                    posting.local(domain.get()), static_cast<jint>(bytes_.size()), bytes_.data(), &length,
                    &replacement);
    if (!replacement) return;
    bytes_ = replacements_.emplace_back(replacement, replacement + std::max(length, 0));
    std::free(replacement);
  };
  for_each_environment([&](Environment& environment) {
    if (!environment.can(Can::retransform_classes) && !is_retransformation) offer(environment);
  });
  base_ = bytes_;
  for_each_environment([&](Environment& environment) {
    if (environment.can(Can::retransform_classes)) offer(environment);
  });
}

void Transformation::finish(Thread& thread, Class& type) const {
  {
    std::scoped_lock lock(state_mutex());
    if (base_.data() == bytes_.data()) {
      bases().erase(&type);
    } else {
      if (!bases().contains(&type)) type.lifetime->when_unloaded([&type] { bases().erase(&type); });
      bases()[&type].assign(base_.begin(), base_.end());
    }
  }
  if (has_changed()) let_read_agents(thread, *type.package->module);
}

}  // namespace

std::optional<redefinition::Refusal> transform_and_redefine(Thread& thread, std::span<redefinition::NewClassFile> batch,
                                                            bool is_retransformation) {
  std::deque<Transformation> transformations;
  for (auto& [type, bytes] : batch) {
    note_replaced(type->file.bytes);
    Transformation& transformation = transformations.emplace_back(bytes);
    Rooted<Object> domain{thread, type->mirror->protection_domain()};
    transformation.run(thread, *type->loader, type->name, domain, type, is_retransformation);
    bytes = transformation.bytes();
  }
  if (std::optional<redefinition::Refusal> refusal = redefinition::redefine_classes(thread, batch)) return refusal;
  for (size_t i = 0; i < batch.size(); i++) transformations[i].finish(thread, *batch[i].type);
  return std::nullopt;
}

Result<Class*> define_transformed(Thread& thread, Loader& loader, const ClassDefinition& definition,
                                  FunctionRef<Result<Class*>(const ClassDefinition&)> define) {
  Transformation transformation(definition.bytes);
  transformation.run(thread, loader, definition.name, definition.protection_domain, nullptr, false);
  if (!transformation.has_changed()) return define(definition);
  note_replaced(definition.bytes);
  ClassDefinition changed = definition;
  changed.bytes = transformation.bytes();
  changed.bytes_persist = false;
  Class* type = TRY(define(changed));
  transformation.finish(thread, *type);
  return type;
}

bool was_replaced(Bytes bytes) {
  std::scoped_lock lock(state_mutex());
  return replaced_digests().contains(digest_of(bytes).low);
}

std::vector<uint8_t> base_bytes_of(const Class& type) {
  std::scoped_lock lock(state_mutex());
  auto found = bases().find(&type);
  return found != bases().end() ? found->second : std::vector(type.file.bytes.begin(), type.file.bytes.end());
}

}  // namespace carafe::jvmti
