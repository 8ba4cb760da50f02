/* Algebraic loops: a Newton iteration that is inlined for each loop's size, and careful solvers
 * behind it. */
#ifndef OM2RT_SUPPORT_LOOPS_H
#define OM2RT_SUPPORT_LOOPS_H

#include <math.h>

#include "support/work.h"

/* In doubles; both are constant expressions. The translator reads these lines. */
#define OM2RT_LOOP_SCRATCH(n) (4 * (n) * (n) + 32 * (n) + 32)
#define OM2RT_LOOP_MEMORY(n) ((n) * (n) + 2 * (n) + 4)

/* Evaluates the residuals `r` at `x`, and their Jacobian by rows if `jacobian` is not NULL.
 * Returns OM2RT_RETRY, with a message, where the model has no value. */
typedef om2rt_status (*om2rt_residual)(om2rt_work *w, const void *known, const double *x, double *r,
                                       double *jacobian);

/* Gives the step of Newton's method at `x`, by an elimination that was written for this loop.
 * Returns OM2RT_RETRY where the model has no value, or its fixed pivots are poor. */
typedef om2rt_status (*om2rt_newton_step)(om2rt_work *w, const void *known, const double *x,
                                          double *step);

typedef struct om2rt_loop {
  size_t n;
  om2rt_residual residual;
  int has_jacobian; /* otherwise `jacobian` must be NULL */
  int site;
  const char *const *names; /* (n) of the unknowns */
} om2rt_loop;

/* Solves a x = b, with `a` by rows. Destroys `a` and leaves x in `b`. It does not touch
 * w->loop_scratch, so both may lie there. */
om2rt_status om2rt_solve_linear(om2rt_work *w, int site, size_t n, double *a, double *b);

/* Solves from the guess in `x`, which a failure leaves as it was. `scales` holds n nominal values,
 * then n minima, then n maxima. */
om2rt_status om2rt_solve_from(om2rt_work *w, const om2rt_loop *loop, const void *known,
                              const double *scales, double *x);

/* Makes `x` the only past solution in a loop's memory. */
void om2rt_loop_remember(size_t n, double *memory, double t, const double *x);
/* The latest solution. */
void om2rt_loop_recall(size_t n, const double *memory, double *x);

/* The rest of this file is om2rt_solve_quickly, at its end, and its parts. */

/* A loop's memory. All zeros is a past solution of zero and nothing else known. */
enum {
  OM2RT_LOOP_TIME,     /* of the latest solution */
  OM2RT_LOOP_GAP,      /* that time less the time of the one before; zero if there is none */
  OM2RT_LOOP_SURE,     /* the square of a Newton step so short that it needs no second one */
  OM2RT_LOOP_INVERTED, /* whether the inverse Jacobian is there */
  OM2RT_LOOP_VALUES    /* the latest solution (n), the one before (n), the inverse (n, n) */
};

#define OM2RT_LOOP_TOLERANCE 1e-12 /* of a solution, relative to om2rt_loop_scale */
#define OM2RT_LOOP_NOISE 1e-9      /* an iteration that stalls below this has met rounding */
#define OM2RT_LOOP_INLINED 12      /* beyond this size, a Jacobian is worth keeping */
#define OM2RT_LOOP_UNROLLED 48     /* the most unknowns that an om2rt_newton_step has */

#if defined(__clang__)
#define OM2RT_UNROLL _Pragma("clang loop unroll_count(6)")
#elif defined __GNUC__
#define OM2RT_UNROLL _Pragma("GCC unroll 6")
#else
#define OM2RT_UNROLL
#endif

/* Iterates from `x` with the inverse Jacobian in `memory`. Returns whether it converged. */
int om2rt_loop_iterate_kept(om2rt_work *w, const om2rt_loop *loop, const void *known,
                            const double *scales, double *memory, double *x);
/* Counts a fall-back, and runs the careful solver from the past solution nearest in time. */
OM2RT_COLD om2rt_status om2rt_loop_fall_back(om2rt_work *w, const om2rt_loop *loop,
                                             const void *known, const double *scales,
                                             double *memory, double *x);

