#include "warm/code/stored_code.h"

#include "base/flags.h"
#include "compiler/kept_locals.h"
#include "warm/classes/identity.h"
#include "warm/store/record_arrays.h"
#include "warm/store/store.h"

namespace carafe::warm {
namespace {

// What replay does not read comes last, so that its pages stay on disk.
auto with_arrays(auto& stored, auto use) {
  return use(stored.steps, stored.gates, stored.classes, stored.methods, stored.fields, stored.objects,
             stored.code.links, stored.code.relocations, stored.code.bytes, stored.code.site_entries,
             stored.code.site_records);
}

}  // namespace

StoredCode StoredCode::read(Bytes record) {
  StoredCode stored{.head = {}, .code = {.outlives_vm = true}};
  stored.head = with_arrays(stored, [&](auto&... arrays) { return read_arrays<Head>(record, arrays...); });
  stored.code.frame_size = stored.head.frame_size;
  return stored;
}

std::vector<uint8_t> StoredCode::write() const {
  return with_arrays(*this, [&](auto... arrays) { return write_arrays(head, arrays...); });
}

uint8_t debugging_settings(int32_t osr_bci) {
  return (flags.keep_locals_alive ? 1 : 0) | (compiler::keeps_locals(osr_bci >= 0) ? 2 : 0) |
         (flags.eliminate_locks ? 0 : 4) | (flags.deoptimize_on_throw ? 8 : 0);
}

Digest key_of(const Method& method, int32_t osr_bci, uint32_t lock_count) {
  static const Digest settings = combine(store::compiler_settings(), flags.highest_tier, flags.finalization);
  const auto position = static_cast<uint32_t>(&method - method.holder->methods.data());
  return combine(settings, debugging_settings(osr_bci), fingerprint(*method.holder), position, osr_bci, lock_count);
}

}  // namespace carafe::warm
