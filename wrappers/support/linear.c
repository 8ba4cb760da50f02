/* Linear loops: elimination with scaled rows that skips zeros. Pivoting is by rows until a column
 * has nothing to offer, and total from there. */
#include "support/linear.h"

#include <float.h>
#include <math.h>

#include "support/loops.h"

#define CANCELLED (4 * DBL_EPSILON) /* a difference this small beside its terms is zero */
#define DOUBTFUL 1e-13              /* a pivot this small for its column may be only rounding */
#define CONSISTENT 1e-9             /* what may be left of a dependent equation's right side */

typedef struct tableau {
  size_t n;
  double *a, *b;
  double *column_size; /* (n) the largest entry at the start */
  double *b_size;      /* (n) the sum of the magnitudes that went into b */
  uint32_t *swapped;   /* (n) the column that changed places with each */
  uint32_t *filled;    /* (n) the columns where the pivot row is not zero */
} tableau;

static void swap(double *p, double *q) {
  double held = *p;
  *p = *q;
  *q = held;
}

/* Returns whether all is finite. */
static int scale_rows(const tableau *t) {
  size_t n = t->n;
  for (size_t j = 0; j < n; j++) t->column_size[j] = 0;
  for (size_t i = 0; i < n; i++) {
    double *row = t->a + i * n, sum = 0;
    size_t count = 0;
    for (size_t j = 0; j < n; j++) {
      t->filled[count] = (uint32_t)j;
      count += row[j] != 0;
    }
    for (size_t m = 0; m < count; m++) sum += fabs(row[t->filled[m]]);
    if (!isfinite(sum) || !isfinite(t->b[i])) return 0;
    /* A power of two, so that scaling rounds nothing. */
    union {
      double real;
      uint64_t bits;
    } power = {sum >= DBL_MIN ? sum : 1};
    power.bits &= UINT64_C(0x7ff) << 52;
    double factor = 1 / power.real;
    for (size_t m = 0; m < count; m++) {
      size_t j = t->filled[m];
      row[j] *= factor;
      if (fabs(row[j]) > t->column_size[j]) t->column_size[j] = fabs(row[j]);
    }
    t->b[i] *= factor;
    t->b_size[i] = fabs(t->b[i]);
  }
  return 1;
}

static size_t best_row(const tableau *t, size_t k, size_t column) {
  size_t best = k;
  double largest = 0;
  for (size_t i = k; i < t->n; i++) {
    double size = fabs(t->a[i * t->n + column]);
    if (size > largest) largest = size, best = i;
  }
  return best;
}

/* Finds the entry beyond k that is largest for its column, and returns that ratio. */
static double best_entry(const tableau *t, size_t k, size_t *row, size_t *column) {
  double largest = 0;
  for (size_t j = k; j < t->n; j++) {
    size_t i = best_row(t, k, j);
    double size = fabs(t->a[i * t->n + j]);
    if (size > largest * t->column_size[j]) {
      largest = size / t->column_size[j];
      *row = i;
      *column = j;
    }
  }
  return largest;
}

static int rest_vanishes(const tableau *t, size_t k, double relative, double absolute) {
  for (size_t i = k; i < t->n; i++)
    if (fabs(t->b[i]) > relative * t->b_size[i] + absolute) return 0;
  return 1;
}

static void move_pivot(const tableau *t, size_t k, size_t row, size_t column) {
  size_t n = t->n;
  t->swapped[k] = (uint32_t)column;
  if (column != k) {
    for (size_t i = 0; i < n; i++) swap(&t->a[i * n + k], &t->a[i * n + column]);
    swap(&t->column_size[k], &t->column_size[column]);
  }
  if (row != k) {
    for (size_t j = 0; j < n; j++) swap(&t->a[k * n + j], &t->a[row * n + j]);
    swap(&t->b[k], &t->b[row]);
    swap(&t->b_size[k], &t->b_size[row]);
  }
}

