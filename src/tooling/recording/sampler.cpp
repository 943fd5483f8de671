#include "tooling/recording/sampler.h"

#include <unistd.h>

#include <csignal>

#include "base/format.h"
#include "base/os.h"
#include "tooling/text.h"
#include "warm/store/file.h"

namespace carafe::recording {
namespace {

// Enough for a pause of seconds, during which nobody takes samples. Only the first few are ever touched otherwise.
constexpr size_t slot_count = 4096;

enum class Slot : uint8_t { free, filling, full };

std::atomic<Slot> slots[slot_count];
RawSample* samples = nullptr;
std::atomic<uint64_t> lost;
// How many times `sample_nanos` a sample stands for.
std::atomic<int> stride = 1;

// SIGPROF is left to other profilers, and the class library has SIGRTMAX - 2.
int sampling_signal() { return SIGRTMAX - 5; }

void take_sample(int, siginfo_t* signal, void* context) {
  if (signal->si_code != SI_TIMER) return;
  for (size_t i = 0; i < slot_count; i++) {
    Slot expected = Slot::free;
    if (slots[i] != expected || !slots[i].compare_exchange_strong(expected, Slot::filling)) continue;
    RawSample& sample = samples[i];
    sample.nanos = os::monotonic_nanos();
    sample.thread_id = signal->si_value.sival_int;
    sample.weight = stride * (1 + signal->si_overrun);
    sample.activity = own_activity;
    capture_stack(context, sample.stack);
    slots[i] = Slot::full;
    return;
  }
  lost++;
}

// As pthread_getcpuclockid() gives it, which needs a pthread_t.
clockid_t processor_clock_of(int thread_id) {
  constexpr unsigned scheduler_time_of_thread = 6;
  return static_cast<clockid_t>((~static_cast<unsigned>(thread_id) << 3) | scheduler_time_of_thread);
}

// The first interval is a random part of one, so that short threads get their share.
void set_timer(timer_t timer, int thread_id) {
  const int64_t interval = stride * sample_nanos;
  const auto first = static_cast<int64_t>(1 + (SpreadHash<int>()(thread_id) % interval));
  const itimerspec times{.it_interval = {.tv_nsec = interval}, .it_value = {.tv_nsec = first}};
  timer_settime(timer, 0, &times, nullptr);
}

std::optional<timer_t> start_timer(int thread_id) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = sampling_signal();
  event.sigev_value.sival_int = thread_id;
  event._sigev_un._tid = thread_id;
  timer_t timer{};
  if (timer_create(processor_clock_of(thread_id), &event, &timer) != 0) return std::nullopt;
  set_timer(timer, thread_id);
  return timer;
}

std::string host_name_of(int thread_id) {
  std::string name = "(ended)\n";
  for_each_line_of(format("/proc/self/task/{}/comm", thread_id), [&](const char* line) { name = line; });
  return name.substr(0, name.find('\n'));
}

}  // namespace

// The handler stays for good, as a signal may be on its way when its timer is deleted.
std::optional<std::string> Sampler::prepare() {
  if (!samples)
    samples = reinterpret_cast<RawSample*>(os::reserve(slot_count * sizeof(RawSample), os::Access::read_write));
  if (!samples) return "There is no address space for samples";
  struct sigaction action{};
  sigaction(sampling_signal(), nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && action.sa_sigaction != take_sample) {
    return format("The program has its own handler for signal {}, which the sampler needs", sampling_signal());
  }
  action = {};
  action.sa_sigaction = take_sample;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigaction(sampling_signal(), &action, nullptr);
  return std::nullopt;
}

Sampler::Sampler() {
  take_samples([](const RawSample&) {});
  lost = 0;
  stride = 1;
}

Sampler::Followed& Sampler::follow(int id) {
  Followed& thread = threads_[id];
  if (!thread.timer && !is_stopped_) {
    thread.timer = start_timer(id);
    new_timers_++;
  }
  thread.has_ended = false;
  return thread;
}

void Sampler::add_thread(int id, std::string name) {
  std::scoped_lock lock(mutex_);
  Followed& thread = follow(id);
  if (!name.empty()) thread.name = std::move(name);
}

// One that has ended keeps its name for another round, in which its last samples are taken.
void Sampler::find_threads() {
  std::scoped_lock lock(mutex_);
  HashSet<int> alive;
  for (const std::string& name : store::list_folder("/proc/self/task")) {
    alive.insert(static_cast<int>(std::strtol(name.c_str(), nullptr, 10)));
  }
  for (int id : alive) follow(id);
  for (auto each = threads_.begin(); each != threads_.end();) {
    Followed& thread = each.value();
    const bool is_gone = !alive.contains(each->first);
    if (is_gone && thread.timer) timer_delete(*std::exchange(thread.timer, std::nullopt));
    each = std::exchange(thread.has_ended, is_gone) ? threads_.erase(each) : std::next(each);
  }
  new_timers_ = 0;
}

std::string Sampler::name_of(int thread_id) {
  std::scoped_lock lock(mutex_);
  std::string& name = threads_[thread_id].name;
  if (name.empty()) name = host_name_of(thread_id);
  return name;
}

void Sampler::slow_down() {
  constexpr int long_stride = 3;
  std::scoped_lock lock(mutex_);
  if (stride.exchange(long_stride) == long_stride) return;
  for (const auto& [id, thread] : threads_) {
    if (thread.timer) set_timer(*thread.timer, id);
  }
}

void Sampler::stop() {
  std::scoped_lock lock(mutex_);
  if (std::exchange(is_stopped_, true)) return;
  for (auto each = threads_.begin(); each != threads_.end(); ++each) {
    if (each->second.timer) timer_delete(*std::exchange(each.value().timer, std::nullopt));
  }
}

void Sampler::take_samples(FunctionRef<void(const RawSample&)> visit) {
  for (size_t i = 0; i < slot_count; i++) {
    if (slots[i].load(std::memory_order_acquire) != Slot::full) continue;
    visit(samples[i]);
    slots[i] = Slot::free;
  }
}

uint64_t Sampler::lost_samples() { return lost; }

}  // namespace carafe::recording
