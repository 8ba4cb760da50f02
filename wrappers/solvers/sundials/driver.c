#include "driver.h"

#include "../jacobian.h"

#include <string.h>

/* A limit that is nearer than this share of the last step is reached by extrapolation. */
#define SLIVER 1e-4
/* SUNDIALS multiplies spans of time, so it gets none outside this range. */
#define SHORTEST_SPAN 1e-100
#define LONGEST_SPAN 1e300

static double *data(N_Vector v) { return N_VGetArrayPointer(v); }

static double model_time(const driver *d, double time) { return fmin(d->origin + time, d->limit); }

int om2rt_sundials_derivatives(driver *d, double time, N_Vector x, N_Vector dx) {
  if (d->p->derivatives(d->p->owner, model_time(d, time), data(x), data(dx)) == OM2RT_OK) return 0;
  d->progress.refusals++;
  return 1;
}

int om2rt_sundials_weights(N_Vector x, N_Vector weight, void *d) {
  om2rt_error_weights(((driver *)d)->p, data(x), data(weight));
  return 0;
}

void om2rt_sundials_jacobian(driver *d, double time, N_Vector x, N_Vector dx, double h) {
  om2rt_jacobian(d->p, model_time(d, time), data(x), data(dx), h, d->jacobian, d->scratch);
}

double om2rt_sundials_longest_step(const driver *d) {
  return isinf(d->p->longest_step) ? 0 : d->p->longest_step;
}

static size_t memory_size(const om2rt_problem *p) {
  const size_t reals = om2rt_jacobian_size(p) + 2 * p->n;
  return om2rt_matrix_size(p, sizeof(driver) + reals * sizeof(double));
}

static void destroy(void *memory) {
  driver *d = memory;
  if (d->integrator) d->package->destroy(&d->integrator);
  if (d->linear_solver) SUNLinSolFreeEmpty(d->linear_solver);
  if (d->matrix) SUNMatFreeEmpty(d->matrix);
  if (d->x) N_VDestroy(d->x);
  if (d->dx) N_VDestroy(d->dx);
  if (d->spare) N_VDestroy(d->spare);
  if (d->context) SUNContext_Free(&d->context);
  *d = (driver){0};
}

static int create_objects(driver *d) {
  const sunindextype n = (sunindextype)d->p->n;
#if SUNDIALS_VERSION_MAJOR >= 7
  /* The default handler prints. */
  if (SUNContext_Create(SUN_COMM_NULL, &d->context) || SUNContext_ClearErrHandlers(d->context))
    return 1;
#else
  if (SUNContext_Create(NULL, &d->context)) return 1;
#endif
  d->x = N_VNew_Serial(n, d->context);
  d->dx = N_VNew_Serial(n, d->context);
  d->spare = N_VNew_Serial(n, d->context);
  if (!d->x || !d->dx || !d->spare) return 1;
  N_VConst(0, d->x);
  N_VConst(0, d->dx);
  return om2rt_sundials_create_linear_solver(d) || d->package->create(d);
}

static om2rt_status create(driver *d, const om2rt_problem *p, const package *package) {
  *d = (driver){.p = p, .package = package, .jacobian = (double *)(d + 1)};
  d->scratch = d->jacobian + om2rt_jacobian_size(p);
  d->factors = (om2rt_matrix *)(d->scratch + 2 * p->n);
  if (om2rt_matrix_create(d->factors, p) == OM2RT_OK && create_objects(d) == 0) return OM2RT_OK;
  destroy(d);
  return OM2RT_FAILED;
}

/* The package itself starts with the next step, when the limit is known. */
static om2rt_status restart(void *memory, const om2rt_problem *p, double t, const double *x,
                            const double *dx) {
  driver *d = memory;
  /* After going back in time, nothing is kept of the abandoned future. */
  if (t <= d->origin || t < d->origin + (d->now - 2 * d->last_h)) d->earlier_h = 0;
  d->origin = t;
  d->now = d->last_h = 0;
  d->rejected = 0;
  d->is_started = d->needs_restart = 0;
  d->progress = (om2rt_progress){.start = t};
  memcpy(data(d->x), x, p->n * sizeof *x);
  memcpy(data(d->dx), dx, p->n * sizeof *dx);
  return OM2RT_OK;
}

static int start(driver *d, double longest) {
  double *weight = data(d->spare);
  om2rt_error_weights(d->p, data(d->x), weight);
  const double h = om2rt_first_step(d->p, 1, d->origin, data(d->x), data(d->dx), weight, d->limit,
                                    d->earlier_h, d->scratch);
  d->is_started = 1;
  return d->package->start(d, fmax(fmin(h, longest), SHORTEST_SPAN));
}

/* SUNDIALS interpolates only inside its latest step. A sliver beyond follows the tangent. */
static void solution(const driver *d, double time, double *x) {
  const size_t n = d->p->n;
  if (!d->is_started) {
    memcpy(x, data(d->x), n * sizeof *x);
    return;
  }
  const double inside = fmax(fmin(time, d->now), d->now - d->last_h);
  d->package->interpolate(d->integrator, inside, 0, d->spare);
  memcpy(x, data(d->spare), n * sizeof *x);
  if (inside == time) return;
  d->package->interpolate(d->integrator, inside, 1, d->spare);
  const double *slope = data(d->spare);
  for (size_t i = 0; i < n; i++) x[i] += (time - inside) * slope[i];
}

