#include "warm/classes/parsed.h"

#include "runtime/hidden_names.h"
#include "runtime/stored_classes.h"
#include "warm/classes/identity.h"
#include "warm/store/padding.h"
#include "warm/store/record_arrays.h"
#include "warm/store/store.h"

namespace carafe {
namespace {

constinit store::Counter reused{"Parsed classes", "reused"};
constinit store::Counter unknown{"Parsed classes", "not reused: the class is new, or its bytes have changed"};
constinit store::Counter site_reused{"Classes of call sites", "reused"};
constinit store::Counter site_unknown{"Classes of call sites", "not reused: the site is new, or has changed"};

std::optional<ClassFile> find_file(store::Kind kind, Digest key, store::Counter& found) {
  std::optional<Bytes> record = store::find(kind, key);
  if (!record) return std::nullopt;
  found.add();
  return unpack_class_file(*record);
}

// A privileged class's index has more hints.
Digest parsed_key(Digest bytes, bool is_privileged) { return is_privileged ? combine("privileged", bytes) : bytes; }

class ParsedClasses final : public StoredClasses {
 public:
  std::optional<ClassFile> find_parsed(Digest bytes, bool is_privileged) override {
    return find_file(store::Kind::parsed, parsed_key(bytes, is_privileged), reused);
  }

  void keep_parsed(Digest bytes, bool is_privileged, Class& type) override {
    // Another run may refuse a class that uses preview features.
    if (type.file.minor_version == UINT16_MAX || !is_worth_storing_by_name(type)) return;
    unknown.add(type.name);
    if (!store::is_saving()) return;
    ClassFile index = type.file;
    index.bytes = {};
    store::put(store::Kind::parsed, parsed_key(bytes, is_privileged), pack_class_file(index));
  }

  Digest recipe(Class* host, std::string_view facts) override {
    return combine(host ? content_digest(*host) : Digest{}, facts);
  }

  std::optional<ClassFile> find_written(Digest recipe) override {
    return find_file(store::Kind::linkage, recipe, site_reused);
  }

  void keep_written(Digest recipe, Class* host, const Class& type) override {
    if (host && !is_worth_storing_by_name(*host)) return;
    site_unknown.add(given_name(type));
    if (store::is_saving()) store::put(store::Kind::linkage, recipe, pack_class_file(without_hidden_name(type.file)));
  }
};

constinit ParsedClasses parsed_classes;

}  // namespace

void start_storing_parsed_classes() { stored_classes = &parsed_classes; }

std::vector<uint8_t> pack_class_file(const ClassFile& file) {
  ClassFile numbers = file;
  numbers.bytes = {};
  numbers.constant_offsets = numbers.bootstrap_offsets = {};
  numbers.fields = {};
  numbers.methods = {};
  clear_padding(numbers);
  return write_arrays(numbers, file.bytes, file.constant_offsets, file.fields, file.methods, file.bootstrap_offsets);
}

ClassFile unpack_class_file(Bytes record) {
  ClassFile file = head_of<ClassFile>(record);
  read_arrays<ClassFile>(record, file.bytes, file.constant_offsets, file.fields, file.methods, file.bootstrap_offsets);
  return file;
}

}  // namespace carafe
