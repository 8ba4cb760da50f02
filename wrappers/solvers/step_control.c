#include "step_control.h"

/* The share of the way to the limit that a first step may cover when nothing else is known. */
#define BLIND_SHARE 1e-3
/* The same in seconds, for a run without a limit. */
#define BLIND_STEP 1e-4
#define PROBE_TRIES 4

/* A spell of refusals ends after this many steps without one. */
#define CALM_STEPS 20
#define MOST_REFUSALS 200
/* Enough to follow a transient that is over before the time can show it. */
#define MOST_SHORT_STEPS 5000

void om2rt_error_weights(const om2rt_problem *p, const double *x, double *weight) {
  const double tolerance = om2rt_greater(p->tolerance, 16 * DBL_EPSILON);
  for (size_t i = 0; i < p->n; i++) weight[i] = 1 / (tolerance * (fabs(x[i]) + p->nominal[i]));
}

ptrdiff_t om2rt_worst_state(size_t n, const double *v, const double *weight) {
  ptrdiff_t worst = -1;
  double largest = 0;
  for (size_t i = 0; i < n; i++) {
    const double size = fabs(v[i] * weight[i]);
    if (isnan(size)) return (ptrdiff_t)i;
    if (size > largest) {
      largest = size;
      worst = (ptrdiff_t)i;
    }
  }
  return worst;
}

double om2rt_first_step(const om2rt_problem *p, int order, double t, const double *x,
                        const double *dx, const double *weight, double limit, double earlier_step,
                        double *scratch) {
  const size_t n = p->n;
  double *probe_x = scratch, *probe_dx = scratch + n;

  /* A model at rest says nothing about its time scale, so start from a cautious bound. */
  const double blind = isinf(limit) ? BLIND_STEP : BLIND_SHARE * (limit - t);
  double h = fmax(fmax(blind, earlier_step), om2rt_time_resolution(t));
  h = fmin(fmin(h, limit - t), p->longest_step);

  /* No state moves by more than a tenth of its size. */
  for (size_t i = 0; i < n; i++) {
    const double room = 0.1 * (fabs(x[i]) + p->nominal[i]);
    if (fabs(dx[i]) * h > room) h = room / fabs(dx[i]);
  }

  /* The error of the step is h^2 |x''| / 2. A short Euler step measures x''. */
  for (int tries = 0; tries < PROBE_TRIES; tries++) {
    const double probe = 0.01 * h;
    for (size_t i = 0; i < n; i++) probe_x[i] = x[i] + probe * dx[i];
    if (p->derivatives(p->owner, t + probe, probe_x, probe_dx) != OM2RT_OK) {
      h = probe;
      continue;
    }
    for (size_t i = 0; i < n; i++) probe_dx[i] -= dx[i];
    const double change = om2rt_error_norm(n, probe_dx, weight);
    if (isinf(change)) {
      h = probe;
      continue;
    }
    /* If x'' changes over the same time as x, the error of order 2 allows this much more. */
    const double stretch = order == 1 ? 1 : fmax(0.6 / sqrt(cbrt(p->tolerance)), 1);
    if (change > 0) h = fmin(h, stretch * 0.5 * sqrt(probe / change));
    for (size_t i = 0; i < n; i++)
      probe_dx[i] = isfinite(probe_dx[i] / probe) ? probe_dx[i] / probe : 0;
    return fmax(h, DBL_MIN);
  }
  for (size_t i = 0; i < n; i++) probe_dx[i] = 0;
  return fmax(h, DBL_MIN);
}

int om2rt_is_stuck(om2rt_progress *progress, double t, double h, const char **failure) {
  progress->calm = progress->refusals == progress->seen ? progress->calm + 1 : 0;
  if (progress->calm >= CALM_STEPS) progress->refusals = 0;
  progress->seen = progress->refusals;
  progress->too_short = h < om2rt_time_resolution(t) ? progress->too_short + 1 : 0;

  const int crawls = progress->too_short > 0 || h < 1e-7 * (t - progress->start);
  if (progress->refusals > MOST_REFUSALS && crawls) {
    *failure = NULL;
    return 1;
  }
  if (progress->too_short > MOST_SHORT_STEPS) {
    *failure = OM2RT_STEP_VANISHED;
    return 1;
  }
  return 0;
}
