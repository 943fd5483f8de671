// HotSpot's attach protocol, by which tools reach a running VM.
//
// A tool makes the file .attach_pid<pid> and sends SIGQUIT. Only then does the VM listen, on the socket
// /tmp/.java_pid<pid>. A request is a version, an operation and three arguments, each ended by a NUL; the answer is a
// status on a line of its own and then the output. Only the VM's own user, or root, is answered.
#pragma once

#include "runtime/thread.h"

namespace carafe::attach {

// The class library is up. This starts the listener only if the flags ask for that.
void allow_attaching(Thread& thread);

// Returns whether a tool that wants to attach has sent the SIGQUIT. During start-up, that tool has to wait.
bool answer_signal(Thread& thread);

}  // namespace carafe::attach
