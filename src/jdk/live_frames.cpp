#include "jdk/live_frames.h"

#include "base/flags.h"
#include "classfile/stack_effect.h"
#include "execution/activation.h"
#include "runtime/native_handles.h"
#include "runtime/reflection.h"

namespace carafe {
namespace {

struct LiveFrame : Object {
  enum Mode : int32_t { interpreted = 1, compiled };

  JAVA_CLASS("java/lang/LiveStackFrameInfo");
  JAVA_FIELD(Ref<ObjectArray>, monitors, "monitors");
  JAVA_FIELD(Ref<ObjectArray>, locals, "locals");
  JAVA_FIELD(Ref<ObjectArray>, operands, "operands");
  JAVA_FIELD(Mode, mode, "mode");
  JAVA_METHOD(wrap, "asPrimitive", "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;");
};

// A local handle, or else the bits of a primitive.
struct Slot {
  std::optional<jobject> object;
  int64_t bits = 0;
};

// The interpreter does not clear locals, and never writes the first of a long's or a double's two slots. So a slot that
// the method never gives a primitive holds only leftovers, unless it holds a reference.
std::vector<bool> primitive_locals(const Method& method) {
  std::vector<bool> is_primitive(method.code().max_locals());
  auto note = [&](size_t first, BasicType type) {
    if (type != BasicType::reference) is_primitive[first + slots_of(type) - 1] = true;
  };
  size_t local = method.is_static() ? 0 : 1;
  for (std::string_view parameter : Parameters(method.descriptor())) {
    note(local, basic_type_of(parameter[0]));
    local += slots_of(basic_type_of(parameter[0]));
  }
  for (Instruction instruction : Instructions(method.code().instructions())) {
    if (instruction.stores_local()) note(instruction.local_index(), local_type(instruction));
  }
  return is_primitive;
}

Result<Ref<ObjectArray>> to_array(Thread& thread, std::span<const Slot> slots) {
  return make_array<JavaLangObject>(thread, slots.size(), [&](int32_t i) -> Result<Ref<Object>> {
    if (slots[i].object) return resolve_handle(*slots[i].object);
    return call<Ref<Object>>(thread, LiveFrame::wrap, slots[i].bits);
  });
}

std::vector<Slot> read_slots(Thread& thread, const Activation& frame) {
  std::vector<Slot> slots;
  if (!frame.method->has_code()) return slots;
  const std::vector<bool> is_primitive = primitive_locals(*frame.method);
  frame.for_each_slot([&](Value value, bool is_reference) {
    if (is_reference) return slots.push_back({.object = make_local_handle(thread, value.as<Ref<Object>>())});
    const bool is_blank = slots.size() < is_primitive.size() && !is_primitive[slots.size()];
    slots.push_back({.bits = is_blank ? 0 : value.as<int64_t>()});
  });
  return slots;
}

}  // namespace

Result<void> fill_live_frame(Thread& thread, size_t depth, Handle<Object> info) {
  if (flags.use_bytecode_interpreter) {
    return thread.raise<UnsupportedOperationException>("-XX:+UseBytecodeInterpreter does not offer LiveStackFrame");
  }
  const Activation frame = *Activation::at_depth(thread, depth);
  const std::vector<Slot> slots = read_slots(thread, frame);
  const size_t local_count = frame.method->has_code() ? frame.method->code().max_locals() : 0;
  const uint32_t last_lock = Activation::at_depth(thread, depth - 1)->first_lock;
  std::vector<Slot> monitors;
  for (uint32_t lock = frame.first_lock + 1; lock <= last_lock; lock++) {
    const auto monitor = Ref<Object>::from_bits(thread.locks.entries[lock] & ~LockStack::reentered);
    monitors.push_back({.object = make_local_handle(thread, monitor)});
  }
  const Handle<LiveFrame> live = info.as<LiveFrame>();
  live->set_mode(frame.is_interpreted() ? LiveFrame::interpreted : LiveFrame::compiled);
  Ref<ObjectArray> array = TRY(to_array(thread, std::span(slots).first(local_count)));
  live->set_locals(array);
  array = TRY(to_array(thread, std::span(slots).subspan(local_count)));
  live->set_operands(array);
  array = TRY(to_array(thread, monitors));
  live->set_monitors(array);
  return {};
}

}  // namespace carafe
