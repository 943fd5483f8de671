#include "libjvm/options.h"

#include <gtest/gtest.h>

#include "libjvm/properties.h"
#include "runtime/flag_parsing.h"

namespace carafe {
namespace {

using Words = std::vector<std::string>;

std::vector<Option> on_command_line(const Words& words) {
  std::vector<Option> options;
  for (const std::string& word : words) options.push_back({.text = word});
  return options;
}

struct Parsed {
  explicit Parsed(const Words& options, bool ignores_unknown = false)
      : report(apply_options(on_command_line(options), ignores_unknown, flags, vm)) {
    add_vm_properties(flags, vm);
  }
  std::string property(std::string_view key) const { return vm.property(key) ? *vm.property(key) : "(none)"; }

  Flags flags;
  Vm vm;
  OptionReport report;
};

std::string error_of(const Words& options) {
  std::string error = Parsed(options).report.error.value_or("(none)");
  return error.substr(0, error.find('\n'));
}

std::string advice_on(const std::string& option) {
  std::string error = Parsed({option}).report.error.value_or("(accepted)");
  size_t start = error.find("\nDid you mean '");
  return start == std::string::npos ? "" : error.substr(start + 15, error.size() - start - 17);
}

TEST(Options, SizesTakeUnits) {
  EXPECT_EQ(parse_size("12"), 12);
  EXPECT_EQ(parse_size("3k"), 3 * kib);
  EXPECT_EQ(parse_size("0x10M"), 16 * mib);
  EXPECT_EQ(parse_size("2T"), 2048 * gib);
  for (const char* bad : {"", "m", "-1", "1mb", "1.5g", "99999999999t", "99999999999999999999"}) {
    EXPECT_EQ(parse_size(bad), std::nullopt) << bad;
  }
}

TEST(Options, SetFlagsOfEveryType) {
  Parsed parsed({"-Xmx1g", "-XX:MaxHeapSize=64m", "-Xss300k", "-XX:-Inline", "-XX:ActiveProcessorCount=-1",
                 "-XX:MaxRAMPercentage=12.5", "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,A::b"});
  EXPECT_EQ(parsed.report.error, std::nullopt);
  EXPECT_EQ(parsed.flags.max_heap_size, 64 * mib);
  EXPECT_EQ(parsed.flags.thread_stack_kib, 300);
  EXPECT_FALSE(parsed.flags.inline_methods);
  EXPECT_EQ(parsed.flags.active_processor_count, -1);
  EXPECT_EQ(parsed.flags.max_ram_percentage, 12.5);
  EXPECT_EQ(parsed.flags.compile_commands, (Words{"quiet", "exclude,A::b"}));
}

TEST(Options, TheLastModeWins) {
  EXPECT_EQ(Parsed({"-Xcomp", "-Xint"}).property("java.vm.info"), "interpreted mode");
  EXPECT_EQ(Parsed({"-Xint", "-Xcomp"}).property("java.vm.info"), "compiled mode");
  EXPECT_EQ(Parsed({"-Xint", "-Xmixed"}).property("java.vm.info"), "mixed mode");
  EXPECT_FALSE(Parsed({"-Xcomp"}).flags.background_compilation);
}

TEST(Options, WrongOnesAreNamed) {
  EXPECT_EQ(error_of({"-Xfoo"}), "Unrecognized option: -Xfoo");
  EXPECT_EQ(error_of({"-XX:+UseG2GC"}), "Unrecognized VM option 'UseG2GC'");
  EXPECT_EQ(error_of({"-XX:"}), "Unrecognized VM option ''");
  EXPECT_EQ(error_of({"-XX:UseG1GC"}), "Missing +/- setting for VM option 'UseG1GC'");
  EXPECT_EQ(error_of({"-XX:+MaxHeapSize"}), "Unexpected +/- setting in VM option 'MaxHeapSize'");
  EXPECT_EQ(error_of({"-XX:MetaspaceSize=big"}), "Improperly specified VM option 'MetaspaceSize=big'");
  for (const char* option : {"-XX:SurvivorRatio=0", "-XX:ParallelGCThreads=-1", "-XX:ConcGCThreads=100000",
                             "-XX:TargetSurvivorRatio=900", "-XX:MaxGCPauseMillis=0", "-XX:TieredStopAtLevel=9"}) {
    EXPECT_NE(error_of({option}).find("is outside the allowed range"), std::string::npos) << option;
  }
  EXPECT_EQ(error_of({"-XX:MaxRAMPercentage=101"}),
            "VM option 'MaxRAMPercentage=101' is outside the allowed range [0 ... 100]");
  EXPECT_EQ(error_of({"-Xmx1q"}), "Invalid maximum heap size: -Xmx1q");
  EXPECT_EQ(error_of({"-Xss1"}), "The Java thread stack size specified is too small. Specify at least 136k");
  EXPECT_EQ(error_of({"-XX:VMOptionsFile=/missing"}),
            "Could not open options file '/missing': No such file or directory");
}

TEST(Options, TheNearestSpellingIsNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"-XX:+UseG2GC", "-XX:+UseG1GC"},
      {"-XX:-usecompressedoop", "-XX:-UseCompressedOops"},
      {"-XX:MaxHeapSzie=1g", "-XX:MaxHeapSize=1g"},
      {"-XX:+UseStringDedupliction", "-XX:+UseStringDeduplication"},
      {"-XX:UseG1GC", "-XX:+UseG1GC"},
      {"-XX:UseG1GC=false", "-XX:-UseG1GC"},
      {"-XX:+MaxHeapSize=1g", "-XX:MaxHeapSize=1g"},
      {"-XX:MaxHeapSize:1g", "-XX:MaxHeapSize=1g"},
      {"-XX:MaxHeapSize=2GB", "-XX:MaxHeapSize=2G"},
      {"-XX:MaxHeapSize=large", "-XX:MaxHeapSize=<number>"},
      {"-XX:MaxRAMPercentage=75%", "-XX:MaxRAMPercentage=75"},
      {"-Xmx1.5g", "-Xmx1536m"},
      {"-Xmx1,024m", "-Xmx1024m"},
      {"-Xmx=512MiB", "-Xmx512M"},
      {"-Xss1mb", "-Xss1m"},
      {"-XMX2g", "-Xmx2g"},
      {"–Xmx2g", "-Xmx2g"},
      {"-XX+UseG1GC", "-XX:+UseG1GC"},
      {"-Xshare:atuo", "-Xshare:auto"},
      {"-verbose:clas", "-verbose:class"},
      {"--add-open=a/b=c", "--add-opens=a/b=c"},
      {"--finalization=disable", "disabled"},
      {"-Xlog:gc+haep", "heap"},
      {"-Xlog:gc=debg", "debug"},
      {"-Xlog:gc::uptim", "uptime"},
      {"-Xlog:gc:a::filesize=10MB", "10M"},
      {"-XX:+NothingLikeThatAtAll", ""},
  };
  for (auto [typed, meant] : cases) EXPECT_EQ(advice_on(typed), meant) << typed;
}

