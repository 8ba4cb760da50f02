/* The operating system, for programs that load modules. An instance itself needs none of it. */
#ifndef OM2RT_SYSTEM_H
#define OM2RT_SYSTEM_H

#include <stdint.h>

typedef void om2rt_function(void);

/* Both return NULL on failure, and `om2rt_library_error` then gives the reason. */
void *om2rt_library_open(const char *path);
om2rt_function *om2rt_library_function(void *library, const char *name);
const char *om2rt_library_error(void);
void om2rt_library_close(void *library);

/* Nanoseconds on a clock that never goes back. */
int64_t om2rt_clock(void);

#endif
