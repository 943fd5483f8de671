// Cached verification. A verifier's verdict depends only on the class file and on what it learns of other classes, so a
// class that passed is stored with a journal of that. A later run replays the journal, which loads the same classes in
// the same order, and runs the verifier only if something differs. A class that was not verified leaves no record.
#pragma once

namespace carafe {

void start_caching_verification();

}  // namespace carafe
