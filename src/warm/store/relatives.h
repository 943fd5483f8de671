// Finding the records of another program that loaded the same classes, as when a main class or a jar was renamed.
//
// A table in the cache's folder maps a sample of classes to the program that last saved records of them. It is only a
// hint: it is written in place with no lock, and each entry replaces whatever was in its slot.
#pragma once

#include "base/digest.h"
#include "warm/store/folder.h"

namespace carafe::store {

std::optional<ProgramId> find_relative(const CacheFolder& cache, Digest landmark);
void add_landmarks(const CacheFolder& cache, std::span<const Digest> landmarks, ProgramId program);

}  // namespace carafe::store
