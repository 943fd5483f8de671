// The VM's settings. They are written during start-up and only read afterwards.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace carafe {

namespace flag_type {
using Switch = bool;                     // -XX:+Name, -XX:-Name
using Number = int64_t;                  // -XX:Name=12
using Bytes = uint64_t;                  // -XX:Name=64m
using Percent = double;                  // -XX:Name=12.5
using Text = std::string;                // -XX:Name=text
using Texts = std::vector<std::string>;  // The same, and may be repeated.
}  // namespace flag_type

struct Flags {
#define FLAG(member, name, type, initial, help) flag_type::type member = initial;
#include "base/flags.def"
#undef FLAG
};

extern Flags flags;

}  // namespace carafe
