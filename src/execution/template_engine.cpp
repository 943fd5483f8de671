// The engine that runs generated code: the template interpreter, and what the tiering policy compiles.
#include "base/flags.h"
#include "execution/class_references.h"
#include "execution/engines.h"
#include "execution/entries.h"
#include "execution/generated_code.h"
#include "execution/jit/thresholds.h"
#include "execution/jit/tiering.h"
#include "execution/parked_frames.h"
#include "execution/stack_walk.h"
#include "runtime/allocation.h"

namespace carafe {

Routines routines;

namespace {

class TemplateEngine final : public Engine {
 public:
  void link(Method& method) override { unlink_entries(method); }

  Result<Value> call(Thread& thread, Method& method, std::span<const Value> argument_slots) override {
    if (is_object_constructor(method)) {
      TRY(register_finalizer(thread, argument_slots[0].as<Ref<Object>>()));
      return Value{0};
    }
    RawResult result = routines.call_java(thread, method, argument_slots.data(), argument_slots.size());
    if (thread.pending_exception) return Thrown{};
    bool is_floating = method.result_type == BasicType::float_ || method.result_type == BasicType::double_;
    return Value{is_floating ? std::bit_cast<uint64_t>(result.floating) : result.general};
  }

  void walk_frames(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit) override {
    walk_java_frames(FrameWalker{thread}, thread.locks.top, visit);
  }
  Ref<Object> reference_local(Thread& thread, size_t depth, uint16_t index) override {
    return find_reference_local(thread, depth, index);
  }
  void visit_frame_roots(Thread& thread, RootVisitor& visitor) override { visit_stack_roots(thread, visitor); }
  void visit_running_lifetimes(Thread& thread, FunctionRef<void(Lifetime&)> visit) override {
    for (FrameWalker walker{thread}; !walker.is_done(); walker.advance()) for_each_lifetime_of(walker.frame(), visit);
  }

  bool has_continuations() override { return true; }
  bool has_native_frames(Thread& thread, const ContinuationEntry& entry) override {
    return has_entry_frames(thread, entry);
  }
  Result<Pinning> unmount(Thread& thread) override { return park_frames(thread); }
  void walk_parked_frames(Ref<StackChunk> chunk, ParkedMonitors& monitors, FrameVisitor visit) override {
    walk_chunk(chunk, monitors, visit);
  }

  void visit_code_roots(RootVisitor& visitor) override { jit::visit_code_roots(visitor); }
  void class_added(Thread& thread, Class& type) override { jit::class_added(thread, type); }
  void classes_unloaded() override { jit::classes_unloaded(); }
  void forget_unloaded_indexes() override { clear_caches_of_unloaded_classes(); }
  void call_site_changed(Thread& thread, Handle<CallSite> site) override { jit::call_site_changed(thread, site); }
  Result<void> start(Thread& thread) override { return jit::start(thread); }
  void stop() override { jit::stop(); }
  Statistics statistics() override { return jit::statistics(); }
};

}  // namespace

Engine& create_template_engine() {
  jit::configure_thresholds();
  code_space::reserve(flags.reserved_code_cache_size);
  generate_stubs();
  generate_interpreter();
  static TemplateEngine instance;
  return instance;
}

}  // namespace carafe
