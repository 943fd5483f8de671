#include "runtime/field_layout.h"

#include <algorithm>

#include "base/flags.h"
#include "runtime/loader.h"
#include "runtime/redefinition_reserve.h"

namespace carafe {
namespace {

struct InjectedField {
  std::string_view holder;
  std::string_view name;
  BasicType type;
  uint32_t offset = 0;
};

InjectedField injected_fields[] = {
    {.holder = "java/lang/Class", .name = "$protectionDomain", .type = BasicType::reference},
    {.holder = "java/lang/Class", .name = "$signers", .type = BasicType::reference},
    {.holder = "java/lang/ClassLoader", .name = "$loader", .type = BasicType::long_},
    {.holder = "java/lang/Module", .name = "$module", .type = BasicType::long_},
    {.holder = "java/lang/invoke/MemberName", .name = "$target", .type = BasicType::long_},
    {.holder = "java/lang/invoke/ResolvedMethodName", .name = "$target", .type = BasicType::long_},
    {.holder = "jdk/internal/vm/StackChunk", .name = "$words", .type = BasicType::reference},
    {.holder = "jdk/internal/vm/StackChunk", .name = "$references", .type = BasicType::reference},
};

struct Slot {
  BasicType type;
  uint32_t* offset;
};

// Places the slots from `start` on, widest first, with narrower ones in the gap that aligning the first leaves.
// Returns where they end.
uint32_t pack(std::span<Slot> slots, uint32_t start) {
  int widest = 1;
  for (const Slot& slot : slots) widest = std::max(widest, size_of(slot.type));
  uint32_t gap_end = align_up(start, widest);
  uint32_t end = gap_end;
  for (uint32_t size = widest; size > 0; size /= 2) {
    // References come last among their size, so that they are adjacent.
    for (bool are_references : {false, true}) {
      for (const Slot& slot : slots) {
        if (std::cmp_not_equal(size_of(slot.type), size) || (slot.type == BasicType::reference) != are_references)
          continue;
        *slot.offset = gap_end - start >= size ? (gap_end -= size) : std::exchange(end, end + size);
      }
    }
  }
  return end;
}

// Each group is followed by padding, and the caller has put some before the first.
uint32_t pack_contended_groups(std::vector<Field*>& fields, uint32_t start, uint32_t padding) {
  while (!fields.empty()) {
    Field* first = fields[0];
    std::vector<Slot> group;
    std::erase_if(fields, [&](Field* field) {
      uint16_t name = field->info->contended_group;
      bool belongs = field == first || (name != 0 && name == first->info->contended_group);
      if (belongs) group.push_back({.type = field->type, .offset = &field->offset});
      return belongs;
    });
    start = pack(group, start) + padding;
  }
  return start;
}

void find_reference_runs(Class& type, std::vector<uint32_t>& offsets) {
  if (type.super) type.instance_references = type.super->instance_references;
  if (offsets.empty()) return;
  std::sort(offsets.begin(), offsets.end());
  std::vector<ReferenceRun> runs(type.instance_references.begin(), type.instance_references.end());
  for (uint32_t offset : offsets) {
    if (runs.empty() || runs.back().offset + (runs.back().count * reference_size) != offset) {
      runs.push_back({.offset = offset, .count = 0});
    }
    runs.back().count++;
  }
  type.instance_references = type.lifetime->copy(runs);
}

}  // namespace

void lay_out_instance_fields(Class& type, bool is_privileged) {
  bool obeys_contended = flags.enable_contended && (is_privileged || !flags.restrict_contended);
  bool is_reference_root = type.kind == ClassKind::reference && type.super->kind != ClassKind::reference;
  std::vector<Slot> slots;
  std::vector<Field*> contended;
  std::vector<uint32_t*> references;
  for (Field& field : type.fields) {
    if (field.is_static()) continue;
    if (obeys_contended && field.has_hint(hint_contended)) {
      contended.push_back(&field);
    } else {
      slots.push_back({.type = field.type, .offset = &field.offset});
    }
    if (field.type == BasicType::reference && !(is_reference_root && field.name() == "referent")) {
      references.push_back(&field.offset);
    }
  }
  for (InjectedField& field : injected_fields) {
    if (field.holder != type.name || !type.loader->is_bootstrap()) continue;
    if (std::ranges::count(type.fields, field.name.substr(1), &Field::name) != 0) continue;
    slots.push_back({.type = field.type, .offset = &field.offset});
    if (field.type == BasicType::reference) references.push_back(&field.offset);
  }

  auto padding = static_cast<uint32_t>(flags.contended_padding_width);
  bool is_contended = obeys_contended && (type.file.hints & hint_contended) != 0;
  uint32_t start = type.super ? type.super->data_size : header::size;
  if (type.kind == ClassKind::mirror) start = sizeof(MirrorHeader);
  uint32_t end = pack(slots, start + (is_contended ? padding : 0));
  if (is_contended || !contended.empty()) end += padding;
  type.data_size = pack_contended_groups(contended, end, padding);

  std::vector<uint32_t> offsets;
  offsets.reserve(references.size());
  for (const uint32_t* offset : references) offsets.push_back(*offset);
  if (RedefinitionReserve::is_in_instances_of(type)) {
    RedefinitionReserve reserve = RedefinitionReserve::of(type);
    type.data_size = align_up(type.data_size, object_alignment) + reserve.primitive_bytes();
    for (uint32_t i = 0; i < reserve.references; i++, type.data_size += reference_size)
      offsets.push_back(type.data_size);
  }
  find_reference_runs(type, offsets);
}

void lay_out_static_fields(Class& type, uint32_t mirror_data_size) {
  uint32_t end = align_up(mirror_data_size, reference_size);
  type.static_references = {.offset = end, .count = 0};
  std::vector<Slot> primitives;
  for (Field& field : type.fields) {
    if (!field.is_static()) continue;
    if (field.type == BasicType::reference) {
      field.offset = std::exchange(end, end + reference_size);
      type.static_references.count++;
    } else {
      primitives.push_back({.type = field.type, .offset = &field.offset});
    }
  }
  RedefinitionReserve reserve = RedefinitionReserve::of(type);
  type.static_references.count += reserve.static_references();
  type.mirror_size = pack(primitives, end + (reserve.static_references() * reference_size));
  if (reserve.references != 0) type.mirror_size = align_up(type.mirror_size, object_alignment) + reserve.static_bytes();
}

void lay_out_injected_fields() {
  for (const InjectedField& field : injected_fields) {
    Class* holder = field.offset == 0 ? Loader::bootstrap().find_loaded(field.holder) : nullptr;
    if (holder) lay_out_instance_fields(*holder, /*is_privileged=*/true);
  }
}

uint32_t injected_field_offset(std::string_view holder, std::string_view name) {
  for (const InjectedField& field : injected_fields) {
    if (field.holder == holder && field.name == name) return field.offset;
  }
  return 0;
}

}  // namespace carafe
