/* Compressed data, through the system's zlib where there is one. */
#include "support/builtin_system.h"

#if defined __unix__ && defined __GNUC__
#include <dlfcn.h>
#include <string.h>

/* An old glibc has these in libdl. An export does not ask for that, since its importer has. */
#ifdef OM2RT_EXPORTED
#pragma weak dlopen
#pragma weak dlsym
#pragma weak dlclose
#define HAS_LOADER (dlopen != NULL)
#else
#define HAS_LOADER 1
#endif

om2rt_inflated om2rt_inflate(const unsigned char *packed, size_t packed_size, unsigned char *bytes,
                             size_t *size) {
  enum { ZLIB_OK = 0, ZLIB_FULL = -5 };
  int (*uncompress)(unsigned char *, unsigned long *, const unsigned char *, unsigned long);
  void *zlib = HAS_LOADER ? dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL) : NULL;
  if (!zlib) return OM2RT_INFLATE_NO_ZLIB;
  void *symbol = dlsym(zlib, "uncompress");
  om2rt_inflated result = OM2RT_INFLATE_NO_ZLIB;
  if (symbol) {
    memcpy(&uncompress, &symbol, sizeof uncompress);
    unsigned long count = *size;
    int status = uncompress(bytes, &count, packed, packed_size);
    result = status == ZLIB_OK                       ? OM2RT_INFLATED_ALL
             : status == ZLIB_FULL && count == *size ? OM2RT_INFLATED_PART
                                                     : OM2RT_INFLATE_DAMAGED;
    *size = count;
  }
  dlclose(zlib);
  return result;
}
#else
om2rt_inflated om2rt_inflate(const unsigned char *packed, size_t packed_size, unsigned char *bytes,
                             size_t *size) {
  (void)packed, (void)packed_size, (void)bytes, (void)size;
  return OM2RT_INFLATE_NO_ZLIB;
}
#endif
