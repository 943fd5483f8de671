// Frame pointers lead through generated code and the VM. What needs care is the newest frame, which may have no record
// of its own yet, and native code, which may use rbp for anything: the thread's exit frame leads past that.
#include "execution/stack_capture.h"

#include <pthread.h>
#include <ucontext.h>

#include "execution/compiled/code_cache.h"
#include "execution/faults.h"
#include "execution/generated_code.h"
#include "execution/parked_frames.h"
#include "execution/stack_chunks.h"

namespace carafe {
namespace {

using Kind = CapturedFrame::Kind;

// A frame, and the address at which it goes on. That is null for an exit frame.
struct Place {
  const FrameRecord* fp;
  const uint8_t* pc;
};

template <typename T>
T word_at(const FrameRecord* fp, int32_t offset) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(fp) + offset);
}

// Between `push rbp` and `mov rbp, rsp`, which has two encodings.
bool is_linking_frame(const uint8_t* pc) {
  return pc[-1] == 0x55 && pc[0] == 0x48 && ((pc[1] == 0x89 && pc[2] == 0xe5) || (pc[1] == 0x8b && pc[2] == 0xec));
}

class Capture {
 public:
  Capture(const greg_t* registers, CapturedStack& stack)
      : stack_(stack),
        thread_(Thread::current()),
        pc_(reinterpret_cast<const uint8_t*>(registers[REG_RIP])),
        fp_(reinterpret_cast<const FrameRecord*>(registers[REG_RBP])),
        sp_(reinterpret_cast<const uint8_t* const*>(registers[REG_RSP])),
        lowest_(registers[REG_RSP]) {}

  void run() {
    const CodeBlob* code = code_space::find(pc_);
    if (!code || code->kind == CodeKind::compiled || code->kind == CodeKind::stub) add(Kind::instruction, pc_);
    if (!find_bounds() || is_moving_frames()) return;
    stack_.is_virtual_thread = thread_ && thread_->continuation && thread_->runs_virtual_thread();
    for (Place place = code ? leave_generated(*code) : leave_native(); enter(place.fp);) place = step(place);
  }

 private:
  void add(Kind kind, const void* word) {
    if (stack_.count < CapturedStack::capacity) stack_.frames[stack_.count++] = {kind, word};
  }

  // glibc keeps a thread's descriptor at the top of its stack.
  bool find_bounds() {
    constexpr uintptr_t largest_other_stack = 16 * mib;
    highest_ = thread_ ? thread_->stack.high : pthread_self();
    return lowest_ < highest_ && lowest_ >= (thread_ ? thread_->stack.low : highest_ - largest_other_stack);
  }

  // That stub points rbp at frames which it has yet to copy.
  bool is_moving_frames() const {
    constexpr size_t stub_size = 48;
    return static_cast<size_t>(pc_ - static_cast<const uint8_t*>(routines.continue_elsewhere)) < stub_size;
  }

  bool is_ahead(const FrameRecord* fp) const {
    const auto address = reinterpret_cast<uintptr_t>(fp);
    return address >= lowest_ && address <= highest_ - sizeof(FrameRecord) && address % sizeof(void*) == 0;
  }

  // Each frame lies above the last, so the walk ends.
  bool enter(const FrameRecord* fp) {
    if (!is_ahead(fp) || stack_.count == CapturedStack::capacity) return false;
    lowest_ = reinterpret_cast<uintptr_t>(fp + 1);
    return true;
  }

  static Place caller_of(const FrameRecord* fp) { return {.fp = fp->caller, .pc = fp->return_address}; }
  const FrameRecord* exit_frame() const { return thread_ ? static_cast<FrameRecord*>(thread_->exit_frame) : nullptr; }

  // If rbp is still, or again, that of a compiled caller: the return address lies just below that frame, or below the
  // arguments of a stub.
  const uint8_t* find_compiled_caller() const {
    constexpr int searched_words = 12;
    constexpr uintptr_t most_pushed = 16;
    const auto end = std::min(reinterpret_cast<uintptr_t>(fp_), highest_);
    for (const auto* word = sp_; word < sp_ + searched_words && reinterpret_cast<uintptr_t>(word) < end; word++) {
      const InstalledCode* code = InstalledCode::at(*word);
      if (code && end - reinterpret_cast<uintptr_t>(word + 1) - code->frame_size() <= most_pushed) return *word;
    }
    return nullptr;
  }

