#include "warm/image/parsed_classes.h"

#include "classfile/parser.h"
#include "runtime/boot_class_path.h"
#include "runtime/mapped_class_files.h"
#include "runtime/vm.h"
#include "warm/store/padding.h"

namespace carafe::image {
namespace {

// An open-addressing table, from where a class's bytes lie in lib/modules to its record. It is at most half full.
struct Slot {
  uint32_t bytes_offset;
  Section record;  // Of size zero in an unused slot.
};
constexpr int slot_bits = 14;
constexpr size_t slot_count = size_t{1} << slot_bits;

// The arrays of `file` follow.
struct Record {
  uint64_t checksum;  // Of the rest.
  uint32_t bytes_offset;
  uint32_t is_privileged;
  ClassFile file;  // Without its bytes.
};

Section offered;

uint32_t offset_of(Bytes class_bytes) { return class_bytes.data() - jdk_modules_file().data(); }

// Null if the table is full, as only a damaged one is.
Slot* find_slot(uint8_t* part, uint32_t bytes_offset) {
  size_t first = (bytes_offset * 0x9e3779b1U) >> (32 - slot_bits);
  for (size_t i = 0; i < slot_count; i++) {
    Slot& slot = reinterpret_cast<Slot*>(part)[(first + i) % slot_count];
    if (slot.record.size == 0 || slot.bytes_offset == bytes_offset) return &slot;
  }
  return nullptr;
}

std::optional<ClassFile> find(Bytes bytes, bool is_privileged) {
  auto* base = reinterpret_cast<uint8_t*>(base_address);
  const Slot* slot = find_slot(base + offered.offset, offset_of(bytes));
  if (!slot || slot->record.size < sizeof(Record) ||
      size_t{slot->record.offset} + slot->record.size > offered.offset + offered.size) {
    return std::nullopt;
  }
  auto record = load_unaligned<Record>(base + slot->record.offset);
  if (record.bytes_offset != offset_of(bytes) || (record.is_privileged != 0) != is_privileged ||
      record.checksum != checksum_of({base + slot->record.offset, slot->record.size})) {
    return std::nullopt;
  }
  record.file.bytes = bytes;
  return record.file;
}

template <typename T>
void move_into(std::vector<uint8_t>& file, std::span<const T>& items) {
  const auto* start = reinterpret_cast<const uint8_t*>(items.data());
  items = {reinterpret_cast<const T*>(base_address + file.size()), items.size()};
  file.insert(file.end(), start, start + items.size_bytes());
}

Section append_record(std::vector<uint8_t>& file, Bytes bytes, bool is_privileged) {
  Arena scratch;
  ClassFileError error;
  Result<ClassFile> parsed = parse_class_file(bytes, {.trusted = true, .privileged = is_privileged}, scratch, error);
  if (!parsed.ok()) return {};
  size_t start = align_up(file.size(), alignof(Record));
  file.resize(start + sizeof(Record));
  Record record{.bytes_offset = offset_of(bytes), .is_privileged = is_privileged ? 1U : 0U, .file = parsed.value()};
  record.file.bytes = {};
  move_into(file, record.file.constant_offsets);
  move_into(file, record.file.fields);
  move_into(file, record.file.methods);
  move_into(file, record.file.bootstrap_offsets);
  clear_padding(record);
  std::memcpy(&file[start], &record, sizeof record);
  store_unaligned(&file[start], checksum_of(std::span(file).subspan(start)));
  return {.offset = static_cast<uint32_t>(start), .size = static_cast<uint32_t>(file.size() - start)};
}

// A line starts with a class's name, unless it is a comment or a directive.
std::vector<std::string> listed_names() {
  std::vector<std::string> names;
  for (const char* list : {"/lib/classlist", "/lib/server/trained.classlist"}) {
    std::vector<uint8_t> bytes = read_file(vm.java_home + list).value_or(std::vector<uint8_t>());
    for (std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size()); !text.empty();) {
      std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), line.size() + 1));
      names.emplace_back(line.substr(0, line.find_first_of(" \r")));
    }
  }
  return names;
}

}  // namespace

Section append_parsed_classes(std::vector<uint8_t>& file, std::span<Loader* const> loaders) {
  size_t start = align_up(file.size(), alignof(Record));
  file.resize(start + (slot_count * sizeof(Slot)));
  size_t count = 0;
  for (const std::string& name : listed_names()) {
    for (Loader* loader : loaders) {
      std::optional<Bytes> bytes = loader->find_loaded(name) ? std::nullopt : find_jdk_class(*loader, name);
      if (!bytes || count == slot_count / 2 || find_slot(&file[start], offset_of(*bytes))->record.size != 0) continue;
      Section record = append_record(file, *bytes, loader->is_privileged());
      *find_slot(&file[start], offset_of(*bytes)) = {.bytes_offset = offset_of(*bytes), .record = record};
      count++;
    }
  }
  return {.offset = static_cast<uint32_t>(start), .size = static_cast<uint32_t>(file.size() - start)};
}

void offer_parsed_classes(Section part) {
  if (part.size < slot_count * sizeof(Slot)) return;
  offered = part;
  add_mapped_class_files({reinterpret_cast<const uint8_t*>(base_address + part.offset), part.size});
  find_parsed_class = find;
}

}  // namespace carafe::image
