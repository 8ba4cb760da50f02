/* The quick iteration for loops whose Jacobian is costly. Its inverse is kept from one solution to
 * the next, corrected by Broyden's update, and formed again when the steps shrink too slowly. */
#include <string.h>

#include "support/nonlinear_impl.h"

#define MOST_ITERATIONS 24
#define MOST_JACOBIANS 4

/* Replaces `a` with its inverse by Gauss-Jordan elimination. Returns whether there is one. */
static int invert(size_t n, double *restrict a, double *restrict row_size, double *restrict from) {
  for (size_t i = 0; i < n; i++) {
    row_size[i] = 0;
    for (size_t j = 0; j < n; j++) row_size[i] += fabs(a[i * n + j]);
    if (!(row_size[i] > 0 && row_size[i] < INFINITY)) return 0;
  }
  for (size_t k = 0; k < n; k++) {
    size_t best = k;
    for (size_t i = k + 1; i < n; i++)
      if (fabs(a[i * n + k]) * row_size[best] > fabs(a[best * n + k]) * row_size[i]) best = i;
    double *pivot_row = a + k * n, inverse = 1 / a[best * n + k];
    if (!isfinite(inverse)) return 0;
    from[k] = (double)best;
    row_size[best] = row_size[k];
    a[best * n + k] = 1;
    for (size_t j = 0; j < n; j++) {
      double held = a[best * n + j];
      a[best * n + j] = pivot_row[j];
      pivot_row[j] = held * inverse;
    }
    for (size_t i = 0; i < n; i++) {
      double *row = a + i * n, factor = row[k];
      if (i == k || factor == 0) continue;
      row[k] = 0;
      for (size_t j = 0; j < n; j++) row[j] -= factor * pivot_row[j];
    }
  }
  for (size_t k = n; k-- > 0;) {
    size_t other = (size_t)from[k];
    for (size_t i = 0; i < n && other != k; i++) {
      double held = a[i * n + k];
      a[i * n + k] = a[i * n + other];
      a[i * n + other] = held;
    }
  }
  return 1;
}

/* Forms the inverse Jacobian at `x`, where the residuals are `r`. `spare` holds 2 n values. */
static int renew(om2rt_work *w, const om2rt_loop *loop, const void *known, const double *scales,
                 double *x, const double *r, double *inverse, double *spare) {
  int formed = loop->has_jacobian
                   ? loop->residual(w, known, x, spare, inverse) == OM2RT_OK
                   : om2rt_loop_differences(w, loop, known, scales, x, r, inverse, spare);
  return formed && invert(loop->n, inverse, spare, spare + loop->n);
}

/* Sets `step` to the inverse times `r`, and returns its scaled size. */
OM2RT_INLINE double find_step(size_t n, const double *scales, const double *x,
                              const double *inverse, const double *r, double *restrict step) {
  double size = 0;
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t j = 0; j < n; j++) sum += inverse[i * n + j] * r[j];
    step[i] = sum;
    size += fabs(sum) / om2rt_loop_scale(scales[i], x[i]);
  }
  return size;
}

/* Corrects the inverse, and the `step` that it gave, for what the step `taken` really did. */
OM2RT_INLINE void update(size_t n, const double *scales, const double *x, const double *taken,
                         double *restrict step, double *restrict inverse, double *restrict row) {
  double square = 0, overlap = 0;
  for (size_t j = 0; j < n; j++) row[j] = 0;
  for (size_t i = 0; i < n; i++) {
    double scale = om2rt_loop_scale(scales[i], x[i]), weighted = taken[i] / (scale * scale);
    square += weighted * taken[i];
    overlap += weighted * step[i];
    for (size_t j = 0; j < n; j++) row[j] += weighted * inverse[i * n + j];
  }
  if (!(fabs(overlap) < 0.7 * square)) return;
  double factor = 1 / (square - overlap);
  for (size_t i = 0; i < n; i++) {
    double change = step[i] * factor;
    for (size_t j = 0; j < n; j++) inverse[i * n + j] += change * row[j];
    step[i] = change * square;
  }
}

OM2RT_INLINE int iterate(size_t n, om2rt_work *w, const om2rt_loop *loop, const void *known,
                         const double *scales, double *memory, double *x) {
  double *r = w->loop_scratch, *step = r + n, *taken = step + n, *spare = taken + n;
  double *inverse = memory + OM2RT_LOOP_VALUES + 2 * n;
  int usable = memory[OM2RT_LOOP_INVERTED] != 0;
  if (w->phase == OM2RT_READING) inverse = memcpy(spare + 2 * n, inverse, n * n * sizeof *inverse);

  int jacobians = 0, age = 0; /* the age is in steps of this call */
  double previous = 0;
  for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++, age++) {
    if (loop->residual(w, known, x, r, NULL) != OM2RT_OK) return 0;
    int exact = 1;
    for (size_t i = 0; i < n; i++) exact &= r[i] == 0;
    if (exact) return 1;

    double size = usable ? find_step(n, scales, x, inverse, r, step) : 0;
    int converged = usable && size < 0.01 * OM2RT_LOOP_TOLERANCE;
    if (usable && iteration > 0 && !converged) {
      /* Steps that shrink by a rate q leave an error of q / (1 - q) times the last one. */
      double rate = size / previous;
      converged = size < OM2RT_LOOP_NOISE && rate * size < (1 - rate) * OM2RT_LOOP_TOLERANCE;
      if (!converged && !(rate < 0.5)) {
        if (jacobians > 1 && age == 1 && size < OM2RT_LOOP_NOISE) return 1;
        if (!(rate < 1) && !(size < 1e-6)) {
          /* The step led away. With an old Jacobian, take it back and try a new one. */
          if (jacobians > 0 && age == 1) return 0;
          for (size_t i = 0; i < n; i++) x[i] += taken[i];
          if (loop->residual(w, known, x, r, NULL) != OM2RT_OK) return 0;
        }
        usable = 0;
      } else if (!converged && age >= 4 && rate > 0.03) {
        usable = 0;
      } else if (previous > 1e-10) {
        update(n, scales, x, taken, step, inverse, spare);
      }
    }
    if (!usable) {
      if (++jacobians > MOST_JACOBIANS) return 0;
      if (!renew(w, loop, known, scales, x, r, inverse, spare)) return 0;
      if (w->phase != OM2RT_READING) memory[OM2RT_LOOP_INVERTED] = 1;
      usable = 1;
      age = 0;
      size = find_step(n, scales, x, inverse, r, step);
    }
    if (!(size < 1e100)) return 0;
    for (size_t i = 0; i < n; i++) x[i] -= taken[i] = step[i];
    if (converged) return 1;
    previous = size;
  }
  return 0;
}

int om2rt_loop_iterate_kept(om2rt_work *w, const om2rt_loop *loop, const void *known,
                            const double *scales, double *memory, double *x) {
  if (loop->n == 1) return iterate(1, w, loop, known, scales, memory, x);
  return iterate(loop->n, w, loop, known, scales, memory, x);
}
