#include "tooling/recording/profile.h"

#include <dlfcn.h>

#include "execution/faults.h"
#include "execution/method_state.h"

namespace carafe::recording {
namespace {

// These bound the memory of a long recording, and its page.
constexpr size_t most_samples = 200'000;
constexpr size_t most_nodes = 500'000;

bool is_method_of_loaded_class(const Method* method) {
  const Class* holder = method->holder;
  const Class* version = class_table()[holder->index % (1U << class_index_bits)];
  while (version && version != holder) version = version->previous_version;
  const auto place = reinterpret_cast<uintptr_t>(method) - reinterpret_cast<uintptr_t>(holder->methods.data());
  return version && place < holder->methods.size_bytes() && place % sizeof(Method) == 0;
}

// Null unless the word is what the capture took it for.
const Method* checked_method(const CapturedFrame& frame) {
  const Method* found = nullptr;
  const bool is_readable = fault_detail::try_to([&] {
    const bool is_state = frame.kind == CapturedFrame::Kind::interpreted;
    const Method* method =
        is_state ? static_cast<const MethodState*>(frame.word)->method : static_cast<const Method*>(frame.word);
    if (is_method_of_loaded_class(method) && (is_state ? method->state == frame.word : method->is_native()))
      found = method;
  });
  return is_readable ? found : nullptr;
}

// Each as the link of its method, the outermost first.
std::vector<uint32_t> activations_at(const SiteTable& sites, const SiteTable::Entry& site) {
  std::vector<uint32_t> links;
  for (uint32_t next = sites.site(site).scope; next != no_scope; next = sites.scope(next).caller) {
    links.insert(links.begin(), sites.scope(next).method);
  }
  return links;
}

}  // namespace

uint32_t Profile::child_of(uint32_t parent, Label label) {
  const uint64_t key = (uint64_t{parent} << 32) | std::bit_cast<uint32_t>(label);
  if (auto known = children_.find(key); known != children_.end()) return known->second;
  nodes_.push_back({.parent = parent, .label = label});
  return children_[key] = nodes_.size() - 1;
}

Profile::Label Profile::compiled_label(uint32_t name, const CodeEntry& entry, bool is_inlined) {
  return {.name = name, .kind = Kind{entry.tier}, .is_inlined = is_inlined, .is_stored = entry.is_stored};
}

// Between two sites, only the activations that both have are taken to be there.
Profile::Labels Profile::labels_near(const InstalledCode& code, uint32_t offset) {
  const std::optional<uint32_t> number = code_.find(code);
  if (!number) return {};
  const std::span<const SiteTable::Entry> sites = code.sites().entries();
  const auto next = std::ranges::lower_bound(sites, offset, {}, &SiteTable::Entry::offset);
  std::vector<uint32_t> links = {0};
  if (next != sites.end() && (next->offset == offset || next != sites.begin())) {
    links = activations_at(code.sites(), *next);
    const std::vector<uint32_t> before = activations_at(code.sites(), next[next->offset == offset ? 0 : -1]);
    links.erase(std::ranges::mismatch(links, before).in1, links.end());
  }
  Labels labels;
  for (uint32_t link : links) {
    labels.push_back(compiled_label(names_.number_of(code.linked_method(link)), code_[*number], !labels.empty()));
  }
  return labels;
}

Profile::Labels Profile::find_labels(const CapturedFrame& frame) {
  using enum CapturedFrame::Kind;
  if (frame.kind == interpreted || frame.kind == native_method) {
    const Method* method = checked_method(frame);
    if (!method) return {};
    return {{.name = names_.number_of(*method),
             .kind = frame.kind == interpreted ? Kind::interpreted : Kind::native_method}};
  }
  const auto* pc = static_cast<const uint8_t*>(frame.word);
  if (const InstalledCode* code = InstalledCode::at(pc)) return labels_near(*code, pc - code->start);
  if (const CodeBlob* blob = code_space::find(pc)) return {label(blob->name, Kind::stub)};
  // A call may be the last instruction of its function.
  const auto [known, is_new] =
      address_numbers_.try_emplace(pc - (frame.kind == return_address ? 1 : 0), addresses_.size());
  if (is_new) addresses_.push_back(known->first);
  return {{.name = known->second, .kind = Kind::address}};
}

const Profile::Labels& Profile::labels_of(const CapturedFrame& frame) {
  const uint64_t key = (reinterpret_cast<uintptr_t>(frame.word) << 2) | static_cast<uint64_t>(frame.kind);
  if (auto known = known_frames_.find(key); known != known_frames_.end()) return known->second;
  Labels found = find_labels(frame);
  return known_frames_[key] = std::move(found);
}

void Profile::forget_addresses() { known_frames_.clear(); }

void Profile::note_instruction(const void* pc, Sample& sample) {
  const InstalledCode* code = InstalledCode::at(pc);
  sample.code = code ? code_.find(*code) : std::nullopt;
  if (!sample.code) return;
  sample.offset = static_cast<const uint8_t*>(pc) - code->start;
  sample.caller = sample.node;
  code_.note_sample(*sample.code, *code, sample.weight);
}

bool Profile::flip_coin() {
  random_ = (random_ * 6364136223846793005ULL) + 1442695040888963407ULL;
  return (random_ >> 63) != 0;
}

// By chance, as threads that take turns would otherwise lose unequally.
void Profile::thin_out() {
  std::erase_if(samples_, [&](const Sample&) { return flip_coin(); });
  for (Sample& sample : samples_) sample.weight *= 2;
  halvings_++;
}

void Profile::add(const RawSample& raw, int32_t millis, std::string_view thread_name) {
  for (int round = 0; round < halvings_; round++) {
    if (flip_coin()) return;
  }
  // The heap's threads, whose names start so, do nothing else.
  const bool is_collector = thread_name.starts_with("GC Worker") || thread_name.starts_with("GC Background");
  Sample sample{.millis = millis,
                .thread = names_.number_of(raw.stack.is_virtual_thread ? "Virtual threads" : thread_name),
                .node = 0,
                .weight = raw.weight << halvings_,
                .activity = is_collector ? Activity::collecting : raw.activity};
  // With the tree full, a new stack keeps only its newest frame.
  const uint32_t count = nodes_.size() < most_nodes ? raw.stack.count : std::min(raw.stack.count, 1U);
  if (count != raw.stack.count || count == CapturedStack::capacity) {
    sample.node = child_of(0, label("(older frames left out)", Kind::marker));
  }
  for (uint32_t i = count; i-- > 0;) {
    const CapturedFrame& frame = raw.stack.frames[i];
    if (frame.kind == CapturedFrame::Kind::instruction) note_instruction(frame.word, sample);
    for (Label each : labels_of(frame)) sample.node = child_of(sample.node, each);
  }
  samples_.push_back(sample);
  if (samples_.size() == most_samples) thin_out();
}

int64_t Profile::place_exactly(Sample& sample) {
  if (!sample.code || !code_[*sample.code].has_stretches()) return -1;
  const CodeEntry& entry = code_[*sample.code];
  const auto& [calls, allocations, locks, stretches] = *entry.explanation;
  const auto next = std::ranges::upper_bound(stretches, sample.offset, {}, &compiler::Explanation::Stretch::offset);
  std::vector<uint32_t> path = {next == stretches.begin() ? 0 : next[-1].call};
  while (path.back() != 0) path.push_back(calls[path.back()].caller);
  sample.node = sample.caller;
  for (auto call = path.rbegin(); call != path.rend(); ++call) {
    sample.node = child_of(sample.node, compiled_label(names_.number_of(calls[*call].method), entry, *call != 0));
  }
  return path.front();
}

// An address in no library came from a word that was no frame pointer, and gets no name.
Profile::Label Profile::name_address(const void* pc, FunctionNames& functions) {
  Dl_info library{};
  if (dladdr(pc, &library) == 0) return label("", Kind::native);
  static const void* const own_base = [] {
    Dl_info own{};
    dladdr(reinterpret_cast<const void*>(&checked_method), &own);
    return own.dli_fbase;
  }();
  const std::string_view path = library.dli_fname;
  const std::string symbol = functions.at(pc);
  return label(symbol.empty() ? path.substr(path.rfind('/') + 1) : symbol,
               library.dli_fbase == own_base ? Kind::vm : Kind::native);
}

std::string Profile::to_json() {
  const std::string samples = json_array(samples_, [&](Sample sample) {
    const int64_t call = place_exactly(sample);
    return format("[{},{},{},{},{},{},{}]", sample.millis, sample.thread, sample.node, sample.weight,
                  static_cast<int>(sample.activity), sample.code ? int64_t{*sample.code} : -1, call);
  });
  Labels named;
  FunctionNames functions;
  for (const void* pc : addresses_) named.push_back(name_address(pc, functions));
  const std::string nodes = json_array(nodes_, [&](const Node& node) {
    const Label shown = node.label.kind == Kind::address ? named[node.label.name] : node.label;
    return format("[{},{},{},{:d},{:d}]", node.parent, uint32_t{shown.name}, static_cast<int>(shown.kind),
                  bool{shown.is_inlined}, bool{shown.is_stored});
  });
  return format(R"("nodes":{},"samples":{})", nodes, samples);
}

}  // namespace carafe::recording
