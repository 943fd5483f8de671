// What a verifier learnt of other classes while it passed a class file. Replaying asks again in the same order, and
// says whether all is as it was. A load that fails then would have failed at the same point of verifying.
#pragma once

#include <vector>

#include "classfile/verifier.h"
#include "runtime/thread.h"

namespace carafe {

using VerifierJournal = std::vector<uint8_t>;

Result<VerifierJournal> record_type_checking(const ClassFile& file, ClassHierarchy& hierarchy, ClassFileError& error);
Result<bool> replay_type_checking(Bytes record, Bytes file, ClassHierarchy& hierarchy);

Result<VerifierJournal> record_type_inference(Thread& thread, Class& type);
Result<bool> replay_type_inference(Thread& thread, Bytes record, Class& type);

}  // namespace carafe
