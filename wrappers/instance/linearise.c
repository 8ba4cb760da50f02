/* The linear part of the model at the current point, for analysis. */
#include "instance_impl.h"

/* The derivatives with one state moved, or NULL if the model has no value there. */
static const double *nudged(om2rt_instance *sim, size_t state, double value, double *dx) {
  sim->x_probe[state] = value;
  const om2rt_status status = sim->model.derivatives(sim->work, sim->now.t, sim->x_probe, dx);
  sim->x_probe[state] = sim->x[state];
  return status == OM2RT_OK ? dx : NULL;
}

/* A central difference, or a one-sided one at the edge of the model's domain. */
static bool fill_column(om2rt_instance *sim, size_t state, double *matrix) {
  const size_t n = sim->model.state_count;
  const double x = sim->x[state];
  const double h = cbrt(DBL_EPSILON) * greater(fabs(x), sim->problem.nominal[state]);
  double high = x + h, low = x - h;
  const double *above = nudged(sim, state, high, sim->dx1);
  if (!above) above = nudged(sim, state, high = x, sim->dx1);
  const double *below = nudged(sim, state, low, sim->x_before);
  if (!below && high > x) below = nudged(sim, state, low = x, sim->x_before);
  if (!above || !below) return false;
  for (size_t i = 0; i < n; i++) matrix[i * n + state] = (above[i] - below[i]) / (high - low);
  return true;
}

om2rt_status om2rt_instance_jacobian(om2rt_instance *sim, double *matrix) {
  if (sim->now.phase == OM2RT_UNSTARTED) return om2rt_sim_refuse_stopped(sim);

  /* The derivatives move the starting guesses of loops, so the context is put back. */
  drive_inputs(sim, sim->now.t);
  memcpy(sim->context_before, sim->context, sim->model.context_size);
  copy_states(sim, sim->x_probe, sim->x);
  size_t done = 0;
  while (done < sim->model.state_count && fill_column(sim, done, matrix)) done++;
  memcpy(sim->context, sim->context_before, sim->model.context_size);
  return done == sim->model.state_count ? OM2RT_OK
                                        : om2rt_sim_refuse(sim, "%s", sim->report.message);
}
