#include "tooling/jvmti/environment.h"

#include "runtime/events.h"
#include "runtime/release.h"
#include "runtime/threads.h"
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {
namespace {

std::atomic<Environment*> first_environment = nullptr;

bool is_supported(jint version) {
  int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  int minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
  if (major == 1) return minor <= 2;
  return minor == 0 && (major == 9 || major == 11 || (major >= 13 && major <= jdk_release));
}

}  // namespace

std::mutex& state_mutex() {
  static std::mutex mutex;
  return mutex;
}

Environment* Environment::create(jint version) {
  if (!is_supported(version)) return nullptr;
  auto* created = new Environment;
  created->functions = &function_table();
  std::scoped_lock lock(state_mutex());
  std::atomic<Environment*>* end = &first_environment;
  while (*end) end = &end->load()->next;
  *end = created;
  store_release(observer, &event_poster());
  return created;
}

Environment* Environment::first() { return first_environment; }

jvmtiPhase Environment::phase() const {
  switch (stage) {
    case Stage::loading_agents: return JVMTI_PHASE_ONLOAD;
    case Stage::primordial: return JVMTI_PHASE_PRIMORDIAL;
    case Stage::early_start: return can(Can::early_vm_start) ? JVMTI_PHASE_START : JVMTI_PHASE_PRIMORDIAL;
    case Stage::start: return JVMTI_PHASE_START;
    case Stage::live: return JVMTI_PHASE_LIVE;
    case Stage::dead: return JVMTI_PHASE_DEAD;
  }
  UNREACHABLE();
}

ThreadRecord* ThreadRecord::find(const Thread& thread) {
  ThreadRecord* own = find_own(thread);
  return own && own->guest ? own->guest : own;
}

ThreadRecord& ThreadRecord::own(Thread& thread) {
  if (ThreadRecord* known = find_own(thread)) return *known;
  auto* made = new ThreadRecord;
  void* winner = nullptr;
  if (!std::atomic_ref(thread.tool_state).compare_exchange_strong(winner, made)) delete made;
  return *find_own(thread);
}

void ThreadRecord::destroy(Thread& thread) {
  ThreadRecord* record = nullptr;
  // The list's lock keeps out the threads that look at this one.
  ThreadList::with_thread(thread.object().get(), [&](Thread&) {
    record = static_cast<ThreadRecord*>(std::exchange(thread.tool_state, nullptr));
  });
  delete record;
}

ThreadRecord::~ThreadRecord() {
  for (ThreadView* view = views; view;) delete std::exchange(view, view->next);
}

ThreadView* ThreadRecord::find_view(const Environment& environment) const {
  ThreadView* view = views;
  while (view && &view->environment != &environment) view = view->next;
  return view;
}

ThreadView& ThreadRecord::view(Environment& environment) {
  if (ThreadView* known = find_view(environment)) return *known;
  std::scoped_lock lock(state_mutex());
  if (!find_view(environment)) views = new ThreadView{.environment = environment, .next = views};
  return *find_view(environment);
}

}  // namespace carafe::jvmti
