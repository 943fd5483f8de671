// Reads the interpreter's state out of a compiled frame that has called the deoptimisation stub. It gets there
//   - from a trap or a fault, at once;
//   - by returning to a site that invalidation has overwritten, perhaps with a call's result in its register;
//   - with an exception pending, from a slow path, or from a call that has no landing pad to go to.
#include <algorithm>
#include <memory>

#include "base/flags.h"
#include "classfile/instruction.h"
#include "classfile/liveness.h"
#include "compiler/ir/operations.h"
#include "execution/activation.h"
#include "execution/compiled/code_witness.h"
#include "execution/compiled/compiled_frame.h"
#include "execution/deoptimization.h"
#include "execution/interpreter/debugger.h"
#include "heap/barrier.h"
#include "machine/x86_64/calling_convention.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"

namespace carafe {
namespace {

class FrameReader {
 public:
  FrameReader(Thread& thread, const CompiledFrame& frame, const SavedRegisters& registers)
      : thread_(thread), frame_(frame), sites_(frame.code().sites()), registers_(registers) {}
  FrameReader(const FrameReader&) = delete;
  ~FrameReader() {
    while (!objects_.empty()) objects_.pop_back();
  }

  // In place of building them.
  void adopt_object(Ref<Object> object) {
    objects_.push_back(std::make_unique<Rooted<Object>>(thread_, object));
    has_objects_ = true;
  }

  void show_objects(FunctionRef<void(Ref<Object>)> visit) const {
    for (const auto& object : objects_) visit(object->get());
  }

  // Allocating may collect, which updates the frame. So it is all done before any value is read. After a failure
  // it may be tried again.
  Result<void> build_virtual_objects() {
    if (has_objects_) return {};
    std::vector<uint32_t> records = chain_of(frame_.site().virtual_objects);
    for (uint32_t record : std::span(records).subspan(objects_.size())) {
      const Scope object = sites_.scope(record);
      Class& type = *std::bit_cast<Class*>(frame_.code().link_word(object.method));
      const Ref<Object> allocated =
          type.is_array() ? Ref<Object>{TRY(allocate_array(thread_, type, static_cast<int32_t>(object.bci)))}
                          : TRY(allocate_instance(thread_, type));
      objects_.push_back(std::make_unique<Rooted<Object>>(thread_, allocated));
    }
    has_objects_ = true;
    for (size_t i = 0; i < records.size(); i++) {
      if (const Ref<Object> box = cached_box(read_values(records[i]))) {
        *objects_[i] = box;
        records[i] = no_scope;
      }
    }
    for (size_t i = 0; i < records.size(); i++) {
      if (records[i] != no_scope) fill(objects_[i]->get(), read_values(records[i]));
    }
    return {};
  }

  // The outermost first. Puts the monitors that the code left out into the lock stack. Without the objects, it gives
  // only the activations that can take an exception all the same, and releases the monitors of the rest.
  std::vector<DeoptimizedFrame> read_activations() {
    std::vector<DeoptimizedFrame> activations;
    uint32_t lock_top = first_lock();
    for (uint32_t record : chain_of(frame_.site().scope)) {
      const Scope scope = sites_.scope(record);
      const Loss loss = has_objects_ ? Loss::none : loss_of(record);
      if (loss == Loss::for_handlers) break;
      const std::vector<Value> values = read_values(record);
      const auto stack = values.begin() + scope.local_count;
      const auto locks = stack + scope.stack_depth;
      activations.push_back(
          {{.method = &frame_.code().linked_method(scope.method), .bci = scope.bci, .first_lock = lock_top},
           {values.begin(), stack},
           {stack, locks}});
      if (debugger) debugger->frame_read(activations.back(), kept_locals(record));
      for (Value monitor : std::span(locks, values.end())) relock(monitor.as<Ref<Object>>(), ++lock_top);
      if (scope.lock_slot_count == 0) lock_top += scope.lock_count;
      if (loss != Loss::none) break;
    }
    if (!has_objects_) (void)release_frame_monitors(thread_, lock_top, false);
    return activations;
  }

  uint32_t first_lock() const {
    uint32_t lock_top = thread_.locks.top;
    frame_.walk(lock_top, [](const JavaFrame&) { return true; });
    return lock_top;
  }

 private:
  // What an activation cannot do without the objects.
  enum class Loss : uint8_t { none, for_going_on, for_handlers };

