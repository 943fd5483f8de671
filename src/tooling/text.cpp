#include "tooling/text.h"

#include <cstdlib>
#include <ctime>

#include "runtime/modules.h"
#include "runtime/vm.h"

namespace carafe {

std::string standard_utf8(std::string text) {
  constexpr size_t pair_size = 6;
  for (size_t at = text.find('\xed'); at != std::string::npos; at = text.find('\xed', at + 1)) {
    if (at + pair_size > text.size()) break;
    const auto* bytes = reinterpret_cast<const uint8_t*>(&text[at]);
    if ((bytes[1] & 0xf0) != 0xa0 || bytes[3] != 0xed || (bytes[4] & 0xf0) != 0xb0) continue;
    auto ten_bits = [](const uint8_t* unit) { return ((unit[1] & 0x0f) << 6) | (unit[2] & 0x3f); };
    const int code = 0x10000 + (ten_bits(bytes) << 10) + ten_bits(bytes + 3);
    auto part = [&](int mark, int shift) { return static_cast<char>(mark | ((code >> shift) & 0x3f)); };
    text.replace(at, pair_size, {part(0xf0, 18), part(0x80, 12), part(0x80, 6), part(0x80, 0)});
  }
  return text;
}

std::string vm_property(std::string_view key) {
  const std::string* value = vm.property(key);
  return value ? *value : "";
}

std::string vm_arguments() {
  std::string text;
  for (const std::string& argument : vm.arguments) text += (text.empty() ? "" : " ") + argument;
  return text;
}

std::string local_time(const char* pattern) {
  const time_t now = time(nullptr);
  tm parts{};
  char text[64];
  return {text, strftime(text, sizeof text, pattern, localtime_r(&now, &parts))};
}

void for_each_line_of(const std::string& path, FunctionRef<void(const char*)> visit) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (!file) return;
  char* line = nullptr;
  for (size_t capacity = 0; getline(&line, &capacity, file) >= 0;) visit(line);
  std::free(line);
  std::fclose(file);
}

std::string text_of(Ref<ByteArray> bytes) { return {bytes->raw_elements(), static_cast<size_t>(bytes->length())}; }

std::string module_text(const Class& type) {
  const Module& module = type.package ? *type.package->module : java_base_module();
  return module.version.empty() ? std::string(module.name) : format("{}@{}", module.name, module.version);
}

}  // namespace carafe
