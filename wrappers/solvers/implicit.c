#include "implicit.h"

#include "jacobian.h"
#include "step_control.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define DEFAULT_ITERATIONS 5
/* An iteration that converges more slowly than this is worth a new Jacobian, if it may have one. */
#define SLOW_RATE 0.1
/* An update that is this large beside the one before shows that the one before went too far. */
#define OVERSHOOT_RATE 0.9
/* A kept Jacobian is dropped at an event if a solution with it is off by this share. Most events,
 * such as a controller's tick, leave it as it was. */
#define MISFIT 0.1

enum { VECTORS = OM2RT_IMPLICIT_OWN + 6 };

static size_t flag_size(size_t n) { return (n + 7) / 8 * 8; }

om2rt_implicit om2rt_implicit_view(void *memory, const om2rt_problem *p) {
  const size_t n = p->n;
  om2rt_implicit m = {.p = p, .n = n, .s = memory};
  m.own = (double *)(m.s + 1);
  m.weight = m.own + OM2RT_IMPLICIT_OWN * n;
  m.dx = m.weight + n;
  m.scratch = m.dx + n;
  m.update = m.scratch + 2 * n;
  m.last_update = m.update + n;
  m.jacobian = m.last_update + n;
  m.fast = (uint8_t *)(m.jacobian + om2rt_jacobian_size(p));
  m.matrix = (void *)(m.fast + flag_size(n));
  return m;
}

size_t om2rt_implicit_memory_size(const om2rt_problem *p) {
  const size_t reals = VECTORS * p->n + om2rt_jacobian_size(p);
  return om2rt_matrix_size(p,
                           sizeof(om2rt_implicit_state) + reals * sizeof(double) + flag_size(p->n));
}

om2rt_status om2rt_implicit_create(void *memory, const om2rt_problem *p) {
  return om2rt_matrix_create(om2rt_implicit_view(memory, p).matrix, p);
}

om2rt_status om2rt_implicit_restart(void *memory, const om2rt_problem *p, double t, const double *x,
                                    const double *dx) {
  (void)p, (void)t, (void)x, (void)dx;
  ((om2rt_implicit_state *)memory)->has_restarted = 1;
  return OM2RT_OK;
}

double om2rt_implicit_norm(const om2rt_implicit *m, const double *v) {
  double largest = 0, sum = 0;
  for (size_t i = 0; i < m->n; i++) {
    const double size = fabs(v[i]) * m->weight[i];
    largest = size > largest ? size : largest;
    sum += size;
  }
  return isnan(sum) ? sum : largest;
}

static int is_chosen(const om2rt_implicit *m, size_t i) { return !m->chosen || m->chosen[i]; }

/* The Jacobian */

static int still_fits(const om2rt_implicit *m, const om2rt_span *span) {
  return m->s->gamma != 0 && om2rt_matrix_misfit(m->matrix, m->p, span->t0, span->x0, span->dx0,
                                                 m->s->gamma, m->chosen, m->scratch) <= MISFIT;
}

int om2rt_implicit_begin(const om2rt_implicit *m, const om2rt_span *span) {
  om2rt_implicit_state *s = m->s;
  const uint32_t every = m->p->options.jacobian_every;
  const int has_restarted = s->has_restarted;
  s->has_restarted = 0;
  for (size_t i = 0; i < m->n; i++) m->weight[i] = 1 / (fabs(span->x0[i]) + m->p->nominal[i]);

  if (s->age == 0) return 1;
  if (every == OM2RT_JACOBIAN_ONCE) return 0;
  if (s->age >= every || (has_restarted && !still_fits(m, span))) {
    s->age = 0;
    return 1;
  }
  s->age++;
  return 0;
}

void om2rt_implicit_linearise(const om2rt_implicit *m, double t, const double *x, const double *dx,
                              double h) {
  om2rt_jacobian_columns(m->p, t, x, dx, h, m->chosen, m->jacobian, m->scratch);
  m->s->age = 1;
  m->s->gamma = 0;
}

