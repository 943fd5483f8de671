#include "llvm/module_compiler.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <memory>

#include "base/check.h"
#include "llvm/object_linker.h"

namespace carafe {
namespace {

using compiler::Message;

constexpr const char* triple = "x86_64-unknown-linux-gnu";

constexpr const char* options[] = {
    "carafe-llvm",
    // The VM leaves a loop that faults through its frame, which must be there by then.
    "-enable-shrink-wrap=false",
    // The VM has chosen between a branch and a conditional move by its profile.
    "-x86-cmov-converter=false",
    // As in the VM's own back end: a few conditional jumps are predicted better than an indirect one.
    "-min-jump-table-entries=9",
    // LLVM itself unrolls for some processors only. But where an update such as counts[key]++ seldom meets the one
    // before it, the first Zen takes six times as long over fewer than eight copies of it.
    "-partial-unrolling-threshold=100",
    // A floating-point sum is added up lane by lane, in its order, so that the rest of its loop may be vectorised.
    "-force-ordered-reductions",
    // Any two arrays of one type may be the same, so Java's loops need more such tests than C's.
    "-runtime-memory-check-threshold=24",
    "-licm-versioning-invariant-threshold=10",
    "-licm-versioning-max-depth-threshold=8",
    // A method's frame has one size, so arguments are not pushed.
    "-no-x86-call-frame-opt",
    // The VM has no use for the registers that are live after a patchpoint, and LLVM crashes on some of them.
    "-enable-patchpoint-liveness=false",
    // The VM's stubs save the registers, so a statepoint need not store what they hold.
    "-use-registers-for-deopt-values",
    "-max-registers-for-gc-values=8",
    "-fixup-allow-gcptr-in-csr",
    // Otherwise each constant of a state may insist on a register, until there is none left.
    "-restrict-statepoint-remat",
};

// Two passes come before the usual ones. `irce` removes the range checks that only some rounds make, and
// `loop-versioning-licm` keeps an element such as sum[i] in a register if no other access of its loop meets it.
constexpr const char* loop_passes =
    "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm,loop-rotate,licm),irce,"
    "loop(loop-versioning-licm),loop-mssa(licm)),default<O3>";

// The loops that can be vectorised are modules of their own, and the VM's passes have done most of the rest. None of
// these makes a table of addresses, which the code could not be stored with.
constexpr const char* method_passes =
    "rewrite-statepoints-for-gc,function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "correlated-propagation,reassociate,loop-mssa(licm),gvn,instcombine<no-verify-fixpoint>,simplifycfg)";

LLVMTargetMachineRef machine;

template <typename T>
auto owned(T* object, void (*dispose)(T*)) {
  return std::unique_ptr<T, void (*)(T*)>(object, dispose);
}

// Its first line.
std::string take_text(char* text) {
  const std::string_view all = text;
  std::string line(all.substr(0, all.find('\n')));
  LLVMDisposeMessage(text);
  return line;
}

// A frame that is too large is a warning.
void note_complaint(LLVMDiagnosticInfoRef diagnostic, void* complaint) {
  if (LLVMGetDiagInfoSeverity(diagnostic) > LLVMDSWarning) return;
  *static_cast<std::string*>(complaint) = take_text(LLVMGetDiagInfoDescription(diagnostic));
}

// The instructions that it may use are the VM's to say, as the code is stored.
void aim_at_this_machine(LLVMModuleRef module) {
  LLVMSetTarget(module, triple);
  LLVMSetModuleDataLayout(module, owned(LLVMCreateTargetDataLayout(machine), LLVMDisposeTargetData).get());
  LLVMAddTargetDependentFunctionAttr(LLVMGetFirstFunction(module), "tune-cpu", take_text(LLVMGetHostCPUName()).c_str());
}

void optimize(LLVMModuleRef module) {
  const auto settings = owned(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  LLVMPassBuilderOptionsSetSLPVectorization(settings.get(), 1);
  const char* passes = LLVMGetNamedFunction(module, "loop") ? loop_passes : method_passes;
  CHECK(LLVMRunPasses(module, passes, machine, settings.get()) == nullptr);
}

Message refusal(const std::string& why) { return Message::failure("LLVM refused it: " + why); }

}  // namespace

void start_llvm() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMParseCommandLineOptions(std::size(options), options, nullptr);
  machine = LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), triple, "x86-64", "", LLVMCodeGenLevelAggressive,
                                    LLVMRelocPIC, LLVMCodeModelSmall);
}

Message compile_module(const std::string& text) {
  const auto context = owned(LLVMContextCreate(), LLVMContextDispose);
  std::string complaint;
  LLVMContextSetDiagnosticHandler(context.get(), note_complaint, &complaint);
  const auto source =
      owned(LLVMCreateMemoryBufferWithMemoryRange(text.c_str(), text.size(), "module", 1), LLVMDisposeMemoryBuffer);
  // The context owns it.
  LLVMModuleRef module = nullptr;
  char* error = nullptr;
  if (LLVMParseIRInContext2(context.get(), source.get(), &module, &error) != 0) return refusal(take_text(error));
  const bool is_invalid = LLVMVerifyModule(module, LLVMReturnStatusAction, &error) != 0;
  if (const std::string fault = take_text(error); is_invalid) return refusal(fault);

  aim_at_this_machine(module);
  optimize(module);
  LLVMMemoryBufferRef buffer = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &buffer) != 0) {
    return refusal(take_text(error));
  }
  const auto object = owned(buffer, LLVMDisposeMemoryBuffer);
  return complaint.empty() ? link_object({LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)}) : refusal(complaint);
}

}  // namespace carafe
