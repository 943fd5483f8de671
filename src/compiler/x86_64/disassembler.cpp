// Machine code as text, for -XX:+PrintAssembly. Zydis is loaded at the first use, so that nothing else pays for it.
#include <Zydis/Zydis.h>
#include <dlfcn.h>

#include "base/check.h"
#include "compiler/back_end.h"
#include "compiler/ir/text.h"
#include "machine/compiled_code.h"

namespace carafe::compiler {
namespace {

std::string library_name() {
  return format("libZydis.so.{}.{}", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
}

decltype(&ZydisDisassembleIntel) load_disassembler() {
  void* library = dlopen(library_name().c_str(), RTLD_LAZY);
  return library ? reinterpret_cast<decltype(&ZydisDisassembleIntel)>(dlsym(library, "ZydisDisassembleIntel"))
                 : nullptr;
}

std::string link_text(const VmQuery& vm, const Link& link) {
  switch (link.kind) {
    case Link::Kind::class_: return std::string(vm.facts(ClassId{link.subject}).name);
    case Link::Kind::method: return method_text(vm, MethodId{link.subject});
    case Link::Kind::object: return format("object:{}", link.subject);
    case Link::Kind::stub: return format("stub:{}", link.subject);
    case Link::Kind::function: return std::string(facts_of(static_cast<Function>(link.subject)).name);
    case Link::Kind::zero: return "inline cache";
    default: return "counter";
  }
}

std::string site_text(const VmQuery& vm, const CompiledCode& code, const SiteTable::Entry& entry) {
  const SiteTable sites = code.sites.table();
  const Site site = sites.site(entry);
  const Scope scope = sites.scope(site.scope);
  return format("{} in {} @ {}", site.kind < SiteKind::trap ? "safepoint" : name_of(Reason{site.reason}),
                link_text(vm, code.links[scope.method]), scope.bci);
}

// By offset: what is said of the instruction that has that byte.
std::vector<std::string> find_remarks(const VmQuery& vm, const CompiledCode& code) {
  std::vector<std::string> remarks(code.bytes.size());
  for (const Relocation& relocation : code.relocations) {
    const bool is_gate = relocation.kind == Relocation::Kind::gate;
    remarks[relocation.offset] += "  ; " + (is_gate ? "open" : link_text(vm, code.links[relocation.link]));
  }
  for (const SiteTable::Entry& entry : code.sites.table().entries()) {
    remarks[entry.offset - 1] += "  ; " + site_text(vm, code, entry);
  }
  return remarks;
}

}  // namespace

std::string disassemble(const VmQuery& vm, const CompiledCode& code) {
  static const auto disassemble_one = load_disassembler();
  if (!disassemble_one) return format("; There is no disassembler: {} is not installed.\n", library_name());
  const std::vector<std::string> remarks = find_remarks(vm, code);
  std::string text;
  for (size_t offset = 0; offset < code.bytes.size();) {
    ZydisDisassembledInstruction instruction;
    const bool is_valid = ZYAN_SUCCESS(disassemble_one(ZYDIS_MACHINE_MODE_LONG_64, offset, &code.bytes[offset],
                                                       code.bytes.size() - offset, &instruction));
    text += format("  {:04X}  {}", offset, is_valid ? instruction.text : format("db {:#04x}", code.bytes[offset]));
    for (const size_t end = offset + (is_valid ? instruction.info.length : 1); offset < end; offset++) {
      text += remarks[offset];
    }
    text += '\n';
  }
  return text;
}

}  // namespace carafe::compiler
