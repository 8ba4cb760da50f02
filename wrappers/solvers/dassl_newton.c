/* The corrector of dassl: a simplified Newton iteration.
 *
 * The published method evaluates its whole iteration matrix again when the step has changed much.
 * For x' = f(t, x) that matrix is I - gamma df/dx, so here df/dx is kept and only factorised again.
 */
#include "dassl_impl.h"
#include "jacobian.h"

#include <string.h>

#define MOST_ITERATIONS 4
#define DIVERGENT_RATE 0.9
/* The error that the iteration may leave, where the step's own may reach 1. */
#define NEWTON_TOLERANCE 0.2
/* An update of this size may be nothing but the model's own noise. */
#define NEGLIGIBLE 1e-3
/* No measured rate is trusted to stay below this. */
#define BEST_RATE 1e-3
#define OLDEST_JACOBIAN 300
/* The rate of convergence that a df/dx must promise to outlast a restart. */
#define KEPT_RATE 0.02

static void evaluate_jacobian(const dassl *d, double t, double gamma) {
  om2rt_jacobian(d->p, t, d->x, d->dx, gamma, d->jacobian, d->scratch);
  d->s->newton = (dassl_newton){.has_jacobian = 1, .rate = 1};
}

/* Whether the factors will do for another gamma. Cheap ones are not worth an extra iteration. */
static int factors_fit(const dassl *d, double gamma) {
  const dassl_newton *newton = &d->s->newton;
  const double slack = d->matrix->work < 100 * (double)d->n ? 1.02 : 1.5;
  return gamma < slack * newton->gamma && newton->gamma < slack * gamma;
}

/* Returns -1, or the state at which the matrix is singular. */
static ptrdiff_t factorise(const dassl *d, double gamma) {
  dassl_newton *newton = &d->s->newton;
  const ptrdiff_t singular =
      om2rt_matrix_factor(d->matrix, d->p, d->jacobian, gamma, NULL, d->weight);
  /* An error in df/dx counts in proportion to gamma. */
  if (newton->gamma > 0 && gamma > newton->gamma) newton->rate *= gamma / newton->gamma;
  newton->gamma = singular < 0 ? gamma : 0;
  return singular;
}

static int evaluate(const dassl *d, double t) {
  if (d->p->derivatives(d->p->owner, t, d->x, d->dx) == OM2RT_OK) return 1;
  d->s->progress.refusals++;
  return 0;
}

/* Starts from the predictor or, if that overshoots the model's range, from the last point. */
static int start(const dassl *d, double t) {
  for (size_t i = 0; i < d->n; i++) d->x[i] = d->predicted[i], d->correction[i] = 0;
  if (evaluate(d, t)) return 1;
  for (size_t i = 0; i < d->n; i++) {
    d->x[i] = d->phi[i];
    d->correction[i] = d->phi[i] - d->predicted[i];
  }
  return evaluate(d, t);
}

static int is_close(double rate, double update) {
  return rate < DIVERGENT_RATE && rate * update <= (1 - rate) * NEWTON_TOLERANCE;
}

/* Whether an update has left a state's large residual much as it was. A df/dx from a stiffer past
 * does that: it makes the state's updates so small that they look like convergence. */
static int is_unmoved(const dassl *d, const double *before, const double *after) {
  for (size_t i = 0; i < d->n; i++) {
    const double size = fabs(after[i]);
    if (size * d->weight[i] > 1 && fabs(after[i] - before[i]) < 0.5 * size) return 1;
  }
  return 0;
}

/* Writes the residual to two places, which may be the same, and returns its norm. */
static double find_residual(const dassl *d, double gamma, double *residual, double *copy) {
  double sum = 0;
  for (size_t i = 0; i < d->n; i++) {
    const double value = gamma * d->dx[i] - d->slope[i] - d->correction[i];
    sum += (value * d->weight[i]) * (value * d->weight[i]);
    residual[i] = copy[i] = value;
  }
  return sqrt(sum / (double)d->n);
}

/* Returns the norm of the change. */
static double apply_update(const dassl *d, double damping, const double *update) {
  double sum = 0;
  for (size_t i = 0; i < d->n; i++) {
    const double change = damping * update[i], correction = d->correction[i] + change;
    sum += (change * d->weight[i]) * (change * d->weight[i]);
    d->x[i] = d->predicted[i] + correction;
    d->correction[i] = correction;
  }
  return sqrt(sum / (double)d->n);
}

