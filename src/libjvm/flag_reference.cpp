#include "libjvm/flag_reference.h"

#include <algorithm>

#include "base/format.h"
#include "base/text.h"
#include "runtime/flag_parsing.h"
#include "runtime/hotspot_flags.h"
#include "runtime/vm_flags.h"

namespace carafe {
namespace {

constexpr std::string_view introduction = R"(# Flags

The VM writes this page from its table of flags, and a test keeps it current:

    ./dev java -XX:+PrintFlagsReference > docs/flags.md

A switch is set with `-XX:+Name` or `-XX:-Name`, any other flag with `-XX:Name=value`. A size takes `k`, `m`, `g` or `t`.
A list may be given many times. Every flag of HotSpot 17, 21 and 25 is in one of the sections below, and none needs
unlocking. [Options](options.md) has the other options.

## Flags that have an effect

A default of 0 for a size or a count means that the VM chooses. Tools may change a manageable flag while the VM runs.

| Flag | Type | Default | Effect |
|---|---|---|---|
)";

constexpr std::string_view not_implemented = "it is not implemented";

// These ask for output, a file or an event, and do not just tune a mechanism of HotSpot's.
bool promises_behaviour(std::string_view name) {
  constexpr std::string_view others =
      "AdaptiveSizePolicyOutputInterval AdjustStackSizeForTLS AggressiveHeap AllocateHeapAt "
      "AllowParallelDefineClass AlwaysAtomicAccesses AlwaysLockClassLoader AlwaysPreTouchStacks AlwaysRestoreFPU "
      "AlwaysSafeConstructors BCEATraceLevel CompilerDirectivesFile ControlIntrinsic CriticalJNINatives "
      "DefaultMaxRAMFraction DisableIntrinsic DisablePrimordialThreadGuardPages ErgoHeapSizeLimit "
      "ExtendedDTraceProbes ExtensiveErrorReports G1PeriodicGCInterval G1SummarizeRSetStatsPeriod HandshakeTimeout "
      "MallocLimit NUMAStats PreserveAllAnnotations QueuedAllocationWarningCount "
      "RelaxAccessControlCheck ReplayCompiles RestoreMXCSROnJNICalls SafepointTimeout ShowCarrierFrames "
      "ShowMessageBoxOnError SoftMaxHeapSize TrimNativeHeapInterval UseContainerCpuShares UseEpsilonGC "
      "UseGCOverheadLimit UseHugeTLBFS "
      "UseLargePages UseOprofile UseSHM WhiteBoxAPI";
  if (is_among(name, {"BaseFootPrintEstimate", "DontYieldALot"})) return false;
  auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
  return std::ranges::any_of(Names{"Print", "Verify", "ALot", "Stress", "Priority"}, has) ||
         starts_with_any(name, {"Trace", "Log", "Dump", "AbortVMOn", "PauseAt", "DTrace", "Diagnose", "Inject"}) ||
         std::ranges::count(split_at(others, ' '), name) != 0;
}

// These are on in HotSpot, and a program or its user sees the difference when they are off.
bool promises_behaviour_when_off(std::string_view name) {
  return is_among(name, {"PreferContainerQuotaForCPUCount", "RegisterFinalizersAtInit", "RestrictReservedStack",
                         "UseSignalChaining", "VMContinuations"});
}

// archive_options.h answers these.
bool is_about_archives(std::string_view name) {
  return is_among(name, {"AOTCache", "AOTCacheOutput", "AOTConfiguration", "AOTMode", "ArchiveClassesAtExit",
                         "AutoCreateSharedArchive", "DumpLoadedClassList", "DumpSharedSpaces",
                         "PrintSharedArchiveAndExit", "SharedArchiveFile"});
}

// options.cpp turns these into other settings.
bool is_translated(std::string_view name) {
  return is_among(name, {"CompileCommandFile", "VerifyAfterGC", "VerifyBeforeGC"});
}

std::string_view type_word(std::string_view type) {
  if (type == "bool") return "switch";
  if (type == "size_t") return "size";
  if (type == "double") return "fraction";
  if (type == "ccstr") return "text";
  return type == "intx" ? "number" : "list";
}

std::string default_word(const FlagValue& flag) {
  if (flag.name == "VerifyIR") return "on in a build with checks";
  if (flag.type == "bool") return flag.value == "true" ? "on" : "off";
  if (flag.type == "double") return flag.value.substr(0, flag.value.find('.'));
  uint64_t size = flag.type == "size_t" ? parse_size(flag.value).value_or(0) : 0;
  if (size == UINT64_MAX) return "none";
  if (size != 0 && size % (1 << 20) == 0) return format("{}m", size >> 20);
  return size != 0 && size % (1 << 10) == 0 ? format("{}k", size >> 10) : flag.value;
}

// A paragraph of names.
class NameList {
 public:
  void add(std::string_view name) {
    constexpr size_t line_length = 116;
    bool is_full = text_.size() - line_start_ + name.size() > line_length;
    if (!text_.empty()) text_ += is_full ? '\n' : ' ';
    if (is_full) line_start_ = text_.size();
    text_ += format("`{}`", name);
  }
  std::string section(std::string_view title, std::string_view words) const {
    return format("\n## {}\n\n{}\n\n{}\n", title, words, text_);
  }

