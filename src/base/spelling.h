// Finding what a user meant to type.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace carafe {

// Is shown the right spellings, and keeps the nearest that is near enough to be worth naming.
class NearestSpelling {
 public:
  explicit NearestSpelling(std::string_view typed) : typed_(typed) {}

  void consider(std::string_view word);
  // Empty if there is none.
  std::string_view best() const { return best_; }

 private:
  std::string_view typed_;
  std::string_view best_;
  size_t best_distance_ = std::string_view::npos;
};

std::string_view nearest_of(std::string_view typed, const auto& words) {
  NearestSpelling nearest(typed);
  for (std::string_view word : words) nearest.consider(word);
  return nearest.best();
}

// A line to follow an error's message, or nothing for an empty text.
std::string did_you_mean(std::string_view text);

}  // namespace carafe
