// Any bytes through the parser and the verifier, and what they accept through the analyses that trust them.
#include "base/check.h"
#include "classfile/frame_map.h"
#include "classfile/instruction.h"
#include "classfile/liveness.h"
#include "classfile/null_message.h"
#include "classfile/verifier.h"

namespace carafe {
namespace {

// It refuses nothing, so that most inputs get far.
class LenientHierarchy final : public ClassHierarchy {
 public:
  Result<bool> is_interface(std::string_view name) override { return name.size() % 2 == 0; }
  Result<bool> is_subclass(std::string_view, std::string_view) override { return true; }
  bool is_superclass_of_verified(std::string_view) override { return true; }
  Result<bool> is_protected_elsewhere(std::string_view, NameAndType) override { return false; }
};

void analyze(const ClassFile& file, const MethodInfo& method, Arena& arena) {
  // Each query goes over the whole method.
  constexpr uint32_t most_queries = 16;
  const Code code = file.code(method);
  const ControlFlow flow(code, arena);
  const Liveness liveness(flow, arena);
  for (const Instruction instruction : Instructions(code.instructions())) {
    if (instruction.bci() % ((code.length() / most_queries) + 1) == 0)
      describe_null_access(file, method, instruction.bci());
  }
  const auto reached = flow.reverse_post_order();
  for (size_t place = 0; place < reached.size(); place += (reached.size() / most_queries) + 1) {
    const FrameMap map = compute_frame_map(file, method, reached[place]->last, [](uint32_t) { return 0; }, arena);
    CHECK(map.stack_depth <= code.max_stack());
  }
}

}  // namespace
}  // namespace carafe

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace carafe;
  Arena arena;
  ClassFileError error;
  const Result<ClassFile> parsed = parse_class_file({data, size}, {.privileged = true}, arena, error);
  if (!parsed.ok()) return 0;
  const ClassFile& file = parsed.value();
  LenientHierarchy hierarchy;
  if (file.major_version < version_of_java(6) || !verify_by_type_checking(file, hierarchy, error).ok()) return 0;
  for (const MethodInfo& method : file.methods) {
    if (method.code_offset != 0) analyze(file, method, arena);
  }
  return 0;
}