om2rt_status om2rt_implicit_factor(const om2rt_implicit *m, double gamma, om2rt_span *span) {
  /* The steps of a grid differ by rounding. */
  if (fabs(gamma - m->s->gamma) <= 1e-6 * gamma) return OM2RT_OK;
  const ptrdiff_t singular =
      om2rt_matrix_factor(m->matrix, m->p, m->jacobian, gamma, m->chosen, m->weight);
  m->s->gamma = singular < 0 ? gamma : 0;
  if (singular < 0) return OM2RT_OK;
  span->culprit = singular;
  span->failure = "the model grows too fast for the step";
  return OM2RT_FAILED;
}

/* Newton's method */

/* Sets the update at `x`, where the derivatives are `dx`, and returns its size. */
static double find_update(const om2rt_implicit *m, double gamma, const double *from,
                          const double *x) {
  for (size_t i = 0; i < m->n; i++)
    m->update[i] = is_chosen(m, i) ? (from[i] - x[i]) + gamma * m->dx[i] : 0;
  om2rt_matrix_solve(m->matrix, m->update);
  return om2rt_implicit_norm(m, m->update);
}

static om2rt_status prepare(const om2rt_implicit *m, double t, double gamma, const double *x,
                            int linearise, om2rt_span *span) {
  if (linearise) om2rt_implicit_linearise(m, t, x, m->dx, gamma);
  return om2rt_implicit_factor(m, gamma, span);
}

/* Takes back all but a share of the last update. */
static void retreat(const om2rt_implicit *m, double share, double *x) {
  for (size_t i = 0; i < m->n; i++) {
    x[i] -= (1 - share) * m->last_update[i];
    m->last_update[i] *= share;
  }
}

/* Damped, with the test of P. Deuflhard, Newton Methods for Nonlinear Problems: an update was good
 * if the next one, from the same factors, is smaller. */
om2rt_status om2rt_implicit_solve(const om2rt_implicit *m, double t, double gamma,
                                  const double *from, double *x, int linearise, int *is_cut,
                                  om2rt_span *span) {
  const om2rt_problem *p = m->p;
  const uint32_t given = p->options.max_newton_iterations, cap = given ? given : DEFAULT_ITERATIONS;
  const double goal = fmax(p->tolerance, 16 * DBL_EPSILON);
  double last_size = 0, damping = 1;

  for (uint32_t k = 0; k < cap; k++) {
    p->effort->newton_iterations++;
    const om2rt_status status = p->derivatives(p->owner, t, x, m->dx);
    if (k == 0 && status != OM2RT_OK) return status;
    if (k == 0 && prepare(m, t, gamma, x, linearise, span) != OM2RT_OK) return OM2RT_FAILED;

    double size = status == OM2RT_OK ? find_update(m, gamma, from, x) : NAN;
    double rate = k == 0 ? 0.5 : size / last_size;
    if (k > 0 && !(rate <= 1 - (1 - OVERSHOOT_RATE) * damping || size <= goal)) {
      /* What is left of the residual grows with the square of an update. */
      const double share = isfinite(rate) ? 1 / (1 + sqrt(rate)) : 0.5;
      retreat(m, share, x);
      damping *= share;
      continue;
    }
    if (k > 0 && rate > SLOW_RATE && size > goal && !om2rt_keeps_jacobian(p)) {
      if (prepare(m, t, gamma, x, 1, span) != OM2RT_OK) return OM2RT_FAILED;
      size = find_update(m, gamma, from, x);
      rate = 0.5;
    }

    for (size_t i = 0; i < m->n; i++) x[i] += m->last_update[i] = m->update[i];
    if (size <= goal || (rate < 1 && rate * size <= (1 - rate) * goal)) return OM2RT_OK;
    if (!isfinite(size)) return OM2RT_OK; /* the instance names the state */
    last_size = size;
    damping = 1;
  }
  *is_cut = 1;
  span->culprit = om2rt_worst_state(m->n, m->update, m->weight);
  return OM2RT_OK;
}
