/* system.h on Linux. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include "system.h"

#include <dlfcn.h>
#include <string.h>
#include <time.h>

void *om2rt_library_open(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

om2rt_function *om2rt_library_function(void *library, const char *name) {
  void *symbol = dlsym(library, name);
  om2rt_function *function;
  memcpy(&function, &symbol, sizeof function);
  return function;
}

const char *om2rt_library_error(void) {
  const char *reason = dlerror();
  return reason ? reason : "unknown reason";
}

void om2rt_library_close(void *library) { dlclose(library); }

int64_t om2rt_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
