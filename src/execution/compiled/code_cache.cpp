#include "execution/compiled/code_cache.h"

#include "base/flags.h"
#include "machine/stubs.h"
#include "object/header.h"
#include "runtime/lifetime.h"

namespace carafe {
namespace {

uint64_t resolve(const Link& link, LinkSubjects& subjects) {
  switch (link.kind) {
    case Link::Kind::class_: return std::bit_cast<uint64_t>(&subjects.class_of(link.subject));
    case Link::Kind::method: return std::bit_cast<uint64_t>(&subjects.method_of(link.subject));
    case Link::Kind::object: return subjects.object_of(link.subject).bits();
    case Link::Kind::stub: return std::bit_cast<uint64_t>(address_of(static_cast<Stub>(link.subject)));
    case Link::Kind::function: return std::bit_cast<uint64_t>(subjects.function_of(link.subject));
    case Link::Kind::budget:
    case Link::Kind::zero: return 0;
  }
  UNREACHABLE();
}

// What code names stays alive as long as the code's own class does.
void keep_alive(Lifetime& lifetime, Link::Kind kind, uint64_t& word) {
  if (kind == Link::Kind::object) lifetime.adopt_root(reinterpret_cast<Ref<Object>&>(word));
  if (kind == Link::Kind::class_) lifetime.keep(*std::bit_cast<Class*>(word));
  if (kind == Link::Kind::method) lifetime.keep(*std::bit_cast<Method*>(word)->holder);
}

// Copies the items to `place`, and moves that past them.
template <typename T>
std::span<const T> append(char*& place, std::span<const T> items) {
  auto* copy = reinterpret_cast<T*>(std::exchange(place, place + items.size_bytes()));
  return {copy, std::copy(items.begin(), items.end(), copy)};
}

// From the end of the four bytes at `field`.
int32_t distance(const uint8_t* field, uint64_t target) {
  const auto bytes = static_cast<int64_t>(target - std::bit_cast<uint64_t>(field + 4));
  CHECK(fits<int32_t>(bytes));
  return static_cast<int32_t>(bytes);
}

}  // namespace

InstalledCode* InstalledCode::install(const CodeView& code, LinkSubjects& subjects, void* owner) {
  static_assert(code_space::code_alignment % CompiledCode::alignment == 0);
  // One piece of data holds the object, the link table and the site table.
  const size_t sites_size = code.outlives_vm ? 0 : code.site_entries.size_bytes() + code.site_records.size();
  const size_t links_size = code.links.size() * sizeof(uint64_t);
  auto* data = static_cast<char*>(code_space::allocate_data(sizeof(InstalledCode) + links_size + sites_size));
  if (data == nullptr) return nullptr;
  char* place = data + sizeof(InstalledCode) + links_size;
  auto* installed = new (data)
      InstalledCode{code.outlives_vm ? SiteTable{code.site_entries, code.site_records}
                                     : SiteTable{append(place, code.site_entries), append(place, code.site_records)}};
  installed->links_ = reinterpret_cast<uint64_t*>(installed + 1);
  installed->frame_size_ = code.frame_size;
  installed->owner_ = owner;
  for (size_t i = 0; i < code.links.size(); i++) {
    installed->links_[i] = resolve(code.links[i], subjects);
    if (code.links[i].kind == Link::Kind::budget) installed->budget_ = &installed->links_[i];
  }
  if (!code_space::allocate_code(*installed, code.bytes.size())) return nullptr;

  std::copy(code.bytes.begin(), code.bytes.end(), installed->start);
  for (const Relocation& relocation : code.relocations) installed->relocate(relocation, subjects);
  if (flags.write_perf_map)
    code_space::announce(installed->start, installed->size, installed->method().external_name());

  Lifetime& lifetime = *installed->method().holder->lifetime;
  for (size_t i = 0; i < code.links.size(); i++) keep_alive(lifetime, code.links[i].kind, installed->links_[i]);
  return installed;
}

void InstalledCode::relocate(const Relocation& relocation, LinkSubjects& subjects) {
  uint8_t* field = start + relocation.offset;
  const uint64_t& link = links_[relocation.link];
  uint32_t number = 0;
  switch (relocation.kind) {
    case Relocation::Kind::link_word: number = distance(field, std::bit_cast<uint64_t>(&link)); break;
    case Relocation::Kind::stub_code: number = distance(field, link); break;
    case Relocation::Kind::class_index: number = std::bit_cast<Class*>(link)->index; break;
    case Relocation::Kind::class_header: number = std::bit_cast<Class*>(link)->index << header::class_shift; break;
    case Relocation::Kind::gate:
      if (!subjects.is_open(relocation.link)) call_deoptimizer_at(relocation.offset - 1);
      return;
  }
  store_unaligned(field, load_unaligned<uint32_t>(field) + number);
}

InstalledCode* InstalledCode::at(const void* pc) {
  const CodeBlob* blob = code_space::find(pc);
  if (blob == nullptr || blob->kind != CodeKind::compiled) return nullptr;
  return static_cast<InstalledCode*>(const_cast<CodeBlob*>(blob));
}

// Every frame of the code is stopped at a site that is a safepoint. With a call to the deoptimisation stub written over
// each of those, the frames need not be found.
void InstalledCode::invalidate() {
  is_valid_ = false;
  for (const SiteTable::Entry& entry : sites_.entries()) {
    if (sites_.site(entry).kind < SiteKind::trap) call_deoptimizer_at(entry.offset);
  }
}

void InstalledCode::call_deoptimizer_at(uint32_t offset) {
  constexpr uint8_t call_opcode = 0xe8;
  uint8_t* call = start + offset;
  *call = call_opcode;
  store_unaligned(call + 1, distance(call + 1, std::bit_cast<uint64_t>(address_of(Stub::deoptimize))));
}

}  // namespace carafe