  Place leave_generated(const CodeBlob& code) {
    if (code.kind == CodeKind::compiled && is_ahead(fp_)) {
      const bool is_frameless = reinterpret_cast<uintptr_t>(sp_) % 16 != 0 && code_space::find(*sp_);
      if (is_frameless) return {.fp = fp_, .pc = *sp_};
      if (pc_ != code.start && is_linking_frame(pc_)) return {.fp = fp_, .pc = sp_[1]};
      return enter(fp_) ? caller_of(fp_) : Place{};
    }
    if (code.kind != CodeKind::interpreter) {
      if (const uint8_t* caller = find_compiled_caller()) return {.fp = fp_, .pc = caller};
      if (fp_ == exit_frame()) return {.fp = fp_};
    }
    if (!enter(fp_)) return {};
    add_interpreted(fp_);
    return caller_of(fp_);
  }

  // A running thread may be in a leaf, and its exit frame is then out of date.
  Place leave_native() {
    const bool is_safe = thread_ && thread_->state.load(std::memory_order_relaxed) == ThreadState::safe;
    if (fp_ == exit_frame() && is_safe) return {.fp = fp_};
    if (const uint8_t* caller = is_safe ? nullptr : find_compiled_caller()) return {.fp = fp_, .pc = caller};
    const Place found = pass_native_frames(fp_, is_safe ? exit_frame() : nullptr);
    return found.fp ? found : Place{.fp = exit_frame()};
  }

  // Up to generated code, or to `exit` if the chain misses that.
  Place pass_native_frames(const FrameRecord* fp, const FrameRecord* exit) {
    const uintptr_t lowest = lowest_;
    for (; (!exit || fp < exit) && enter(fp); fp = fp->caller) {
      if (!code_space::find(fp->return_address)) {
        add(Kind::return_address, fp->return_address);
      } else if (!exit) {
        return caller_of(fp);
      }
    }
    lowest_ = lowest;
    return {.fp = exit};
  }

  void add_interpreted(const FrameRecord* fp) {
    const auto* state = &(reinterpret_cast<const InterpretedFrame::Fixed*>(fp) - 1)->state;
    if (static_cast<const void*>(state) >= sp_ || is_in_chunk_) add(Kind::interpreted, *state);
  }

  void add_java_frame(Place place, const CodeBlob* code) {
    if (!code || code->kind == CodeKind::stub) {
      const auto kind = word_at<ExitKind>(place.fp, exit_kind_offset);
      if (kind == ExitKind::native_from_interpreted || kind == ExitKind::native_from_compiled) {
        add(Kind::native_method, word_at<const void*>(place.fp, exit_method_offset));
      }
    } else if (code->kind == CodeKind::interpreter) {
      add_interpreted(place.fp);
    } else if (code->kind == CodeKind::compiled) {
      add(Kind::return_address, place.pc);
    }
  }

  // The C++ frames below a thread's first Java frame are left out.
  Place step(Place place) {
    const CodeBlob* code = code_space::find(place.pc);
    if (place.pc && !code) {
      add(Kind::return_address, place.pc);
      return caller_of(place.fp);
    }
    if (code && code->kind == CodeKind::entry) {
      const auto* exit = word_at<const FrameRecord*>(place.fp, previous_exit_frame_offset);
      if (!exit) return {};
      add(Kind::return_address, place.fp->return_address);
      return pass_native_frames(place.fp->caller, exit);
    }
    if (code && (place.pc == routines.return_barrier || place.pc == routines.after_continuation)) {
      const auto entry = word_at<ContinuationEntry>(place.fp, -continuation_entry_size);
      if (place.pc == routines.return_barrier) add_parked_frames(entry);
      if (entry.is_virtual_thread) return {};
    }
    add_java_frame(place, code);
    return caller_of(place.fp);
  }

  // The heap may be moving if the thread is safe, and the frames are then wrong, or cut short by a fault.
  void add_parked_frames(const ContinuationEntry& entry) {
    const Ref<StackChunk> older = entry.object.as<ContinuationObject>()->chunk()->older();
    is_in_chunk_ = true;
    for_each_older_frame(older, [&](const FrameRecord* fp, const uint8_t* pc) {
      add_java_frame({.fp = fp, .pc = pc}, code_space::find(pc));
      return stack_.count < CapturedStack::capacity;
    });
  }

  CapturedStack& stack_;
  const Thread* const thread_;
  const uint8_t* const pc_;
  const FrameRecord* const fp_;
  const uint8_t* const* const sp_;
  uintptr_t lowest_;
  uintptr_t highest_ = 0;
  bool is_in_chunk_ = false;
};

}  // namespace

// A fault ends the capture with the frames that it has.
void capture_stack(void* context, CapturedStack& stack) {
  stack.count = 0;
  stack.is_virtual_thread = false;
  auto* interrupted_access = fault_detail::recovery_point;
  (void)fault_detail::try_to([&] { Capture(static_cast<ucontext_t*>(context)->uc_mcontext.gregs, stack).run(); });
  fault_detail::recovery_point = interrupted_access;
}

}  // namespace carafe
