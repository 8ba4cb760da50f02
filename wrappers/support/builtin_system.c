/* builtin_system.h for POSIX. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* dladdr */
#endif

#include "support/builtin_system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int om2rt_file_exists(const char *path) { return access(path, F_OK) == 0; }

int om2rt_find_resource(const char *name, char *copy) {
  static const char inside_the_module = 0;
  Dl_info module;
  if (!dladdr(&inside_the_module, &module) || !module.dli_fname) return 0;
  const char *slash = strrchr(module.dli_fname, '/');
  int folder = slash ? (int)(slash + 1 - module.dli_fname) : 0;
  char root[OM2RT_PATH_SIZE];
  snprintf(root, sizeof root, "%.*sresources", folder, module.dli_fname);
  return om2rt_join_path(root, name, copy) && om2rt_file_exists(copy);
}

static int read_all(int file, size_t most, char **content, size_t *size) {
  struct stat status;
  if (fstat(file, &status) != 0) return errno;
  if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
  if ((unsigned long long)status.st_size > most) return EFBIG;
  size_t room = (size_t)status.st_size;
  if (!(*content = malloc(room + 1))) return ENOMEM;
  for (*size = 0; *size < room;) {
    ssize_t count = read(file, *content + *size, room - *size);
    if (count == 0) break;
    if (count > 0) *size += (size_t)count;
    if (count < 0 && errno != EINTR) {
      int error = errno;
      free(*content);
      return error;
    }
  }
  (*content)[*size] = 0;
  return 0;
}

int om2rt_read_whole_file(const char *path, size_t most, char **content, size_t *size) {
  int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* a pipe would wait for a writer */
  if (file < 0) return errno;
  int error = read_all(file, most, content, size);
  close(file);
  return error;
}