  Loss loss_of(uint32_t record) const {
    const Scope scope = sites_.scope(record);
    Arena arena;
    const ControlFlow flow(frame_.code().linked_method(scope.method).code(), arena, 0);
    const Liveness liveness(flow, arena);
    const BasicBlock& block = flow.block_at(scope.bci);
    Loss loss = Loss::none;
    uint32_t slot = 0;
    sites_.for_each_value(record, [&](ValueSource source) {
      auto reads_slot = [&](const HandlerEdge& handler) { return liveness.live_in(*handler.block).contains(slot); };
      const bool is_needed = slot < scope.local_count ? std::ranges::any_of(block.handlers, reads_slot)
                                                      : slot >= scope.local_count + scope.stack_depth;
      if (source.kind == ValueSource::Kind::virtual_object)
        loss = std::max(loss, is_needed ? Loss::for_handlers : Loss::for_going_on);
      slot++;
    });
    return loss;
  }

  std::vector<uint32_t> chain_of(uint32_t last) const {
    std::vector<uint32_t> records;
    for (uint32_t record = last; record != no_scope; record = sites_.scope(record).caller) records.push_back(record);
    std::reverse(records.begin(), records.end());
    return records;
  }

  std::vector<bool> kept_locals(uint32_t record) const {
    std::vector<bool> is_kept;
    sites_.for_each_value(record,
                          [&](ValueSource source) { is_kept.push_back(source.kind != ValueSource::Kind::dead); });
    is_kept.resize(sites_.scope(record).local_count);
    return is_kept;
  }

  std::vector<Value> read_values(uint32_t record) const {
    std::vector<Value> values;
    sites_.for_each_value(record, [&](ValueSource source) {
      if (source.kind != ValueSource::Kind::virtual_object) return values.push_back(frame_.read(source, &registers_));
      values.emplace_back(has_objects_ ? objects_[source.number]->get() : Ref<Object>{});
    });
    return values;
  }

  // Each field is an offset, a type and a value. A box has its cache as a second field, at offset zero.
  static Ref<Object> cached_box(std::span<const Value> fields) {
    if (fields.size() != 6 || fields[3].as<int32_t>() != 0) return nullptr;
    const bool is_int = static_cast<BasicType>(fields[1].as<int32_t>()) == BasicType::int_;
    const int64_t value = is_int ? fields[2].as<int32_t>() : fields[2].as<int64_t>();
    const auto cache = fields[5].as<Ref<ObjectArray>>();
    if (value < compiler::first_cached_box || value >= compiler::first_cached_box + cache->length()) return nullptr;
    return cache->get(static_cast<int32_t>(value - compiler::first_cached_box));
  }

  void fill(Ref<Object> object, std::span<const Value> fields) const {
    for (; !fields.empty() && fields[0].as<int32_t>() != 0; fields = fields.subspan(3)) {
      const auto offset = fields[0].as<uint32_t>();
      const auto type = static_cast<BasicType>(fields[1].as<int32_t>());
      if (const int32_t lane_size = -fields[1].as<int32_t>(); lane_size > 0) {
        copy_mask_from_frame(object.as<Array>(), frame_.frame_pointer() + fields[2].as<int32_t>(), lane_size);
      } else if (type == BasicType::void_) {
        copy_from_frame(object.as<Array>(), frame_.frame_pointer() + fields[2].as<int32_t>());
      } else if (type == BasicType::reference) {
        heap::store_reference(object, offset, fields[2].as<Ref<Object>>());
      } else {
        std::memcpy(object.address() + offset, &fields[2], size_of(type));
      }
    }
  }

  static void copy_mask_from_frame(Ref<Array> booleans, const uint64_t* words, ptrdiff_t lane_size) {
    auto* elements = reinterpret_cast<uint8_t*>(booleans.address() + Array::elements_offset);
    for (int32_t lane = 0; lane < booleans->length(); lane++) {
      elements[lane] = reinterpret_cast<const uint8_t*>(words)[lane * lane_size] & 1;
    }
  }

  static void copy_from_frame(Ref<Array> array, const uint64_t* words) {
    const Class& type = array->type();
    if (type.element_type != BasicType::reference) {
      std::memcpy(array.address() + Array::elements_offset, words,
                  static_cast<size_t>(array->length()) << type.element_shift);
      return;
    }
    for (int32_t index = 0; index < array->length(); index++) {
      heap::store_reference(array, ObjectArray::offset_of(index), Value{words[index]}.as<Ref<Object>>());
    }
  }

