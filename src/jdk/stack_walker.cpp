// java.lang.StackWalker. The native callStackWalk fills a first batch of frames and calls back into Java, which asks
// for further batches while that call lasts:
//
//   newest   fetchStackFrames, the stream's code, doStackWalk, callStackWalk, StackWalker's own, the frames wanted ...
//
// The engine can only walk from the newest frame. So a walk copies frames ahead, and four times as many whenever it
// runs out: its cost is linear in the frames that the program looks at, however deep the stack is.
#include <cstdarg>

#include "base/flags.h"
#include "jdk/live_frames.h"
#include "jni/entry.h"
#include "runtime/allocation.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/continuations.h"
#include "runtime/method_handles.h"
#include "runtime/reflection.h"
#include "runtime/strings.h"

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
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(Ref<Object>, method_type, "type");
};

struct ResolvedMethod : Object {
  JAVA_CLASS("java/lang/invoke/ResolvedMethodName");
  JAVA_FIELD(Ref<ClassMirror>, holder, "vmholder");
  JAVA_FIELD(Method*, target, "$target");
};

// The superclass of StackFrameInfo, with Change::class_frame_infos.
struct ClassFrameInfo : Object {
  JAVA_CLASS("java/lang/ClassFrameInfo");
  JAVA_FIELD(Ref<Object>, class_or_method, "classOrMemberName");
  JAVA_FIELD(int32_t, flags, "flags");
};

Method& method_of(Ref<StackFrameInfo> info) {
  if (!jdk_has(Change::class_frame_infos)) return *info->member()->target_method();
  return *info.as<ClassFrameInfo>()->class_or_method().as<ResolvedMethod>()->target();
}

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
  Walk(Thread& thread, int64_t mode, Handle<Object> scope)
      : thread_(thread), mode_(mode), scope_(scope), older_(std::exchange(newest, this)) {}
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

  // From now on the frames are those of a continuation that is not mounted, and that the class library keeps so.
  void turn_to(Ref<ContinuationObject> continuation) {
    frames_.clear();
    next_ = 0;
    has_all_frames_ = is_parked_ = true;
    ParkedMonitors monitors;
    engine->walk_parked_frames(continuation->chunk(), monitors, [&](const JavaFrame& frame) {
      frames_.push_back({.method = frame.method, .bci = frame.bci});
      return true;
    });
  }

  // Returns the index after the last that it filled.
  Result<int32_t> fill(Handle<ObjectArray> batch, int32_t start, int32_t size) {
    int32_t limit = jdk_has(Change::class_frame_infos) ? size : start + size;
    if (limit > batch->length()) return thread_.raise<IllegalArgumentException>("not enough space in buffers");
    bool shows_hidden = flags.show_hidden_frames || (has(with_hidden_frames) && !has(for_caller_class));
    int32_t end = start;
    while (end < limit && has_next()) {
      CodePosition frame = frames_[next_++];
      if (frame.method->is_hidden() && !shows_hidden) continue;
      if (has(for_caller_class) && end == start && frame.method->has_hint(hint_caller_sensitive)) {
        return thread_.raise<UnsupportedOperationException>(
            "StackWalker::getCallerClass called from @CallerSensitive '{}' method", frame.method->external_name());
      }
      TRY(describe(frame, batch, end++));
    }
    return end;
  }

 private:
  static constexpr size_t first_copy_size = 12;
  static inline thread_local Walk* newest = nullptr;

  bool has(WalkMode bit) const { return (mode_ & bit) != 0; }

  Result<void> describe(CodePosition frame, Handle<ObjectArray> batch, int32_t index) {
    Method& method = *frame.method;
    if (jdk_has(Change::class_frame_infos)) {
      Ref<Object> subject = has(classes_only) ? method.holder->mirror : TRY(make_resolved(method));
      Ref<ClassFrameInfo> info = batch->get<ClassFrameInfo>(index);
      info->set_class_or_method(subject);
      info->set_flags(info->flags() | modifiers_of(method) | (method.is_hidden() ? member_is_hidden : 0) |
                      (method.has_hint(hint_caller_sensitive) ? member_is_caller_sensitive : 0));
    } else if (has(classes_only)) {
      heap::store_element(batch.get(), index, method.holder->mirror);
    } else {
      fill_member_name(batch->get<StackFrameInfo>(index)->member(), method, *method.holder, false);
    }
    if (!has(classes_only)) batch->get<StackFrameInfo>(index)->set_bci(static_cast<int32_t>(frame.bci));
    if (!has(with_live_frames)) return {};
    if (is_parked_)
      return thread_.raise<UnsupportedOperationException>("Carafe has no LiveStackFrame of a parked thread");
    Rooted info{thread_, batch->get(index)};
    return fill_live_frame(thread_, walk_own_frames([](const JavaFrame&) { return false; }) + next_ - 1, info);
  }

  Result<Ref<Object>> make_resolved(Method& method) {
    Ref<ResolvedMethod> resolved = TRY(allocate<ResolvedMethod>(thread_));
    resolved->set_holder(method.holder->mirror);
    resolved->set_target(&method);
    return resolved;
  }

  bool has_next() {
    if (next_ == frames_.size() && !has_all_frames_) copy_more_frames();
    return next_ < frames_.size();
  }

  // Shows the frames that are older than this walk's start, and returns how many are not.
  size_t walk_own_frames(FrameVisitor visit) {
    int starts_to_pass = 1;
    for (Walk* walk = newest; walk != this; walk = walk->older_) starts_to_pass++;
    size_t passed = 0;
    walk_frames_in_scope(thread_, scope_, [&](const JavaFrame& frame) {
      if (starts_to_pass == 0) return visit(frame);
      if (is_start_of_walk(*frame.method)) starts_to_pass--;
      passed++;
      return true;
    });
    return passed;
  }

  void copy_more_frames() {
    size_t wanted = std::max(first_copy_size, 4 * frames_.size());
    frames_.clear();
    frames_.reserve(wanted);
    walk_own_frames([&](const JavaFrame& frame) {
      frames_.push_back({.method = frame.method, .bci = frame.bci});
      return frames_.size() < wanted;
    });
    has_all_frames_ = frames_.size() < wanted;
  }

  Thread& thread_;
  int64_t mode_;
  Handle<Object> scope_;
  Walk* older_;
  std::vector<CodePosition> frames_;
  size_t next_ = 0;
  bool has_all_frames_ = false;
  bool is_parked_ = false;
};