static om2rt_status blame(const driver *d, om2rt_span *span, const char *failure) {
  span->failure = failure;
  if (failure && d->package->local_errors(d->integrator, d->spare) == 0) {
    om2rt_error_weights(d->p, span->x0, d->scratch);
    span->culprit = om2rt_worst_state(d->p->n, data(d->spare), d->scratch);
  }
  return OM2RT_FAILED;
}

/* Steps until the model's time shows it, and sets the end of the span. */
static om2rt_status advance(driver *d, om2rt_span *span, double longest_first_step) {
  static const char *const failures[] = {[STEP_INACCURATE] = OM2RT_ERROR_TEST_FAILED,
                                         [STEP_DIVERGED] = OM2RT_NEWTON_FAILED,
                                         [STEP_NO_VALUE] = NULL,
                                         [STEP_REFUSED] = "SUNDIALS refused to take the step"};
  const double stop = fmin(span->limit - d->origin, LONGEST_SPAN);
  if (!d->is_started && start(d, longest_first_step)) return blame(d, span, failures[STEP_REFUSED]);
  for (;;) {
    const long rejected = d->rejected;
    const step_outcome outcome = d->package->step(d, stop);
    d->p->effort->rejected_steps += (uint64_t)(d->rejected - rejected);
    if (outcome > STEP_REACHED_STOP) return blame(d, span, failures[outcome]);
    d->p->effort->steps++;
    d->earlier_h = fmax(d->last_h, d->earlier_h / 2);

    if (outcome == STEP_REACHED_STOP) {
      if (stop == LONGEST_SPAN) return blame(d, span, OM2RT_TIME_OVERFLOWED);
      span->t1 = span->limit;
      return OM2RT_OK;
    }
    const double t = model_time(d, d->now);
    const char *failure;
    if (om2rt_is_stuck(&d->progress, t, d->last_h, &failure)) return blame(d, span, failure);
    span->t1 = t - d->origin > d->now ? nextafter(t, -INFINITY) : t;
    if (span->t1 > span->t0) return OM2RT_OK;
  }
}

static om2rt_status attempt(driver *d, om2rt_span *span, double longest_first_step) {
  if (d->needs_restart) {
    if (d->p->derivatives(d->p->owner, span->t0, span->x0, d->scratch) != OM2RT_OK)
      return OM2RT_FAILED;
    const om2rt_progress progress = d->progress;
    restart(d, d->p, span->t0, span->x0, d->scratch);
    d->progress = progress;
  }

  const double distance = (span->limit - d->origin) - d->now;
  const int is_cut = !d->is_started && om2rt_is_negligible(span->t0, distance, d->earlier_h);
  if (distance <= fmax(fmax(SLIVER * d->last_h, 4 * DBL_EPSILON * d->now), SHORTEST_SPAN)) {
    span->t1 = span->limit;
  } else if (advance(d, span, longest_first_step) != OM2RT_OK) {
    return OM2RT_FAILED;
  }
  /* A first step that the limit cut to almost nothing is no history to build on. */
  d->needs_restart = is_cut && span->t1 == span->limit;
  solution(d, span->t1 - d->origin, span->x1);
  return OM2RT_OK;
}

static om2rt_status step(void *memory, const om2rt_problem *p, om2rt_span *span) {
  driver *d = memory;
  span->failure = NULL;
  span->culprit = -1;
  d->limit = span->limit;
  double longest_first_step = INFINITY;
  for (int failures = 0; failures < MOST_FAILURES; failures++) {
    if (attempt(d, span, longest_first_step) != OM2RT_OK) break;
    /* SUNDIALS never evaluates the end of its step. Near the edge of the model's range, check it.
     * The only way to take a step back is to start afresh. */
    if (!d->progress.refusals ||
        p->derivatives(p->owner, span->t1, span->x1, d->scratch) == OM2RT_OK)
      return OM2RT_OK;
    d->progress.refusals++;
    p->effort->rejected_steps++;
    d->needs_restart = 1;
    longest_first_step = fmin(longest_first_step, span->t1 - span->t0) / 4;
  }
  return OM2RT_FAILED;
}

static void interpolate(void *memory, const om2rt_problem *p, const om2rt_span *span, double t,
                        double *x) {
  const driver *d = memory;
  if (t == span->t0) {
    /* It may lie many steps back, if they were too short for the time to show. */
    memmove(x, span->x0, p->n * sizeof *x);
  } else {
    solution(d, t - d->origin, x);
  }
}

static om2rt_status create_cvode(void *memory, const om2rt_problem *p) {
  return create(memory, p, &om2rt_cvode_package);
}

static om2rt_status create_ida(void *memory, const om2rt_problem *p) {
  return create(memory, p, &om2rt_ida_package);
}

#define SOLVER(NAME, CREATE)                                                                       \
  {.version = OM2RT_SOLVER_VERSION,                                                                \
   .table_size = sizeof(om2rt_solver),                                                             \
   .name = NAME,                                                                                   \
   .flags = OM2RT_SOLVER_STIFF | OM2RT_SOLVER_OPAQUE,                                              \
   .order = 5,                                                                                     \
   .memory_size = memory_size,                                                                     \
   .create = CREATE,                                                                               \
   .destroy = destroy,                                                                             \
   .restart = restart,                                                                             \
   .step = step,                                                                                   \
   .interpolate = interpolate}

__attribute__((visibility("default"))) const om2rt_solver *om2rt_plugin_solver(const char *name) {
  static const om2rt_solver solvers[] = {SOLVER("cvode", create_cvode), SOLVER("ida", create_ida)};
  for (size_t i = 0; i < sizeof solvers / sizeof *solvers; i++)
    if (strcmp(name, solvers[i].name) == 0) return &solvers[i];
  return NULL;
}
