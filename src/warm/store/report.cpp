#include "warm/store/report.h"

#include <fcntl.h>

#include <algorithm>
#include <mutex>

#include "base/format.h"
#include "warm/store/store.h"

namespace carafe::store {
namespace {

constexpr uint32_t examples_shown = 3;
constexpr size_t longest_example = 120;
constexpr size_t longest_report = 64 * kib;

}  // namespace

std::string printable(std::string_view text, char kept) {
  std::string result(text);
  auto is_control = [&](unsigned char c) { return c != static_cast<unsigned char>(kept) && (c < ' ' || c == 0x7f); };
  std::replace_if(result.begin(), result.end(), is_control, '?');
  return result;
}

// Those that have counted anything.
struct Counters {
  struct Row {
    const Counter* counter;
    std::string examples;
  };

  static inline std::mutex mutex;
  static inline std::vector<Row> rows;

  static void note(const Counter& counter, std::string_view example) {
    std::scoped_lock lock(mutex);
    auto row = std::find_if(rows.begin(), rows.end(), [&](const Row& known) { return known.counter == &counter; });
    if (row == rows.end()) row = rows.insert(row, {.counter = &counter});
    if (example.empty()) return;
    row->examples += format("{}{}", row->examples.empty() ? "" : ", ", printable(example.substr(0, longest_example)));
  }

  static std::string describe() {
    std::scoped_lock lock(mutex);
    auto order = [](const Row& row) {
      return std::pair<std::string_view, int64_t>(row.counter->subject_, -int64_t{row.counter->count_});
    };
    std::sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) { return order(a) < order(b); });
    std::string text;
    std::string_view subject;
    for (const Row& row : rows) {
      if (std::exchange(subject, row.counter->subject_) != row.counter->subject_) text += format("{}\n", subject);
      text += format("{:>9}  {}\n", row.counter->count_.load(), row.counter->outcome_);
      if (!row.examples.empty()) text += format("{:>9}    such as {}\n", "", row.examples);
    }
    return text;
  }
};

void Counter::add(std::string_view example) {
  if (count_.fetch_add(1, std::memory_order_relaxed) < examples_shown) Counters::note(*this, example);
}

std::string describe_counters() { return Counters::describe(); }

// It ends at a zero byte, because truncating a file makes ext4 write it out at once.
bool write_report(const std::string& path, std::string_view program) {
  std::string text = format("{}\n{}", program, describe_counters());
  return File(path, O_WRONLY | O_CREAT).write_at(0, text.c_str(), text.size() + 1);
}

std::optional<Report> read_report(const std::string& path) {
  File file(path, O_RDONLY);
  struct stat status = file.status().value_or<struct stat>({});
  std::string text(std::min<size_t>(status.st_size, longest_report), '\0');
  if (!file.read_at(0, text.data(), text.size())) return std::nullopt;
  text = printable(text.substr(0, text.find('\0')), '\n');
  size_t end = text.find('\n');
  if (end == std::string::npos) return std::nullopt;
  return Report{
      .program = text.substr(0, end), .lines = text.substr(end + 1), .epoch_nanos = modification_time(status)};
}

}  // namespace carafe::store
