#include "classfile/parsing/hints.h"

namespace carafe {
namespace {

struct HintAnnotation {
  std::string_view descriptor;
  uint16_t hint;
  uint8_t places;
};

constexpr HintAnnotation hint_annotations[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", hint_force_inline, in_method},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", hint_intrinsic_candidate, in_method},
    {"Ljdk/internal/vm/annotation/Hidden;", hint_hidden, in_method},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", hint_compiled_lambda_form, in_method},
    {"Ljdk/internal/reflect/CallerSensitive;", hint_caller_sensitive, in_method},
    {"Ljdk/internal/vm/annotation/DontInline;", hint_dont_inline, in_method},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", hint_reserved_stack_access, in_method},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", hint_scoped, in_method},
    {injected_annotation, hint_injected | hint_force_inline, in_method},
    {"Ljdk/internal/vm/annotation/Stable;", hint_stable, in_field},
    {"Ljdk/internal/vm/annotation/Contended;", hint_contended, in_field | in_class},
};

// Passes over annotations (JVMS 4.7.16). After anything malformed it is at the end, where it reads zeros.
class AnnotationReader {
 public:
  explicit AnnotationReader(Bytes bytes) : rest_(bytes) {}

  Bytes rest() const { return rest_; }

  uint16_t read(size_t size) {
    if (rest_.size() < size) return give_up();
    uint16_t value = size == 1 ? rest_[0] : read_u2(rest_.data());
    rest_ = rest_.subspan(size);
    return value;
  }

  void skip_elements(int depth) {
    for (int count = read(2); count > 0 && !rest_.empty(); count--) {
      read(2);
      skip_value(depth);
    }
  }

 private:
  static constexpr int max_depth = 64;

  uint16_t give_up() {
    rest_ = {};
    return 0;
  }

  void skip_value(int depth) {
    auto tag = static_cast<char>(depth < max_depth ? read(1) : give_up());
    if (tag == '[') {
      for (int count = read(2); count > 0 && !rest_.empty(); count--) skip_value(depth + 1);
    } else if (tag == '@') {
      read(2);
      skip_elements(depth + 1);
    } else if (std::string_view("BCDFIJSZcse").find(tag) != std::string_view::npos) {
      read(tag == 'e' ? 4 : 2);
    } else {
      give_up();
    }
  }

  Bytes rest_;
};

std::string_view text_or_nothing(const ClassFile& file, uint16_t index) {
  return file.tag(index) == ConstantTag::utf8 ? file.utf8(index) : "";
}

uint16_t contended_group(const ClassFile& file, AnnotationReader elements) {
  if (elements.read(2) != 1 || text_or_nothing(file, elements.read(2)) != "value" || elements.read(1) != 's') return 0;
  uint16_t group = elements.read(2);
  return text_or_nothing(file, group).empty() ? 0 : group;
}

}  // namespace

Hints find_hints(const ClassFile& file, Bytes annotations, Place place, bool privileged) {
  Hints hints;
  AnnotationReader reader{annotations};
  for (int count = reader.read(2); count > 0 && !reader.rest().empty(); count--) {
    std::string_view descriptor = text_or_nothing(file, reader.read(2));
    for (const HintAnnotation& known : hint_annotations) {
      if ((known.places & place) == 0 || known.descriptor != descriptor) continue;
      if (known.hint == hint_contended) hints.contended_group = contended_group(file, reader);
      if (known.hint == hint_contended || privileged) hints.flags |= known.hint;
    }
    reader.skip_elements(0);
  }
  return hints;
}

}  // namespace carafe
