#include "libjvm/options.h"

#include <algorithm>
#include <cctype>
#include <climits>

#include "libjvm/flag_options.h"
#include "libjvm/log_options.h"
#include "runtime/boot_class_path.h"
#include "runtime/vm_flags.h"

namespace carafe {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_among(std::string_view text, Names names) { return std::find(names.begin(), names.end(), text) != names.end(); }

bool starts_with_any(std::string_view text, Names prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view start) { return text.starts_with(start); });
}

std::optional<std::string_view> after(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? std::optional(text.substr(prefix.size())) : std::nullopt;
}

constexpr std::string_view options_file_prefix = "-XX:VMOptionsFile=";

// Without the byte order mark that some editors write.
std::optional<std::string> read_text_file(std::string_view path) {
  std::optional<std::vector<uint8_t>> bytes = read_file(std::string(path));
  if (!bytes) return std::nullopt;
  std::string text(bytes->begin(), bytes->end());
  return std::string(after(text, "\xef\xbb\xbf").value_or(text));
}

// Trimmed, and none empty. A comment runs from a word that begins with '#' to the end of its line.
std::vector<std::string> lines_without_comments(std::string_view text) {
  constexpr std::string_view blanks = " \t";
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
    line = line.substr(0, std::min(line.find(" #"), line.find("\t#")));
    if (!line.empty() && !line.starts_with('#')) lines.emplace_back(line.substr(0, line.find_last_not_of(blanks) + 1));
  }
  return lines;
}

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
    {"-XX:+PrintGCDetails", {"+PrintGC"}},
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

// The class library reads these options as properties. One that may be repeated has its properties numbered from 0.
struct ModuleOption {
  const char* prefix;
  const char* property;
  bool is_numbered;
};

constexpr ModuleOption module_options[] = {
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
};

// Only the option that it stands for may set such a property.
bool is_reserved(std::string_view key) {
  for (const ModuleOption& row : module_options) {
    auto rest = after(key, row.property);
    if (rest && (rest->empty() || rest->starts_with('.'))) return true;
  }
  return key == "jdk.boot.class.path.append";
}

bool has_overlong_folder(std::string_view paths) {
  size_t length = 0;
  return std::any_of(paths.begin(), paths.end(),
                     [&](char c) { return (length = c == ':' ? 0 : length + 1) >= PATH_MAX; });
}

constexpr int64_t least_stack_kib = 136;

struct Range {
  int64_t least;
  int64_t most;
};

// Of a flag that takes a number.
Range range_of(std::string_view name) {
  if (name == "ActiveProcessorCount") return {-1, INT32_MAX};
  if (name == "ContendedPaddingWidth") return {0, 8 * kib};
  if (name == "InterpreterProfilePercentage") return {0, 100};
  if (name == "MaxTenuringThreshold") return {0, header::max_age + 1};
  if (name == "SurvivorRatio") return {1, INT32_MAX};
  if (name == "ThreadStackSize") return {0, gib / kib};
  return {0, INT32_MAX};
}

class Parser {
 public:
  Parser(bool ignores_unknown, Flags& flags, Vm& vm) : ignores_unknown_(ignores_unknown), flags_(flags), vm_(vm) {}

  OptionReport run(std::span<const std::string> given) {
    if (apply_all(given).ok() && !flags_.use_interpreter) flags_.background_compilation = false;
    if (redirects_gc_log_) flags_.print_gc = false;
    return std::move(report_);
  }

 private:
  template <typename... Args>
  Thrown fail(fmt::format_string<Args...> pattern, Args&&... arguments) {
    report_.error = fmt::vformat(pattern, fmt::make_format_args(arguments...));
    return {};
  }

  Result<void> ignore_loudly(std::string_view option, std::string_view reason) {
    report_.warnings.push_back(format("Ignoring option {}: {}", option, reason));
    return {};
  }

  Result<void> ignore_unimplemented(std::string_view option) { return ignore_loudly(option, "it is not implemented"); }

  Result<void> apply_all(std::span<const std::string> given) {
    std::vector<std::string> options = TRY(with_flags_files_read(TRY(with_options_files_read(given))));
    // This one holds for the options before it too.
    for (const std::string& option : options) {
      auto setting = after(option, "-XX:");
      if (setting && flag_name_of(*setting) == "IgnoreUnrecognizedVMOptions") TRY(set_flag(*setting));
    }
    ignores_unknown_ |= flags_.ignore_unrecognized_options;
    for (const std::string& option : options) {
      TRY(apply(option));
      if (!starts_with_any(option, {"-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher"})) {
        vm_.arguments.push_back(option);
      }
    }
    return check_ranges();
  }