  // No other thread knows of the object, so this does not wait.
  void relock(Ref<Object> object, uint32_t index) {
    if (!object) return;
    enter_monitor(thread_, Rooted{thread_, object});
    uint64_t* entries = thread_.locks.entries;
    std::rotate(entries + index, entries + thread_.locks.top, entries + thread_.locks.top + 1);
  }

  Thread& thread_;
  const CompiledFrame& frame_;
  const SiteTable& sites_;
  const SavedRegisters& registers_;
  std::vector<std::unique_ptr<Rooted<Object>>> objects_;
  bool has_objects_ = false;
};

Value result_in(const SavedRegisters& registers, BasicType type) {
  return x86_64::is_floating(type) ? registers.floating[static_cast<int>(x86_64::float_result_register)]
                                   : registers.general[static_cast<int>(x86_64::result_register)];
}

void report(const CompiledFrame& frame) {
  InstalledCode& code = frame.code();
  const Scope scope = code.sites().scope(frame.site().scope);
  const JavaFrame innermost{.method = &code.linked_method(scope.method), .bci = scope.bci};
  const SiteKind kind = frame.site().kind;
  const auto reason = kind < SiteKind::trap ? compiler::Reason::exception : compiler::Reason{frame.site().reason};
  const std::string_view why = code.is_valid() ? name_of(reason) : "invalidated";
  if (code_witness) code_witness->deoptimizing(code, innermost, why);
  if (flags.print_deoptimization) {
    print("deoptimizing {} in {} @ {}: {}\n", code.method().external_name(), innermost.method->external_name(),
          innermost.bci, why);
  }
  // What a slow path throws is no fault of the code's.
  if (!code.is_valid() || kind == SiteKind::slow_path || trap_listener == nullptr) return;
  trap_listener(
      {.code = code, .method = *innermost.method, .bci = innermost.bci, .reason = static_cast<uint8_t>(reason)});
}

}  // namespace

Result<void> build_objects_early(Thread& thread, const Frame& frame, FunctionRef<void(Ref<Object>)> visit) {
  const CompiledFrame compiled{*InstalledCode::at(frame.pc), reinterpret_cast<uint64_t*>(frame.fp), frame.pc};
  const SavedRegisters all_dead{};
  FrameReader reader{thread, compiled, frame.registers ? *frame.registers : all_dead};
  TRY(reader.build_virtual_objects());
  reader.show_objects(visit);
  return {};
}

std::vector<DeoptimizedFrame> decode_compiled_frame(Thread& thread, const Frame& frame) {
  InstalledCode& code = *InstalledCode::at(frame.pc);
  bool is_throwing = static_cast<bool>(thread.pending_exception);
  const uint8_t* pc = frame.pc;
  if (!code.is_valid() && !is_throwing) {
    // Invalid code runs only as far as the call that was written over the site. Stack walks need the site itself.
    pc = static_cast<FrameRecord*>(thread.exit_frame)->return_address -= CompiledCode::patch_size;
  }
  const CompiledFrame compiled{code, reinterpret_cast<uint64_t*>(frame.fp), pc};
  report(compiled);

  // No stack map names an exception or a result that is on its way into the frame.
  const Site& site = compiled.site();
  const bool has_reference_result = site.resumes_after && site.result == BasicType::reference;
  Value result = result_in(*frame.registers, site.result);
  Rooted<Object> arriving{thread, thread.take_exception()};
  if (has_reference_result && !is_throwing) arriving = result.as<Ref<Object>>();

  FrameReader reader{thread, compiled, *frame.registers};
  if (Frame at_site = frame; debugger) {
    at_site.pc = pc;
    debugger->take_built_objects(thread, at_site, [&](Ref<Object> object) { reader.adopt_object(object); });
  }
  if (!reader.build_virtual_objects().ok()) {
    // The error is thrown in the innermost activation. Raising it has opened the heap's reserve, where the objects that
    // its handlers need may yet fit.
    arriving = thread.take_exception();
    is_throwing = true;
    if (!reader.build_virtual_objects().ok()) thread.take_exception();
  }
  std::vector<DeoptimizedFrame> activations = reader.read_activations();
  if (is_throwing) {
    thread.pending_exception = arriving.get();
  } else if (site.resumes_after) {
    DeoptimizedFrame& innermost = activations.back();
    innermost.stack.insert(innermost.stack.end(), slots_of(site.result),
                           has_reference_result ? arriving.get() : result);
    innermost.bci = Instruction{innermost.method->code().instructions(), innermost.bci}.next_bci();
  }
  return activations;
}

}  // namespace carafe
