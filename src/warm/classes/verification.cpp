#include "warm/classes/verification.h"

#include "runtime/linking.h"
#include "warm/classes/identity.h"
#include "warm/classes/journals.h"
#include "warm/store/store.h"

namespace carafe {
namespace {

constexpr const char* subject = "Verified classes";
constinit store::Counter reused{subject, "reused"};
constinit store::Counter unknown{subject, "not reused: the class is new, or its bytes have changed"};
constinit store::Counter outdated{subject, "not reused: a class that it uses has changed"};

// The verifiers compare names. A hidden class's, which is part of its bytes, differs between runs.
bool is_cached(Class& type) { return !type.is_hidden && is_worth_storing_by_name(type); }

Digest inference_key(Digest exact) { return combine("inferred", exact); }

Result<void> replay_or_record(Class& type, Digest key, FunctionRef<Result<bool>(Bytes)> replay,
                              FunctionRef<Result<VerifierJournal>()> record) {
  std::optional<Bytes> stored = store::find(store::Kind::verification, key);
  if (!stored && store::look_for_relative(key)) stored = store::find(store::Kind::verification, key);
  if (stored && TRY(replay(*stored))) {
    reused.add();
    return {};
  }
  VerifierJournal journal = TRY(record());
  (stored ? outdated : unknown).add(type.name);
  store::put(store::Kind::verification, key, journal);
  return {};
}

class CachingVerifiers final : public Verifiers {
 public:
  Result<void> check_types(Class& type, ClassHierarchy& hierarchy, ClassFileError& error) override {
    if (!is_cached(type)) return Verifiers::check_types(type, hierarchy, error);
    // Loading may run an agent that redefines the class.
    ClassFile file = type.file;
    error.kind = ClassFileError::Kind::from_hierarchy;
    return replay_or_record(
        type, exact_digest(type), [&](Bytes stored) { return replay_type_checking(stored, file.bytes, hierarchy); },
        [&] { return record_type_checking(file, hierarchy, error); });
  }

  Result<void> infer_types(Thread& thread, Class& type) override {
    if (!is_cached(type)) return Verifiers::infer_types(thread, type);
    return replay_or_record(
        type, inference_key(exact_digest(type)),
        [&](Bytes stored) { return replay_type_inference(thread, stored, type); },
        [&] { return record_type_inference(thread, type); });
  }
};

constinit CachingVerifiers caching_verifiers;

}  // namespace

void start_caching_verification() { link_with(caching_verifiers); }

}  // namespace carafe
