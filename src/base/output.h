// Writing text past stdio, whose lock a dying thread may hold.
#pragma once

#include <string>
#include <string_view>

namespace carafe {

// Returns false, with `errno` set, if not all of it could be written.
bool write_all(int file, std::string_view text);

// With control characters spelled out, so that a name cannot forge a line of a log or a report.
std::string on_one_line(std::string_view text);

// What fatal() was told, for the crash report. Null until then.
extern const char* fatal_message;

}  // namespace carafe
