/* The careful solver's local methods: damped Newton and Levenberg-Marquardt. */
#include <string.h>

#include "support/linear.h"
#include "support/nonlinear_impl.h"

#define DIFFERENCE 1.5e-8 /* the square root of the precision */

static int all_finite(size_t n, const double *v) {
  for (size_t i = 0; i < n; i++)
    if (!isfinite(v[i])) return 0;
  return 1;
}

static int all_zero(size_t n, const double *v) {
  for (size_t i = 0; i < n; i++)
    if (v[i] != 0) return 0;
  return 1;
}

int om2rt_loop_differences(om2rt_work *w, const om2rt_loop *loop, const void *known,
                           const double *scales, double *x, const double *r, double *jacobian,
                           double *spare) {
  size_t n = loop->n;
  for (size_t j = 0; j < n; j++) {
    double at = x[j], reach = DIFFERENCE * om2rt_loop_scale(scales[j], at);
    /* Away from zero, where many models have a corner, unless a bound is in the way. */
    if (at < 0) reach = -reach;
    if (at + reach > scales[2 * n + j] || at + reach < scales[n + j]) reach = -reach;
    int found = 0;
    for (int attempt = 0; attempt < 4; attempt++) {
      x[j] = at + reach;
      int valid = loop->residual(w, known, x, spare, NULL) == OM2RT_OK && all_finite(n, spare);
      double moved = x[j] - at;
      x[j] = at;
      if (!valid) {
        if (found || attempt > 0) break;
        reach = -reach;
        continue;
      }
      found = 1;
      int felt = 0;
      for (size_t i = 0; i < n; i++) {
        jacobian[i * n + j] = (spare[i] - r[i]) / moved;
        felt |= fabs(spare[i] - r[i]) > 1e-13 * fabs(r[i]);
      }
      if (felt) break;
      reach *= 1e3; /* rounding swallowed the change: the nominal value is far too small */
    }
    if (!found) return 0;
  }
  return 1;
}

int om2rt_search_evaluate(om2rt_search *s, const double *x, double *r) {
  if (s->evaluations_left <= 0 || !all_finite(s->n, x)) return 0;
  s->evaluations_left--;
  if (s->loop->residual(s->w, s->known, x, r, NULL) == OM2RT_OK) return all_finite(s->n, r);
  s->obstructed = 1;
  return 0;
}

int om2rt_search_linearise(om2rt_search *s) {
  size_t n = s->n;
  if (s->evaluations_left <= 0) return 0;
  s->evaluations_left -= (long)n;
  /* The model's Jacobian may have no value where its residuals do, as with sqrt at zero. */
  int given = s->loop->has_jacobian && !s->by_differences &&
              s->loop->residual(s->w, s->known, s->x, s->trial_r, s->jacobian) == OM2RT_OK &&
              all_finite(n * n, s->jacobian);
  if (!given && !om2rt_loop_differences(s->w, s->loop, s->known, s->nominal, s->x, s->r,
                                        s->jacobian, s->trial_r))
    return 0;
  for (size_t j = 0; j < n; j++) s->x_scale[j] = om2rt_loop_scale(s->nominal[j], s->x[j]);
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t j = 0; j < n; j++) sum += fabs(s->jacobian[i * n + j]) * s->x_scale[j];
    s->r_scale[i] = sum > 0 ? sum : 1;
  }
  return all_finite(n, s->r_scale);
}

double om2rt_search_length(size_t n, const double *v, const double *scale) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += (v[i] / scale[i]) * (v[i] / scale[i]);
  return sqrt(sum);
}

void om2rt_search_move(om2rt_search *s) {
  memcpy(s->x, s->trial, s->n * sizeof *s->x);
  memcpy(s->r, s->trial_r, s->n * sizeof *s->r);
}

static om2rt_solvability newton_step(om2rt_search *s) {
  size_t n = s->n;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++)
      s->matrix[i * n + j] = s->jacobian[i * n + j] * s->x_scale[j] / s->r_scale[i];
    s->step[i] = -s->r[i] / s->r_scale[i];
  }
  om2rt_solvability result = om2rt_eliminate(n, s->matrix, s->step);
  for (size_t j = 0; j < n; j++) s->step[j] *= s->x_scale[j];
  return result;
}

/* Evaluates a part of the step. A confined unknown goes most of the way to a bound in its path. */
static int try_step(om2rt_search *s, double part, int confined) {
  for (size_t j = 0; j < s->n; j++) {
    double to = s->x[j] + part * s->step[j];
    if (confined && to < s->min[j]) to = s->min[j] + 0.1 * (s->x[j] - s->min[j]);
    if (confined && to > s->max[j]) to = s->max[j] + 0.1 * (s->x[j] - s->max[j]);
    s->trial[j] = to;
  }
  return om2rt_search_evaluate(s, s->trial, s->trial_r);
}

/* Shortens the step, whose scaled length is `size`, until it is acceptable. Leaves it in the trial
 * point and returns the length of the residuals there, or infinity. */
