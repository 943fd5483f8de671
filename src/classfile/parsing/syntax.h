// Whether untrusted text is modified UTF-8 (JVMS 4.4.7), a name (4.2) or a descriptor (4.3).
#pragma once

#include <cstdint>
#include <string_view>

namespace carafe {

// The rules of one class-file version. Before Java 5, names are Java identifiers.
class Syntax {
 public:
  enum class Fault : uint8_t { none, malformed, bad_class_name, too_many_dimensions };

  explicit Syntax(uint16_t major_version) : version_(major_version) {}

  bool is_utf8(std::string_view text) const;
  bool is_class_name(std::string_view name) const;  // Not of an array.
  bool is_field_name(std::string_view name) const;
  bool is_method_name(std::string_view name) const;
  Fault check_field_descriptor(std::string_view text) const;
  Fault check_method_descriptor(std::string_view text, int& parameter_slots) const;

 private:
  bool wants_identifiers() const;
  bool is_simple_name(std::string_view name, uint8_t forbidden) const;
  Fault skip_field_type(std::string_view& text) const;

  uint16_t version_;
};

}  // namespace carafe
