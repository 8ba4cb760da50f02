/* The implicit Euler method at a fixed step: in all states, or as `mixed` only in the fast ones.
 *
 *   A. Schiela and H. Olsson, Mixed-mode integration for real-time simulation,
 *   Modelica Workshop 2000.
 *
 * `mixed` moves the slow states by an explicit step, and then solves for the fast ones. It needs
 * only their columns of the Jacobian. To pick them it needs all columns, so it does that only at
 * the start, after an event that changes the Jacobian, and when a slow state shows signs of
 * instability. A state that was fast stays so.
 */
#include "fast_states.h"
#include "implicit.h"
#include "jacobian.h"

#include <math.h>
#include <string.h>

/* A change of slope that moves a state by less than this share of its size may be noise. */
#define NOISE 1e-9
#define CHANGED 0.1

static om2rt_status finish(const om2rt_implicit *m, int linearise, om2rt_span *span) {
  int is_cut = 0;
  const om2rt_status status = om2rt_implicit_solve(m, span->limit, span->limit - span->t0, span->x0,
                                                   span->x1, linearise, &is_cut, span);
  span->t1 = span->limit;
  m->p->effort->steps += status == OM2RT_OK;
  m->p->effort->newton_cut += is_cut;
  return status;
}

static om2rt_status step(void *memory, const om2rt_problem *p, om2rt_span *span) {
  const om2rt_implicit m = om2rt_implicit_view(memory, p);
  memcpy(span->x1, span->x0, p->n * sizeof *span->x0);
  return finish(&m, om2rt_implicit_begin(&m, span), span);
}

static om2rt_status create_mixed(void *memory, const om2rt_problem *p) {
  const om2rt_implicit m = om2rt_implicit_view(memory, p);
  for (size_t k = 0; p->options.fast_states && k < p->options.fast_state_count; k++) {
    const uint32_t i = p->options.fast_states[k];
    if (i >= p->n) return OM2RT_FAILED;
    m.s->fast_count += !m.fast[i];
    m.fast[i] = 1;
  }
  p->effort->fast_states = m.s->fast_count;
  return om2rt_implicit_create(memory, p);
}

/* An unstable explicit step makes a slope change its sign or grow. Keeps the slopes for next time.
 */
static int looks_unstable(const om2rt_implicit *m, const om2rt_span *span) {
  const double h = span->limit - span->t0;
  double *last_dx = m->own;
  int found = 0;
  for (size_t i = 0; i < m->n; i++) {
    const double change = fabs(span->dx0[i] - last_dx[i]);
    found |= !m->fast[i] && change > fabs(last_dx[i]) && h * change * m->weight[i] > NOISE;
    last_dx[i] = span->dx0[i];
  }
  return found;
}

/* Whether an event has changed the Jacobian by enough to make another state fast. */
static int has_changed(const om2rt_implicit *m, const om2rt_span *span) {
  const om2rt_sparsity *s = &m->p->sparsity;
  double *v = m->scratch, *change = v + m->n, *expected = change + m->n;
  if (!om2rt_jacobian_probe(m->p, span->t0, span->x0, span->dx0, NULL, v, change)) return 1;
  memset(expected, 0, m->n * sizeof *expected);
  for (size_t j = 0; j < m->n; j++)
    for (uint32_t k = s->column_start[j]; k < s->column_start[j + 1]; k++)
      expected[s->rows[k]] += m->jacobian[k] * v[j];
  for (size_t i = 0; i < m->n; i++) {
    const double excess = fabs(change[i] - expected[i]) - CHANGED * fabs(expected[i]);
    if (excess * m->s->picked_for * m->weight[i] > CHANGED * OM2RT_PROBE) return 1;
  }
  return 0;
}

static void mark_fast_states(const om2rt_implicit *m) {
  om2rt_implicit_state *s = m->s;
  s->fast_count +=
      om2rt_mark_fast_states(m->p, m->jacobian, s->picked_for, m->weight, m->fast, m->scratch);
  m->p->effort->fast_states = s->fast_count;
  s->gamma = 0;
}

static void move_slow_states(const om2rt_implicit *m, om2rt_span *span) {
  const double h = span->limit - span->t0;
  for (size_t i = 0; i < m->n; i++) span->x1[i] = span->x0[i] + (m->fast[i] ? 0 : h * span->dx0[i]);
}

/* A model that starts from zeros may show its stiffness only where the first step would end. */
static void look_ahead(const om2rt_implicit *m, om2rt_span *span) {
  move_slow_states(m, span);
  if (m->p->derivatives(m->p->owner, span->limit, span->x1, m->dx) != OM2RT_OK) return;
  om2rt_implicit_linearise(m, span->limit, span->x1, m->dx, span->limit - span->t0);
  mark_fast_states(m);
}

/* Looks for more fast states if there is a reason to. Returns whether it did. */
static int pick(om2rt_implicit m, om2rt_span *span, int has_restarted) {
  om2rt_implicit_state *s = m.s;
  const double h = span->limit - span->t0;
  const int is_once = m.p->options.jacobian_every == OM2RT_JACOBIAN_ONCE;
  m.chosen = NULL;
  const int is_suspect = !is_once && looks_unstable(&m, span);
  /* An event may have cut the first step short. */
  const int is_first = h > 1.01 * s->picked_for;
  if (is_first) {
    s->picked_for = h;
  } else if (!is_suspect && (is_once || !has_restarted || !has_changed(&m, span))) {
    return 0;
  }
  if (!is_once || s->age == 0) om2rt_implicit_linearise(&m, span->t0, span->x0, span->dx0, h);
  mark_fast_states(&m);
  if (is_first && !is_once && s->fast_count < m.n) {
    look_ahead(&m, span);
    om2rt_implicit_linearise(&m, span->t0, span->x0, span->dx0, h);
  }
  return 1;
}

static om2rt_status step_mixed(void *memory, const om2rt_problem *p, om2rt_span *span) {
  om2rt_implicit m = om2rt_implicit_view(memory, p);
  const om2rt_implicit_state *s = m.s;
  const int has_restarted = s->has_restarted;
  m.chosen = m.fast;
  int linearise = om2rt_implicit_begin(&m, span);
  if (!p->options.fast_states && s->fast_count < p->n && pick(m, span, has_restarted))
    linearise = 0;

  move_slow_states(&m, span);
  if (s->fast_count) return finish(&m, linearise, span);
  span->t1 = span->limit;
  p->effort->steps++;
  return OM2RT_OK;
}

static void interpolate(void *memory, const om2rt_problem *p, const om2rt_span *span, double t,
                        double *x) {
  (void)memory;
  const double s = (t - span->t0) / (span->t1 - span->t0);
  for (size_t i = 0; i < p->n; i++) x[i] = span->x0[i] + s * (span->x1[i] - span->x0[i]);
}

#define SOLVER(NAME, CREATE, STEP)                                                                 \
  {.version = OM2RT_SOLVER_VERSION,                                                                \
   .table_size = sizeof(om2rt_solver),                                                             \
   .name = NAME,                                                                                   \
   .flags = OM2RT_SOLVER_FIXED_STEP | OM2RT_SOLVER_STIFF,                                          \
   .order = 1,                                                                                     \
   .memory_size = om2rt_implicit_memory_size,                                                      \
   .create = CREATE,                                                                               \
   .restart = om2rt_implicit_restart,                                                              \
   .step = STEP,                                                                                   \
   .interpolate = interpolate}

const om2rt_solver om2rt_implicit_euler = SOLVER("implicit-euler", om2rt_implicit_create, step);
const om2rt_solver om2rt_mixed = SOLVER("mixed", create_mixed, step_mixed);
