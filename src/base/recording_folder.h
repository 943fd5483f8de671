// What `carafe record` and the VMs that it records agree on; see tooling/recording/recorder.h.
#pragma once

namespace carafe {

inline constexpr const char* recording_folder_variable = "CARAFE_RECORDING_FOLDER";
inline constexpr const char* recording_suffix = ".json";

}  // namespace carafe