OM2RT_INLINE double om2rt_loop_scale(double nominal, double x) {
  double least = nominal != 0 ? fabs(nominal) : 1;
  return fabs(x) > least ? fabs(x) : least;
}

/* The line through two past solutions, unless it would reach far beyond them. */
OM2RT_INLINE void om2rt_loop_predict(const om2rt_work *w, size_t n, const double *memory,
                                     double *x) {
  const double *latest = memory + OM2RT_LOOP_VALUES, *before = latest + n;
  double ahead = w->time - memory[OM2RT_LOOP_TIME], gap = memory[OM2RT_LOOP_GAP];
  double reach = w->phase >= OM2RT_STEPPING && fabs(ahead) < 12 * fabs(gap) ? ahead / gap : 0;
  for (size_t i = 0; i < n; i++) x[i] = latest[i] + reach * (latest[i] - before[i]);
}

OM2RT_INLINE void om2rt_loop_record(const om2rt_work *w, size_t n, double *memory,
                                    const double *x) {
  double *latest = memory + OM2RT_LOOP_VALUES, *before = latest + n;
  double ahead = w->time - memory[OM2RT_LOOP_TIME], gap = memory[OM2RT_LOOP_GAP];
  if (w->phase != OM2RT_STEPPING) {
    gap = 0;
  } else if (fabs(ahead) <= 1e-3 * fabs(gap) || (ahead < 0 && gap + ahead > 0)) {
    gap += ahead; /* the same time again, or a step taken back: replace the latest */
  } else {
    gap = ahead;
    for (size_t i = 0; i < n; i++) before[i] = latest[i];
  }
  for (size_t i = 0; i < n; i++) latest[i] = x[i];
  memory[OM2RT_LOOP_TIME] = w->time;
  memory[OM2RT_LOOP_GAP] = gap;
}

