/* A solver in a library that the FMU carries beside its binary. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* dladdr */
#endif

#include <dlfcn.h>
#include <stdio.h>

#include "export/fmu.h"

/* An old glibc has these in libdl. The FMU does not ask for that, since its importer has. */
#pragma weak dladdr
#pragma weak dlopen
#pragma weak dlsym

#ifndef RTLD_DEEPBIND
#define RTLD_DEEPBIND 0
#endif

const om2rt_solver *om2rt_carried_solver(const char *file, const char *name) {
  Dl_info binary;
  if (!dladdr || !dladdr(&om2rt_fmu_contents, &binary) || !binary.dli_fname) return NULL;
  const char *slash = strrchr(binary.dli_fname, '/');
  char path[4096];
  snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - binary.dli_fname) : 0,
           binary.dli_fname, file);

  /* Importers have a SUNDIALS of their own, whose functions must not be taken for ours. */
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  void *symbol = library ? dlsym(library, "om2rt_plugin_solver") : NULL;
  const om2rt_solver *(*find)(const char *);
  memcpy(&find, &symbol, sizeof find);
  return find ? find(name) : NULL;
}
