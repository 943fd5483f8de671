#include "execution/compiled/code_cache.h"

#include <functional>

#include "base/flags.h"
#include "execution/compiled/code_witness.h"
#include "machine/stubs.h"
#include "object/header.h"

namespace carafe {
namespace {

// Changed by running threads. Never destroyed, as they may outlive the one that exits.
std::mutex installed_mutex;
[[clang::no_destroy]] std::vector<InstalledCode*> installed_code;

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

std::vector<const Class*> classes_of(const CodeView& code, LinkSubjects& subjects, std::span<Class* const> consulted) {
  std::vector<const Class*> found(consulted.begin(), consulted.end());
  for (const Link& link : code.links) {
    if (link.kind == Link::Kind::class_) found.push_back(&subjects.class_of(link.subject));
    if (link.kind == Link::Kind::method) found.push_back(subjects.method_of(link.subject).holder);
  }
  return found;
}

std::vector<Lifetime*> lifetimes_of(std::span<const Class* const> classes) {
  std::vector<Lifetime*> found;
  Lifetime* permanent = &Lifetime::permanent();
  for (const Class* type : classes) {
    if (type->lifetime != permanent && std::ranges::find(found, type->lifetime) == found.end())
      found.push_back(type->lifetime);
  }
  if (found.empty()) found.push_back(permanent);
  return found;
}

// Takes room for so many items at `place`, and moves that past them.
template <typename T>
std::span<T> carve(char*& place, size_t count) {
  return {reinterpret_cast<T*>(std::exchange(place, place + (count * sizeof(T)))),
          count};  // NOLINT(bugprone-sizeof-expression)
}

template <typename T>
std::span<const T> append(char*& place, std::span<const T> items) {
  std::span<T> copy = carve<T>(place, items.size());
  std::ranges::copy(items, copy.begin());
  return copy;
}

// From the end of the four bytes at `field`.
int32_t distance(const uint8_t* field, uint64_t target) {
  const auto bytes = static_cast<int64_t>(target - std::bit_cast<uint64_t>(field + 4));
  CHECK(fits<int32_t>(bytes));
  return static_cast<int32_t>(bytes);
}

}  // namespace

InstalledCode* InstalledCode::install(const CodeView& code, LinkSubjects& subjects, void* owner,
                                      std::span<Class* const> consulted) {
  static_assert(code_space::code_alignment % CompiledCode::alignment == 0);
  // One piece of data holds the object and all its tables, those of words first.
  const std::vector<const Class*> classes = classes_of(code, subjects, consulted);
  const std::vector<Lifetime*> lifetimes = lifetimes_of(classes);
  const size_t object_count = std::ranges::count(code.links, Link::Kind::object, &Link::kind);
  const size_t sites_size = code.outlives_vm ? 0 : code.site_entries.size_bytes() + code.site_records.size();
  const size_t data_size = sizeof(InstalledCode) +
                           ((code.links.size() + lifetimes.size() + object_count) * sizeof(uint64_t)) + sites_size +
                           code.links.size();
  auto* data = static_cast<char*>(code_space::allocate_data(data_size));
  if (data == nullptr) return nullptr;
  char* place = data + sizeof(InstalledCode);
  const std::span links = carve<uint64_t>(place, code.links.size());
  const std::span objects = carve<Ref<Object>*>(place, object_count);
  const JointRoots roots{.owners = append<Lifetime*>(place, lifetimes), .slots = objects};
  auto* installed = new (data)
      InstalledCode{code.outlives_vm ? SiteTable{code.site_entries, code.site_records}
                                     : SiteTable{append(place, code.site_entries), append(place, code.site_records)}};
  const std::span kinds = carve<uint8_t>(place, links.size());
  for (size_t i = 0, next_object = 0; i < links.size(); i++) {
    links[i] = resolve(code.links[i], subjects);
    kinds[i] = static_cast<uint8_t>(code.links[i].kind);
    if (code.links[i].kind == Link::Kind::budget) installed->budget_ = &links[i];
    if (code.links[i].kind == Link::Kind::object) objects[next_object++] = reinterpret_cast<Ref<Object>*>(&links[i]);
  }
  for (const Class* type : classes) installed->classes_[type->index % installed->classes_.size()] = true;
  installed->links_ = links.data();
  installed->link_kinds_ = kinds;
  installed->roots_ = roots;
  installed->frame_size_ = code.frame_size;
  installed->data_size_ = data_size;
  installed->owner_ = owner;
  if (installed->place(code, subjects)) return installed;
  code_space::free_data(data, data_size);
  return nullptr;
}

bool InstalledCode::place(const CodeView& code, LinkSubjects& subjects) {
  if (!code_space::allocate_code(*this, code.bytes.size())) return false;
  std::copy(code.bytes.begin(), code.bytes.end(), start);
  for (const Relocation& relocation : code.relocations) relocate(relocation, subjects);
  if (flags.write_perf_map) code_space::announce(start, size, method().external_name());
  Lifetimes::add_joint_roots(roots_);
  std::scoped_lock lock(installed_mutex);
  installed_code.push_back(this);
  return true;
}

std::span<InstalledCode* const> InstalledCode::all() { return installed_code; }

void InstalledCode::free_condemned() {
  if (code_witness) code_witness->code_being_freed();
  const auto condemned = std::ranges::partition(installed_code, std::not_fn(&InstalledCode::is_condemned));
  std::vector<const JointRoots*> roots;
  for (const InstalledCode* code : condemned) roots.push_back(&code->roots_);
  Lifetimes::drop_joint_roots(roots);
  for (InstalledCode* code : condemned) {
    code_space::free_code(*code);
    code_space::free_data(code, code->data_size_);
  }
  installed_code.erase(condemned.begin(), condemned.end());
}

void InstalledCode::replace_methods(FunctionRef<Method*(Method*)> replacement) {
  for (size_t i = 0; i < link_kinds_.size(); i++) {
    if (has_link(i, Link::Kind::method)) links_[i] = std::bit_cast<uint64_t>(replacement(&linked_method(i)));
  }
}

void InstalledCode::for_each_inline_cache(FunctionRef<void(InlineCache&)> visit) {
  static_assert(offsetof(InlineCache, method) == sizeof(uint64_t));
  for (size_t i = 0; i + 1 < link_kinds_.size(); i++) {
    if (has_link(i, Link::Kind::zero) && has_link(i + 1, Link::Kind::method)) {
      visit(reinterpret_cast<InlineCache&>(links_[i]));
    }
  }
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
    case Relocation::Kind::llvm_loops: llvm_recovery_ = relocation.offset; return;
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
