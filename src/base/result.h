// "May throw" as a return type. The error itself is kept by whoever raised it: a Java exception in the thread, a
// class-file error in its report.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "base/check.h"

namespace carafe {

// Says that an error has been recorded. Only the functions that record one create it.
struct [[nodiscard]] Thrown {};

template <typename T = void>
class [[nodiscard]] Result {
 public:
  Result(Thrown) {}
  template <typename U = T>
    requires std::convertible_to<U, T>
  Result(U&& value) : value_(std::forward<U>(value)), ok_(true) {}

  bool ok() const { return ok_; }
  T value() && {
    DCHECK(ok_);
    return std::move(value_);
  }
  const T& value() const& {
    DCHECK(ok_);
    return value_;
  }
  T value_or(T fallback) && { return ok_ ? std::move(value_) : std::move(fallback); }

 private:
  T value_{};
  bool ok_ = false;
};

// `return {};` is success.
template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Thrown) : ok_(false) {}

  bool ok() const { return ok_; }
  void value() const { DCHECK(ok_); }

 private:
  bool ok_ = true;
};

}  // namespace carafe

// Yields the value of a Result, or returns its Thrown to the caller.
#define TRY(...)                                                            \
  ({                                                                        \
    auto tried_result = (__VA_ARGS__);                                      \
    if (__builtin_expect(!tried_result.ok(), 0)) return ::carafe::Thrown{}; \
    std::move(tried_result).value();                                        \
  })
