/* Included ahead of each file of test_array_calls.py's program. It lets the address sanitizer see
 * the end of the latest allocation in the arena. */
#include <sanitizer/asan_interface.h>

#include "support/work.h"

static inline void *guarded_allocate(om2rt_work *w, size_t size) {
  unsigned char *block = om2rt_allocate(w, size);
  size_t rest = w->arena_size - w->arena_used;
  ASAN_UNPOISON_MEMORY_REGION(block, size + rest);
  if (size) ASAN_POISON_MEMORY_REGION(block + size, rest);
  return block;
}

#define om2rt_allocate guarded_allocate
