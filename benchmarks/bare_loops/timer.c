/* An empty loop on absolute deadlines: timer STEP_NS COUNT PRIORITY FILE.
 * It writes the lateness of each wake-up to the file, as 64-bit nanoseconds. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int count_of_words, char **words) {
  if (count_of_words != 5) return 2;
  const int64_t step = atoll(words[1]);
  const size_t count = (size_t)atoll(words[2]);
  const struct sched_param priority = {atoi(words[3])};
  int64_t *lateness = malloc(count * sizeof *lateness);
  if (!lateness) return 1;
  memset(lateness, 0xff, count * sizeof *lateness);
  prctl(PR_SET_TIMERSLACK, 1UL);
  mlockall(MCL_CURRENT); /* where that is permitted, as for the host */
  if (priority.sched_priority && sched_setscheduler(0, SCHED_FIFO, &priority)) return 1;

  const int64_t start = now();
  for (size_t i = 0; i < count; i++) {
    const int64_t deadline = start + (int64_t)(i + 1) * step;
    const struct timespec until = {deadline / 1000000000, deadline % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    lateness[i] = now() - deadline;
  }
  FILE *file = fopen(words[4], "wb");
  return !file || fwrite(lateness, sizeof *lateness, count, file) != count || fclose(file);
}
