/* step_loop KIND LIBRARY GUID RESOURCES STATES INDICATORS STEPS START H FLAGS SECONDS PATH TRACE
 *
 * KIND is fmu or module. FLAGS holds c to complete steps and l to locate events. PATH and TRACE are
 * files of doubles, or "-". It repeats the run for about SECONDS and prints the least time.
 */
#define _POSIX_C_SOURCE 200809L
#include "loop.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void require(int condition, const char *what) {
  if (condition) return;
  fprintf(stderr, "%s\n", what);
  exit(1);
}

double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

void *symbol(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void *address = handle ? dlsym(handle, name) : NULL;
  if (!address) require(0, dlerror());
  return address;
}

void *zeros(size_t bytes) {
  void *block = NULL;
  require(posix_memalign(&block, 64, bytes + 1) == 0, "out of memory");
  return memset(block, 0, bytes);
}

int main(int count, char **words) {
  require(count == 14, "step_loop is run by step_cost.py");
  job j = {.library = words[2],
           .guid = words[3],
           .resources = words[4],
           .states = strtoul(words[5], NULL, 10),
           .indicators = strtoul(words[6], NULL, 10),
           .steps = strtoul(words[7], NULL, 10),
           .start = atof(words[8]),
           .h = atof(words[9]),
           .completes = strchr(words[10], 'c') != NULL,
           .locates = strchr(words[10], 'l') != NULL};
  const char *path_file = words[12], *trace_file = words[13];
  const size_t bytes = (j.steps + 1) * j.states * sizeof(double);
  if (strcmp(path_file, "-") != 0) {
    double *path = zeros(bytes);
    FILE *file = fopen(path_file, "rb");
    require(file && fread(path, 1, bytes, file) == bytes && !fclose(file), "cannot read the path");
    j.path = path;
  }
  if (strcmp(trace_file, "-") != 0) j.trace = zeros(bytes);

  double (*run)(const job *) = strcmp(words[1], "fmu") == 0 ? run_fmu : run_module;
  const double end = now() + atof(words[11]);
  double least = run(&j);
  while (now() < end) {
    const double seconds = run(&j);
    if (seconds < least) least = seconds;
  }

  if (j.trace) {
    FILE *file = fopen(trace_file, "wb");
    require(file && fwrite(j.trace, 1, bytes, file) == bytes && !fclose(file), "cannot write");
  }
  printf("\nleast %.9g\n", least);
  return 0;
}
