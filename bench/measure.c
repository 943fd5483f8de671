// Runs a command, and writes its nanoseconds of wall time and CPU time and its peak bytes of RSS to the file `costs`.
//
// Python cannot do this itself: its way of starting and awaiting a child takes a good part of the shortest job's time,
// and a child's peak RSS starts at its parent's.
//
// A process that detaches itself from the command, as carafe-llvm does, is adopted and awaited. Its CPU time is added,
// and so is the peak RSS of the largest such process, as if both peaks had come at once.
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

extern char** environ;

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static long nanos(struct timeval time) { return time.tv_sec * 1000000000 + time.tv_usec * 1000; }

static long cpu_nanos(const struct rusage* usage) { return nanos(usage->ru_utime) + nanos(usage->ru_stime); }

int main(int count, char** arguments) {
  if (count < 2) errx(2, "name a command");
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) err(1, "prctl");
  pid_t child;
  int status;
  struct rusage usage;
  long start = now();
  int error = posix_spawnp(&child, arguments[1], NULL, NULL, arguments + 1, environ);
  if (error != 0) errx(127, "%s: %s", arguments[1], strerror(error));
  if (wait4(child, &status, 0, &usage) < 0) err(1, "wait4");
  long wall = now() - start;
  if (WIFSIGNALED(status)) errx(128 + WTERMSIG(status), "%s: %s", arguments[1], strsignal(WTERMSIG(status)));
  long cpu = cpu_nanos(&usage);
  long adopted_peak = 0;
  for (struct rusage adopted; wait4(-1, NULL, 0, &adopted) > 0;) {
    cpu += cpu_nanos(&adopted);
    if (adopted.ru_maxrss > adopted_peak) adopted_peak = adopted.ru_maxrss;
  }
  FILE* costs = fopen("costs", "w");
  if (!costs) err(1, "costs");
  fprintf(costs, "%ld %ld %ld\n", wall, cpu, (usage.ru_maxrss + adopted_peak) * 1024);
  return WEXITSTATUS(status);
}
