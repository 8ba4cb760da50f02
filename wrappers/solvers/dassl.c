/* Petzold's backward differentiation formulas of variable step and order, in fixed leading
 * coefficient form, for x' = f(t, x).
 *
 *   L. R. Petzold, A description of DASSL, Sandia report SAND82-8637, 1982.
 *   K. E. Brenan, S. L. Campbell and L. R. Petzold, Numerical Solution of Initial-Value Problems
 *   in Differential-Algebraic Equations, chapter 5.
 *
 * The Greek names are the book's, with indices from 0. The history is the polynomial through the
 * latest points, held as phi[i] = psi[0] ... psi[i-1] times their divided difference of order i.
 * Only an accepted step changes it.
 */
#include "dassl_impl.h"
#include "jacobian.h"

#include <string.h>

/* Each failure but the first quarters the step, so this spans 24 powers of ten. */
#define MOST_FAILURES 40
/* A limit that is nearer than this share of the last step is reached by extrapolation. */
#define SLIVER 1e-4

static dassl view(void *memory, const om2rt_problem *p) {
  const size_t n = p->n;
  dassl d = {.p = p, .n = n, .s = memory};
  d.phi = (double *)(d.s + 1);
  d.weight = d.phi + (DASSL_MAX_ORDER + 2) * n;
  d.predicted = d.weight + n;
  d.slope = d.predicted + n;
  d.correction = d.slope + n;
  d.x = d.correction + n;
  d.dx = d.x + n;
  d.scratch = d.dx + n;
  d.jacobian = d.scratch + 2 * n;
  d.matrix = (om2rt_matrix *)(d.jacobian + om2rt_jacobian_size(p));
  return d;
}

static size_t memory_size(const om2rt_problem *p) {
  const size_t vectors = (DASSL_MAX_ORDER + 2) + 8;
  const size_t reals = vectors * p->n + om2rt_jacobian_size(p);
  return om2rt_matrix_size(p, sizeof(dassl_state) + reals * sizeof(double));
}

static om2rt_status create(void *memory, const om2rt_problem *p) {
  return om2rt_matrix_create(view(memory, p).matrix, p);
}

static double norm(const dassl *d, const double *v) { return om2rt_error_norm(d->n, v, d->weight); }

/* One attempt at a step */

static dassl_outcome attempt(const dassl *d, double t, const dassl_formula *f, dassl_estimate *e,
                             ptrdiff_t *culprit) {
  const dassl_outcome outcome = om2rt_dassl_correct(d, t, f->gamma, culprit);
  if (outcome != DASSL_OK) return outcome;
  *e = om2rt_dassl_estimate(d, f);
  if (!(e->error <= 1)) {
    *culprit = om2rt_worst_state(d->n, d->correction, d->weight);
    return DASSL_INACCURATE;
  }
  /* The iteration never evaluates its last point. Near the edge of the model's range, check it. */
  if (d->s->progress.refusals && d->p->derivatives(d->p->owner, t, d->x, d->dx) != OM2RT_OK) {
    d->s->progress.refusals++;
    return DASSL_NO_VALUE;
  }
  return DASSL_OK;
}

/* The next step and order */

/* The change of step that would bring the error to a half. */
static double ideal_ratio(double error, int order) { return pow(2 * error, -1.0 / (order + 1)); }

static double clamp(double x, double low, double high) {
  return om2rt_lesser(om2rt_greater(x, low), high);
}

/* After k + 1 equal steps, the difference of two corrections tells the error at order k + 1. */
static int reconsider_order(const dassl *d, int k, const dassl_estimate *e, double *error) {
  for (size_t i = 0; i < d->n; i++) d->scratch[i] = d->correction[i] - phi(d, k + 1)[i];
  const double term_above = norm(d, d->scratch), term = (k + 1) * e->at_order;
  if (k > 1 && k * e->below <= om2rt_lesser(term, term_above)) {
    *error = e->below;
    return k - 1;
  }
  if (term_above >= (k == 1 ? term / 2 : term)) return k;
  *error = term_above / (k + 2);
  return k + 1;
}

