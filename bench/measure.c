// Runs a command, and writes its nanoseconds of wall time and CPU time and its peak bytes of RSS to the file `costs`.
//
// Python cannot do this itself: its way of starting and awaiting a child takes a good part of the shortest job's time,
// and a child's peak RSS starts at its parent's.
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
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

int main(int count, char** arguments) {
  if (count < 2) errx(2, "name a command");
  pid_t child;
  int status;
  struct rusage usage;
  long start = now();
  int error = posix_spawnp(&child, arguments[1], NULL, NULL, arguments + 1, environ);
  if (error != 0) errx(127, "%s: %s", arguments[1], strerror(error));
  if (wait4(child, &status, 0, &usage) < 0) err(1, "wait4");
  long wall = now() - start;
  if (WIFSIGNALED(status)) errx(128 + WTERMSIG(status), "%s: %s", arguments[1], strsignal(WTERMSIG(status)));
  FILE* costs = fopen("costs", "w");
  if (!costs) err(1, "costs");
  fprintf(costs, "%ld %ld %ld\n", wall, nanos(usage.ru_utime) + nanos(usage.ru_stime), usage.ru_maxrss * 1024);
  return WEXITSTATUS(status);
}
