/* LU factorisation of a matrix that is stored densely but is often mostly zeros. */
#ifndef OM2RT_LU_H
#define OM2RT_LU_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* A view of the caller's memory. */
typedef struct om2rt_lu {
  size_t n;
  double *a;       /* (n * n) by column: the matrix, and then its factors */
  uint32_t *index; /* (om2rt_lu_index_count): the pivots, and where the factors are not zero */
} om2rt_lu;

size_t om2rt_lu_index_count(size_t n);

/* Factorises in place. `row_weight` (n) makes the rows comparable in the choice of pivots, and is
 * overwritten. Returns -1, or a column that has no finite pivot other than zero. Sets `*work` to
 * the number of multiplications. */
ptrdiff_t om2rt_lu_factor(const om2rt_lu *lu, double *row_weight, double *work);

/* Replaces `b` by the solution of A x = b. */
void om2rt_lu_solve(const om2rt_lu *lu, double *b);

/* The diagonal stays the pivot unless it is this much smaller than another entry, since an
 * exchange of rows spoils the pattern. */
#define OM2RT_PIVOT_THRESHOLD 0.25

static inline size_t om2rt_choose_pivot(size_t n, size_t k, const double *column,
                                        const double *row_weight) {
  size_t best = k;
  double largest = fabs(column[k]) * row_weight[k] / OM2RT_PIVOT_THRESHOLD;
  for (size_t i = k + 1; i < n; i++) {
    const double size = fabs(column[i]) * row_weight[i];
    if (size > largest) {
      largest = size;
      best = i;
    }
  }
  return best;
}

#endif
