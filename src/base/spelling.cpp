#include "base/spelling.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/format.h"

namespace carafe {
namespace {

bool is_same_letter(unsigned char left, unsigned char right) { return std::tolower(left) == std::tolower(right); }

// How many letters must be added, dropped, replaced or swapped with a neighbour. Case costs nothing.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
  for (size_t i = 0; i <= from.size(); i++) {
    for (size_t j = 0; j <= to.size(); j++) {
      size_t& least = cost[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      size_t replacing = cost[i - 1][j - 1] + (is_same_letter(from[i - 1], to[j - 1]) ? 0 : 1);
      least = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, replacing});
      if (i > 1 && j > 1 && is_same_letter(from[i - 1], to[j - 2]) && is_same_letter(from[i - 2], to[j - 1])) {
        least = std::min(least, cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

void NearestSpelling::consider(std::string_view word) {
  size_t tolerance = (word.size() / 3) + 1;
  if (typed_.empty() || typed_.size() > word.size() + tolerance) return;
  size_t distance = edit_distance(typed_, word);
  if (distance > tolerance || distance >= best_distance_) return;
  best_ = word;
  best_distance_ = distance;
}

std::string did_you_mean(std::string_view text) { return text.empty() ? "" : format("\nDid you mean '{}'?", text); }

}  // namespace carafe
