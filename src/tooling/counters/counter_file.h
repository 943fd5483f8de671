// The files /tmp/hsperfdata_USER/PID, by which tools find VMs and read their counters.
//
// Anybody may make such a folder first. So one is used only if it is no link, belongs to the user and is writable by
// nobody else, and files are opened relative to the folder that was checked. A VM holds a lock on its file, which
// protects it from one in another PID namespace that shares the folder.
#pragma once

#include <span>
#include <string>

namespace carafe::counters {

// Removes what dead VMs have left, and makes this process's file with that content. The file goes when the process
// exits. Returns -1 if there is no safe place for it.
int create_counter_file(std::span<const char> content, const std::string& temporary_folder = "/tmp");

// Returns -1 if that process has none. Opened for writing too, if that is allowed.
int open_counter_file(int process, const std::string& temporary_folder = "/tmp");

}  // namespace carafe::counters
