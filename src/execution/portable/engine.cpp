#include "execution/engines.h"
#include "execution/portable/interpreter.h"

namespace carafe {
namespace {

using portable::Frame;

class PortableEngine final : public Engine {
 public:
  void link(Method&) override {}

  Result<Value> call(Thread& thread, Method& method, std::span<const Value> argument_slots) override {
    return portable::Interpreter(thread).run(method, argument_slots);
  }

  void walk_frames(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit) override {
    for (Frame* frame = portable::newest_frame(thread); frame; frame = frame->caller) {
      if (!visit({.method = frame->method, .bci = frame->bci, .first_lock = frame->first_lock})) return;
    }
  }

  Ref<Object> reference_local(Thread& thread, size_t depth, uint16_t index) override {
    Frame* frame = portable::newest_frame(thread);
    for (; depth > 0; depth--) frame = frame->caller;
    return frame->locals()[index].as<Ref<Object>>();
  }

  void visit_frame_roots(Thread& thread, RootVisitor& visitor) override {
    for (Frame* frame = portable::newest_frame(thread); frame; frame = frame->caller)
      portable::visit_roots(*frame, visitor);
  }
  void classes_unloaded() override { portable::forget_frame_maps(); }
};

}  // namespace

Engine& create_portable_engine() {
  static PortableEngine portable_engine;
  return portable_engine;
}

}  // namespace carafe