  Result<void> check_ranges() {
    for_each_flag(flags_, [&]<typename T>(std::string_view name, T value) {
      if constexpr (std::is_same_v<T, flag_type::Number>) {
        if (auto [least, most] = range_of(name); value < least || value > most) {
          (void)fail("VM option '{}={}' is outside the allowed range [{} ... {}]", name, value, least, most);
        }
      }
    });
    if (report_.error) return Thrown{};
    if (flags_.contended_padding_width % sizeof(int64_t) != 0) {
      return fail("VM option 'ContendedPaddingWidth={}' must be a multiple of 8", flags_.contended_padding_width);
    }
    // Calls within generated code have 32-bit displacements.
    if (flags_.reserved_code_cache_size > 2 * gib) return fail("VM option 'ReservedCodeCacheSize' must be at most 2g");
    if (flags_.initial_code_cache_size > std::max(flags_.reserved_code_cache_size, Flags{}.initial_code_cache_size)) {
      return fail("Invalid ReservedCodeCacheSize: {}K. Must be at least InitialCodeCacheSize={}K.",
                  flags_.reserved_code_cache_size / kib, flags_.initial_code_cache_size / kib);
    }
    if (flags_.thread_stack_kib == 0) flags_.thread_stack_kib = Flags{}.thread_stack_kib;
    if (flags_.thread_stack_kib < least_stack_kib) {
      return fail("The Java thread stack size specified is too small. Specify at least {}k", least_stack_kib);
    }
    return {};
  }

  Result<std::vector<std::string>> with_options_files_read(std::span<const std::string> given) {
    std::vector<std::string> options;
    for (const std::string& option : given) {
      auto path = after(option, options_file_prefix);
      for (std::string& word : path ? TRY(words_of(TRY(read_text(*path)), *path)) : std::vector{option}) {
        if (word.starts_with(options_file_prefix) && path)
          return fail("Options file '{}' names another: {}", *path, word);
        options.push_back(std::move(word));
      }
    }
    return options;
  }

  Result<std::vector<std::string>> with_flags_files_read(std::span<const std::string> given) {
    std::vector<std::string> options;
    for (const std::string& option : given) {
      auto path = after(option, "-XX:Flags=");
      if (!path) {
        options.push_back(option);
        continue;
      }
      for (const std::string& line : lines_without_comments(TRY(read_text(*path)))) {
        for (const std::string& word : TRY(words_of(line, *path))) options.push_back("-XX:" + word);
      }
    }
    return options;
  }

  Result<std::string> read_text(std::string_view path) {
    std::optional<std::string> text = read_text_file(path);
    if (!text) return fail("Could not open options file '{}'", path);
    return std::move(*text);
  }

  Result<std::vector<std::string>> words_of(std::string_view text, std::string_view path) {
    auto words = split_options(text);
    if (!words) return fail("Unmatched quote in {}", path);
    return std::move(*words);
  }

  Result<void> add_compile_commands(std::string_view option, std::string_view path) {
    std::optional<std::string> text = read_text_file(path);
    if (!text) return ignore_loudly(option, "the file cannot be read");
    for (const std::string& line : lines_without_comments(*text)) TRY(set_flag("CompileCommand=" + line));
    return {};
  }

  Result<void> configure_log(std::string_view option, std::string_view text) {
    LogOptionReport outcome = apply_log_option(text, flags_, report_.logs);
    if (outcome.error) return fail("Invalid option {}: {}", option, *outcome.error);
    return outcome.asks_in_vain ? ignore_loudly(option, "only gc, class+load and class+unload are logged")
                                : Result<void>{};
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
    for (const ModuleOption& row : module_options) {
      if (auto value = after(option, row.prefix)) return add_module_option(row, *value);
    }
    return add_assertion_option(option) ? Result<void>{} : apply_rare(option);
  }

