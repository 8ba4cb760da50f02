/* What the variable-step solvers share: the error norm, the first step, and when to give up. */
#ifndef OM2RT_STEP_CONTROL_H
#define OM2RT_STEP_CONTROL_H

#include "om2rt/solver.h"

#include <float.h>
#include <math.h>

#define OM2RT_ERROR_TEST_FAILED "the error test failed repeatedly"
#define OM2RT_NEWTON_FAILED "the Newton iteration failed repeatedly"
#define OM2RT_STEP_VANISHED "the step became too short to advance the time"
#define OM2RT_TIME_OVERFLOWED "the time has overflowed"

/* Unlike fmin and fmax, these are one instruction each. With a NaN they give `b`. */
static inline double om2rt_lesser(double a, double b) { return a < b ? a : b; }
static inline double om2rt_greater(double a, double b) { return a > b ? a : b; }

/* The reciprocals of the errors that the states may have at `x`. */
void om2rt_error_weights(const om2rt_problem *p, const double *x, double *weight);

/* The root mean square of the weighted entries. A step's error may reach 1. */
static inline double om2rt_error_norm(size_t n, const double *v, const double *weight) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += (v[i] * weight[i]) * (v[i] * weight[i]);
  return sqrt(sum / (double)n);
}

/* The state that adds most to that norm. */
ptrdiff_t om2rt_worst_state(size_t n, const double *v, const double *weight);

/* A step that is some dozens of the smallest increments of the time `t`. */
static inline double om2rt_time_resolution(double t) { return 64 * DBL_EPSILON * fabs(t); }

/* Whether a step `h` from `t` is next to nothing, by the time or by the step that was in use. */
static inline int om2rt_is_negligible(double t, double h, double earlier_step) {
  return h <= om2rt_time_resolution(t) || h <= 1e-4 * earlier_step || h <= 1e-20;
}

/* A step for a method of order 1 or 2 to start from (t, x), where the derivatives are `dx`. It
 * evaluates the model once or a few times, never beyond `limit`. `earlier_step` is the step that
 * was in use before the restart, or zero. `scratch` has room for 2 n numbers; its second half is
 * left with x'', or with zeros where that could not be measured. */
double om2rt_first_step(const om2rt_problem *p, int order, double t, const double *x,
                        const double *dx, const double *weight, double limit, double earlier_step,
                        double *scratch);

/* Notices a run that goes nowhere although its steps succeed, as it does at a singularity or at
 * the edge of the region where the model has a value. All zeros but `start` is a fresh one. */
typedef struct om2rt_progress {
  double start;       /* the time of the restart */
  uint32_t refusals;  /* evaluations without a value, in the current spell; the solver counts */
  uint32_t seen;      /* `refusals` at the last step */
  uint32_t calm;      /* steps since the last refusal */
  uint32_t too_short; /* steps in a row below the resolution of the time */
} om2rt_progress;

/* Records an accepted step `h` near the time `t`. If the run is stuck, it sets `*failure` as for
 * a span and returns true. */
int om2rt_is_stuck(om2rt_progress *progress, double t, double h, const char **failure);

#endif
