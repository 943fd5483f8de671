#include "object/member.h"

#include "object/class.h"

namespace carafe {

bool Field::is_trusted_final() const { return is_final() && (is_static() || holder->is_hidden || holder->is_record()); }

bool Method::can_be_overridden() const {
  return dispatch_index != not_dispatched && !is_final() && !holder->is_final();
}

bool Method::is_hidden() const { return has_hint(hint_hidden) || holder->is_hidden; }

int Method::line_number(uint32_t bci) const { return has_code() ? holder->file.line_number(*info, bci) : -1; }

std::string Method::external_name() const { return source_method_name(holder->external_name(), name(), descriptor()); }

}  // namespace carafe