static void plan_after_success(const dassl *d, double h, const dassl_estimate *e) {
  dassl_state *s = d->s;
  const int k = s->order, is_first = s->last_order == 0;
  const int is_steady = k == s->last_order && fabs(h - s->last_h) <= 1e-6 * h;
  s->steady_steps = is_steady ? s->steady_steps + (s->steady_steps <= DASSL_MAX_ORDER + 1) : 1;
  s->last_order = k;
  s->last_h = h;

  /* The first step was chosen to suit the tolerance, so the start goes on only while there is
   * room for it. The second keeps the order, as most of its history is still invented. */
  if (e->order < k || k == DASSL_MAX_ORDER || e->at_order > 0.5) s->is_starting = 0;
  if (s->is_starting) {
    s->order = is_first ? k : k + 1;
    s->h = is_first && e->at_order > 1.0 / 16 ? h : 2 * h;
    return;
  }

  double error = e->order < k ? e->below : e->at_order;
  s->order = e->order;
  if (e->order == k && k < DASSL_MAX_ORDER && s->steady_steps > k + 1)
    s->order = reconsider_order(d, k, e, &error);

  /* The step doubles, stays or shrinks: equal steps keep the formulas stable. */
  if (error * (4 << s->order) <= 1) {
    s->h = 2 * h;
  } else {
    s->h = error <= 0.5 ? h : h * clamp(ideal_ratio(error, s->order), 0.5, 0.9);
  }
}

static void plan_after_error(dassl_state *s, double h, const dassl_estimate *e, int errors) {
  const double error = e->order < s->order ? e->below : e->at_order;
  s->order = errors > 2 ? 1 : e->order;
  s->h = h * (errors > 1 ? 0.25 : clamp(0.9 * ideal_ratio(error, s->order), 0.25, 0.9));
}

/* Stepping */

/* Until a step is taken, the history is the parabola of x' and x'', which wait in these two of its
 * highest differences. So no step is of first order, whose errors add up over many events. */
enum { SLOPE = DASSL_MAX_ORDER, CURVATURE };

static void invent_history(const dassl *d, double h) {
  for (size_t i = 0; i < d->n; i++) {
    phi(d, 2)[i] = h * (h * phi(d, CURVATURE)[i]);
    phi(d, 1)[i] = h * phi(d, SLOPE)[i] - phi(d, 2)[i] / 2;
  }
  for (int i = 0; i <= DASSL_MAX_ORDER; i++) d->s->psi[i] = (i + 1) * h;
}

static void plan_first_step(const dassl *d, double limit) {
  dassl_state *s = d->s;
  s->h = om2rt_first_step(d->p, 2, s->t, d->phi, phi(d, SLOPE), d->weight, limit, s->earlier_h,
                          d->scratch);
  memcpy(phi(d, CURVATURE), d->scratch + d->n, d->n * sizeof *d->phi);
}

/* Where an attempt ends. */
typedef struct target {
  double intended; /* the step before rounding */
  double h, t;
  int is_exact; /* whether it ends at `t` itself, and not merely near it */
} target;

static target aim(const dassl *d, double limit) {
  const dassl_state *s = d->s;
  const double distance = (limit - s->t) - s->lead;
  double h = om2rt_lesser(s->h, d->p->longest_step);
  if (distance <= h * (1 + 1e-9)) return (target){distance, distance, limit, 1};
  /* Two equal steps are better than a full one and a sliver. */
  if (distance < 2 * h) h = distance / 2;
  const double t = om2rt_lesser(s->t + (s->lead + h), limit);
  if (h < om2rt_time_resolution(t) || t <= s->t) return (target){h, h, t, 0};
  return (target){h, (t - s->t) - s->lead, t, 1};
}

/* Moves `t` to the latest time that can be written and is not beyond the history. */
static void move_clock(dassl_state *s, const target *to) {
  if (to->is_exact) {
    s->t = to->t;
    s->lead = 0;
    return;
  }
  s->lead += to->h;
  const double t = to->t - s->t > s->lead ? nextafter(to->t, -INFINITY) : to->t;
  if (t <= s->t) return;
  s->lead -= t - s->t;
  s->t = t;
}

