// The perf map of the code that exists at one moment. -XX:+WritePerfMap writes one as code is made instead.
#pragma once

namespace carafe {

// Obeys -XX:+DumpPerfMapAtExit.
void arrange_perf_map_at_exit();

}  // namespace carafe