static double search_line(om2rt_search *s, om2rt_damping damping, double size, double error) {
  double part = 1, least = error < OM2RT_LOOP_NOISE ? 0.1 : 1e-10 / fmax(size, 1e-6);
  for (int attempt = 0; attempt < 80 && part >= least; attempt++) {
    double shrink = attempt < 8 ? 0.6 : 0.2;
    if (try_step(s, part, damping == OM2RT_CONFINED)) {
      double reached = om2rt_search_length(s->n, s->trial_r, s->r_scale);
      if (reached < (1 - 1e-4 * part) * error) return reached;
      if (damping == OM2RT_UNDAMPED && error >= OM2RT_LOOP_NOISE && isfinite(reached))
        return reached;
      /* The lowest point of a parabola through the squares. */
      double ratio = reached / error;
      shrink = fmin(fmax(part / (ratio * ratio - 1 + 2 * part), 0.1), 0.5);
    }
    part *= shrink;
    if (part * size > 1e6) part = 1e6 / size;
  }
  return INFINITY;
}

/* Whether the residuals at s->x, which no step lessens, are only rounding. Beside a slope that is
 * nearly infinite any residual looks small, so the model's Jacobian is not the judge of that. */
static int is_rounding(om2rt_search *s, double error) {
  if (!(error < OM2RT_LOOP_NOISE)) return 0;
  if (!s->loop->has_jacobian || s->by_differences) return 1;
  s->by_differences = 1;
  int formed = om2rt_search_linearise(s);
  s->by_differences = 0;
  return formed ? om2rt_search_length(s->n, s->r, s->r_scale) < 10 * OM2RT_LOOP_NOISE
                : s->evaluations_left > 0;
}

int om2rt_search_newton(om2rt_search *s, om2rt_damping damping) {
  size_t n = s->n;
  /* An exponential gives way by one e-fold a step, and a double holds some 700 of those. */
  int most = damping == OM2RT_UNDAMPED ? 60 : 800, slow = 0;
  double previous = 0;
  for (int iteration = 0; iteration < most && slow < 30; iteration++) {
    if (all_zero(n, s->r)) return 1;
    if (!om2rt_search_linearise(s)) return 0;
    double error = om2rt_search_length(n, s->r, s->r_scale);
    om2rt_solvability kind = newton_step(s);
    if (kind == OM2RT_NOT_FINITE) return 0;
    double size = om2rt_search_length(n, s->step, s->x_scale);
    double reached = search_line(s, damping, size, error);
    if (reached == INFINITY) return is_rounding(s, error);
    om2rt_search_move(s);
    /* A short step alone proves nothing: they also grow from a point of infinite slope. */
    if (size < OM2RT_LOOP_TOLERANCE && size <= previous && reached < OM2RT_LOOP_NOISE) return 1;
    slow = reached > 0.95 * error ? slow + 1 : slow > 0 ? slow - 1 : 0;
    /* Near a double root, differences make the steps creep once they are inside their reach. */
    double enough = size < OM2RT_LOOP_NOISE ? OM2RT_LOOP_NOISE : OM2RT_LOOP_TOLERANCE;
    if (slow > 3 && reached < enough) return is_rounding(s, reached);
    previous = size;
  }
  return 0;
}

/* Forms J'J and -J'r for the scaled unknowns and the weighted residuals. */
static void normal_equations(om2rt_search *s, const double *r_scale, double *downhill) {
  size_t n = s->n;
  memset(s->square, 0, n * n * sizeof *s->square);
  memset(downhill, 0, n * sizeof *downhill);
  for (size_t i = 0; i < n; i++) {
    double *row = s->step;
    for (size_t j = 0; j < n; j++) row[j] = s->jacobian[i * n + j] * s->x_scale[j] / r_scale[i];
    for (size_t j = 0; j < n; j++) {
      if (row[j] == 0) continue;
      downhill[j] -= row[j] * s->r[i] / r_scale[i];
      for (size_t k = 0; k < n; k++) s->square[j * n + k] += row[j] * row[k];
    }
  }
}

void om2rt_search_descend(om2rt_search *s, int scaled) {
  size_t n = s->n;
  double *r_scale = s->spare, *downhill = r_scale + n, caution = 1e-2;
  for (int iteration = 0, slow = 0; iteration < 300 && slow < 15; iteration++) {
    if (!om2rt_search_linearise(s)) return;
    if (om2rt_search_length(n, s->r, s->r_scale) < OM2RT_LOOP_TOLERANCE) return;
    for (size_t i = 0; i < n && iteration == 0; i++) r_scale[i] = scaled ? s->r_scale[i] : 1;
    normal_equations(s, r_scale, downhill);
    double error = om2rt_search_length(n, s->r, r_scale), reached = INFINITY, largest = 0;
    for (size_t j = 0; j < n; j++) largest = fmax(largest, s->square[j * n + j]);

    while (!(reached < error)) {
      if (caution > 1e12) return;
      memcpy(s->matrix, s->square, n * n * sizeof *s->matrix);
      memcpy(s->step, downhill, n * sizeof *s->step);
      for (size_t j = 0; j < n; j++) s->matrix[j * n + j] += caution * largest;
      if (om2rt_eliminate(n, s->matrix, s->step) == OM2RT_NOT_FINITE) return;
      for (size_t j = 0; j < n; j++) s->step[j] *= s->x_scale[j];
      if (try_step(s, 1, 0)) reached = om2rt_search_length(n, s->trial_r, r_scale);
      caution = reached < error ? fmax(caution / 5, 1e-18) : caution * 4;
    }
    om2rt_search_move(s);
    slow = reached > 0.999 * error ? slow + 1 : 0;
  }
}
