#include "warm/classes/identity.h"

#include <algorithm>
#include <vector>

#include "runtime/hidden_names.h"
#include "runtime/loader.h"
#include "warm/classes/recurrence.h"
#include "warm/store/keys.h"

namespace carafe {
namespace {

bool contains(std::string_view text, auto part) { return text.find(part) != std::string_view::npos; }

// Threads that race compute the same value. The low half is written last.
Digest remember(Digest& place, Class& type, Digest (*compute)(Class&)) {
  if (uint64_t low = load_acquire(place.low)) return {.low = low, .high = load_acquire(place.high)};
  Digest digest = compute(type);
  store_release(place.high, digest.high);
  store_release(place.low, digest.low);
  return digest;
}

// The texts that mean something other than a class: string constants, and the names of members. A method's descriptor
// counts too, as it decides what the method implements.
std::vector<bool> find_plain_texts(const ClassFile& file) {
  std::vector<bool> is_plain(file.constant_count());
  auto mark = [&](size_t index) { is_plain[index] = true; };
  for (size_t i = 1; i < file.constant_count(); i++) {
    if (file.tag(i) == ConstantTag::string || file.tag(i) == ConstantTag::name_and_type) mark(file.first_operand(i));
  }
  for (const FieldInfo& field : file.fields) mark(field.name_index);
  for (const MethodInfo& method : file.methods) {
    mark(method.name_index);
    mark(method.descriptor_index);
  }
  return is_plain;
}

// Marks each "L<name>;" in a descriptor, and adds the text between them.
void add_descriptor(Hasher& hasher, std::string_view text, std::string_view name) {
  size_t done = 0;
  for (size_t start = text.find('L'); start != std::string_view::npos;) {
    size_t end = text.find(';', start);
    if (end == std::string_view::npos) break;
    if (text.substr(start + 1, end - start - 1) == name) {
      hasher.add('D').add(text.substr(done, start - done));
      done = end + 1;
    }
    start = text.find('L', end);
  }
  hasher.add('T').add(text.substr(done));
}

// Two classes get one digest only if renaming one gives the other, but for the source file's name. A hidden class's
// file has its unique name in a constant at its end, and the name that it was given means nothing in a descriptor.
Digest digest_without_name(const Class& type) {
  const ClassFile& file = type.file;
  std::string_view given = given_name(type);
  std::vector<bool> is_plain = find_plain_texts(file);
  size_t source_name = 0;
  if (auto source = file.find_attribute(file.attributes, "SourceFile")) source_name = read_u2(source->data());
  std::vector<bool> is_class_name(file.constant_count());
  for (size_t i = 1; i < file.constant_count(); i++) {
    if (file.tag(i) == ConstantTag::class_) is_class_name[file.first_operand(i)] = true;
  }

  Hasher hasher;
  hasher.add("generated").add(type.is_hidden).add(store::without_digits(given));
  const uint8_t* done = file.bytes.data();
  for (size_t i = 1; i < file.constant_count(); i++) {
    if (file.tag(i) != ConstantTag::utf8 || is_plain[i]) continue;
    std::string_view text = file.utf8(i);
    bool is_own_name = text == type.name || (text == given && !is_class_name[i]);
    bool is_source_name = i == source_name && !is_class_name[i] && contains(text, '.');
    bool may_be_descriptor = !type.is_hidden && contains(text, ';') && contains(text, type.name);
    if (!is_own_name && !is_source_name && !may_be_descriptor) continue;
    hasher.add(std::string_view(reinterpret_cast<const char*>(done), file.operands(i) - done));
    if (is_own_name) {
      hasher.add('N');
    } else if (is_source_name) {
      hasher.add('S');
    } else {
      add_descriptor(hasher, text, type.name);
    }
    done = reinterpret_cast<const uint8_t*>(text.data()) + text.size();
  }
  return hasher.add_bytes(done, file.bytes.data() + file.bytes.size() - done).finish();
}

Digest compute_content_digest(Class& type) {
  if (type.is_array()) return combine("array", content_digest(*type.element));
  if (type.is_primitive() || type.origin == ClassOrigin::jdk) return combine("named", type.name);
  return type.origin == ClassOrigin::file ? digest_of(type.file.bytes) : digest_without_name(type);
}

// Beyond the class files, this depends on flags, on the loader's privileges and on which supertypes share a run-time
// package with the class.
void add_layout(Hasher& hasher, Class& type) {
  std::vector<uint32_t> words;
  words.reserve(type.fields.size() + type.methods.size() * 2 + type.virtual_slot_count);
  for (const Field& field : type.fields) words.insert(words.end(), {field.offset, field.info->hints});
  for (const Method& method : type.methods) {
    words.insert(words.end(), {static_cast<uint32_t>(method.dispatch_index), method.info->hints});
  }
  for (uint32_t slot = 0; !type.is_interface() && slot < type.virtual_slot_count; slot++) {
    if (type.dispatch_table()[slot]->holder == &type) words.push_back(slot);
  }
  // The VM marks the classes that it writes only after it has defined them.
  hasher.add(type.file.hints & ~hint_injected).add_bytes(words.data(), words.size() * sizeof(uint32_t));
}

Digest compute_fingerprint(Class& type) {
  if (type.is_array()) return combine("array", fingerprint(*type.element));
  Hasher hasher;
  hasher.add(content_digest(type))
      .add(type.data_size)
      .add(type.mirror_size)
      .add(type.virtual_slot_count)
      .add(type.has_finalizer);
  if (type.super) hasher.add(fingerprint(*type.super));
  for (Class* interface : type.interfaces) hasher.add(fingerprint(*interface));
  if (type.origin != ClassOrigin::jdk) add_layout(hasher, type);
  return hasher.finish();
}

}  // namespace

Digest content_digest(Class& type) { return remember(type.content_digest, type, compute_content_digest); }

Digest fingerprint(Class& type) { return remember(type.fingerprint, type, compute_fingerprint); }

Digest exact_digest(Class& type) {
  return type.origin == ClassOrigin::generated ? digest_of(type.file.bytes) : content_digest(type);
}

bool is_worth_storing_by_name(Class& type) {
  return type.origin != ClassOrigin::generated || has_recurred(exact_digest(type));
}

bool is_worth_storing(Class& type) {
  if (type.is_array()) return is_worth_storing(*type.element);
  if (type.is_primitive() || type.origin != ClassOrigin::generated) return true;
  // The forms of method handles are few, and a lambda's class recurs when the class with its call site does.
  if (type.is_hidden && type.loader->is_bootstrap()) return true;
  if (type.is_hidden && type.nest_host != &type && contains(type.name, "$$Lambda")) {
    return is_worth_storing_by_name(*type.nest_host);
  }
  return has_recurred(content_digest(type));
}

}  // namespace carafe
