#include "compiler/ir/vector_boxes.h"

#include "compiler/back_end.h"
#include "compiler/ir/text.h"

namespace carafe::compiler {
namespace {

using Sort = VectorClass::Sort;

struct LaneName {
  std::string_view name;
  BasicType type;
  BasicType integer;
};

constexpr LaneName lane_names[] = {
    {"Byte", BasicType::byte, BasicType::byte},    {"Short", BasicType::short_, BasicType::short_},
    {"Int", BasicType::int_, BasicType::int_},     {"Long", BasicType::long_, BasicType::long_},
    {"Float", BasicType::float_, BasicType::int_}, {"Double", BasicType::double_, BasicType::long_}};

int take_bytes(std::string_view& name) {
  if (take_prefix(name, "64Vector")) return 8;
  if (take_prefix(name, "128Vector")) return 16;
  if (take_prefix(name, "256Vector")) return 32;
  return take_prefix(name, "MaxVector") ? widest_vector_value() : 0;
}

std::optional<Sort> sort_of(std::string_view nested_name) {
  if (nested_name.empty()) return Sort::vector;
  if (nested_name.ends_with("Mask")) return Sort::mask;
  return nested_name.ends_with("Shuffle") ? std::optional(Sort::shuffle) : std::nullopt;
}

}  // namespace

// The names read Float256Vector, and Float256Vector$Float256Mask.
std::optional<VectorClass> VectorClass::named(const VmQuery& vm, ClassId type) {
  if (type == ClassId::none) return std::nullopt;
  std::string_view name = vm.glance_at(type).name;
  if (!take_prefix(name, vector_package) || !vm.facts(type).is_bootstrap) return std::nullopt;
  for (const LaneName& lane : lane_names) {
    if (!take_prefix(name, lane.name)) continue;
    const int bytes = take_bytes(name);
    const std::optional<Sort> sort = sort_of(name);
    if (bytes == 0 || !sort || bytes > widest_vector_value()) break;
    return VectorClass{.type = type,
                       .sort = *sort,
                       .lane = sort == Sort::vector ? lane.type : lane.integer,
                       .count = bytes / size_of(lane.type)};
  }
  return std::nullopt;
}

// All these classes are final.
std::optional<VectorClass> VectorClass::of(const VmQuery& vm, Node* value) {
  if (!value || !value->type.is_non_null) return std::nullopt;
  const std::optional<VectorClass> known = named(vm, value->type.bound);
  return known && known->sort != Sort::shuffle ? known : std::nullopt;
}

VectorClass VectorClass::of_box(const Node& box) {
  return {.type = box.class_id,
          .sort = static_cast<Sort>(box.input(1)->bits),
          .lane = static_cast<BasicType>(box.input(2)->bits),
          .count = static_cast<int>(box.input(3)->bits)};
}

Node* VectorClass::box(Emitter& emit, Node* vector) const {
  Graph& graph = emit.graph;
  Node* node =
      graph.make(Op::vector_box, Type::instance(type, true, true),
                 {vector, graph.i32(static_cast<int>(sort)), graph.i32(static_cast<int>(lane)), graph.i32(count)});
  node->class_id = type;
  return emit.add(node);
}

FieldFacts payload_field(VmQuery& vm) {
  return vm.declared_field(vm.bootstrap_class("jdk/internal/vm/vector/VectorSupport$VectorPayload"), "payload");
}

}  // namespace carafe::compiler