/* Extends the history by one step, with as many attempts as that takes. */
static om2rt_status advance(const dassl *d, om2rt_span *span) {
  dassl_state *s = d->s;
  int errors = 0;
  for (int failures = 0; failures < MOST_FAILURES; failures++) {
    const target to = aim(d, span->limit);
    if (!isfinite(to.t)) {
      span->failure = OM2RT_TIME_OVERFLOWED;
      return OM2RT_FAILED;
    }
    if (s->last_order == 0) invent_history(d, to.h);
    dassl_formula f;
    dassl_estimate e = {0};
    om2rt_dassl_predict(d, to.h, &f);
    /* Repeated failures suggest a kink. The first-order error after one is half of the correction,
     * however long the step before it was. */
    if (errors > 1 && f.order == 1) f.error_constant = om2rt_greater(f.error_constant, 0.5);
    span->culprit = -1;
    const dassl_outcome outcome = attempt(d, to.t, &f, &e, &span->culprit);

    if (outcome == DASSL_OK) {
      plan_after_success(d, to.intended, &e);
      om2rt_dassl_extend(d, &f);
      move_clock(s, &to);
      s->earlier_h = om2rt_greater(s->h, s->earlier_h / 2);
      d->p->effort->steps++;
      if (!om2rt_is_stuck(&s->progress, s->t, s->h, &span->failure)) return OM2RT_OK;
      if (span->failure) span->culprit = om2rt_worst_state(d->n, d->correction, d->weight);
      return OM2RT_FAILED;
    }

    d->p->effort->rejected_steps++;
    s->is_starting = s->last_order == 0;
    if (outcome == DASSL_INACCURATE) {
      plan_after_error(s, to.intended, &e, ++errors);
      span->failure = OM2RT_ERROR_TEST_FAILED;
    } else {
      s->h = to.intended / 4;
      if (failures >= 2) s->order = 1;
      span->failure = outcome == DASSL_DIVERGED ? OM2RT_NEWTON_FAILED : NULL;
    }
    if (s->h < DBL_MIN) break;
  }
  return OM2RT_FAILED;
}

static om2rt_status restart(void *memory, const om2rt_problem *p, double t, const double *x,
                            const double *dx) {
  const dassl d = view(memory, p);
  om2rt_dassl_review_jacobian(&d, t, x, dx);
  *d.s = (dassl_state){.t = t,
                       .earlier_h = d.s->earlier_h,
                       .order = 2,
                       .is_starting = 1,
                       .progress = {.start = t},
                       .newton = d.s->newton};
  memmove(phi(&d, 0), x, d.n * sizeof *x);
  memcpy(phi(&d, SLOPE), dx, d.n * sizeof *dx);
  return OM2RT_OK;
}

static om2rt_status step(void *memory, const om2rt_problem *p, om2rt_span *span) {
  const dassl d = view(memory, p);
  dassl_state *s = d.s;
  span->failure = NULL;
  span->culprit = -1;
  if (s->needs_restart) {
    if (p->derivatives(p->owner, s->t, d.phi, d.dx) != OM2RT_OK) return OM2RT_FAILED;
    restart(memory, p, s->t, d.phi, d.dx);
  }

  const double from = s->t, distance = (span->limit - s->t) - s->lead;
  const int is_first = s->last_order == 0;
  const double earlier_h = s->earlier_h;
  if (!is_first && distance <= SLIVER * s->last_h) {
    s->t = span->limit;
    s->lead = -distance;
  }
  while (s->t == from) {
    om2rt_error_weights(p, d.phi, d.weight);
    if (s->h == 0) plan_first_step(&d, span->limit);
    if (advance(&d, span) != OM2RT_OK) return OM2RT_FAILED;
  }
  /* A first step that the limit cut to almost nothing is no history to build on. */
  s->needs_restart =
      is_first && s->t == span->limit && om2rt_is_negligible(from, distance, earlier_h);

  span->failure = NULL;
  span->t1 = s->t;
  if (s->lead == 0) {
    memcpy(span->x1, d.phi, d.n * sizeof *d.phi);
  } else {
    om2rt_dassl_evaluate(&d, -s->lead, span->x1);
  }
  return OM2RT_OK;
}

static void interpolate(void *memory, const om2rt_problem *p, const om2rt_span *span, double t,
                        double *x) {
  const dassl d = view(memory, p);
  if (t == span->t0) {
    /* It may lie many steps back, if they were too short for the time to show. */
    memmove(x, span->x0, d.n * sizeof *x);
  } else {
    om2rt_dassl_evaluate(&d, (t - d.s->t) - d.s->lead, x);
  }
}

const om2rt_solver om2rt_dassl = {
    .version = OM2RT_SOLVER_VERSION,
    .table_size = sizeof(om2rt_solver),
    .name = "dassl",
    .flags = OM2RT_SOLVER_STIFF,
    .order = DASSL_MAX_ORDER,
    .memory_size = memory_size,
    .create = create,
    .restart = restart,
    .step = step,
    .interpolate = interpolate,
};