TEST(Options, SomeFlagsSetOthers) {
  Parsed parsed(
      {"-XX:MaxRAMFraction=2", "-XX:+AlwaysTenure", "-XX:+IgnoreEmptyClassPaths", "-Djava.class.path=:a::b:"});
  EXPECT_EQ(parsed.flags.max_ram_percentage, 50);
  EXPECT_EQ(parsed.flags.max_tenuring_threshold, 0);
  EXPECT_EQ(parsed.property("java.class.path"), "a:b");
  EXPECT_EQ(Parsed({"-XX:MaxRAMPercentage=10", "-XX:MaxRAMFraction=2"}).flags.max_ram_percentage, 10);
}

TEST(Options, NumbersStayInRange) {
  EXPECT_EQ(error_of({"-XX:MaxTenuringThreshold=17"}),
            "VM option 'MaxTenuringThreshold=17' is outside the allowed range [0 ... 16]");
  EXPECT_EQ(error_of({"-XX:MaxInlineSize=-1"}),
            "VM option 'MaxInlineSize=-1' is outside the allowed range [0 ... 2147483647]");
  EXPECT_EQ(error_of({"-XX:ContendedPaddingWidth=7"}), "VM option 'ContendedPaddingWidth=7' must be a multiple of 8");
  EXPECT_EQ(error_of({"-XX:ReservedCodeCacheSize=3g"}), "VM option 'ReservedCodeCacheSize' must be at most 2g");
  EXPECT_EQ(Parsed({"-Xss0"}).flags.thread_stack_kib, 1024);
}

TEST(Options, HotSpotsFlagsAreAccepted) {
  Parsed parsed({"-XX:+UseG1GC", "-XX:MaxMetaspaceSize=1g", "-XX:ErrorFile=a b", "-Xshare:off", "-client"});
  EXPECT_EQ(parsed.report.error, std::nullopt);
  EXPECT_EQ(parsed.report.warnings, Words{});
  EXPECT_EQ(Parsed({"-XX:-PrintTieredEvents", "-XX:+SafepointTimeout"}).report.warnings,
            Words{"Ignoring option -XX:+SafepointTimeout: it is not implemented"});
}

