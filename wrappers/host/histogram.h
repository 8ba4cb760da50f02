/* Counts of durations, in bins that are at most 1/64 of their value wide. One thread adds, and any
 * other may read. */
#ifndef OM2RT_HOST_HISTOGRAM_H
#define OM2RT_HOST_HISTOGRAM_H

#include <stdatomic.h>
#include <stdint.h>

enum { HISTOGRAM_BINS = 64 * 40 };

typedef struct host_histogram {
  _Atomic int64_t total, longest; /* nanoseconds */
  /* Bin 64 * (e + 1) + m begins at (64 + m) * 2^e nanoseconds. The first 64 begin at their index.
   */
  _Atomic int64_t bins[HISTOGRAM_BINS];
} host_histogram;

static inline int64_t relaxed(const _Atomic int64_t *count) {
  return atomic_load_explicit(count, memory_order_relaxed);
}

/* Adds to a count that no other thread writes, which needs no locked instruction. */
static inline void count_up(_Atomic int64_t *count, int64_t by) {
  atomic_store_explicit(count, relaxed(count) + by, memory_order_relaxed);
}

static inline void histogram_add(host_histogram *h, int64_t nanoseconds) {
  const int64_t n = nanoseconds > 0 ? nanoseconds : 0;
  const int shift = n < 64 ? 0 : 57 - __builtin_clzll((uint64_t)n);
  const int64_t bin = 64 * shift + (n >> shift);
  count_up(&h->bins[bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1], 1);
  count_up(&h->total, n);
  if (n > relaxed(&h->longest)) atomic_store_explicit(&h->longest, n, memory_order_relaxed);
}

#endif
