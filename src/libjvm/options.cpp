#include "libjvm/options.h"

#include <algorithm>
#include <climits>

#include "base/spelling.h"
#include "base/text.h"
#include "libjvm/flag_reference.h"
#include "libjvm/library_options.h"
#include "libjvm/option_files.h"
#include "libjvm/option_spelling.h"
#include "runtime/flag_parsing.h"
#include "runtime/log_options.h"

namespace carafe {
namespace {

// Options that stand for -XX settings.
struct Abbreviation {
  const char* option;
  const char* settings[2];
};

constexpr Abbreviation abbreviations[] = {
    {"-Xint", {"-UseCompiler", "+UseInterpreter"}},
    {"-Xmixed", {"+UseCompiler", "+UseInterpreter"}},
    {"-Xcomp", {"+UseCompiler", "-UseInterpreter"}},
    {"-XX:TieredStopAtLevel=0", {"-UseCompiler", "+UseInterpreter"}},
    {"-client", {"TieredStopAtLevel=1", "-TieredCompilation"}},
    {"-Xbatch", {"-BackgroundCompilation"}},
    {"-Xrs", {"+ReduceSignalUsage"}},
    {"-Xverify", {"+BytecodeVerificationLocal", "+BytecodeVerificationRemote"}},
    {"-Xverify:all", {"+BytecodeVerificationLocal", "+BytecodeVerificationRemote"}},
    {"-Xverify:remote", {"-BytecodeVerificationLocal", "+BytecodeVerificationRemote"}},
    {"-Xverify:none", {"-BytecodeVerificationLocal", "-BytecodeVerificationRemote"}},
    {"-verbose:gc", {"+PrintGC"}},
    {"-Xcheck:jni", {"+CheckJNICalls"}},
    {"-Xnoclassgc", {"-ClassUnloading"}},
    {"-XX:+VerifyBeforeGC", {"+VerifyHeap"}},
    {"-XX:+VerifyAfterGC", {"+VerifyHeap"}},
};

struct SizeOption {
  const char* prefix;
  const char* flag;
  const char* meaning;
  uint64_t least;
};

constexpr SizeOption size_options[] = {
    {"-Xmx", "MaxHeapSize", "maximum heap size", 1},
    {"-Xms", "InitialHeapSize", "initial heap size", 0},
    {"-Xmn", "NewSize", "initial young generation size", 1},
    {"-Xmaxjitcodesize", "ReservedCodeCacheSize", "maximum code cache size", 1},
};

bool has_overlong_folder(std::string_view paths) {
  size_t length = 0;
  return std::any_of(paths.begin(), paths.end(),
                     [&](char c) { return (length = c == ':' ? 0 : length + 1) >= PATH_MAX; });
}

constexpr int64_t least_stack_kib = 136;

std::string without_empty_entries(std::string_view paths) {
  std::string rest;
  for (std::string_view path : split_at(paths, ':'))
    rest += format("{}{}", rest.empty() || path.empty() ? "" : ":", path);
  return rest;
}

class Parser {
 public:
  Parser(bool ignores_unknown, Flags& flags, Vm& vm) : ignores_unknown_(ignores_unknown), flags_(flags), vm_(vm) {}

  OptionReport run(std::span<const Option> given) {
    (void)apply_all(given);
    return std::move(report_);
  }

 private:
  Result<void> ignore_loudly(std::string_view option, std::string_view reason) {
    report_.warnings.push_back(format("Ignoring option {}: {}", option, reason));
    return {};
  }

  Result<void> apply_all(std::span<const Option> given) {
    std::vector<Option> options = TRY(with_files_read(given, report_));
    // These two hold for the options before them too.
    for (const Option& option : options) {
      auto setting = after(option.text, "-XX:");
      if (setting && is_among(flag_name_of(*setting), {"IgnoreUnrecognizedVMOptions", "PrintVMOptions"})) {
        apply_flag(flags_, *setting);
      }
    }
    ignores_unknown_ |= flags_.ignore_unrecognized_options;
    for (const auto& [text, origin] : options) {
      if (flags_.print_vm_options && text.starts_with("-XX:")) print("VM option '{}'\n", *after(text, "-XX:"));
      origin_ = origin;
      TRY(apply(text));
      if (!starts_with_any(text, {"-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher"})) {
        vm_.arguments.push_back(text);
      }
    }
    TRY(follow_flags());
    return check_sizes();
  }

