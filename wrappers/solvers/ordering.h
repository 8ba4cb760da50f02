/* An order of elimination that keeps the factors of I - gamma df/dx sparse. */
#ifndef OM2RT_ORDERING_H
#define OM2RT_ORDERING_H

#include "om2rt/model.h"

/* The pattern is made symmetric, so that of U is the transpose of that of L. */
typedef struct om2rt_ordering {
  uint32_t *order; /* (n): the states, as they are eliminated */
  uint32_t *start; /* (n + 1): where each stage's column of L begins in `rows` */
  uint32_t *rows;  /* the states below the diagonal */
} om2rt_ordering;

typedef enum om2rt_ordering_outcome {
  OM2RT_ORDERED,
  OM2RT_TOO_FULL, /* L would have more than `most_entries` */
  OM2RT_NO_MEMORY
} om2rt_ordering_outcome;

/* The result is on the heap. Release it whatever the outcome. */
om2rt_ordering_outcome om2rt_order(size_t n, const om2rt_sparsity *pattern, size_t most_entries,
                                   om2rt_ordering *result);
void om2rt_ordering_release(om2rt_ordering *result);

#endif
