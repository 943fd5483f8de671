#include "machine/leaves.h"

namespace carafe {
namespace {

// Plain characters, as each pointer would need a relocation at start-up.
struct Row {
  char name[24];
  uint8_t name_length;
  CpuFeature needs;
  char holder[48];
  char descriptor[48];
};

constexpr Row rows[] = {
#define LEAF(function, needs, effect, holder, name, descriptor) \
  {name, sizeof(name) - 1, CpuFeature::needs, holder, descriptor},
#include "machine/leaves.def"
#undef LEAF
};

}  // namespace

Leaf find_leaf(std::string_view holder, std::string_view name, std::string_view descriptor) {
  for (const Row& row : rows) {
    if (std::string_view(row.name, row.name_length) != name || row.holder != holder) continue;
    if (!std::string_view(row.descriptor).ends_with(descriptor)) continue;
    return request_cpu_feature(row.needs) ? static_cast<Leaf>(&row - rows) : Leaf::none;
  }
  return Leaf::none;
}

}  // namespace carafe
