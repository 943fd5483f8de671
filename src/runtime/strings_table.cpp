// The weak table of interned strings.
//
// Look-ups take no lock. That works because an entry, once published, changes only in a pause, and because an array of
// entries that has been outgrown is freed only in a pause. A young collection sees just the entries of young strings.
#include "runtime/strings_table.h"

#include "runtime/garbage_collection_heap.h"
#include "runtime/strings.h"
#include "runtime/strings_text.h"

namespace carafe {
namespace {

class StringTable {
 public:
  static uint32_t hash_of(CompactText text) {
    return std::max(static_cast<uint32_t>(std::hash<std::string_view>{}(text.bytes) >> reference_bits), uint32_t{1});
  }

  Ref<String> find(CompactText text, uint32_t hash) const {
    const Entries* entries = load_acquire(entries_);
    if (!entries) return nullptr;
    for (size_t index = home_of(hash, *entries);; index++) {
      Entry entry = load_acquire((*entries)[index & (entries->size() - 1)]);
      if (entry.hash == 0) return nullptr;
      Ref<String> string = Ref<String>::from_bits(entry.string);
      if (entry.hash == hash && string && CompactText::of(string) == text) {
        heap::DirectEmitter emit;
        heap::after_weak_load(emit, string);
        return string;
      }
    }
  }

  // Returns another string if that was added first.
  Ref<String> add(Ref<String> string, uint32_t hash) {
    std::scoped_lock lock(mutex_);
    if (Ref<String> earlier = find(CompactText::of(string), hash)) return earlier;
    if (!entries_ || used_ >= entries_->size() / 4 * 3) rebuild();
    insert(*entries_, {.hash = hash, .string = string.bits()});
    return string;
  }

  void visit(RootVisitor& visitor, heap::Scope scope) {
    outgrown_.clear();
    auto visit_entry = [&](Entry& entry) {
      Ref<Object> string = heap::object_at(entry.string);
      visitor(string);
      entry.string = string.bits();
      return string;
    };
    if (scope == heap::Scope::young) {
      std::erase_if(young_, [&](uint32_t index) { return !java_heap->is_young(visit_entry((*entries_)[index])); });
    } else if (entries_) {
      for (Entry& entry : *entries_) visit_entry(entry);
    }
  }

  std::span<const InternedString> entries() const { return *entries_; }

  void adopt(std::span<const InternedString> strings) {
    entries_ = new Entries(std::bit_ceil(strings.size() * 3 / 2));
    for (Entry entry : strings) insert(*entries_, entry);
  }

 private:
  // Never used if `hash` is zero. If only `string` is, the string has died, and look-ups pass over the entry.
  using Entry = InternedString;
  using Entries = std::vector<Entry>;

  static constexpr size_t least_size = 1024;

  // By the upper bits, so that a table may have more entries than there are hashes.
  static size_t home_of(uint64_t hash, const Entries& entries) { return (hash * entries.size()) >> Entry::hash_bits; }

  void insert(Entries& entries, Entry entry) {
    size_t mask = entries.size() - 1;
    size_t index = home_of(entry.hash, entries);
    while (entries[index].hash != 0) index = (index + 1) & mask;
    store_release(entries[index], entry);
    used_++;
    if (java_heap->is_young(heap::object_at(entry.string))) young_.push_back(index);
  }

  // Drops the dead entries, so the table may also shrink.
  void rebuild() {
    std::span<const Entry> previous;
    if (entries_) previous = *outgrown_.emplace_back(entries_);
    size_t live = std::count_if(previous.begin(), previous.end(), [](Entry entry) { return entry.string != 0; });
    auto* rebuilt = new Entries(std::max(std::bit_ceil(2 * live), least_size));
    used_ = 0;
    young_.clear();
    for (Entry entry : previous) {
      if (entry.string != 0) insert(*rebuilt, entry);
    }
    store_release(entries_, rebuilt);
  }

  std::mutex mutex_;
  Entries* entries_ = nullptr;  // Their number is a power of two.
  size_t used_ = 0;
  std::vector<uint32_t> young_;  // The indexes of all young strings, and perhaps of others.
  std::vector<std::unique_ptr<Entries>> outgrown_;
};

// Daemon threads may still use it while the process exits.
[[clang::no_destroy]] constinit StringTable table;

}  // namespace

Result<Ref<String>> intern(Thread&, Handle<String> string) {
  CompactText text = CompactText::of(string.get());
  uint32_t hash = StringTable::hash_of(text);
  if (Ref<String> found = table.find(text, hash)) return found;
  return table.add(string.get(), hash);
}

Result<Ref<String>> intern(Thread& thread, std::string_view modified_utf8) {
  std::u16string storage;
  CompactText text = CompactText::decode(modified_utf8, storage);
  uint32_t hash = StringTable::hash_of(text);
  if (Ref<String> found = table.find(text, hash)) return found;
  return table.add(TRY(make_string(thread, text)), hash);
}

std::vector<InternedString> interned_strings() {
  std::vector<InternedString> live;
  for (InternedString entry : table.entries()) {
    if (entry.string != 0) live.push_back(entry);
  }
  return live;
}

void adopt_interned_strings(std::span<const InternedString> strings) { table.adopt(strings); }

void visit_interned_strings(RootVisitor& visitor, heap::Scope scope) { table.visit(visitor, scope); }

}  // namespace carafe
