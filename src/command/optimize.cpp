// Making a cache fit for shipping: compiling what its programs left unfinished, and packing it for all to read.
#include <fcntl.h>
#include <unistd.h>

#include "base/child_process.h"
#include "command/cache.h"
#include "command/commands.h"
#include "command/image.h"
#include "command/progress_bar.h"
#include "warm/code/unfinished.h"
#include "warm/store/mapped_pack.h"
#include "warm/store/merge.h"
#include "warm/store/report.h"

namespace carafe::command {
namespace {

// No compilation is left unfinished, and whatever is even slightly hot goes on to the optimiser.
constexpr std::string_view eager_options =
    "-Xbatch -XX:Tier3Threshold=20000 -XX:Tier4Threshold=5000 -XX:Tier5Threshold=0";

// As JAVA_TOOL_OPTIONS is split.
std::string as_one_word(std::string_view word) {
  std::string text = "'";
  for (char c : word) text += c == '\'' ? std::string(R"('"'"')") : std::string(1, c);
  return text + "'";
}

// The options reach the VMs that a script or a build tool starts, too.
std::vector<std::string> training_environment(const store::CacheFolder& cache) {
  constexpr std::string_view variable = "JAVA_TOOL_OPTIONS=";
  std::vector<std::string> environment;
  std::string options(variable);
  for (char** entry = environ; *entry; entry++) {
    if (std::string_view(*entry).starts_with(variable)) {
      options = format("{} ", *entry);
    } else {
      environment.emplace_back(*entry);
    }
  }
  environment.push_back(
      format("{}{} -XX:WarmCacheDir={}", options, eager_options, as_one_word(fs::absolute(cache.path()).string())));
  return environment;
}

void train(const store::CacheFolder& cache, const OptimizeOptions& options) {
  ProgressBar bar(options.runs);
  std::vector<std::string> environment = training_environment(cache);
  for (size_t run = 1; run <= options.runs; run++) {
    bar.begin_step(format("Compiling: run {} of {}", run, options.runs));
    ProgressBar::end_line();
    if (std::optional<std::string> error = run_child(options.command, environment)) fail("{}", *error);
  }
}

std::string label_of(const store::ProgramFolder& program) {
  return store::read_report(program.report_path()).value_or(store::Report{}).program;
}

warm::Unfinished unfinished_in(const store::ProgramFolder& program) {
  std::optional<Bytes> latest;
  for (const std::string& path : program.packs()) {
    const store::File file(path, O_RDONLY);
    const std::optional<struct stat> status = file.status();
    const std::optional<store::PackHeader> header = status ? store::read_pack_header(file, *status) : std::nullopt;
    store::MappedPack* pack = header ? store::MappedPack::map(file, *header) : nullptr;
    if (!pack) continue;
    if (auto record = pack->find(store::Kind::program, warm::Unfinished::key_for(program.id()))) latest = record;
  }
  return warm::Unfinished::read(latest.value_or(Bytes()));
}

std::vector<store::ProgramFolder> programs_with_records(const store::CacheFolder& cache) {
  std::vector<store::ProgramFolder> programs = cache.programs();
  std::erase_if(programs, [](const store::ProgramFolder& program) { return program.packs().empty(); });
  if (programs.empty()) fail("{} has no records. Run the program on Carafe first", cache.path());
  return programs;
}

// A failure leaves the records as good as they were. A package's command is in no home.
void rehearse(const store::CacheFolder& cache, const store::ProgramFolder& program, const warm::Unfinished& work) {
  const char* named = std::getenv("JAVA_HOME");
  const fs::path home = named && fs::exists(fs::path(named) / training_folder) ? named : own_home();
  const std::vector<std::string> command = {
      home / "bin/java",
      "-XX:WarmCacheDir=" + fs::absolute(cache.path()).string(),
      format("-XX:{}UseCompressedOops", work.reference_size == sizeof(NarrowReference) ? '+' : '-'),
      format("-D{}={}", store::rehearsal_property, static_cast<uint64_t>(program.id())),
      "-cp",
      home / training_folder,
      "Rehearsal"};
  if (std::optional<std::string> error = run_child(command, {"LC_ALL=C.UTF-8"})) {
    print_error("carafe: warning: {}. Set JAVA_HOME to the home that ran {}\n", *error, label_of(program));
  }
}

void compile_from_profiles(const store::CacheFolder& cache) {
  std::vector<std::pair<store::ProgramFolder, warm::Unfinished>> work;
  for (const store::ProgramFolder& program : programs_with_records(cache)) {
    if (const warm::Unfinished left = unfinished_in(program); !left.entries.empty()) work.emplace_back(program, left);
  }
  size_t wanted = 0;
  size_t left = 0;
  for (ProgressBar bar(work.size()); const auto& [program, unfinished] : work) {
    const size_t count = unfinished.entries.size();
    bar.begin_step(format("Compiling {}: {} method{}", label_of(program), count, count == 1 ? "" : "s"));
    rehearse(cache, program, unfinished);
    wanted += count;
    left += unfinished_in(program).entries.size();
  }
  print("Optimised {} of {} unfinished methods from their recorded profiles.\n", wanted - left, wanted);
  if (left > 0) print("The rest need the running program, or its JDK and flags: add its command line after --\n");
}

void let_all_read(const fs::path& path) {
  using enum fs::perms;
  if (!fs::exists(path) || fs::is_symlink(path)) return;
  fs::permissions(path, group_read | others_read | (fs::is_directory(path) ? group_exec | others_exec : none),
                  fs::perm_options::add);
}

size_t compact_and_share(const store::CacheFolder& cache) {
  const std::vector<store::ProgramFolder> programs = programs_with_records(cache);
  ProgressBar bar(programs.size());
  for (const store::ProgramFolder& program : programs) {
    bar.begin_step(format("Packing {}", label_of(program)));
    if (!merge_latest_packs(program, SIZE_MAX, {}))
      fail("Cannot write in {}, or a VM is at work there", program.path());
    for (const std::string& pack : program.packs()) let_all_read(pack);
    let_all_read(program.report_path());
    let_all_read(program.path());
  }
  for (const std::string& path : {cache.relatives_path(), cache.usage_path(), cache.short_run_path()})
    let_all_read(path);
  let_all_read(fs::canonical(cache.path()));
  return programs.size();
}

}  // namespace

void optimize_cache(const std::string& folder, const OptimizeOptions& options) {
  store::CacheFolder cache = open_cache(folder);
  if (cache.access() == store::FolderAccess::read_only) fail("{} is read-only", cache.path());
  if (!options.command.empty()) train(cache, options);
  compile_from_profiles(cache);
  size_t count = compact_and_share(cache);
  print("Packed {} program{} in {}, which all users can now read.\n", count, count == 1 ? "" : "s", cache.path());
}

}  // namespace carafe::command