  Result<void> apply_rare(std::string_view option) {
    if (auto size = after(option, "-Xss")) {
      std::optional<uint64_t> bytes = parse_size(*size);
      if (!bytes || *bytes > gib) return fail("Invalid thread stack size: {}", option);
      return set_flag(format("ThreadStackSize={}", align_up(*bytes, kib) / kib));
    }
    if (auto text = after(option, "-Xlog:")) return configure_log(option, *text);
    if (option == "-Xlog") return configure_log(option, "all");
    if (is_among(option, {"-verbose", "-verbose:class"})) return configure_log(option, "class+load,class+unload");
    if (auto path = after(option, "-Xloggc:")) {
      redirects_gc_log_ = true;
      return configure_log(option, format("gc:file=\"{}\"", *path));
    }
    if (auto path = after(option, "-Xbootclasspath/a:")) {
      vm_.boot_class_path += format("{}{}", vm_.boot_class_path.empty() ? "" : ":", *path);
    } else if (option == "--enable-preview") {
      vm_.enables_preview = true;
    } else if (auto mode = after(option, "--sun-misc-unsafe-memory-access=")) {
      if (!is_among(*mode, {"allow", "warn", "debug", "deny"})) {
        return fail("Value specified to --sun-misc-unsafe-memory-access not recognized: '{}'", *mode);
      }
      vm_.set_property("sun.misc.unsafe.memory.access", *mode);
    } else if (auto choice = after(option, "--finalization=")) {
      if (!is_among(*choice, {"enabled", "disabled"})) {
        return fail("Invalid finalization value '{}', must be 'disabled' or 'enabled'.", *choice);
      }
      return set_flag(*choice == "enabled" ? "+Finalization" : "-Finalization");
    } else if (option == "-verbose:jni") {
      vm_.traces_jni = true;
    } else if (starts_with_any(option, {"-Xbootclasspath:", "-Xbootclasspath/p:"})) {
      return fail("{} is no longer a supported option.", option.substr(0, option.find(':')));
    } else if (starts_with_any(option, {"-agentlib:", "-agentpath:", "-javaagent:", "-Xrun"})) {
      return add_agent(option);
    } else if (option.starts_with("--illegal-access=")) {
      return ignore_loudly(option, "support was removed in 17.0");
    } else if (is_among(option, {"-verbose:module", "-Xinternalversion"})) {
      return ignore_unimplemented(option);
    } else if (!is_meaningless(option) && !may_ignore(option)) {
      return fail("Unrecognized option: {}", option);
    }
    return {};
  }

  static bool is_meaningless(std::string_view option) {
    return starts_with_any(option, {"-Xmaxf", "-Xminf"}) ||
           is_among(option, {"-server", "-native", "-Xshare:auto", "-Xshare:on", "-Xshare:off", "-Xshare:dump",
                             "-Xcheck:jni", "-Xnoclassgc", "-Xdebug", "-Xnoagent", "-Xprof"});
  }

  // JNI lets an embedding program waive only the options that are particular to one VM.
  bool may_ignore(std::string_view option) const {
    return flags_.ignore_unrecognized_options || (ignores_unknown_ && starts_with_any(option, {"-X", "_"}));
  }

  Result<void> set_size(std::string_view option, const SizeOption& row) {
    std::optional<uint64_t> size = parse_size(*after(option, row.prefix));
    if (!size || *size < row.least) return fail("Invalid {}: {}", row.meaning, option);
    return set_flag(format("{}={}", row.flag, *size));
  }

  Result<void> set_flag(std::string_view setting) {
    std::string_view name = flag_name_of(setting);
    if (is_among(name, {"PermSize", "MaxPermSize"})) {
      return ignore_loudly(name, "there is no permanent generation; see MetaspaceSize and MaxMetaspaceSize");
    }
    FlagOutcome outcome = apply_flag(flags_, setting);
    if (outcome == FlagOutcome::set) {
      vm_.given_flags.emplace_back(name);
      return {};
    }
    if (outcome == FlagOutcome::meaningless) {
      // Whoever gives one of these counts on something to happen.
      bool promises_action =
          !setting.starts_with('-') && is_among(name, {"HeapDumpOnOutOfMemoryError", "OnError", "StartFlightRecording",
                                                       "PrintFlagsInitial", "PrintVMOptions"});
      promises_action |= setting == "-UseCompressedOops";
      return promises_action ? ignore_unimplemented(format("-XX:{}", setting)) : Result<void>{};
    }
    if (ignores_unknown_ && outcome != FlagOutcome::bad_value) return {};
    switch (outcome) {
      case FlagOutcome::needs_sign: return fail("Missing +/- setting for VM option '{}'", setting);
      case FlagOutcome::takes_no_sign: return fail("Unexpected +/- setting in VM option '{}'", setting.substr(1));
      case FlagOutcome::bad_value: return fail("Improperly specified VM option '{}'", setting);
      default: return fail("Unrecognized VM option '{}'", setting.substr(setting.find(name)));
    }
  }

