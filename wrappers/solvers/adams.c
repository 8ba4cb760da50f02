/* Adams methods at a fixed step: Adams-Bashforth of order 2, and Howe's predictor-correctors for
 * real time. Those predict the middle of the step, and so need no input from its end.
 *
 *   R. M. Howe, A new family of real-time predictor-corrector integration algorithms,
 *   Simulation 57, 1991.
 *
 * They need the slopes at equally spaced earlier points. Until there are enough, after a restart
 * or a step of another length, a Runge-Kutta method of at least the same order takes the step.
 */
#include "om2rt/solver.h"
#include "specialise.h"

#include <float.h>
#include <math.h>

enum { MAX_POINTS = 4 };

/* The weights are those of the slopes at the start of the step, one step before, and so on. */
typedef struct formula {
  int points;
  double to_middle[MAX_POINTS];
  double middle; /* the weight of the slope in the middle; zero if there is no such stage */
  double to_end[MAX_POINTS];
  const om2rt_solver *starter; /* it needs at most three vectors */
} formula;

static const formula AB2 = {.points = 2, .to_end = {1.5, -0.5}, .starter = &om2rt_rk2};
static const formula AM2 = {2, {5.0 / 8, -1.0 / 8}, 1, {0}, &om2rt_rk2};
static const formula AM3 = {
    3, {17.0 / 24, -7.0 / 24, 2.0 / 24}, 20.0 / 18, {-3.0 / 18, 1.0 / 18}, &om2rt_rk4};
static const formula AM4 = {4,
                            {297.0 / 384, -187.0 / 384, 107.0 / 384, -25.0 / 384},
                            36.0 / 30,
                            {-10.0 / 30, 5.0 / 30, -1.0 / 30},
                            &om2rt_rk4};

/* The start of the solver's block. A ring of MAX_POINTS slopes follows, and three vectors. */
typedef struct history {
  double t;       /* of the newest slope */
  double spacing; /* between the slopes */
  unsigned count, newest;
} history;

static size_t memory_size(const om2rt_problem *p) {
  return sizeof(history) + (MAX_POINTS + 3) * p->n * sizeof(double);
}

static double *slope(history *past, size_t n, unsigned steps_back) {
  return (double *)(past + 1) + (past->newest - steps_back) % MAX_POINTS * n;
}

static om2rt_status restart(void *memory, const om2rt_problem *p, double t, const double *x,
                            const double *dx) {
  (void)p, (void)t, (void)x, (void)dx;
  ((history *)memory)->count = 0;
  return OM2RT_OK;
}

static int has_spacing(const history *past, double h) {
  return fabs(h - past->spacing) <= 1e-9 * h + 16 * DBL_EPSILON * fabs(past->t);
}

/* A step that begins where the last one did is another try at it, and adds nothing. */
static SPECIALISED void record(history *past, size_t n, const om2rt_span *span) {
  if (past->count && span->t0 == past->t) return;
  const double h = span->t0 - past->t;
  if (past->count > 1 && !has_spacing(past, h)) past->count = 1;
  past->count += past->count < MAX_POINTS;
  past->newest++;
  past->t = span->t0;
  past->spacing = h;
  double *newest = slope(past, n, 0);
  for (size_t i = 0; i < n; i++) newest[i] = span->dx0[i];
}

static SPECIALISED void combine(const double *weights, double middle_weight, history *past,
                                const double *middle, size_t n, const om2rt_span *span) {
  const double h = span->limit - span->t0;
  const double *slopes[MAX_POINTS] = {span->dx0, slope(past, n, 1), slope(past, n, 2),
                                      slope(past, n, 3)};
  for (size_t i = 0; i < n; i++) {
    double sum = -0.0; /* the one zero that a compiler may drop from a sum */
    UNROLLED
    for (int j = MAX_POINTS - 1; j >= 0; j--)
      if (weights[j] != 0) sum += weights[j] * slopes[j][i];
    if (middle_weight != 0) sum += middle_weight * middle[i];
    span->x1[i] = span->x0[i] + h * sum;
  }
}

static SPECIALISED om2rt_status step(const formula *method, history *past, const om2rt_problem *p,
                                     om2rt_span *span) {
  double *spare = (double *)(past + 1) + MAX_POINTS * p->n;
  const double h = span->limit - span->t0;
  record(past, p->n, span);
  if (past->count < (unsigned)method->points || !has_spacing(past, h))
    return method->starter->step(spare, p, span);

  if (method->middle != 0) {
    combine(method->to_middle, 0, past, spare, p->n, span);
    const om2rt_status status = p->derivatives(p->owner, span->t0 + h / 2, span->x1, spare);
    if (status != OM2RT_OK) return status;
  }
  combine(method->to_end, method->middle, past, spare, p->n, span);
  span->t1 = span->limit;
  p->effort->steps++;
  return OM2RT_OK;
}

/* Hermite's cubic. */
static void interpolate(void *memory, const om2rt_problem *p, const om2rt_span *span, double t,
                        double *x) {
  (void)memory;
  const double h = span->t1 - span->t0, s = (t - span->t0) / h;
  for (size_t i = 0; i < p->n; i++) {
    const double change = span->x1[i] - span->x0[i];
    const double bend = (1 - s) * (h * span->dx0[i] - change) - s * (h * span->dx1[i] - change);
    x[i] = span->x0[i] + s * (change + (1 - s) * bend);
  }
}

#define DEFINE_METHOD(method, table, its_order)                                                    \
  static om2rt_status method##_step(void *memory, const om2rt_problem *p, om2rt_span *span) {      \
    return step(&table, memory, p, span);                                                          \
  }                                                                                                \
  const om2rt_solver om2rt_##method = {.version = OM2RT_SOLVER_VERSION,                            \
                                       .table_size = sizeof(om2rt_solver),                         \
                                       .name = #method,                                            \
                                       .flags = OM2RT_SOLVER_FIXED_STEP,                           \
                                       .order = its_order,                                         \
                                       .memory_size = memory_size,                                 \
                                       .restart = restart,                                         \
                                       .step = method##_step,                                      \
                                       .interpolate = interpolate}

DEFINE_METHOD(ab2, AB2, 2);
DEFINE_METHOD(am2, AM2, 2);
DEFINE_METHOD(am3, AM3, 3);
DEFINE_METHOD(am4, AM4, 4);
