#include "runtime/backtrace.h"

#include <algorithm>

#include "base/flags.h"
#include "runtime/class_versions.h"
#include "runtime/continuations.h"
#include "runtime/modules.h"
#include "runtime/reflection.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

// `backtrace` is a long[] of these. If some of their classes can be unloaded, it is an Object[] of that array and then
// their mirrors.
struct PackedFrame {
  uint32_t class_index : 23;
  uint32_t class_version : 8;
  uint32_t follows_hidden_frame : 1;
  uint16_t method_index;
  uint16_t bci;
};
static_assert(sizeof(PackedFrame) == sizeof(LongArray::Element));

constexpr int native_line_number = -2;
constexpr size_t usual_depth = 64;

std::span<PackedFrame> packed_frames(Ref<Object> backtrace) {
  if (!backtrace) return {};
  bool has_mirrors = backtrace->type().kind == ClassKind::object_array;
  auto words = has_mirrors ? backtrace.as<ObjectArray>()->get<LongArray>(0) : backtrace.as<LongArray>();
  return {reinterpret_cast<PackedFrame*>(words->raw_elements()), static_cast<size_t>(words->length())};
}

CodePosition unpack(PackedFrame frame) {
  ClassVersion holder(class_at(frame.class_index), frame.class_version);
  return {.method = &holder->methods[frame.method_index], .bci = frame.bci};
}

// Passes over the throwable's own fillInStackTrace methods, and then over its constructors.
class OwnFrames {
 public:
  explicit OwnFrames(const Class& type) : type_(type) {}

  bool includes(const Method& method) {
    for (; stage_ < std::size(names); stage_++) {
      if (method.name() == names[stage_] && type_.is_subtype_of(*method.holder)) return true;
    }
    return false;
  }

 private:
  static constexpr std::string_view names[] = {"fillInStackTrace", "<init>"};

  const Class& type_;
  size_t stage_ = 0;
};

std::vector<PackedFrame> pack_current_frames(Thread& thread, const Class& throwable_type) {
  std::vector<PackedFrame> frames;
  frames.reserve(usual_depth);
  OwnFrames own_frames(throwable_type);
  bool follows_hidden_frame = false;
  walk_current_frames(thread, [&](const JavaFrame& frame) {
    Method& method = *frame.method;
    if (own_frames.includes(method)) return true;
    bool is_left_out = method.is_hidden() && !flags.show_hidden_frames;
    bool was_left_out = std::exchange(follows_hidden_frame, is_left_out);
    if (is_left_out) return true;
    frames.push_back({.class_index = method.holder->index,
                      .class_version = method.holder->version,
                      .follows_hidden_frame = was_left_out,
                      .method_index = static_cast<uint16_t>(&method - method.holder->methods.data()),
                      .bci = static_cast<uint16_t>(frame.bci)});
    return std::cmp_not_equal(frames.size(), flags.max_stack_trace_depth);
  });
  return frames;
}

Result<Ref<Object>> allocate_backtrace(Thread& thread, std::span<const PackedFrame> frames) {
  Rooted<Object> words{thread, TRY(allocate_primitive_array(thread, BasicType::long_, frames.size()))};
  std::vector<const Class*> kept;
  for (PackedFrame frame : frames) {
    const Class& holder = class_at(frame.class_index);
    if (holder.lifetime == &Lifetime::permanent()) continue;
    if (kept.empty() || kept.back()->lifetime != holder.lifetime) kept.push_back(&holder);
  }
  if (kept.empty()) return words.get();
  return make_array<JavaLangObject>(thread, 1 + kept.size(),
                                    [&](int32_t index) -> Result<Ref<Object>> {
                                      return index == 0 ? words.get() : kept[index - 1]->mirror.as<Object>();
                                    })
      .value_or(nullptr);
}

// Leaves the field null for an empty text.
Result<void> set_text(Thread& thread, Handle<StackTraceElement> element, JavaField& field, std::string_view text) {
  if (text.empty()) return {};
  Ref<String> string = TRY(intern(thread, text));
  heap::store_reference(element.get(), field.offset(), string);
  return {};
}

}  // namespace

std::optional<std::string_view> source_file_of(const Class& type) {
  auto content = type.file.find_attribute(type.file.attributes, "SourceFile");
  if (!content) return std::nullopt;
  return type.file.utf8(read_u2(content->data()));
}

