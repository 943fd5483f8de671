// Optimising what a program's last run left unfinished, without running the program. `carafe cache optimize` starts a
// VM whose main class loads the classes that the run had. None of their code runs: they only count as initialised, and
// their static fields as unknown. When that VM ends, it compiles from the recorded profiles.
#pragma once

namespace carafe::warm {

// In place of keeping code as usual.
void start_rehearsal();

}  // namespace carafe::warm
