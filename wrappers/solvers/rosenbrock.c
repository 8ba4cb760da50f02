/* Linearly implicit, L-stable methods at a fixed step.
 *
 * With a new Jacobian in each step it is Rodas3, of order 3:
 *
 *   A. Sandu and others, Benchmarking stiff ODE solvers for atmospheric chemistry problems II:
 *   Rosenbrock solvers, Atmospheric Environment 31, 1997.
 *
 * With a kept Jacobian it is ROS2, which has order 2 whatever the matrix, and stays stable until
 * the model is 6.8 times as stiff as the matrix says:
 *
 *   J. G. Verwer, E. J. Spee, J. G. Blom and W. Hundsdorfer, A second-order Rosenbrock method
 *   applied to photochemical dispersion problems, SIAM J. Sci. Comput. 20, 1999.
 *
 * Each step leaves a vector `bend`, for the parabola x0 + s (x1 - x0) + s (1 - s) bend. It comes
 * from the stages and not from the slopes, in which the stiff modes are magnified.
 */
#include "implicit.h"
#include "step_control.h"

#include <string.h>

#define ROS2_GAMMA 1.7071067811865475 /* 1 + 1 / sqrt(2) */
/* The share of a step over which df/dt is taken. */
#define TIME_SHARE 1e-4
/* No error below this share of a state's size is a reason to take a step again. */
#define HARMLESS 1e-4

static om2rt_status evaluate(const om2rt_implicit *m, double t, const double *x, double *dx) {
  return m->p->derivatives(m->p->owner, t, x, dx);
}

static om2rt_status ros2(const om2rt_implicit *m, om2rt_span *span) {
  const size_t n = m->n;
  const double h = span->limit - span->t0, *x0 = span->x0, *dx0 = span->dx0;
  double *bend = m->own, *k1 = bend + n, *k2 = k1 + n, *drift = k2 + n, *x = span->x1;

  /* The secant in time will do for df/dt, and makes a stiff state follow its drive exactly. */
  if (evaluate(m, span->limit, x0, drift) != OM2RT_OK) memcpy(drift, dx0, n * sizeof *dx0);
  for (size_t i = 0; i < n; i++) {
    drift[i] = ROS2_GAMMA * (drift[i] - dx0[i]);
    k1[i] = h * (dx0[i] + drift[i]);
  }
  om2rt_matrix_solve(m->matrix, k1);

  for (size_t i = 0; i < n; i++) x[i] = x0[i] + k1[i];
  if (evaluate(m, span->limit, x, k2) != OM2RT_OK) return OM2RT_RETRY;
  for (size_t i = 0; i < n; i++) k2[i] = h * (k2[i] - drift[i]) - 2 * k1[i];
  om2rt_matrix_solve(m->matrix, k2);

  for (size_t i = 0; i < n; i++) {
    const double correction = (k1[i] + k2[i]) / 2;
    x[i] += correction;
    bend[i] = correction / (2 * ROS2_GAMMA - 1);
  }
  return OM2RT_OK;
}

/* Sets `drift` to h df/dt. */
static void measure_drift(const om2rt_implicit *m, const om2rt_span *span, double *drift) {
  const double h = span->limit - span->t0, wish = TIME_SHARE * h + om2rt_time_resolution(span->t0);
  const double t = wish < h ? span->t0 + wish : span->limit;
  if (t > span->t0 && evaluate(m, t, span->x0, drift) == OM2RT_OK) {
    const double factor = h / (t - span->t0);
    for (size_t i = 0; i < m->n; i++) drift[i] = (drift[i] - span->dx0[i]) * factor;
  } else {
    memset(drift, 0, m->n * sizeof *drift);
  }
}