Result<Ref<Object>> start_walk(Thread& thread, Handle<Object> walker, int32_t mode, int32_t skipped,
                               Handle<Object> scope, Ref<ContinuationObject> continuation, int32_t size, int32_t start,
                               Handle<ObjectArray> batch) {
  Walk walk(thread, mode, scope);
  if (continuation) walk.turn_to(continuation);
  walk.skip_walker_and(skipped);
  int32_t end = TRY(walk.fill(batch, start, size));
  int32_t count = jdk_has(Change::class_frame_infos) ? end - start : size;
  return call<Ref<Object>>(thread, AbstractStackWalker::consume, walker, walk.anchor(), skipped, count, start, end);
}

Result<Walk*> walk_at(Thread& thread, int64_t anchor) {
  if (Walk* walk = Walk::of(anchor)) return walk;
  return thread.raise<InternalError>("doStackWalk: corrupted buffers");
}

Result<int32_t> continue_walk(Thread& thread, int64_t anchor, int32_t size, int32_t start, Handle<ObjectArray> batch) {
  int32_t end = TRY(TRY(walk_at(thread, anchor))->fill(batch, start, size));
  return jdk_has(Change::class_frame_infos) ? end - start : end;
}

Result<void> turn_walk(Thread& thread, int64_t anchor, Ref<ContinuationObject> continuation) {
  TRY(walk_at(thread, anchor))->turn_to(continuation);
  return {};
}

Result<void> describe_walked_frame(Thread& thread, Handle<StackTraceElement> element, Ref<StackFrameInfo> info) {
  return describe_frame(thread, element, {.method = &method_of(info), .bci = static_cast<uint32_t>(info->bci())});
}

Result<void> expand(Thread& thread, Handle<StackFrameInfo> info) {
  Method& method = method_of(info.get());
  Ref<String> name = TRY(intern(thread, method.name()));
  info->set_name(name);
  if (info->method_type()) return {};
  Ref<String> descriptor = TRY(make_string(thread, method.descriptor()));
  info->set_method_type(descriptor);
  return {};
}

}  // namespace

// Later releases put more parameters in the middle of these two. All are integers or pointers, which the system's
// convention passes alike to a variadic function; and only the low half of the mode is used.
CARAFE_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject walker, jint mode, jint skipped, ...) {
  va_list rest;
  va_start(rest, skipped);
  jobject scope = jdk_has(Change::virtual_threads) ? va_arg(rest, jobject) : nullptr;
  jobject continuation = jdk_has(Change::virtual_threads) ? va_arg(rest, jobject) : nullptr;
  jint size = va_arg(rest, jint);
  jint start = va_arg(rest, jint);
  jobject batch = va_arg(rest, jobject);
  va_end(rest);
  return enter<start_walk>(env, walker, mode, skipped, scope, continuation, size, start, batch);
}
CARAFE_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject, jint, jlong anchor, ...) {
  va_list rest;
  va_start(rest, anchor);
  jint size = va_arg(rest, jint);
  if (jdk_has(Change::class_frame_infos)) size = va_arg(rest, jint);
  jint start = va_arg(rest, jint);
  jobject batch = va_arg(rest, jobject);
  va_end(rest);
  return enter<continue_walk>(env, anchor, size, start, batch);
}
CARAFE_EXPORT void JVM_SetStackWalkContinuation(JNIEnv* env, jobject, jlong anchor, jobject, jobject continuation) {
  enter<turn_walk>(env, anchor, continuation);
}
CARAFE_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject info) {
  enter<describe_walked_frame>(env, element, info);
}
CARAFE_EXPORT void JVM_ExpandStackFrameInfo(JNIEnv* env, jobject info) { enter<expand>(env, info); }

}  // namespace carafe
