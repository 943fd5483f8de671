// The module options that the archived boot layer can serve, although the class library uses it only when there are
// none: those that name modules which it has anyway, and those that only add to what its modules read, export and open.
#pragma once

#include "warm/image/format.h"

namespace carafe::image {

inline constexpr std::string_view module_option_prefix = "jdk.module.";

// The property of a module option that asks for another layer, or nothing.
std::string_view find_unfit_module_option(const Contents& contents);

// After System.initPhase2.
Ref<Object> boot_layer();

// Lets apply_module_options() act.
void note_archived_boot_layer();

}  // namespace carafe::image
