#include "execution/compiled/compiled_frame.h"

namespace carafe {

namespace {

const SiteTable::Entry* find_site(const InstalledCode& code, const void* pc) {
  return code.sites().find(static_cast<const uint8_t*>(pc) - code.entry());
}

const SiteTable::Entry* find_fault_site(const InstalledCode* code, const void* pc) {
  const SiteTable::Entry* entry = code ? find_site(*code, static_cast<const uint8_t*>(pc) + 1) : nullptr;
  return entry && code->sites().site(*entry).kind == SiteKind::fault ? entry : nullptr;
}

// Stack walks meet the same return addresses again and again. A guess is checked, so it may be stale or another's.
std::atomic<uint16_t>& guess_of_position(const void* pc) {
  static std::atomic<uint16_t> guesses[4096];
  return guesses[(reinterpret_cast<uintptr_t>(pc) / CompiledCode::patch_size) % std::size(guesses)];
}

const SiteTable::Entry& site_at(const InstalledCode& code, const void* pc) {
  const std::span<const SiteTable::Entry> entries = code.sites().entries();
  std::atomic<uint16_t>& guess = guess_of_position(pc);
  const size_t guessed = guess.load(std::memory_order_relaxed);
  if (guessed < entries.size() && code.entry() + entries[guessed].offset == pc) return entries[guessed];
  const SiteTable::Entry* entry = find_site(code, pc);
  if (entry == nullptr) fatal("{} is not a site of the code of {}", pc, code.method().external_name());
  guess.store(static_cast<uint16_t>(entry - entries.data()), std::memory_order_relaxed);
  return *entry;
}

}  // namespace

CompiledFrame::CompiledFrame(InstalledCode& code, uint64_t* frame_pointer, const void* pc)
    : code_(code), frame_pointer_(frame_pointer), entry_(site_at(code, pc)), site_(code.sites().site(entry_)) {}

bool CompiledFrame::walk(uint32_t& lock_top, FunctionRef<bool(const JavaFrame&)> visit) const {
  for (uint32_t next = site_.scope; next != no_scope;) {
    const Scope scope = code_.sites().scope(next);
    lock_top -= scope.lock_count;
    if (!visit({.method = &code_.linked_method(scope.method), .bci = scope.bci, .first_lock = lock_top})) return false;
    next = scope.caller;
  }
  return true;
}

void CompiledFrame::visit_roots(RootVisitor& visitor, uint64_t* registers) const {
  auto visit = [&](uint64_t& word) { visitor(reinterpret_cast<Ref<Object>&>(word)); };
  code_.sites().for_each_stack_root(entry_, [&](int32_t slot) { visit(frame_pointer_[slot]); });
  CHECK(site_.register_roots == 0 || registers != nullptr);
  for (uint32_t rest = site_.register_roots; rest != 0; rest &= rest - 1) visit(registers[std::countr_zero(rest)]);
}

Value CompiledFrame::read(ValueSource source, const SavedRegisters* registers) const {
  constexpr auto general_count = static_cast<int64_t>(std::extent_v<decltype(SavedRegisters::general)>);
  switch (source.kind) {
    case ValueSource::Kind::dead: return nullptr;
    case ValueSource::Kind::register_:
      return source.number < general_count ? registers->general[source.number]
                                           : registers->floating[source.number - general_count];
    case ValueSource::Kind::stack: return frame_pointer_[source.number];
    case ValueSource::Kind::constant: return source.number;
    case ValueSource::Kind::object: return code_.link_word(source.number);
    case ValueSource::Kind::virtual_object: break;
  }
  UNREACHABLE();
}

Ref<Object> CompiledFrame::reference_local(size_t depth, uint16_t index) const {
  CHECK(site_.kind == SiteKind::call);
  uint32_t scope = site_.scope;
  for (; depth > 0; depth--) scope = code_.sites().scope(scope).caller;
  ValueSource local;
  uint32_t slot = 0;
  code_.sites().for_each_value(scope, [&](ValueSource source) {
    if (slot++ == index) local = source;
  });
  return read(local, nullptr).as<Ref<Object>>();
}

CompiledFrame::Catch CompiledFrame::catches() const {
  if (site_.landing_pad == 0) return Catch::no;
  return code_.is_valid() && site_.landing_pad != Site::deoptimizes_on_throw ? Catch::landing_pad : Catch::deoptimize;
}

const void* fault_return_address(const void* pc) {
  const InstalledCode* code = InstalledCode::at(pc);
  const SiteTable::Entry* entry = find_fault_site(code, pc);
  return entry && !code->sites().site(*entry).resumes_after ? code->entry() + entry->offset : nullptr;
}

const void* detour_after_fault(const void* pc) {
  const InstalledCode* code = InstalledCode::at(pc);
  const SiteTable::Entry* entry = find_fault_site(code, pc);
  if (!entry || !code->sites().site(*entry).resumes_after) return nullptr;
  return code->entry() + code->sites().site(*entry).landing_pad;
}

}  // namespace carafe
