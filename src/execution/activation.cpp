#include "execution/activation.h"

#include "base/flags.h"
#include "classfile/stack_effect.h"
#include "execution/compiled/compiled_frame.h"
#include "execution/generated_code.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/stack_chunks.h"
#include "execution/stack_walk.h"

namespace carafe {

namespace {

Value receiver_of_native(const Frame& frame) {
  CallShape shape{frame.exit_method()};
  if (frame.is(ExitKind::native_from_interpreted)) return frame.above_record()[shape.slots - 1];
  std::optional<Value> first;
  for_each_compiled_argument(frame, shape, [&](BasicType, Value& each) { first = first.value_or(each); });
  return *first;
}

}  // namespace

bool Activation::for_each_in(const Frame& frame, uint32_t& lock_top, FunctionRef<bool(const Activation&)> visit) {
  uint32_t scope = no_scope;
  return visit_activations(frame, lock_top, [&](const JavaFrame& java) {
    if (frame.is(CodeKind::compiled)) {
      CompiledFrame compiled = compiled_frame_of(frame);
      scope = scope == no_scope ? compiled.site().scope : compiled.code().sites().scope(scope).caller;
    }
    return visit({java, frame, scope});
  });
}

void Activation::for_each(const ThreadContext& thread, FunctionRef<bool(const Activation&)> visit) {
  if (flags.use_bytecode_interpreter) return;
  uint32_t lock_top = thread.locks.top;
  for (FrameWalker walker{thread}; !walker.is_done() && for_each_in(walker.frame(), lock_top, visit);) walker.advance();
}

// With a debugger, a continuation's frames are all in one chunk.
void Activation::for_each_parked(Ref<StackChunk> chunk, FunctionRef<bool(const Activation&)> visit) {
  if (!chunk || chunk->newest_frame() == 0) return;
  std::vector<uint64_t> words(chunk->room());
  uint64_t* end = words.data() + words.size();
  uint32_t lock_top = preamble_of(chunk).lock_count;
  FrameWalker walker{place_frames(chunk, end, words.size(), 0)};
  while (walker.frame().above_record() <= end && for_each_in(walker.frame(), lock_top, visit)) walker.advance();
}

std::optional<Activation> Activation::at_depth(const ThreadContext& thread, size_t depth) {
  std::optional<Activation> found;
  for_each(thread, [&](const Activation& each) {
    if (depth-- == 0) found = each;
    return !found;
  });
  return found;
}

bool Activation::has_java_caller() const {
  if (scope_ != no_scope && compiled_frame_of(frame_).code().sites().scope(scope_).caller != no_scope) return true;
  FrameWalker walker{frame_};
  do {
    walker.advance();
  } while (walker.frame().is(CodeKind::adapter) || walker.frame().is(CodeKind::osr_adapter));
  return !walker.frame().is(CodeKind::entry);
}

FrameMap Activation::frame_map(Arena& arena) const {
  // Only code with subroutines has its slots read, and that is never compiled.
  auto read = [&](uint32_t slot) { return InterpretedFrame{frame_.fp}.slot(slot).as<uint64_t>(); };
  return compute_frame_map(method->holder->file, *method->info, bci, read, arena);
}

void Activation::for_each_slot(FunctionRef<void(Value, bool)> visit) const {
  Arena arena;
  const FrameMap map = frame_map(arena);
  const uint32_t taken = operand_slots(method->holder->file, {method->code().instructions(), bci});
  std::vector<Value> values(method->code().max_locals() + map.stack_depth - taken, Value{0});
  if (is_interpreted()) {
    for (uint32_t slot = 0; slot < values.size(); slot++) values[slot] = InterpretedFrame{frame_.fp}.slot(slot);
  } else {
    const CompiledFrame compiled = compiled_frame_of(frame_);
    size_t slot = 0;
    compiled.code().sites().for_each_value(scope_, [&](ValueSource source) {
      const bool is_there = slot < values.size() && source.kind != ValueSource::Kind::virtual_object;
      if (is_there) values[slot] = compiled.read(source, frame_.registers);
      slot++;
    });
  }
  for (uint32_t slot = 0; slot < values.size(); slot++) visit(values[slot], map.references.contains(slot));
}

std::vector<bool> Activation::reference_locals() const {
  Arena arena;
  const FrameMap map = frame_map(arena);
  std::vector<bool> references(method->code().max_locals());
  for (size_t slot = 0; slot < references.size(); slot++) references[slot] = map.references.contains(slot);
  return references;
}

std::optional<Value> Activation::local(uint16_t slot) const {
  if (is_interpreted()) return InterpretedFrame{frame_.fp}.slot(slot);
  if (method->is_native()) return receiver_of_native(frame_);
  ValueSource source = source_of(slot);
  if (source.kind == ValueSource::Kind::virtual_object) return std::nullopt;
  return compiled_frame_of(frame_).read(source, frame_.registers);
}

ValueSource Activation::source_of(uint16_t slot) const {
  const SiteTable& sites = compiled_frame_of(frame_).code().sites();
  ValueSource found;
  uint32_t index = 0;
  sites.for_each_value(scope_, [&](ValueSource source) {
    if (index++ == slot) found = source;
  });
  return slot < sites.scope(scope_).local_count ? found : ValueSource{};
}

void Activation::set_local(uint16_t slot, Value value) const { InterpretedFrame{frame_.fp}.slot(slot) = value; }

}  // namespace carafe