 private:
  std::string text_;
  size_t line_start_ = 0;
};

// In the order of base/flags.def, which groups them, and in which a row may refer to the one before it.
std::string table_of_flags(const std::vector<FlagValue>& defaults) {
  std::vector<std::string_view> names;
  for_each_flag(flags, [&](const char* name, const auto&, const char*) { names.emplace_back(name); });
  std::string table;
  for (std::string_view name : names) {
    const FlagValue& flag = *std::ranges::find(defaults, name, &FlagValue::name);
    table += format("| `{}` | {}{} | {} | {} |\n", name, type_word(flag.type), flag.is_manageable ? ", manageable" : "",
                    default_word(flag), flag.help);
  }
  return table;
}

// Of the flags without effect.
struct Sections {
  void add(const FlagValue& flag) {
    if (fixed_value_of(flag.name)) {
      fixed.add(as_option(flag));
    } else if (is_about_archives(flag.name)) {
      archives.add(flag.name);
    } else if (is_translated(flag.name)) {
      translated.add(flag.name);
    } else if (!reason_to_warn(flag.name, "true").empty()) {
      loud.add(flag.name);
    } else if (promises_behaviour_when_off(flag.name)) {
      loud.add(format("-XX:-{}", flag.name));
    } else {
      (find_hotspot_flag(flag.name).value_or(HotSpotFlag{}).is_product ? product : locked).add(flag.name);
    }
  }

  NameList translated, archives, fixed, loud, product, locked;
};

}  // namespace

std::string reason_to_warn(std::string_view name, std::string_view value) {
  if (std::optional<std::string> fixed = fixed_value_of(name)) {
    bool is_seen_by_programs = is_among(name, {"ObjectAlignmentInBytes", "CompactStrings"});
    return is_seen_by_programs && value != *fixed ? format("it is always {}", *fixed) : "";
  }
  if (name == "StartFlightRecording") return "there is no Flight Recorder; use 'carafe record' instead";
  if (value == "false" && promises_behaviour_when_off(name)) return std::string(not_implemented);
  if (name == "hashCode") return std::string(value == "5" ? "" : not_implemented);
  if (is_among(value, {"false", "0", ""}) || is_about_archives(name)) return "";
  if (is_among(name, {"UseJVMCICompiler", "EnableJVMCI", "EnableJVMCIProduct", "UseGraalJIT", "BootstrapJVMCI",
                      "EagerJVMCI"})) {
    return "there is no JVMCI, so Carafe's own compilers are used";
  }
  return std::string(promises_behaviour(name) ? not_implemented : "");
}

std::string flag_reference_page() {
  Sections sections;
  std::vector<FlagValue> defaults = default_flag_values();
  for (const FlagValue& flag : defaults) {
    if (flag.help.empty()) sections.add(flag);
  }
  return format("{}{}", introduction, table_of_flags(defaults)) +
         sections.translated.section("Flags that stand for others",
                                     "The first reads a `CompileCommand` from each line of a file. The other two set "
                                     "`VerifyHeap`.") +
         sections.archives.section("Flags for HotSpot's archives",
                                   "These are [answered with a placeholder](warm-cache.md#hotspots-archive-options).") +
         sections.fixed.section("Flags with a fixed value",
                                "Programs read these to learn about the VM. Setting them has no effect.") +
         sections.loud.section("Flags without effect that give a warning",
                               "These ask for something that Carafe does not do. The program runs.") +
         sections.product.section("Product flags without effect",
                                  "These tune mechanisms of HotSpot's, and are accepted silently in the right form.") +
         sections.locked.section("Other flags without effect",
                                 "The same for HotSpot's diagnostic, experimental and retired flags.");
}

std::string describe_flag_ranges() {
  std::string text = "[Global flags ranges]\n";
  for (const FlagValue& flag : flag_values()) {
    if (flag.help.empty() || flag.type != "intx") continue;
    auto [least, most] = range_of(flag.name);
    text += format("{:>9} {:<50} [ {:<25} ... {:>25} ]\n", flag.type, flag.name, least, most);
  }
  return text;
}

}  // namespace carafe
