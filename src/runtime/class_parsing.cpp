#include "runtime/class_parsing.h"

#include "base/flags.h"
#include "classfile/parser.h"
#include "runtime/boot_class_path.h"
#include "runtime/class_errors.h"
#include "runtime/class_versions.h"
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
Result<void> make_file(Thread& thread, const ClassDefinition& definition, bool is_privileged, const ClassFile* ready,
                       ParsedClass& parsed) {
  parsed.file = ready ? *ready : TRY(parse(thread, definition, is_privileged, parsed.scratch));
  if (!definition.is_hidden) return {};
  std::string_view given = definition.name.empty() ? parsed.file.name() : definition.name;
  return parsed.hidden_name.give_to(thread, parsed.file, given, definition.hidden_number);
}

}  // namespace

Result<void> parse_definition(Thread& thread, const ClassDefinition& definition, bool is_privileged,
                              ParsedClass& parsed) {
  if (definition.bytes_persist && find_parsed_class) {
    if (std::optional<ClassFile> file = find_parsed_class(definition.bytes, is_privileged)) {
      parsed.file = *file;
      parsed.is_in_image = true;
      return {};
    }
  }
  parsed.digest = digest_to_store_under(definition);
  const std::optional<ClassFile> stored = find_stored(definition, parsed.digest, is_privileged);
  parsed.is_stored = stored.has_value();
  return make_file(thread, definition, is_privileged, stored ? &*stored : definition.parsed, parsed);
}

ClassFile keep_file(Lifetime& lifetime, const ClassDefinition& definition, const ParsedClass& parsed) {
  ClassFile file = parsed.file;
  if (parsed.is_in_image) return file;
  if (!definition.bytes_persist) file.bytes = lifetime.copy(file.bytes);
  file.constant_offsets = lifetime.copy(file.constant_offsets);
  file.fields = lifetime.copy(file.fields);
  file.methods = lifetime.copy(file.methods);
  file.bootstrap_offsets = lifetime.copy(file.bootstrap_offsets);
  return file;
}

Result<ClassFile> parse_new_version(Thread& thread, const Class& type, Bytes bytes) {
  const ClassDefinition definition{.bytes = bytes, .name = type.name};
  ParsedClass parsed{};
  TRY(make_file(thread, definition, type.loader->is_privileged(), nullptr, parsed));
  return keep_file(*type.lifetime, definition, parsed);
}

}  // namespace carafe
