// java.lang.StackWalker. The native callStackWalk fills a first batch of frames and calls back into Java, which asks
// for further batches while that call lasts:
//
//   newest   fetchStackFrames, the stream's code, doStackWalk, callStackWalk, StackWalker's own, the frames wanted ...
//
// The engine can only walk from the newest frame. So a walk copies frames ahead, and doubles their number whenever it
// runs out: its cost is linear in the frames that the program looks at, however deep the stack is.
#include "base/flags.h"
#include "jni/entry.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/method_handles.h"

namespace carafe {
namespace {

struct StackWalker : Object {
  JAVA_CLASS("java/lang/StackWalker");
};

struct AbstractStackWalker : Object {
  JAVA_CLASS("java/lang/StackStreamFactory$AbstractStackWalker");
  JAVA_METHOD(consume, "doStackWalk", "(JIIII)Ljava/lang/Object;");
};

struct StackFrameInfo : Object {
  JAVA_CLASS("java/lang/StackFrameInfo");
  JAVA_FIELD(Ref<MemberName>, member, "memberName");
  JAVA_FIELD(int32_t, bci, "bci");
};

// As in StackStreamFactory.
enum WalkMode : int64_t {
  classes_only = 0x2,
  for_caller_class = 0x4,
  with_hidden_frames = 0x20,
  with_live_frames = 0x100
};

bool is_walker_frame(const Method& method) {
  return method.holder == &StackWalker::java_class.get() ||
         method.holder->is_subtype_of(AbstractStackWalker::java_class.get());
}

bool is_start_of_walk(const Method& method) {
  return method.holder == &AbstractStackWalker::java_class.get() && method.name() == "callStackWalk";
}

// Lives in callStackWalk. Walks nest, as the function that consumes one may start another.
class Walk {
 public:
  Walk(Thread& thread, int64_t mode) : thread_(thread), mode_(mode), older_(std::exchange(newest, this)) {}
  Walk(const Walk&) = delete;
  ~Walk() { newest = older_; }

  int64_t anchor() const { return reinterpret_cast<int64_t>(this); }

  // Null unless that walk is in progress on this thread.
  static Walk* of(int64_t anchor) {
    Walk* walk = newest;
    while (walk && walk->anchor() != anchor) walk = walk->older_;
    return walk;
  }

  void skip_walker_and(int32_t count) {
    while (has_next() && is_walker_frame(*frames_[next_].method)) next_++;
    for (; count > 0 && has_next(); count--) next_++;
  }

  // Returns the index after the last that it filled.
  Result<int32_t> fill(Handle<ObjectArray> batch, int32_t start, int32_t count) {
    if (count > batch->length() - start) return thread_.raise<IllegalArgumentException>("not enough space in buffers");
    bool shows_hidden = flags.show_hidden_frames || (has(with_hidden_frames) && !has(for_caller_class));
    int32_t end = start;
    while (end < start + count && has_next()) {
      auto [method, bci] = frames_[next_++];
      if (method->is_hidden() && !shows_hidden) continue;
      if (has(for_caller_class) && end == start && method->has_hint(hint_caller_sensitive)) {
        return thread_.raise<UnsupportedOperationException>(
            "StackWalker::getCallerClass called from @CallerSensitive '{}' method", method->external_name());
      }
      if (has(classes_only)) {
        heap::store_element(batch.get(), end++, method->holder->mirror);
      } else {
        Ref<StackFrameInfo> info = batch->get<StackFrameInfo>(end++);
        fill_member_name(info->member(), *method, *method->holder, false);
        info->set_bci(static_cast<int32_t>(bci));
      }
    }
    return end;
  }

 private:
  static constexpr size_t first_copy_size = 32;
  static inline thread_local Walk* newest = nullptr;

  bool has(WalkMode bit) const { return (mode_ & bit) != 0; }

  bool has_next() {
    if (next_ == frames_.size() && !has_all_frames_) copy_more_frames();
    return next_ < frames_.size();
  }

  void copy_more_frames() {
    int starts_to_pass = 1;
    for (Walk* walk = newest; walk != this; walk = walk->older_) starts_to_pass++;
    size_t wanted = std::max(first_copy_size, 2 * frames_.size());
    frames_.clear();
    frames_.reserve(wanted);
    engine->walk_frames(thread_, [&](const JavaFrame& frame) {
      if (starts_to_pass == 0) {
        frames_.push_back({.method = frame.method, .bci = frame.bci});
      } else if (is_start_of_walk(*frame.method)) {
        starts_to_pass--;
      }
      return frames_.size() < wanted;
    });
    has_all_frames_ = frames_.size() < wanted;
  }

  Thread& thread_;
  int64_t mode_;
  Walk* older_;
  std::vector<CodePosition> frames_;
  size_t next_ = 0;
  bool has_all_frames_ = false;
};

Result<Ref<Object>> start_walk(Thread& thread, Handle<Object> walker, int64_t mode, int32_t skipped, int32_t count,
                               int32_t start, Handle<ObjectArray> batch) {
  if ((mode & with_live_frames) != 0) {
    return thread.raise<UnsupportedOperationException>("Carafe does not implement LiveStackFrame");
  }
  Walk walk(thread, mode);
  walk.skip_walker_and(skipped);
  int32_t end = TRY(walk.fill(batch, start, count));
  return call<Ref<Object>>(thread, AbstractStackWalker::consume, walker, walk.anchor(), skipped, count, start, end);
}

Result<int32_t> continue_walk(Thread& thread, int64_t anchor, int32_t count, int32_t start, Handle<ObjectArray> batch) {
  Walk* walk = Walk::of(anchor);
  if (!walk) return thread.raise<InternalError>("doStackWalk: corrupted buffers");
  return walk->fill(batch, start, count);
}

Result<void> describe_walked_frame(Thread& thread, Handle<StackTraceElement> element, Ref<StackFrameInfo> info) {
  return describe_frame(thread, element,
                        {.method = info->member()->target_method(), .bci = static_cast<uint32_t>(info->bci())});
}

}  // namespace

CARAFE_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject walker, jlong mode, jint skipped, jint count, jint start,
                                        jobjectArray batch) {
  return enter<start_walk>(env, walker, mode, skipped, count, start, batch);
}
CARAFE_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject, jlong, jlong anchor, jint count, jint start,
                                     jobjectArray batch) {
  return enter<continue_walk>(env, anchor, count, start, batch);
}
CARAFE_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject info) {
  enter<describe_walked_frame>(env, element, info);
}

}  // namespace carafe
