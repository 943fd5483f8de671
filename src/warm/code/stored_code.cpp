#include "warm/code/stored_code.h"

#include "base/flags.h"
#include "warm/classes/identity.h"
#include "warm/store/store.h"

namespace carafe::warm {
namespace {

constexpr size_t array_count = 11;
constexpr size_t array_alignment = 8;

struct Header {
  StoredCode::Head head;
  uint32_t sizes[array_count + 1];  // In bytes. The last is padding.
};
static_assert(sizeof(Header) % array_alignment == 0);

// What replay does not read comes last, so that its pages stay on disk.
template <typename Code, typename Visit>
void for_each_array(Code& stored, Visit visit) {
  size_t position = 0;
  auto each = [&](auto&... arrays) {
    static_assert(sizeof...(arrays) == array_count);
    (visit(position++, arrays), ...);
  };
  each(stored.steps, stored.gates, stored.classes, stored.methods, stored.fields, stored.objects, stored.code.links,
       stored.code.relocations, stored.code.bytes, stored.code.site_entries, stored.code.site_records);
}

}  // namespace

StoredCode StoredCode::read(Bytes record) {
  const auto& header = *reinterpret_cast<const Header*>(record.data());
  StoredCode stored{.head = header.head, .code = {.frame_size = header.head.frame_size, .outlives_vm = true}};
  const uint8_t* next = record.data() + sizeof header;
  for_each_array(stored, [&]<typename Row>(size_t position, std::span<const Row>& array) {
    array = {reinterpret_cast<const Row*>(next), header.sizes[position] / sizeof(Row)};
    next += align_up(array.size_bytes(), array_alignment);
  });
  return stored;
}

std::vector<uint8_t> StoredCode::write() const {
  Header header{.head = head, .sizes = {}};
  std::vector<uint8_t> record(sizeof header);
  for_each_array(*this, [&](size_t position, auto array) {
    header.sizes[position] = array.size_bytes();
    const auto* bytes = reinterpret_cast<const uint8_t*>(array.data());
    record.insert(record.end(), bytes, bytes + array.size_bytes());
    record.resize(align_up(record.size(), array_alignment));
  });
  std::memcpy(record.data(), &header, sizeof header);
  return record;
}

Digest key_of(const Method& method, int32_t osr_bci, uint32_t lock_count) {
  static const Digest settings = combine(store::compiler_settings(), flags.highest_tier, flags.finalization);
  const auto position = static_cast<uint32_t>(&method - method.holder->methods.data());
  return combine(settings, fingerprint(*method.holder), position, osr_bci, lock_count);
}

}  // namespace carafe::warm
