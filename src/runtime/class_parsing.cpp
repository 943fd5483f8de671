#include "runtime/class_parsing.h"

#include "base/flags.h"
#include "classfile/parser.h"
#include "runtime/boot_class_path.h"
#include "runtime/class_errors.h"
#include "runtime/class_versions.h"
#include "runtime/hidden_names.h"
#include "runtime/stored_classes.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

Digest digest_to_store_under(const ClassDefinition& definition) {
  return stored_classes && !definition.bytes_persist && !definition.is_hidden ? digest_of(definition.bytes) : Digest{};
}

std::optional<ClassFile> find_stored(const ClassDefinition& definition, Digest digest, bool is_privileged) {
  std::optional<ClassFile> file =
      digest != Digest{} ? stored_classes->find_parsed(digest, is_privileged) : std::nullopt;
  if (!file) return std::nullopt;
  file->bytes = definition.bytes;
  // The parser has the words for a wrong name.
  return definition.name.empty() || definition.name == file->name() ? file : std::nullopt;
}

Result<ClassFile> parse(Thread& thread, const ClassDefinition& definition, bool is_privileged, Arena& scratch) {
  ParseOptions options{.expected_name = definition.is_hidden ? "" : definition.name,
                       .trusted = definition.bytes_persist && !flags.verify_local,
                       .privileged = is_privileged,
                       .preview_enabled = vm.enables_preview};
  ClassFileError error;
  Result<ClassFile> parsed = parse_class_file(definition.bytes, options, scratch, error);
  return parsed.ok() ? parsed : raise_class_file_error(thread, error);
}

// Of `ready`, or if that is null, of the bytes.
Result<ClassFile> make_file(Thread& thread, Lifetime& lifetime, const ClassDefinition& definition, bool is_privileged,
                            const ClassFile* ready) {
  Arena scratch;
  ClassFile file = ready ? *ready : TRY(parse(thread, definition, is_privileged, scratch));
  HiddenName hidden_name;
  if (definition.is_hidden) {
    std::string_view given = definition.name.empty() ? file.name() : definition.name;
    TRY(hidden_name.give_to(thread, file, given, definition.hidden_number));
  }
  if (!definition.bytes_persist) file.bytes = lifetime.copy(file.bytes);
  file.constant_offsets = lifetime.copy(file.constant_offsets);
  file.fields = lifetime.copy(file.fields);
  file.methods = lifetime.copy(file.methods);
  file.bootstrap_offsets = lifetime.copy(file.bootstrap_offsets);
  return file;
}

}  // namespace

Result<ParsedClass> parse_definition(Thread& thread, Lifetime& lifetime, const ClassDefinition& definition,
                                     bool is_privileged) {
  if (definition.bytes_persist && find_parsed_class) {
    if (std::optional<ClassFile> file = find_parsed_class(definition.bytes, is_privileged))
      return ParsedClass{.file = *file};
  }
  const Digest digest = digest_to_store_under(definition);
  const std::optional<ClassFile> stored = find_stored(definition, digest, is_privileged);
  ClassFile file = TRY(make_file(thread, lifetime, definition, is_privileged, stored ? &*stored : definition.parsed));
  return ParsedClass{.file = file, .digest = digest, .is_stored = stored.has_value()};
}

Result<ClassFile> parse_new_version(Thread& thread, const Class& type, Bytes bytes) {
  return make_file(thread, *type.lifetime, {.bytes = bytes, .name = type.name}, type.loader->is_privileged(), nullptr);
}

}  // namespace carafe
