#include "execution/crash_frames.h"

#include <dlfcn.h>

#include "execution/compiled/code_cache.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/native_symbols.h"
#include "machine/code_space.h"
#include "runtime/engine.h"

namespace carafe {
namespace {

constexpr int max_frames = 64;

std::string describe_native_frame(const uint8_t* pc) {
  Dl_info library{};
  if (dladdr(pc, &library) == 0) return format("C  {}", static_cast<const void*>(pc));
  std::string_view path = library.dli_fname;
  std::string_view file = path.substr(path.rfind('/') + 1);
  return format("{}  [{}+{:#x}]  {}", file == "libjvm.so" ? 'V' : 'C', file,
                pc - static_cast<uint8_t*>(library.dli_fbase), native_symbol_at(pc));
}

void list_chained_frames(const SignalContext& context, LineVisitor visit) {
  const uint8_t* pc = context.pc();
  FrameRecord* fp = context.fp();
  for (int count = 0; count < max_frames; count++) {
    visit(describe_machine_frame(pc, fp));
    if (!fp || fp->caller <= fp) break;
    pc = fp->return_address;
    fp = fp->caller;
  }
}

// Code without frame pointers, such as abort(), breaks their chain. Unwind tables lead through it, up to generated
// code.
void list_unwound_frames(const SignalContext& context, LineVisitor visit) {
  struct Progress {
    const uint8_t* first;  // The frames of the report itself come before it.
    LineVisitor visit;
    int count;
  } progress{.first = context.pc(), .visit = visit, .count = 0};
  auto take = [](void* data, uintptr_t pc) {
    auto& [first, visit, count] = *static_cast<Progress*>(data);
    auto* address = reinterpret_cast<const uint8_t*>(pc);
    if (count == 0 && address != first) return 0;
    if (code_space::find(address) || ++count > max_frames) return 1;
    visit(describe_native_frame(address));
    return 0;
  };
  backtrace_simple(native_symbols(), 0, take, ignore_backtrace_error, &progress);
}

}  // namespace

std::string describe_crashed_method(const Method& method) {
  return format("{}.{}{}", method.holder->external_name(), method.name(), method.descriptor());
}

std::string describe_machine_frame(const uint8_t* pc, FrameRecord* fp) {
  const CodeBlob* code = code_space::find(pc);
  if (!code) return describe_native_frame(pc);
  std::string place = format("{}+{:#x}", code->name.empty() ? "compiled" : code->name, pc - code->start);
  if (code->kind == CodeKind::compiled) {
    return format("J  {}  ({})", describe_crashed_method(InstalledCode::at(pc)->method()), place);
  }
  if (code->kind != CodeKind::interpreter) return "v  ~" + place;
  return format("j  {}  ({})", describe_crashed_method(InterpretedFrame{fp}.method()), place);
}

void list_machine_frames(const SignalContext& context, LineVisitor visit) {
  (code_space::find(context.pc()) ? list_chained_frames : list_unwound_frames)(context, visit);
}

void list_java_frames(Thread& thread, LineVisitor visit) {
  int count = 0;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    const Method& method = *frame.method;
    std::string place = method.is_native() ? "native" : format("line {}", method.line_number(frame.bci));
    visit(format("j  {}+{}  ({})", describe_crashed_method(method), frame.bci, place));
    return ++count < max_frames;
  });
}

}  // namespace carafe
