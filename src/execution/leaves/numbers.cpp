// Floating-point numbers from text. Java and C++ both round a decimal to the nearest, so their bits are the same.

#include <charconv>
#include <cmath>

#include "execution/leaves/functions.h"
#include "runtime/core_classes.h"

namespace carafe::leaves {
namespace {

constexpr int32_t longest_number = 100;

// It takes what both languages spell alike. That leaves out spaces, suffixes, names, hexadecimal digits and overflow.
template <typename Number, typename Bits>
int64_t parse(Ref<Object> object) {
  const auto text = object.as<String>();
  if (!text || text->coder() != String::latin1 || text->length() == 0 || text->length() > longest_number)
    return declined;
  const char* first = text->value()->raw_elements();
  const char* end = first + text->length();
  Number number = 0;
  const auto [stop, error] = std::from_chars(first, end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return declined;
  return static_cast<int64_t>(std::bit_cast<Bits>(number));
}

}  // namespace

int64_t parse_double(Ref<Object> text) { return parse<double, uint64_t>(text); }
int64_t parse_float(Ref<Object> text) { return parse<float, uint32_t>(text); }

}  // namespace carafe::leaves
