// Noticing that a home's JDK was upgraded in place. Its links follow the upgrade, but its launchers are copies, and its
// JDK image was made from the old classes.
#pragma once

#include <string>

namespace carafe::store {

// Notes which JDK the home has been made from.
void stamp_home(const std::string& home);

// Has the home's `carafe install` renew it if its JDK is now another, and this user may. Returns what to tell the user.
// The launcher that is running is still the old one.
std::string renew_home_if_stale(const std::string& home);

}  // namespace carafe::store