/* Returns whether the step can be trusted. */
static int rodas3(const om2rt_implicit *m, om2rt_span *span) {
  const size_t n = m->n;
  const double gamma = (span->limit - span->t0) / 2, *x0 = span->x0, *dx0 = span->dx0;
  double *bend = m->own, *k1 = bend + n, *k2 = k1 + n, *k3 = k2 + n, *k4 = m->dx, *x = span->x1;

  double *drift = k3;
  measure_drift(m, span, drift);
  for (size_t i = 0; i < n; i++) k1[i] = gamma * (dx0[i] + 0.5 * drift[i]);
  om2rt_matrix_solve(m->matrix, k1);
  for (size_t i = 0; i < n; i++) k2[i] = gamma * (dx0[i] + 1.5 * drift[i]) + 2 * k1[i];
  om2rt_matrix_solve(m->matrix, k2);

  for (size_t i = 0; i < n; i++) x[i] = x0[i] + 2 * k1[i];
  if (evaluate(m, span->limit, x, k3) != OM2RT_OK) return 0;
  for (size_t i = 0; i < n; i++) k3[i] = gamma * k3[i] + (k1[i] - k2[i]) / 2;
  om2rt_matrix_solve(m->matrix, k3);

  for (size_t i = 0; i < n; i++) x[i] += k3[i];
  if (evaluate(m, span->limit, x, k4) != OM2RT_OK) return 0;
  for (size_t i = 0; i < n; i++) k4[i] = gamma * k4[i] + (k1[i] - k2[i]) / 2 - 4.0 / 3 * k3[i];
  om2rt_matrix_solve(m->matrix, k4);

  for (size_t i = 0; i < n; i++) {
    x[i] += k4[i];
    bend[i] = 3 * k1[i] - k2[i];
  }
  /* The last stage estimates the error, and the first is half of the step. */
  const double error = om2rt_implicit_norm(m, k4);
  return error <= HARMLESS || error <= om2rt_implicit_norm(m, k1) / 2;
}

/* Where stiffness sets in during a step, as when a relief valve opens, the Jacobian from its start
 * knows nothing of it and the stages diverge. Two half steps of implicit Euler then take over. The
 * first can use the same factors. */
static om2rt_status rescue(const om2rt_implicit *m, om2rt_span *span) {
  const size_t n = m->n;
  const double gamma = (span->limit - span->t0) / 2;
  double *bend = m->own, *middle = bend + n;
  int is_cut = 0;
  m->p->effort->rejected_steps++;

  memcpy(middle, span->x0, n * sizeof *middle);
  om2rt_status status =
      om2rt_implicit_solve(m, span->t0 + gamma, gamma, span->x0, middle, 0, &is_cut, span);
  if (status != OM2RT_OK) return status;
  memcpy(span->x1, middle, n * sizeof *middle);
  status = om2rt_implicit_solve(m, span->limit, gamma, middle, span->x1, 1, &is_cut, span);
  memset(bend, 0, n * sizeof *bend);
  m->p->effort->newton_cut += is_cut;
  return status;
}

static om2rt_status step(void *memory, const om2rt_problem *p, om2rt_span *span) {
  const om2rt_implicit m = om2rt_implicit_view(memory, p);
  const double h = span->limit - span->t0;
  const int keeps = om2rt_keeps_jacobian(p);
  if (om2rt_implicit_begin(&m, span))
    om2rt_implicit_linearise(&m, span->t0, span->x0, span->dx0, h);
  om2rt_status status = om2rt_implicit_factor(&m, keeps ? ROS2_GAMMA * h : h / 2, span);
  if (status != OM2RT_OK) return status;

  if (keeps) {
    status = ros2(&m, span);
  } else if (!rodas3(&m, span)) {
    status = rescue(&m, span);
  }
  span->t1 = span->limit;
  p->effort->steps += status == OM2RT_OK;
  return status;
}

static void interpolate(void *memory, const om2rt_problem *p, const om2rt_span *span, double t,
                        double *x) {
  const double *bend = om2rt_implicit_view(memory, p).own;
  const double s = (t - span->t0) / (span->t1 - span->t0);
  for (size_t i = 0; i < p->n; i++)
    x[i] = span->x0[i] + s * ((span->x1[i] - span->x0[i]) + (1 - s) * bend[i]);
}

const om2rt_solver om2rt_rosenbrock = {
    .version = OM2RT_SOLVER_VERSION,
    .table_size = sizeof(om2rt_solver),
    .name = "rosenbrock",
    .flags = OM2RT_SOLVER_FIXED_STEP | OM2RT_SOLVER_STIFF,
    .order = 3,
    .memory_size = om2rt_implicit_memory_size,
    .create = om2rt_implicit_create,
    .restart = om2rt_implicit_restart,
    .step = step,
    .interpolate = interpolate,
};
