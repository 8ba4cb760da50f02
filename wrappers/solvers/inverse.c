/* Gauss-Jordan elimination with threshold pivoting, compiled once for each size. */
#include "inverse.h"

#include "lu.h"
#include "specialise.h"

#define FOR_EACH_SIZE(DO) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8)

static void exchange(size_t n, double *a, double *b, size_t stride) {
  for (size_t i = 0; i < n * stride; i += stride) {
    const double kept = a[i];
    a[i] = b[i];
    b[i] = kept;
  }
}

static SPECIALISED ptrdiff_t invert(size_t n, double *restrict a, double *restrict row_weight) {
  size_t pivots[OM2RT_MOST_INVERTED];
  for (size_t k = 0; k < n; k++) {
    pivots[k] = om2rt_choose_pivot(n, k, a + k * n, row_weight);
    if (pivots[k] != k) {
      exchange(n, a + k, a + pivots[k], n);
      row_weight[pivots[k]] = row_weight[k];
    }
    const double reciprocal = 1 / a[k * n + k];
    if (reciprocal == 0 || !isfinite(reciprocal)) return (ptrdiff_t)k;

    /* Column k is done with, and that of the identity takes its place. */
    double column[OM2RT_MOST_INVERTED];
    UNROLLED
    for (size_t i = 0; i < n; i++) column[i] = a[k * n + i], a[k * n + i] = 0;
    a[k * n + k] = 1;
    for (double *target = a; target < a + n * n; target += n) {
      if (target[k] == 0) continue;
      const double factor = target[k] * reciprocal;
      UNROLLED
      for (size_t i = 0; i < n; i++) target[i] -= factor * column[i];
      target[k] = factor;
    }
  }
  for (size_t k = n; k-- > 0;)
    if (pivots[k] != k) exchange(n, a + k * n, a + pivots[k] * n, 1);
  return -1;
}

static SPECIALISED void multiply(size_t n, const double *restrict a, double *restrict b) {
  double sum[OM2RT_MOST_INVERTED];
  UNROLLED
  for (size_t i = 0; i < n; i++) sum[i] = a[i] * b[0];
  for (size_t j = 1; j < n; j++) {
    UNROLLED
    for (size_t i = 0; i < n; i++) sum[i] += a[j * n + i] * b[j];
  }
  UNROLLED
  for (size_t i = 0; i < n; i++) b[i] = sum[i];
}

ptrdiff_t om2rt_invert(size_t n, double *a, double *row_weight) {
#define INVERT(size)                                                                               \
  case size:                                                                                       \
    return invert(size, a, row_weight);
  switch (n) { FOR_EACH_SIZE(INVERT) }
  return -1;
}

void om2rt_multiply(size_t n, const double *a, double *b) {
#define MULTIPLY(size)                                                                             \
  case size:                                                                                       \
    multiply(size, a, b);                                                                          \
    break;
  switch (n) { FOR_EACH_SIZE(MULTIPLY) }
}
