// Making a home's JDK image, which the home's own VM does; see docs/jdk-image.md. A home works without one, so a
// failure is only a warning.
#pragma once

#include "command/commands.h"

namespace carafe::command {

// Below a home.
inline constexpr const char* training_folder = "lib/server/training";
inline constexpr const char* trained_files[] = {"lib/server/carafe.pack", "lib/server/trained.classlist"};

void make_start_up_image(const fs::path& home);
// Makes the start-up image too.
void train(const fs::path& home);

}  // namespace carafe::command
