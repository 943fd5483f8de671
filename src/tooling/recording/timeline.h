// What happened when during a recording, apart from compilations: classes, deoptimisations, pauses and sizes.
#pragma once

#include "heap/usage.h"
#include "runtime/engine.h"
#include "tooling/recording/json.h"

namespace carafe::recording {

class Timeline {
 public:
  // In KiB.
  struct Sizes {
    // Takes the heap's lock.
    static Sizes measure(int32_t millis);

    int32_t millis;
    uint64_t heap_used, heap_committed, resident, code, metadata;
  };

  explicit Timeline(Names& names) : names_(names) {}

  void add_class(int32_t millis, const Class& type);
  void add_deoptimization(int32_t millis, const Method& compiled, const JavaFrame& innermost, std::string_view reason);
  void add_pause(int32_t millis, heap::Scope scope, const heap::CollectionHistory& history);
  // The sizes are wanted less and less often, so that a long recording has no more of them than a short one.
  bool wants_sizes(int32_t millis) const { return millis >= next_sizes_; }
  void add_sizes(const Sizes& sizes);

  // The members "classes", "deoptimizations", "pauses" and "sizes".
  std::string to_json() const;

 private:
  // The first so many are kept, as JSON, and the others only counted.
  class Events {
   public:
    void add(FunctionRef<std::string()> write);
    std::string to_json() const { return format(R"({{"count":{},"rows":[{}]}})", count_, rows_); }

   private:
    uint64_t count_ = 0;
    std::string rows_;
  };

  Names& names_;
  Events classes_;
  Events deoptimizations_;
  Events pauses_;
  std::vector<Sizes> sizes_;
  int32_t next_sizes_ = 0;
  int32_t millis_between_sizes_ = 10;
};

}  // namespace carafe::recording
