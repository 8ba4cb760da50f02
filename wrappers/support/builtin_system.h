/* What the stand-ins need of the operating system. None of it is called in a step. */
#ifndef OM2RT_SUPPORT_BUILTIN_SYSTEM_H
#define OM2RT_SUPPORT_BUILTIN_SYSTEM_H

#include <stddef.h>

#define OM2RT_PATH_SIZE 4096

int om2rt_file_exists(const char *path);

/* A module keeps its copy of /a/b.txt as resources/a/b.txt beside its library. Returns whether
 * there is a copy of `name`, and if so its path in `copy` (OM2RT_PATH_SIZE). */
int om2rt_find_resource(const char *name, char *copy);

/* Puts into `copy` (OM2RT_PATH_SIZE) where an absolute `name` is below a folder, or returns 0. */
int om2rt_join_path(const char *folder, const char *name, char *copy);

/* Reads a regular file, with a zero after its end, into memory that the caller frees. Returns 0 or
 * an errno: EFBIG beyond `most` bytes, and EINVAL for a pipe or a device. */
int om2rt_read_whole_file(const char *path, size_t most, char **content, size_t *size);

typedef enum om2rt_inflated {
  OM2RT_INFLATED_ALL,
  OM2RT_INFLATED_PART, /* the room is full, and there is more */
  OM2RT_INFLATE_DAMAGED,
  OM2RT_INFLATE_NO_ZLIB
} om2rt_inflated;

/* Unpacks a zlib stream into `*size` bytes, and sets `*size` to how many it gave. The system's zlib
 * is loaded only for this, so a module that reads no compressed file does not depend on it. */
om2rt_inflated om2rt_inflate(const unsigned char *packed, size_t packed_size, unsigned char *bytes,
                             size_t *size);

#endif