int line_number_of(CodePosition position) {
  return position.method->is_native() ? native_line_number : position.method->line_number(position.bci);
}

void fill_in_stack_trace(Thread& thread, Handle<Throwable> throwable) {
  throwable->set_backtrace(nullptr);
  throwable->set_stack_trace(nullptr);
  throwable->set_depth(0);
  if (!flags.trace_throwables) return;
  std::vector<PackedFrame> frames = pack_current_frames(thread, throwable->type());
  auto depth = static_cast<int32_t>(frames.size());

  Rooted<Object> pending{thread, thread.take_exception()};
  Ref<Object> backtrace = allocate_backtrace(thread, frames).value_or(nullptr);
  thread.pending_exception = pending.get();
  if (!backtrace) return;
  throwable->set_backtrace(backtrace);
  throwable->set_depth(depth);
  std::ranges::copy(frames, packed_frames(backtrace).begin());
}

std::vector<CodePosition> remembered_frames(Ref<Object> backtrace) {
  std::span<PackedFrame> packed = packed_frames(backtrace);
  std::vector<CodePosition> frames(packed.size());
  std::ranges::transform(packed, frames.begin(), unpack);
  return frames;
}

std::optional<CodePosition> origin_of(Ref<Throwable> throwable) {
  std::span<PackedFrame> packed = packed_frames(throwable->backtrace());
  if (packed.empty() || packed.front().follows_hidden_frame) return std::nullopt;
  return unpack(packed.front());
}

std::vector<CodePosition> capture_frames(Thread& target, size_t limit, bool of_virtual_thread) {
  std::vector<CodePosition> frames;
  (of_virtual_thread ? walk_current_frames : walk_carrier_frames)(target, [&](const JavaFrame& frame) {
    if (frames.size() == limit) return false;
    if (jdk_has(Change::virtual_threads) && frame.method->is_hidden() && !flags.show_hidden_frames) return true;
    frames.push_back({.method = frame.method, .bci = frame.bci});
    return true;
  });
  return frames;
}

Result<void> describe_frame(Thread& thread, Handle<StackTraceElement> element, CodePosition position) {
  const Class& holder = *position.method->holder;
  Ref<String> class_name = TRY(class_name_string(thread, holder));
  element->set_class_name(class_name);
  element->set_holder(holder.mirror);
  element->set_line_number(line_number_of(position));
  if (Handle<LoaderObject> loader = holder.loader->object()) element->set_loader_name(loader->name());

  const Module& module = *holder.package->module;
  TRY(set_text(thread, element, StackTraceElement::module_name_field, module.name));
  TRY(set_text(thread, element, StackTraceElement::module_version_field, module.version));
  TRY(set_text(thread, element, StackTraceElement::method_name_field, position.method->name()));
  return set_text(thread, element, StackTraceElement::file_name_field, source_file_of(holder).value_or(""));
}

Result<Ref<ObjectArray>> make_stack_trace(Thread& thread, std::span<const CodePosition> frames) {
  return make_array<StackTraceElement>(thread, frames.size(), [&](size_t i) -> Result<Ref<Object>> {
    Rooted<StackTraceElement> element{thread, TRY(allocate<StackTraceElement>(thread))};
    TRY(describe_frame(thread, element, frames[i]));
    return element.get();
  });
}

std::string frame_text(CodePosition position) {
  const Method& method = *position.method;
  std::optional<std::string_view> file = source_file_of(*method.holder);
  std::string place(method.is_native() ? "Native Method" : file.value_or("Unknown Source"));
  if (int line = line_number_of(position); file && line >= 0) place += format(":{}", line);
  return format("{}.{}({})", method.holder->external_name(), method.name(), place);
}

void print_throwable(Ref<Throwable> throwable) {
  // A throwable without a cause is its own, and longer cycles can be made.
  std::vector<Ref<Throwable>> printed;
  for (; throwable && std::ranges::count(printed, throwable) == 0; throwable = throwable->cause()) {
    std::string message = throwable->detail_message() ? ": " + to_modified_utf8(throwable->detail_message()) : "";
    print_error("{}{}{}\n", printed.empty() ? "" : "Caused by: ", throwable->type().external_name(), message);
    for (CodePosition position : remembered_frames(throwable->backtrace()))
      print_error("\tat {}\n", frame_text(position));
    printed.push_back(throwable);
  }
}

}  // namespace carafe
