/* Preloaded into omc's executable, this prints the time from the start of initialisation until the
 * result file is closed. omc's own statistics would add two clock readings to each evaluation. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static double started = -1;

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

int initializeModel(void *data, void *thread, const char *method, const char *file, double time) {
  int (*real)(void *, void *, const char *, const char *, double);
  *(void **)&real = dlsym(RTLD_NEXT, "initializeModel");
  started = now();
  return real(data, thread, method, file, time);
}

void mat4_free4(void *result, void *data, void *thread) {
  void (*real)(void *, void *, void *);
  *(void **)&real = dlsym(RTLD_NEXT, "mat4_free4");
  real(result, data, thread);
  if (started >= 0) printf("\nstopwatch %.9g\n", now() - started);
}
