#include "machine/compiled_code.h"

#include <algorithm>
#include <utility>

#include "base/bits.h"
#include "base/check.h"

namespace carafe {

namespace {

// Numbers take seven bits a byte, the lowest first. A value's kind shares the first byte with its number.
constexpr size_t max_number_size = 11;
constexpr int kind_bits = 3;
// A site starts with its kind, these two bits, and its result type or reason.
constexpr uint32_t resumes_after_bit = 1 << 2;
constexpr uint32_t objects_bit = 1 << 3;
constexpr int detail_shift = 4;
constexpr uint8_t more = 0x80;

constexpr uint64_t fold_sign(int64_t number) { return (static_cast<uint64_t>(number) << 1) ^ (number >> 63); }
constexpr int64_t unfold_sign(uint64_t folded) { return static_cast<int64_t>((folded >> 1) ^ -(folded & 1)); }

void put(uint8_t*& out, uint64_t number) {
  for (; number >= more; number >>= 7) *out++ = number | more;
  *out++ = number;
}

uint64_t take(const uint8_t*& in) {
  uint64_t number = *in++;
  if (number < more) [[likely]]
    return number;
  number -= more;
  for (int shift = 7;; shift += 7) {
    const uint64_t byte = *in++;
    number |= (byte & ~uint64_t{more}) << shift;
    if (byte < more) return number;
  }
}

uint32_t take32(const uint8_t*& in) { return static_cast<uint32_t>(take(in)); }

void put_value(uint8_t*& out, ValueSource value) {
  constexpr int first_bits = 7 - kind_bits;
  const uint64_t folded = value.kind == ValueSource::Kind::register_ ? value.number : fold_sign(value.number);
  const uint64_t rest = folded >> first_bits;
  *out++ = static_cast<uint8_t>(value.kind) | ((folded << kind_bits) & ~more) | (rest != 0 ? more : 0);
  if (rest != 0) put(out, rest);
}

ValueSource take_value(const uint8_t*& in) {
  const uint8_t first = *in++;
  uint64_t folded = (first & ~more) >> kind_bits;
  if (first >= more) folded |= take(in) << (7 - kind_bits);
  const auto kind = static_cast<ValueSource::Kind>(first & ((1 << kind_bits) - 1));
  return {.kind = kind,
          .number = kind == ValueSource::Kind::register_ ? static_cast<int64_t>(folded) : unfold_sign(folded)};
}

bool has_roots(const Site& site) { return site.kind < SiteKind::trap || site.virtual_objects != no_scope; }

bool is_detour(const Site& site) { return site.kind == SiteKind::fault && site.resumes_after; }

Site take_site(const uint8_t*& in) {
  const uint32_t head = take32(in);
  Site site{.kind = static_cast<SiteKind>(head & (resumes_after_bit - 1)),
            .resumes_after = (head & resumes_after_bit) != 0,
            .scope = take32(in)};
  if ((head & objects_bit) != 0) site.virtual_objects = take32(in);
  if (site.kind == SiteKind::call) {
    site.result = static_cast<BasicType>(head >> detail_shift);
    site.landing_pad = take32(in);
  } else {
    site.reason = head >> detail_shift;
    if (is_detour(site)) site.landing_pad = take32(in);
    if (has_roots(site)) site.register_roots = take32(in);
  }
  return site;
}

Scope take_scope(const uint8_t*& in) {
  Scope scope{.caller = take32(in),
              .method = take32(in),
              .bci = take32(in),
              .lock_count = take32(in),
              .local_count = take32(in),
              .stack_depth = take32(in)};
  if (scope.stack_depth % 2 != 0) scope.lock_slot_count = take32(in);
  scope.stack_depth /= 2;
  return scope;
}

}  // namespace

const SiteTable::Entry* SiteTable::find(uint32_t offset) const {
  if (entries_.empty()) return nullptr;
  // Written so that it compiles without branches: stack walks look up a different offset each time.
  const Entry* first = entries_.data();
  for (size_t count = entries_.size(); count > 1; count -= count / 2) {
    first += first[count / 2].offset <= offset ? count / 2 : 0;
  }
  return first->offset == offset ? first : nullptr;
}

Site SiteTable::site(const Entry& entry) const {
  const uint8_t* in = &records_[entry.record];
  return take_site(in);
}

void SiteTable::for_each_stack_root(const Entry& entry, FunctionRef<void(int32_t)> visit) const {
  const uint8_t* in = &records_[entry.record];
  CHECK(has_roots(take_site(in)));
  for (uint32_t count = take32(in); count > 0; count--) visit(static_cast<int32_t>(unfold_sign(take(in))));
}

Scope SiteTable::scope(uint32_t scope) const {
  const uint8_t* in = &records_[scope];
  return take_scope(in);
}

void SiteTable::for_each_value(uint32_t scope, FunctionRef<void(ValueSource)> visit) const {
  const uint8_t* in = &records_[scope];
  const Scope head = take_scope(in);
  for (uint32_t count = head.local_count + head.stack_depth + head.lock_slot_count; count > 0; count--)
    visit(take_value(in));
}

uint8_t* SiteTableWriter::reserve(size_t numbers) {
  constexpr size_t head_numbers = 7;
  const size_t needed = size_ + ((head_numbers + numbers) * max_number_size);
  if (needed > records_.size()) records_.resize(2 * needed);
  return &records_[size_];
}

uint32_t SiteTableWriter::add_scope(const Scope& scope, std::span<const ValueSource> values, uint32_t likely_equal) {
  DCHECK(values.size() == scope.local_count + scope.stack_depth + scope.lock_slot_count);
  uint8_t* const start = reserve(values.size());
  uint8_t* out = start;
  for (uint32_t number : {scope.caller, scope.method, scope.bci, scope.lock_count, scope.local_count}) put(out, number);
  // Lock slots are rare, so the depth's lowest bit says whether their count follows.
  put(out, (2 * scope.stack_depth) + (scope.lock_slot_count != 0 ? 1 : 0));
  if (scope.lock_slot_count != 0) put(out, scope.lock_slot_count);
  for (ValueSource value : values) put_value(out, value);
  if (likely_equal != no_scope && std::equal(start, out, &records_[likely_equal])) return likely_equal;
  return std::exchange(size_, out - records_.data());
}

void SiteTableWriter::add_site(uint32_t offset, const Site& site, std::span<const int32_t> stack_roots) {
  CHECK(entries_.empty() || entries_.back().offset < offset);
  entries_.push_back({.offset = offset, .record = static_cast<uint32_t>(size_)});
  uint8_t* out = reserve(stack_roots.size());
  const uint32_t detail = site.kind == SiteKind::call ? static_cast<uint32_t>(site.result) : site.reason;
  put(out, static_cast<uint32_t>(site.kind) | (site.resumes_after ? resumes_after_bit : 0) |
               (site.virtual_objects != no_scope ? objects_bit : 0) | (detail << detail_shift));
  put(out, site.scope);
  if (site.virtual_objects != no_scope) put(out, site.virtual_objects);
  if (is_detour(site)) put(out, site.landing_pad);
  if (has_roots(site)) {
    put(out, site.kind == SiteKind::call ? site.landing_pad : site.register_roots);
    put(out, stack_roots.size());
    for (int32_t slot : stack_roots) put(out, fold_sign(slot));
  }
  size_ = out - records_.data();
}

}  // namespace carafe
