// The counters that jps and jstat read, laid out as the JDK's jvmstat expects them:
//
//   | prologue | entry header, name, value | entry header, name, value | ... | zeros
//
// A counter never moves or goes away. The memory starts out private, and a file may later take its place.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace carafe::counters {

enum class Variability : uint8_t { constant = 1, monotonic, variable };
enum class Unit : uint8_t { none = 1, bytes, ticks, events, text, hertz };

// Returns the zeroed value: an int64_t, or `text_size` bytes if that is not zero. Null if the name is taken.
void* add_counter(std::string_view name, Variability variability, Unit unit, size_t text_size = 0);

// Whole pages.
std::span<char> counter_memory();
// Moves the memory into the file, which has that size. The world is stopped.
bool share_counter_memory(int file);

// Where the value lies in any VM's counters. Zero if there is no such counter.
size_t offset_of_counter(std::span<const char> memory, std::string_view name);

}  // namespace carafe::counters
