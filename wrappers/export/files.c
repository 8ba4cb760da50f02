/* builtin_system.h in standard C, for a model that has left om2rt. */
#include "export/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/builtin_system.h"
#include "support/compiler.h"

static OM2RT_PER_THREAD const char *resources;

void om2rt_use_resources(const char *folder) { resources = folder; }

int om2rt_file_exists(const char *path) {
  FILE *file = fopen(path, "rb");
  if (file) fclose(file);
  return file != NULL;
}

int om2rt_find_resource(const char *name, char *copy) {
  if (!resources || !om2rt_join_path(resources, name, copy)) return 0;
  /* Archives and other systems allow neither sign in a name. */
  for (char *sign = copy + strlen(resources); (sign = strpbrk(sign, ":\\")) != NULL;) *sign = '_';
  return om2rt_file_exists(copy);
}

FILE *om2rt_open_file(const char *path, const char *mode) {
  FILE *file = fopen(path, mode);
  if (file || *mode != 'r' || strchr(mode, '+')) return file;
  char copy[OM2RT_PATH_SIZE];
  return fopen(om2rt_find_resource(path, copy) ? copy : path, mode);
}

static int read_all(FILE *file, size_t most, char **content, size_t *size) {
  if (fgetc(file) == EOF && ferror(file)) return errno ? errno : EINVAL;
  const long length = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
  if (length < 0 || fseek(file, 0, SEEK_SET)) return EINVAL;
  if ((unsigned long)length > most) return EFBIG;
  if (!(*content = malloc((size_t)length + 1))) return ENOMEM;
  *size = fread(*content, 1, (size_t)length, file);
  (*content)[*size] = 0;
  return 0;
}

int om2rt_read_whole_file(const char *path, size_t most, char **content, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) return errno ? errno : ENOENT;
  const int error = read_all(file, most, content, size);
  fclose(file);
  return error;
}