  // What some flags mean for others, once all are known.
  Result<void> follow_flags() {
    origin_ = FlagOrigin::ergonomic;
    if (!flags_.use_interpreter) flags_.background_compilation = false;
    if (flags_.always_tenure) TRY(set_flag("MaxTenuringThreshold=0"));
    if (flags_.never_tenure) TRY(set_flag(format("MaxTenuringThreshold={}", header::max_age + 1)));
    TRY(follow_fraction("MaxRAM", flags_.max_ram_fraction));
    TRY(follow_fraction("MinRAM", flags_.min_ram_fraction));
    TRY(follow_fraction("InitialRAM", flags_.initial_ram_fraction));
    if (vm_.is_given("AutoBoxCacheMax")) {
      vm_.set_property("java.lang.Integer.IntegerCache.high", std::to_string(flags_.auto_box_cache_max));
    }
    if (const std::string* paths = flags_.ignore_empty_class_paths ? vm_.property("java.class.path") : nullptr) {
      vm_.set_property("java.class.path", without_empty_entries(*paths));
    }
    if (flags_.management_server) TRY(apply("--add-modules=jdk.management.agent"));
    // -Xloggc takes the lines that would go to standard output.
    if (!gc_log_.empty()) flags_.print_gc = false;
    if (flags_.print_gc_details) TRY(configure_log("-XX:+PrintGCDetails", "gc*:" + gc_log_));
    if (flags_.print_flags_initial) report_.answer = describe_flags(default_flag_values());
    if (flags_.print_flags_reference) report_.answer = flag_reference_page();
    return {};
  }

  Result<void> follow_fraction(const std::string& stem, int64_t fraction) {
    if (vm_.given_flags.empty() || !vm_.is_given(stem + "Fraction") || vm_.is_given(stem + "Percentage")) return {};
    return set_flag(format("{}Percentage={}", stem, 100 / static_cast<double>(fraction)));
  }

  Result<void> check_sizes() {
    if (flags_.contended_padding_width % sizeof(int64_t) != 0) {
      return report_.fail("VM option 'ContendedPaddingWidth={}' must be a multiple of 8",
                          flags_.contended_padding_width);
    }
    // Calls within generated code have 32-bit displacements.
    if (flags_.reserved_code_cache_size > 2 * gib)
      return report_.fail("VM option 'ReservedCodeCacheSize' must be at most 2g");
    if (flags_.initial_code_cache_size > std::max(flags_.reserved_code_cache_size, Flags{}.initial_code_cache_size)) {
      return report_.fail("Invalid ReservedCodeCacheSize: {}K. Must be at least InitialCodeCacheSize={}K.",
                          flags_.reserved_code_cache_size / kib, flags_.initial_code_cache_size / kib);
    }
    if (flags_.thread_stack_kib == 0) flags_.thread_stack_kib = Flags{}.thread_stack_kib;
    if (flags_.thread_stack_kib < least_stack_kib) {
      return report_.fail("The Java thread stack size specified is too small. Specify at least {}k", least_stack_kib);
    }
    return {};
  }

  Result<void> add_compile_commands(std::string_view option, std::string_view path) {
    std::optional<std::string> text = read_text_file(path);
    if (!text) return ignore_loudly(option, "the file cannot be read");
    for (const std::string& line : lines_without_comments(*text)) TRY(set_flag("CompileCommand=" + line));
    return {};
  }

