#include "warm/classes/recurrence.h"

#include <mutex>

#include "base/hash_map.h"
#include "warm/store/file.h"
#include "warm/store/store.h"

namespace carafe {
namespace {

constexpr Digest record_key{2, 2};
// All classes of a large program count as generated if its loader names no code source.
constexpr size_t most_new_in_a_run = 32 * kib;
constexpr size_t most_remembered = 2 * most_new_in_a_run;

constinit store::Counter unseen{"Generated classes", "not stored yet: no earlier run had them"};

class SeenClasses {
 public:
  bool has_recurred(uint32_t tag) {
    std::scoped_lock lock(mutex_);
    if (!std::exchange(is_loaded_, true)) load();
    auto found = states_.find(tag);
    if (found == states_.end()) {
      if (fresh_.size() == most_new_in_a_run) return false;
      states_[tag] = State::fresh;
      fresh_.push_back(tag);
      unseen.add();
      return false;
    }
    if (found->second == State::earlier) found.value() = State::recurred;
    return found->second == State::recurred;
  }

  void save() {
    std::scoped_lock lock(mutex_);
    if (std::exchange(saved_count_, fresh_.size()) == fresh_.size()) return;
    std::vector<uint32_t> tags;
    auto add_earlier = [&](State state) {
      std::copy_if(earlier_.begin(), earlier_.end(), std::back_inserter(tags),
                   [&](uint32_t tag) { return states_[tag] == state; });
    };
    add_earlier(State::recurred);
    tags.insert(tags.end(), fresh_.begin(), fresh_.end());
    add_earlier(State::earlier);
    tags.resize(std::min(tags.size(), most_remembered));
    store::put(store::Kind::program, record_key, store::bytes_of<uint32_t>(tags));
  }

 private:
  enum class State : uint8_t { earlier, recurred, fresh };

  void load() {
    std::span tags = store::items_of<uint32_t>(store::find(store::Kind::program, record_key).value_or(Bytes()));
    earlier_.assign(tags.begin(), tags.end());
    states_.reserve(tags.size());
    for (uint32_t tag : tags) states_[tag] = State::earlier;
  }

  std::mutex mutex_;
  bool is_loaded_ = false;
  HashMap<uint32_t, State> states_;
  std::vector<uint32_t> earlier_;
  std::vector<uint32_t> fresh_;
  size_t saved_count_ = 0;
};

SeenClasses& seen_classes() {
  static SeenClasses seen;
  return seen;
}

}  // namespace

void start_noting_generated_classes() {
  store::before_each_save([](bool) { seen_classes().save(); });
}

bool has_recurred(Digest content) { return seen_classes().has_recurred(content.low); }

}  // namespace carafe
