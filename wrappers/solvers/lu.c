/* Gaussian elimination with threshold pivoting.
 *
 * Stage k lists the entries below and to the right of its pivot that are not zero. Elimination and
 * substitution visit only those. The pivot itself is replaced by its reciprocal.
 */
#include "lu.h"

/* The index holds one of these for each stage, and then the lists, one after the other. */
enum { PIVOT_ROW, BELOW_COUNT, RIGHT_COUNT, STAGE_SIZE };

size_t om2rt_lu_index_count(size_t n) { return STAGE_SIZE * n + n * n; }

static void exchange(double *a, double *b) {
  const double kept = *a;
  *a = *b;
  *b = kept;
}

/* Subtracts `factor` times the entries of `column` below row k from `target`. */
static inline void eliminate(size_t n, size_t k, const double *restrict column,
                             const uint32_t *below, size_t count, double factor,
                             double *restrict target) {
  if (count == n - k - 1) {
    for (size_t i = k + 1; i < n; i++) target[i] -= factor * column[i];
  } else {
    for (size_t m = 0; m < count; m++) target[below[m]] -= factor * column[below[m]];
  }
}

ptrdiff_t om2rt_lu_factor(const om2rt_lu *lu, double *row_weight, double *work) {
  const size_t n = lu->n;
  double *a = lu->a;
  uint32_t *list = lu->index + STAGE_SIZE * n;
  *work = 0;
  for (size_t k = 0; k < n; k++) {
    double *column = a + k * n;
    const size_t pivot = om2rt_choose_pivot(n, k, column, row_weight);
    if (pivot != k) {
      for (size_t j = k; j < n; j++) exchange(&a[j * n + k], &a[j * n + pivot]);
      row_weight[pivot] = row_weight[k];
    }
    const double reciprocal = 1 / column[k];
    if (reciprocal == 0 || !isfinite(reciprocal)) return (ptrdiff_t)k;
    column[k] = reciprocal;

    uint32_t below_count = 0, right_count = 0;
    for (size_t i = k + 1; i < n; i++) {
      if (column[i] == 0) continue;
      column[i] *= reciprocal;
      list[below_count++] = (uint32_t)i;
    }
    for (size_t j = k + 1; j < n; j++) {
      if (a[j * n + k] == 0) continue;
      list[below_count + right_count++] = (uint32_t)j;
      eliminate(n, k, column, list, below_count, a[j * n + k], a + j * n);
    }

    uint32_t *stage = lu->index + STAGE_SIZE * k;
    stage[PIVOT_ROW] = (uint32_t)pivot;
    stage[BELOW_COUNT] = below_count;
    stage[RIGHT_COUNT] = right_count;
    list += below_count + right_count;
    *work += below_count * (right_count + 1.0);
  }
  return -1;
}

void om2rt_lu_solve(const om2rt_lu *lu, double *b) {
  const size_t n = lu->n;
  const double *a = lu->a;
  const uint32_t *list = lu->index + STAGE_SIZE * n;
  for (size_t k = 0; k < n; k++) {
    const uint32_t *stage = lu->index + STAGE_SIZE * k;
    exchange(&b[k], &b[stage[PIVOT_ROW]]);
    if (b[k] != 0) eliminate(n, k, a + k * n, list, stage[BELOW_COUNT], b[k], b);
    list += stage[BELOW_COUNT] + stage[RIGHT_COUNT];
  }
  for (size_t k = n; k-- > 0;) {
    const uint32_t *stage = lu->index + STAGE_SIZE * k;
    list -= stage[RIGHT_COUNT];
    /* From the far end, so that the entry solved last is needed last. */
    double sum = b[k];
    for (size_t m = stage[RIGHT_COUNT]; m-- > 0;) sum -= a[list[m] * n + k] * b[list[m]];
    b[k] = sum * a[k * n + k];
    list -= stage[BELOW_COUNT];
  }
}