  Result<void> configure_log(std::string_view option, std::string_view text) {
    if (text == "help") {
      report_.answer = log_help();
      return {};
    }
    LogOptionReport outcome = apply_log_option(text, flags_, report_.logs);
    if (outcome.error) return report_.fail("Invalid option {}: {}", option, *outcome.error);
    if (!outcome.asks_in_vain) return {};
    return ignore_loudly(option, "nothing is logged under those tags; see -Xlog:help");
  }

  Result<void> apply(std::string_view option) {
    if (auto definition = after(option, "-D")) return define_property(*definition);
    for (const Abbreviation& row : abbreviations) {
      if (option != row.option) continue;
      for (const char* setting : row.settings) {
        if (setting) TRY(set_flag(setting));
      }
      return {};
    }
    if (auto path = after(option, "-XX:CompileCommandFile=")) return add_compile_commands(option, *path);
    if (auto setting = after(option, "-XX:")) return set_flag(*setting);
    for (const SizeOption& row : size_options) {
      if (option.starts_with(row.prefix)) return set_size(option, row);
    }
    return TRY(library_options_.apply(option)) ? Result<void>{} : apply_rare(option);
  }

  Result<void> apply_rare(std::string_view option) {
    if (auto size = after(option, "-Xss")) {
      std::optional<uint64_t> bytes = parse_size(*size);
      if (!bytes || *bytes > gib) return fail_size("thread stack size", "-Xss", *size);
      return set_flag(format("ThreadStackSize={}", align_up(*bytes, kib) / kib));
    }
    if (auto text = after(option, "-Xlog:")) return configure_log(option, *text);
    if (option == "-Xlog") return configure_log(option, "all");
    if (is_among(option, {"-verbose", "-verbose:class"})) return configure_log(option, "class+load,class+unload");
    if (option == "-verbose:module") return configure_log(option, "module+load");
    if (option == "-verbose:jni") return configure_log(option, "jni+resolve=debug");
    if (auto path = after(option, "-Xloggc:")) {
      gc_log_ = format("file=\"{}\"", *path);
      return configure_log(option, "gc:" + gc_log_);
    }
    return apply_other(option);
  }

  Result<void> apply_other(std::string_view option) {
    if (auto path = after(option, "-Xbootclasspath/a:")) {
      vm_.boot_class_path += format("{}{}", vm_.boot_class_path.empty() ? "" : ":", *path);
    } else if (option == "--enable-preview") {
      vm_.enables_preview = true;
    } else if (auto mode = after(option, "--sun-misc-unsafe-memory-access=")) {
      if (const Names modes{"allow", "warn", "debug", "deny"}; !is_among(*mode, modes)) {
        return report_.fail("Value specified to --sun-misc-unsafe-memory-access not recognized: '{}'{}", *mode,
                            did_you_mean(nearest_of(*mode, modes)));
      }
      vm_.set_property("sun.misc.unsafe.memory.access", *mode);
    } else if (auto choice = after(option, "--finalization=")) {
      if (const Names choices{"enabled", "disabled"}; !is_among(*choice, choices)) {
        return report_.fail("Invalid finalization value '{}', must be 'disabled' or 'enabled'.{}", *choice,
                            did_you_mean(nearest_of(*choice, choices)));
      }
      return set_flag(*choice == "enabled" ? "+Finalization" : "-Finalization");
    } else if (starts_with_any(option, {"-Xbootclasspath:", "-Xbootclasspath/p:"})) {
      return report_.fail("{} is no longer a supported option.", option.substr(0, option.find(':')));
    } else if (option.starts_with("--illegal-access=")) {
      return ignore_loudly(option, "support was removed in 17.0");
    } else if (option == "-Xinternalversion") {
      report_.answer = format("{} for linux-amd64, built with Clang {}\n", vm_name, __clang_major__);
    } else if (!is_meaningless(option) && !may_ignore(option)) {
      return report_.fail("Unrecognized option: {}{}", option, did_you_mean(nearest_option(option)));
    }
    return {};
  }

