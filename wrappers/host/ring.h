/* A queue of equal records from one thread to one other, without locks. */
#ifndef OM2RT_HOST_RING_H
#define OM2RT_HOST_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct host_ring {
  char *records;
  size_t record_size;
  size_t capacity; /* a power of two */
  _Atomic size_t written;
  char apart[64]; /* so that the two counts share no cache line */
  _Atomic size_t read;
} host_ring;

/* Makes room for at least `count` records, and touches it, so that no write meets a new page. */
static inline bool ring_create(host_ring *ring, size_t record_size, size_t count) {
  ring->record_size = record_size;
  for (ring->capacity = 1; ring->capacity < count;) ring->capacity *= 2;
  ring->records = malloc(ring->capacity * record_size);
  if (ring->records) memset(ring->records, 0xff, ring->capacity * record_size);
  return ring->records != NULL;
}

/* For the writer: where the next record goes, or NULL if the ring is full. */
static inline void *ring_space(host_ring *ring) {
  const size_t written = atomic_load_explicit(&ring->written, memory_order_relaxed);
  if (written - atomic_load_explicit(&ring->read, memory_order_acquire) == ring->capacity)
    return NULL;
  return ring->records + (written & (ring->capacity - 1)) * ring->record_size;
}

static inline void ring_publish(host_ring *ring) {
  const size_t written = atomic_load_explicit(&ring->written, memory_order_relaxed);
  atomic_store_explicit(&ring->written, written + 1, memory_order_release);
}

/* For the reader. */
static inline size_t ring_count(host_ring *ring) {
  return atomic_load_explicit(&ring->written, memory_order_acquire) -
         atomic_load_explicit(&ring->read, memory_order_relaxed);
}

/* Takes out records that `ring_count` has seen. */
static inline void ring_take(host_ring *ring, void *to, size_t count) {
  const size_t read = atomic_load_explicit(&ring->read, memory_order_relaxed);
  const size_t first = read & (ring->capacity - 1), size = ring->record_size;
  const size_t before_end = count < ring->capacity - first ? count : ring->capacity - first;
  memcpy(to, ring->records + first * size, before_end * size);
  memcpy((char *)to + before_end * size, ring->records, (count - before_end) * size);
  atomic_store_explicit(&ring->read, read + count, memory_order_release);
}

#endif
