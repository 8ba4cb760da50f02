/* Left-looking elimination with the pivots on the diagonal, so that no matrix needs more memory or
 * work than was planned. A pivot that vanishes is moved away from zero, by as little as the error
 * of a Jacobian from differences:
 *
 *   X. S. Li and J. W. Demmel, Making sparse Gaussian elimination scalable by static pivoting,
 *   Supercomputing 1998.
 */
#include "sparse_lu.h"

#include <math.h>
#include <string.h>

/* Pivots do not depend on the units of the states, and the identity gives them their scale. */
#define LEAST_PIVOT 1.5e-8
/* Along a chain of states a solution dies away into subnormal numbers, which are very slow. */
#define AS_GOOD_AS_ZERO 1e-200

size_t om2rt_sparse_lu_size(size_t n, size_t entries) {
  return (2 * entries + 2 * n) * sizeof(double) + (2 * entries + 4 * n + 2) * sizeof(uint32_t);
}

om2rt_sparse_lu om2rt_sparse_lu_view(void *memory, size_t n, size_t entries) {
  om2rt_sparse_lu lu = {.n = n, .lower = memory};
  lu.upper = lu.lower + entries;
  lu.reciprocal = lu.upper + entries;
  lu.column = lu.reciprocal + n;
  lu.order = (uint32_t *)(lu.column + n);
  lu.stage = lu.order + n;
  lu.lower_start = lu.stage + n;
  lu.upper_start = lu.lower_start + n + 1;
  lu.lower_rows = lu.upper_start + n + 1;
  lu.upper_rows = lu.lower_rows + entries;
  return lu;
}

void om2rt_sparse_lu_plan(const om2rt_sparse_lu *lu, const om2rt_ordering *ordering) {
  const size_t n = lu->n, entries = ordering->start[n];
  memcpy(lu->order, ordering->order, n * sizeof(uint32_t));
  memcpy(lu->lower_start, ordering->start, (n + 1) * sizeof(uint32_t));
  memcpy(lu->lower_rows, ordering->rows, entries * sizeof(uint32_t));
  for (size_t k = 0; k < n; k++) lu->stage[lu->order[k]] = (uint32_t)k;

  /* Transpose. Each start begins as the end of its column, which fills from the back. */
  for (size_t m = 0; m < entries; m++) lu->upper_start[lu->stage[lu->lower_rows[m]]]++;
  for (size_t k = 0; k < n; k++) lu->upper_start[k + 1] += lu->upper_start[k];
  for (size_t k = n; k-- > 0;)
    for (uint32_t m = lu->lower_start[k]; m < lu->lower_start[k + 1]; m++)
      lu->upper_rows[--lu->upper_start[lu->stage[lu->lower_rows[m]]]] = lu->order[k];
}

/* Subtracts `factor` times the entries from `start[0]` to `start[1]` from `target`. */
static inline void subtract(const uint32_t *start, const uint32_t *rows, const double *values,
                            double factor, double *restrict target) {
  for (size_t m = start[0], end = start[1]; m < end; m++) target[rows[m]] -= factor * values[m];
}

static inline double take(double *place) {
  const double value = *place;
  *place = 0;
  return fabs(value) < AS_GOOD_AS_ZERO ? 0 : value;
}

ptrdiff_t om2rt_sparse_lu_factor(const om2rt_sparse_lu *lu, const om2rt_sparsity *pattern,
                                 const double *jacobian, double gamma, const uint8_t *chosen,
                                 double *work) {
  double *column = lu->column;
  size_t multiplications = 0;
  for (size_t k = 0; k < lu->n; k++) {
    const uint32_t j = lu->order[k];
    if (chosen && !chosen[j]) {
      lu->reciprocal[k] = 0;
      continue;
    }
    for (uint32_t m = pattern->column_start[j]; m < pattern->column_start[j + 1]; m++)
      if (!chosen || chosen[pattern->rows[m]]) column[pattern->rows[m]] = -gamma * jacobian[m];

    for (uint32_t m = lu->upper_start[k]; m < lu->upper_start[k + 1]; m++) {
      const uint32_t i = lu->upper_rows[m], *start = lu->lower_start + lu->stage[i];
      const double factor = lu->upper[m] = take(&column[i]);
      if (factor == 0) continue;
      subtract(start, lu->lower_rows, lu->lower, factor, column);
      multiplications += start[1] - start[0];
    }

    const double pivot = 1 + take(&column[j]);
    const double reciprocal = 1 / (fabs(pivot) < LEAST_PIVOT ? LEAST_PIVOT : pivot);
    lu->reciprocal[k] = reciprocal;
    for (uint32_t m = lu->lower_start[k]; m < lu->lower_start[k + 1]; m++)
      lu->lower[m] = take(&column[lu->lower_rows[m]]) * reciprocal;
    if (!isfinite(pivot)) return (ptrdiff_t)j;
  }
  *work = (double)multiplications;
  return -1;
}

void om2rt_sparse_lu_solve(const om2rt_sparse_lu *lu, double *b) {
  for (size_t k = 0; k < lu->n; k++) {
    double *entry = &b[lu->order[k]];
    if (fabs(*entry) < AS_GOOD_AS_ZERO) {
      *entry = 0;
    } else {
      subtract(lu->lower_start + k, lu->lower_rows, lu->lower, *entry, b);
    }
  }
  for (size_t k = lu->n; k-- > 0;) {
    double *entry = &b[lu->order[k]];
    if (fabs(*entry) < AS_GOOD_AS_ZERO) {
      *entry = 0;
    } else {
      *entry *= lu->reciprocal[k];
      subtract(lu->upper_start + k, lu->upper_rows, lu->upper, *entry, b);
    }
  }
}