static void clear_below(const tableau *t, size_t k) {
  size_t n = t->n, count = 0;
  const double *pivot_row = t->a + k * n;
  for (size_t j = k + 1; j < n; j++) {
    t->filled[count] = (uint32_t)j;
    count += pivot_row[j] != 0;
  }
  for (size_t i = k + 1; i < n; i++) {
    double *row = t->a + i * n;
    if (row[k] == 0) continue;
    double factor = row[k] /= pivot_row[k];
    for (size_t m = 0; m < count; m++) {
      size_t j = t->filled[m];
      double left = row[j] - factor * pivot_row[j];
      row[j] = fabs(left) <= CANCELLED * fabs(row[j]) ? 0 : left;
    }
    t->b[i] -= factor * t->b[k];
    t->b_size[i] += fabs(factor) * t->b_size[k];
  }
}

/* Clears the entries beyond k that are no more than the rounding of all that was taken from them.
 * The factors of the elimination lie below the diagonal. */
static void clear_rounding(const tableau *t, size_t k) {
  size_t n = t->n;
  for (size_t i = k; i < n; i++) {
    double *row = t->a + i * n;
    for (size_t j = k; j < n; j++) {
      double taken = 0;
      for (size_t m = 0; m < k && row[j] != 0; m++) taken += fabs(row[m] * t->a[m * n + j]);
      if (fabs(row[j]) <= DOUBTFUL * taken) row[j] = 0;
    }
  }
}

/* Makes the matrix triangular, and returns its rank. */
static size_t triangulate(const tableau *t) {
  for (size_t k = 0; k < t->n; k++) {
    size_t row = best_row(t, k, k), column = k;
    if (fabs(t->a[row * t->n + k]) <= DOUBTFUL * t->column_size[k]) {
      /* A tiny pivot is real, as between an open and a closed switch, if the equations need it. */
      if (best_entry(t, k, &row, &column) <= DOUBTFUL) {
        if (rest_vanishes(t, k, DOUBTFUL, 0)) return k;
        clear_rounding(t, k);
        if (best_entry(t, k, &row, &column) == 0) return k;
      }
    }
    move_pivot(t, k, row, column);
    clear_below(t, k);
  }
  return t->n;
}

om2rt_solvability om2rt_eliminate(size_t n, double *a, double *b) {
  if (n == 0) return OM2RT_UNIQUE;
  double column_size[n], b_size[n];
  uint32_t swapped[n], filled[n];
  const tableau t = {n, a, b, column_size, b_size, swapped, filled};
  if (!scale_rows(&t)) return OM2RT_NOT_FINITE;
  size_t rank = triangulate(&t);
  om2rt_solvability result = rank == n                                    ? OM2RT_UNIQUE
                             : rest_vanishes(&t, rank, CONSISTENT, 1e-12) ? OM2RT_UNDERDETERMINED
                                                                          : OM2RT_CONTRADICTORY;
  for (size_t k = rank; k < n; k++) b[k] = 0;
  for (size_t k = rank; k-- > 0;) {
    double value = b[k] /= a[k * n + k];
    if (!isfinite(value)) return OM2RT_NOT_FINITE;
    for (size_t i = 0; i < k; i++) b[i] -= a[i * n + k] * value;
  }
  for (size_t k = rank; k-- > 0;) swap(&b[k], &b[swapped[k]]);
  return result;
}

om2rt_status om2rt_solve_linear(om2rt_work *w, int site, size_t n, double *a, double *b) {
  om2rt_solvability result = om2rt_eliminate(n, a, b);
  if (result == OM2RT_CONTRADICTORY)
    return om2rt_fault(w, site,
                       "these linear equations contradict each other. Look for a parameter that is "
                       "zero, or for ideal sources, switches or constraints that fix the same "
                       "quantity twice.");
  if (result == OM2RT_NOT_FINITE)
    return om2rt_fault(w, site,
                       "these linear equations hold a value that is infinite or not a number. "
                       "Check the parameters, or try a smaller step.");
  return OM2RT_OK;
}