/* Iterates from `x`, where the derivatives are `dx`. */
static dassl_outcome iterate(const dassl *d, double t, double gamma, ptrdiff_t *culprit) {
  const size_t n = d->n;
  dassl_newton *newton = &d->s->newton;
  double *update = d->scratch, *first_residual = d->scratch + n;
  if (!factors_fit(d, gamma) && (*culprit = factorise(d, gamma)) >= 0) return DASSL_DIVERGED;

  /* With another gamma's factors, the updates of stiff states are off by the ratio of the two and
   * the others not at all. The damping splits the difference. */
  const double damping = 2 * newton->gamma / (newton->gamma + gamma);
  const double mismatch = fabs(1 - damping);
  const double negligible = om2rt_greater(NEGLIGIBLE, 4 * DBL_EPSILON / d->p->tolerance);
  const int is_fresh = newton->age == 0;

  double first_size = 0;
  for (int m = 0;; m++) {
    const double residual = find_residual(d, gamma, update, m == 0 ? first_residual : update);
    if (m == 1 && !is_fresh && is_unmoved(d, first_residual, update)) break;
    om2rt_matrix_solve(d->matrix, update);
    const double size = apply_update(d, damping, update);
    if (!isfinite(size)) break;

    double rate;
    if (m == 0) {
      /* The longer ago the rate was measured, the less it is trusted. */
      first_size = size;
      rate = newton->rate + mismatch;
      newton->rate = om2rt_lesser(2 * newton->rate, 1);
    } else {
      rate = m == 1 ? size / first_size : pow(size / first_size, 1.0 / m);
      newton->rate = om2rt_greater(rate - mismatch, BEST_RATE);
      if (newton->rate > 10 * BEST_RATE) newton->wasted++;
    }
    /* One update is enough only if it does not owe its smallness to an old df/dx. */
    const int is_credible = m > 0 || is_fresh || residual <= size + 1;
    if (is_credible && (size <= negligible || is_close(rate, size))) return DASSL_OK;
    if (m + 1 == MOST_ITERATIONS || (m > 0 && !(rate < DIVERGENT_RATE))) break;
    if (!evaluate(d, t)) return DASSL_NO_VALUE;
  }
  *culprit = om2rt_worst_state(n, update, d->weight);
  return DASSL_DIVERGED;
}

dassl_outcome om2rt_dassl_correct(const dassl *d, double t, double gamma, ptrdiff_t *culprit) {
  dassl_newton *newton = &d->s->newton;
  /* A new df/dx is due once the old one has wasted about as much as that costs. */
  if (newton->age > OLDEST_JACOBIAN || newton->wasted > 4 + 2 * d->p->sparsity.colour_count)
    newton->has_jacobian = 0;

  for (;;) {
    if (!start(d, t)) return DASSL_NO_VALUE;
    if (!newton->has_jacobian) evaluate_jacobian(d, t, gamma);
    const dassl_outcome outcome = iterate(d, t, gamma, culprit);
    if (outcome == DASSL_OK) {
      newton->age++;
      return DASSL_OK;
    }
    /* Even a new df/dx is dropped: it was taken at a point that may be far off the solution. */
    newton->has_jacobian = 0;
    if (newton->age == 0) return outcome;
  }
}

/* One from before a switch can make the iteration seem to converge. But most events, such as a
 * controller's tick, change nothing, and the test is cheaper than all but the smallest Jacobians.
 */
void om2rt_dassl_review_jacobian(const dassl *d, double t, const double *x, const double *dx) {
  dassl_newton *newton = &d->s->newton;
  const double gamma = d->s->earlier_h;
  if (!newton->has_jacobian) return;
  newton->has_jacobian = 0;
  if (d->p->sparsity.colour_count == 1) return;
  if (!(4 * newton->gamma > gamma) && factorise(d, gamma) >= 0) return;
  const double misfit =
      om2rt_matrix_misfit(d->matrix, d->p, t, x, dx, newton->gamma, NULL, d->scratch);
  newton->has_jacobian = misfit <= KEPT_RATE;
  newton->rate = om2rt_greater(misfit, BEST_RATE);
}