  static bool is_meaningless(std::string_view option) {
    return starts_with_any(option, {"-Xmaxf", "-Xminf"}) ||
           is_among(option, {"-server", "-native", "-Xshare:auto", "-Xshare:on", "-Xshare:off", "-Xshare:dump",
                             "-Xdebug", "-Xnoagent", "-Xprof"});
  }

  // JNI lets an embedding program waive only the options that are particular to one VM.
  bool may_ignore(std::string_view option) const {
    return flags_.ignore_unrecognized_options || (ignores_unknown_ && starts_with_any(option, {"-X", "_"}));
  }

  Thrown fail_size(std::string_view meaning, std::string_view prefix, std::string_view size) {
    std::string right = parse_size(size) ? "" : respell_size(size);
    if (!right.empty()) right.insert(0, prefix);
    return report_.fail("Invalid {}: {}{}{}", meaning, prefix, size, did_you_mean(right));
  }

  Result<void> set_size(std::string_view option, const SizeOption& row) {
    std::optional<uint64_t> size = parse_size(*after(option, row.prefix));
    if (!size || *size < row.least) return fail_size(row.meaning, row.prefix, *after(option, row.prefix));
    return set_flag(format("{}={}", row.flag, *size));
  }

  Result<void> set_flag(std::string_view setting) {
    std::string_view name = flag_name_of(setting);
    if (is_among(name, {"PermSize", "MaxPermSize"})) {
      return ignore_loudly(name, "there is no permanent generation; see MetaspaceSize and MaxMetaspaceSize");
    }
    // It needs no value, and its settings may follow a colon.
    if (name.substr(0, name.find(':')) == "StartFlightRecording") {
      return ignore_loudly("-XX:StartFlightRecording", reason_to_warn("StartFlightRecording", ""));
    }
    if (name.starts_with("FlightRecorderOptions:")) return {};
    FlagOutcome outcome = apply_flag(flags_, setting);
    if (outcome > FlagOutcome::has_no_effect) {
      bool is_waived = ignores_unknown_ && outcome < FlagOutcome::bad_value;
      return is_waived ? Result<void>{} : report_.fail("{}", explain_refusal(setting, outcome));
    }
    std::string_view value = flag_value_of(setting);
    report_.settings.push_back({.name = std::string(name), .value = std::string(value), .origin = origin_});
    if (outcome == FlagOutcome::set) {
      vm_.given_flags.emplace_back(name);
      return {};
    }
    std::string reason = reason_to_warn(name, value);
    return reason.empty() ? Result<void>{} : ignore_loudly(format("-XX:{}", setting), reason);
  }

  Result<void> define_property(std::string_view definition) {
    std::string_view key = definition.substr(0, definition.find('='));
    std::string_view value = definition.substr(std::min(definition.size(), key.size() + 1));
    if (is_reserved_property(key))
      return ignore_loudly(format("-D{}", key), "the property is reserved for internal use");
    if (is_among(key, {"java.endorsed.dirs", "java.ext.dirs"}) && !value.empty() && value != "\"\"") {
      return report_.fail("-D{} is not supported. Use modules or the class path instead.", definition);
    }
    if (key == "sun.boot.library.path" && has_overlong_folder(value)) {
      print("The VM tried to use a path that exceeds the maximum path length for this system.\n");
      return report_.fail("A folder of sun.boot.library.path is too long");
    }
    vm_.set_property(key, value);
    return key.starts_with("com.sun.management") ? set_flag("+ManagementServer") : Result<void>{};
  }

  bool ignores_unknown_;
  Flags& flags_;
  Vm& vm_;
  OptionReport report_;
  LibraryOptions library_options_{vm_, report_};
  FlagOrigin origin_ = FlagOrigin::command_line;  // Of the option in hand.
  std::string gc_log_;                            // The output that -Xloggc names.
};

}  // namespace

OptionReport apply_options(std::span<const Option> options, bool ignores_unknown, Flags& flags, Vm& vm) {
  return Parser(ignores_unknown, flags, vm).run(options);
}

}  // namespace carafe
