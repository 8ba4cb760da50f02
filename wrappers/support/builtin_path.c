/* Paths in a folder of resources. */
#include <string.h>

#include "support/builtin_system.h"

int om2rt_join_path(const char *folder, const char *name, char *copy) {
  const size_t root = strlen(folder);
  if (*name != '/' || root + strlen(name) >= OM2RT_PATH_SIZE) return 0;
  memcpy(copy, folder, root);

  /* The folders that "." and ".." pass through are not in the module. */
  size_t used = root;
  for (size_t length; *(name += strspn(name, "/")); name += length) {
    length = strcspn(name, "/");
    if (length == 2 && name[0] == '.' && name[1] == '.') {
      while (used > root && copy[--used] != '/') continue;
    } else if (length > 1 || *name != '.') {
      copy[used++] = '/';
      memcpy(copy + used, name, length);
      used += length;
    }
  }
  copy[used] = 0;
  return 1;
}