/* Solves a x = b into `b`. Where `a` is singular or not finite, so is the result. */
OM2RT_INLINE void om2rt_loop_eliminate(size_t n, double *restrict a, double *restrict b) {
  if (n == 1) {
    b[0] = b[0] / a[0] + 0 * a[0];
    return;
  }
  if (n == 2) {
    double determinant = a[0] * a[3] - a[1] * a[2], inverse = 1 / determinant + 0 * determinant;
    double first = (b[0] * a[3] - a[1] * b[1]) * inverse;
    b[1] = (a[0] * b[1] - b[0] * a[2]) * inverse;
    b[0] = first;
    return;
  }
  OM2RT_UNROLL for (size_t k = 0; k < n; k++) {
    /* Rows change places only for a much better pivot, which keeps the branch predictable. */
    OM2RT_UNROLL for (size_t i = k + 1; i < n; i++) {
      if (!(fabs(a[i * n + k]) > 8 * fabs(a[k * n + k]))) continue;
      OM2RT_UNROLL for (size_t j = k; j < n; j++) {
        double held = a[k * n + j];
        a[k * n + j] = a[i * n + j];
        a[i * n + j] = held;
      }
      double held = b[k];
      b[k] = b[i];
      b[i] = held;
    }
    double inverse = 1 / a[k * n + k];
    a[k * n + k] = inverse + 0 * a[k * n + k];
    OM2RT_UNROLL for (size_t i = k + 1; i < n; i++) {
      double factor = a[i * n + k] * inverse;
      OM2RT_UNROLL for (size_t j = k + 1; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
      b[i] -= factor * b[k];
    }
  }
  OM2RT_UNROLL for (size_t done = 0; done < n; done++) {
    size_t k = n - 1 - done;
    b[k] *= a[k * n + k];
    OM2RT_UNROLL for (size_t i = 0; i < k; i++) b[i] -= a[i * n + k] * b[k];
  }
}

/* Newton's method with the model's Jacobian, for as long as its steps shrink. */
OM2RT_INLINE int om2rt_loop_iterate(om2rt_work *w, const om2rt_loop *loop, const void *known,
                                    const double *scales, double *memory, double *x,
                                    om2rt_newton_step unrolled) {
  const size_t n = loop->n;
  double step[OM2RT_LOOP_UNROLLED], jacobian[OM2RT_LOOP_INLINED * OM2RT_LOOP_INLINED];
  double previous = 0;
  for (int iteration = 0; iteration < 12; iteration++) {
    if (unrolled) {
      if (OM2RT_RARELY(unrolled(w, known, x, step) != OM2RT_OK)) return 0;
    } else {
      if (OM2RT_RARELY(loop->residual(w, known, x, step, jacobian) != OM2RT_OK)) return 0;
      int exact = 1;
      for (size_t i = 0; i < n; i++) exact &= step[i] == 0;
      if (exact && iteration == 0) return 1;
      if (!exact) om2rt_loop_eliminate(n, jacobian, step);
    }
    double size = 0;
    for (size_t i = 0; i < n; i++) {
      size += fabs(step[i]) / om2rt_loop_scale(scales[i], x[i]);
      x[i] -= step[i];
    }
    if (iteration == 0) {
      if (size * size <= memory[OM2RT_LOOP_SURE]) return 1;
      if (OM2RT_RARELY(!(size < 1e100))) return 0;
    } else {
      /* A step of s leaves an error of c s^2, and the last two steps give c. */
      double square = previous * previous;
      if (size < 1e-7 && size <= previous &&
          size * size * size <= 0.1 * OM2RT_LOOP_TOLERANCE * square) {
        if (w->phase == OM2RT_STEPPING) {
          double sure = 0.1 * OM2RT_LOOP_TOLERANCE * square / (size + 1e-16);
          memory[OM2RT_LOOP_SURE] = sure < 1e-14 ? sure + 1e-28 : 1e-14;
        }
        return 1;
      }
      if (OM2RT_RARELY(!(size < 0.9 * previous))) {
        if (!(size < OM2RT_LOOP_NOISE)) return 0;
        if (iteration > 1 || size < 1e-15) return 1;
      }
    }
    previous = size;
  }
  return 0;
}

/* Solves at w->time from the past solutions in `memory`, which it updates unless the phase is
 * OM2RT_READING. `unrolled` may be NULL. */
OM2RT_INLINE om2rt_status om2rt_solve_quickly(om2rt_work *w, const om2rt_loop *loop,
                                              const void *known, const double *scales,
                                              double *memory, double *x,
                                              om2rt_newton_step unrolled) {
  if (w->phase < OM2RT_STEPPING) memory[OM2RT_LOOP_SURE] = memory[OM2RT_LOOP_INVERTED] = 0;
  om2rt_loop_predict(w, loop->n, memory, x);
  int converged;
  if (unrolled) {
    converged = om2rt_loop_iterate(w, loop, known, scales, memory, x, unrolled);
    if (OM2RT_RARELY(!converged)) {
      om2rt_loop_predict(w, loop->n, memory, x);
      converged = om2rt_loop_iterate_kept(w, loop, known, scales, memory, x);
    }
  } else if (loop->has_jacobian && loop->n <= OM2RT_LOOP_INLINED) {
    converged = om2rt_loop_iterate(w, loop, known, scales, memory, x, NULL);
  } else {
    converged = om2rt_loop_iterate_kept(w, loop, known, scales, memory, x);
  }
  if (OM2RT_RARELY(!converged)) return om2rt_loop_fall_back(w, loop, known, scales, memory, x);
  if (w->phase != OM2RT_READING) om2rt_loop_record(w, loop->n, memory, x);
  return OM2RT_OK;
}

OM2RT_INLINE om2rt_status om2rt_solve_again(om2rt_work *w, const om2rt_loop *loop,
                                            const void *known, const double *scales, double *memory,
                                            double *x) {
  return om2rt_solve_quickly(w, loop, known, scales, memory, x, NULL);
}

#endif
