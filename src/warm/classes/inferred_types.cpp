// The journal of the JDK's libverify: the classes that it loaded. It may look at each one's flags, members, package and
// superclasses, and compare any two, so each name comes with a digest of all that.
#include <algorithm>

#include "runtime/access.h"
#include "runtime/class_loading.h"
#include "runtime/old_verifier.h"
#include "warm/classes/identity.h"
#include "warm/classes/journals.h"

namespace carafe {
namespace {

// The name follows.
struct Row {
  Digest description;
  uint64_t name_length;
};

class Describer {
 public:
  explicit Describer(Class& verified) : verified_(verified) {}

  // Two loaders may have equal classes, which their order of appearance tells apart.
  Digest describe(Class& loaded) {
    Hasher hasher;
    hasher.add(fingerprint(loaded));
    for (const Class* type = &loaded; type; type = type->super) {
      size_t number = std::find(seen_.begin(), seen_.end(), type) - seen_.begin();
      if (number == seen_.size()) seen_.push_back(type);
      hasher.add(number).add(type->name).add(is_same_package(*type, verified_));
    }
    return hasher.finish();
  }

 private:
  Class& verified_;
  std::vector<const Class*> seen_;
};

}  // namespace

// The first row is the verified class's own.
Result<VerifierJournal> record_type_inference(Thread& thread, Class& type) {
  std::vector<Class*> loaded{&type};
  TRY(verify_by_type_inference(thread, type, &loaded));
  Describer describer(type);
  VerifierJournal journal;
  for (Class* other : loaded) {
    journal.resize(journal.size() + sizeof(Row));
    store_unaligned(&*(journal.end() - sizeof(Row)),
                    Row{.description = describer.describe(*other), .name_length = other->name.size()});
    journal.insert(journal.end(), other->name.begin(), other->name.end());
  }
  return journal;
}

Result<bool> replay_type_inference(Thread& thread, Bytes record, Class& type) {
  Describer describer(type);
  for (Bytes rest = record; !rest.empty();) {
    auto row = load_unaligned<Row>(rest.data());
    std::string_view name(reinterpret_cast<const char*>(rest.data() + sizeof row), row.name_length);
    Class* other = rest.size() == record.size() ? &type : TRY(load_class_for(thread, type, name));
    if (describer.describe(*other) != row.description) return false;
    rest = rest.subspan(sizeof row + row.name_length);
  }
  return true;
}

}  // namespace carafe