TEST(Options, LogSelectionsGoByTagsAndLevel) {
  auto logged = [](const Words& options) {
    Parsed parsed(options);
    std::string text;
    for (LogOutput& output : parsed.report.logs) {
      for (size_t topic = 0; topic < log_topics.size(); topic++) {
        if (!output.selection(static_cast<LogTopic>(topic), parsed.flags)) continue;
        text += format("{}>{} ", log_topics[topic].tags, output.name);
      }
    }
    return text + std::string(parsed.report.warnings.size(), '!');
  };
  EXPECT_EQ(logged({"-Xlog:heap*,gc+age=debug,safepoint:a"}),
            "gc,heap>file=a gc,age>file=a gc,heap,exit>file=a safepoint>file=a ");
  EXPECT_EQ(logged({"-Xlog:gc+age", "-Xlog:GC+AGE=TRACE:stderr"}), "gc,age>stderr gc,age>stderr ");
  EXPECT_EQ(logged({"-Xlog:load+class=debug:file=\"a:b\""}), "class,load>file=a:b ");
  EXPECT_EQ(logged({"-Xlog:class*:stderr", "-Xlog:class+load=off:#1"}), "class,init>stderr class,unload>stderr ");
  EXPECT_EQ(logged({"-verbose:gc", "-Xlog:disable", "-Xlog:all=warning:stderr", "-Xlog:async"}), "");
  EXPECT_EQ(logged({"-Xloggc:a.log", "-verbose:gc"}), "gc>file=a.log ");
  EXPECT_EQ(logged({"-XX:+PrintGCDetails", "-Xloggc:a.log"}), logged({"-Xlog:gc*:a.log"}));
  EXPECT_EQ(logged({"-Xlog:class", "-Xlog:cds*", "-Xlog:cds=off"}), "!!");
  EXPECT_EQ(error_of({"-Xlog:gc=loud"}), "Invalid option -Xlog:gc=loud: no level 'loud'");
  EXPECT_EQ(error_of({"-Xlog:gc::when"}), "Invalid option -Xlog:gc::when: no decorator 'when'");
  EXPECT_EQ(error_of({"-Xlog:gc:a::size=1"}), "Invalid option -Xlog:gc:a::size=1: no output option 'size'");
}

TEST(Options, UnknownOnesMayBeWaived) {
  EXPECT_EQ(error_of({"-XX:+Foo", "-foo", "-XX:+IgnoreUnrecognizedVMOptions"}), "(none)");
  EXPECT_EQ(Parsed({"-Xfoo", "_foo", "-XX:+Foo"}, true).report.error, std::nullopt);
  EXPECT_EQ(Parsed({"-foo"}, true).report.error, "Unrecognized option: -foo");
}

TEST(Options, DefineProperties) {
  Parsed parsed({"-Da=1", "-Da=b=c", "-Dempty", "-Djava.vm.name=x", "-Djava.class.path=p", "-Djdk.module.path=m"});
  EXPECT_EQ(parsed.property("a"), "b=c");
  EXPECT_EQ(parsed.property("empty"), "");
  EXPECT_EQ(parsed.property("java.vm.name"), vm_name);
  EXPECT_EQ(parsed.property("java.class.path"), "p");
  EXPECT_EQ(parsed.property("jdk.module.path"), "(none)");
  EXPECT_EQ(parsed.vm.arguments.size(), 5);
}

TEST(Options, ModuleOptionsAreNumbered) {
  Parsed parsed({"--add-opens=a/b=c", "--add-modules=m", "--add-opens=d/e=f", "--module-path=x", "--module-path=y",
                 "--patch-module=m=p:q"});
  EXPECT_EQ(parsed.property("jdk.module.addopens.1"), "d/e=f");
  EXPECT_EQ(parsed.property("jdk.module.addmods.0"), "m");
  EXPECT_EQ(parsed.property("jdk.module.path"), "y");
  EXPECT_EQ(parsed.property("jdk.module.patch.0"), "m=p:q");
  EXPECT_EQ(parsed.vm.patches.at(0).path, "p:q");
}

TEST(Options, AssertionsNameClassesAndPackages) {
  Parsed parsed({"-ea", "-da:a.b...", "-enableassertions:a.b.C", "-ea:...", "-esa", "-dsa"});
  EXPECT_TRUE(parsed.vm.asserts_in_user_classes);
  EXPECT_FALSE(parsed.vm.asserts_in_system_classes);
  Words seen;
  for (auto [name, is_package, is_enabled] : parsed.vm.assertions) {
    seen.push_back(format("{}{}{}", is_enabled ? '+' : '-', name, is_package ? "/" : ""));
  }
  EXPECT_EQ(seen, (Words{"-a.b/", "+a.b.C", "+/"}));
}

TEST(Options, TextIsSplitOutsideQuotes) {
  EXPECT_EQ(split_options(" -a\r\n-Db='c \"d'e\t\"\" "), (Words{"-a", "-Db=c \"de", ""}));
  EXPECT_EQ(split_options("-Da='b"), std::nullopt);
  EXPECT_EQ(split_options("# it's\r-a#b '#c' # d\n--add-opens e \\\r\n-f #", Comments::from_hash_sign),
            (Words{"-a#b", "#c", "--add-opens=e", "-f"}));
}

}  // namespace
}  // namespace carafe
