// Cached verification. The verifier's verdict depends only on the class file and on the hierarchy's answers, so a class
// that passed is stored with the questions and answers. A later run asks them again, which loads the same classes in
// the same order, and runs the verifier only if an answer differs. A class that was not verified leaves no record.
#pragma once

#include "runtime/linking.h"

namespace carafe {

TypeChecker verify_with_cache;

}  // namespace carafe