  Result<void> define_property(std::string_view definition) {
    std::string_view key = definition.substr(0, definition.find('='));
    std::string_view value = definition.substr(std::min(definition.size(), key.size() + 1));
    if (is_reserved(key)) return ignore_loudly(format("-D{}", key), "the property is reserved for internal use");
    if (is_among(key, {"java.endorsed.dirs", "java.ext.dirs"}) && !value.empty() && value != "\"\"") {
      return fail("-D{} is not supported. Use modules or the class path instead.", definition);
    }
    if (key == "sun.boot.library.path" && has_overlong_folder(value)) {
      return fail("A folder of sun.boot.library.path exceeds the maximum path length for this system");
    }
    vm_.set_property(key, value);
    if (key == "com.sun.management.jmxremote.port") return ignore_unimplemented(format("-D{}", definition));
    return {};
  }

  Result<void> add_module_option(const ModuleOption& row, std::string_view value) {
    if (std::string_view(row.prefix) == "--patch-module=") TRY(add_patch(value));
    int& count = module_option_counts_[&row - module_options];
    vm_.set_property(row.is_numbered ? format("{}.{}", row.property, count++) : row.property, value);
    return {};
  }

  Result<void> add_agent(std::string_view option) {
    if (auto jar = after(option, "-javaagent:")) {
      vm_.agents.push_back({.library = "instrument", .options = std::string(*jar), .is_path = false});
      return apply("--add-modules=java.instrument");
    }
    bool is_old_form = option.starts_with("-Xrun");
    std::string_view text = is_old_form ? *after(option, "-Xrun") : option.substr(option.find(':') + 1);
    size_t end = text.find(is_old_form ? ':' : '=');
    AgentOption agent{.library = std::string(text.substr(0, end)), .is_path = option.starts_with("-agentpath:")};
    if (end != std::string_view::npos) agent.options = text.substr(end + 1);
    vm_.agents.push_back(std::move(agent));
    return {};
  }

  Result<void> add_patch(std::string_view value) {
    size_t equals = value.find('=');
    if (equals == std::string_view::npos) return fail("Missing '=' after module name: --patch-module={}", value);
    std::string module{value.substr(0, equals)};
    // The class library objects to any other module that is patched twice, but it is loaded from this one.
    for (const ModulePatch& patch : vm_.patches) {
      if (patch.module == module && module == "java.base") {
        return fail("Cannot specify java.base more than once to --patch-module");
      }
    }
    vm_.patches.push_back({.module = module, .path = std::string(value.substr(equals + 1))});
    return {};
  }

  bool add_assertion_option(std::string_view option) {
    std::string_view word = option.substr(0, option.find(':'));
    bool is_enabled = word.starts_with("-e");
    if (is_among(option, {"-esa", "-enablesystemassertions", "-dsa", "-disablesystemassertions"})) {
      vm_.asserts_in_system_classes = is_enabled;
      return true;
    }
    if (!is_among(word, {"-ea", "-enableassertions", "-da", "-disableassertions"})) return false;
    std::string_view name = option.substr(std::min(option.size(), word.size() + 1));
    if (name.empty()) {
      vm_.asserts_in_user_classes = is_enabled;
      return true;
    }
    bool is_package = name.ends_with("...");
    if (is_package) name.remove_suffix(3);
    vm_.assertions.push_back({.name = dotted(name), .is_package = is_package, .is_enabled = is_enabled});
    return true;
  }

  bool ignores_unknown_;
  Flags& flags_;
  Vm& vm_;
  OptionReport report_;
  bool redirects_gc_log_ = false;  // -Xloggc takes the lines that -XX:+PrintGC would put on standard output.
  int module_option_counts_[std::size(module_options)] = {};
};

}  // namespace

OptionReport apply_options(std::span<const std::string> options, bool ignores_unknown, Flags& flags, Vm& vm) {
  return Parser(ignores_unknown, flags, vm).run(options);
}

std::optional<std::vector<std::string>> split_options(std::string_view text) {
  std::vector<std::string> words;
  char quote = 0;
  bool is_in_word = false;
  for (char c : text) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote ^= c;
    } else {
      words.back() += c;
    }
  }
  return quote == 0 ? std::optional(std::move(words)) : std::nullopt;
}

}  // namespace carafe
