// All that differs between the releases of VectorSupport.
#include "compiler/builder/vector_support.h"

namespace carafe::compiler {
namespace {

// A letter for each parameter, whose number tells the releases apart:
//   n     VectorCall::number          a b c  the operands         x y  numbers
//   S O M the classes: subject,       m      the mask, or null    B @  base and offset
//         other, mask                 _      not needed
struct Signature {
  std::string_view name;
  std::string_view roles;
  VectorMethod method;
};

using enum VectorMethod;

// clang-format off
constexpr Signature signatures[] = {
    {"broadcastCoerced", "S__x__", from_bits},         {"fromBitsCoerced", "S__xn__", from_bits},
    {"unaryOp", "nS__a_", lanewise},                   {"unaryOp", "nSM__am_", lanewise},
    {"binaryOp", "nS__ab_", lanewise},                 {"binaryOp", "nSM__abm_", lanewise},
    {"ternaryOp", "nS__abc_", lanewise},               {"ternaryOp", "nSM__abcm_", lanewise},
    {"broadcastInt", "nS__ax_", lanewise},             {"broadcastInt", "nSM__axm_", lanewise},
    {"reductionCoerced", "nS__a_", reduce},            {"reductionCoerced", "nSM__am_", reduce},
    {"compare", "nSM__ab_", compare},                  {"compare", "nSM__abm_", compare},
    {"rearrangeOp", "SO__ab_", rearrange},             {"rearrangeOp", "SOM__abm_", rearrange},
    {"load", "S__B@____", load},                       {"load", "S__B@_____", load},
    {"loadMasked", "SM__B@mx____", load},              {"loadMasked", "SM__B@_mx____", load},
    {"store", "S__B@a___", store},                     {"store", "S__B@_a___", store},
    {"storeMasked", "SM__B@am___", store},             {"storeMasked", "SM__B@_am___", store},
    {"maskReductionCoerced", "nS__a_", reduce_mask},   {"test", "nS__a__", test_mask},
    {"convert", "nS__O__a__", convert},                {"shuffleToVector", "O_Sa__", convert},
    {"extract", "S__ax_", extract},                    {"insert", "S__axy_", insert},
    {"indexVector", "S__ax__", add_indexes},           {"indexPartiallyInUpperRange", "S__xy_", mask_up_to},
    {"shuffleIota", "_S__xyn_", count_off},            {"selectFromOp", "SM__abm_", select_from},
    {"blend", "SM__abm_", blend},
};
// clang-format on

// The compiler cannot ask the runtime for the release, but the class's own version tells it.
bool is_before(const IntrinsicCall& call, int release) {
  return call.facts.file->major_version < version_of_java(release);
}

bool read_class(const IntrinsicCall& call, Node* mirror, VectorClass& into) {
  if (mirror->op != Op::object || mirror->is_null()) return false;
  const std::optional<VectorClass> known = VectorClass::named(call.vm, call.vm.mirrored_class(mirror->object));
  if (!known || call.vm.state_of(known->type) != ClassState::initialized) return false;
  into = *known;
  if (into.sort == VectorClass::Sort::shuffle && is_before(call, 25)) into.lane = BasicType::byte;
  return true;
}

bool read_argument(const IntrinsicCall& call, char role, Node* argument, VectorCall& into) {
  switch (role) {
    case 'n': into.number = static_cast<int32_t>(argument->bits); return argument->is_number();
    case 'S': return read_class(call, argument, into.subject);
    case 'O': return read_class(call, argument, into.other);
    case 'M': return argument->is_null() || read_class(call, argument, into.mask_class);
    case 'm': into.mask = argument->is_null() ? nullptr : argument; return !into.mask || into.mask_class.is_mask();
    case 'x': into.x = argument; return true;
    case 'y': into.y = argument; return true;
    case 'B': into.base = argument; return true;
    case '@': into.offset = argument; return true;
    case '_': return true;
    default: into.operands[role - 'a'] = argument; return true;
  }
}

}  // namespace

std::optional<VectorCall> VectorCall::read(const IntrinsicCall& call) {
  const Signature* signature = std::ranges::find_if(signatures, [&](const Signature& row) {
    return row.name == call.facts.name && row.roles.size() == call.arguments.size();
  });
  if (signature == std::end(signatures)) return std::nullopt;
  VectorCall read{.method = signature->method};
  // A conversion that names no operator is a cast.
  if (read.method == convert) read.number = static_cast<int32_t>(VectorOperator::cast);
  for (size_t position = 0; const char role : signature->roles) {
    if (!read_argument(call, role, call[position++], read)) return std::nullopt;
  }
  // The unsigned cast has since taken a place among the operators.
  const bool may_have_moved = read.method == convert || read.method == reduce_mask;
  if (may_have_moved && is_before(call, 21) && read.op() > VectorOperator::cast) read.number++;
  return read;
}

}  // namespace carafe::compiler
