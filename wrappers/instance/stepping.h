/* What fixed and variable steps have in common. */
#ifndef OM2RT_STEPPING_H
#define OM2RT_STEPPING_H

#include "instance_impl.h"

enum { MAX_HALVINGS = 32 }; /* of a step that has no value, between two events */

/* stepping.c */
void om2rt_sim_dense_path(om2rt_instance *sim, double t, double *x);
om2rt_status om2rt_sim_prepare(om2rt_instance *sim);
om2rt_status om2rt_sim_move_to_probe(om2rt_instance *sim, double t, double target, bool crossed);
om2rt_status om2rt_sim_move_to_event(om2rt_instance *sim, om2rt_sim_path *path, double end,
                                     double target);
om2rt_status om2rt_sim_cross_edge(om2rt_instance *sim, double target);
om2rt_status om2rt_sim_advance(om2rt_instance *sim, int64_t steps, om2rt_watch *watch);

/* failures.c. Each failure ends the run and returns OM2RT_FAILED. */
om2rt_status om2rt_sim_fail_in_solver(om2rt_instance *sim) OM2RT_SIM_COLD;
om2rt_status om2rt_sim_fail_to_restart(om2rt_instance *sim) OM2RT_SIM_COLD;
om2rt_status om2rt_sim_fail_on_state(om2rt_instance *sim, size_t state, double t) OM2RT_SIM_COLD;
om2rt_status om2rt_sim_fail_without_value(om2rt_instance *sim, const char *cause) OM2RT_SIM_COLD;

void om2rt_sim_warn_of_newton_cut(om2rt_instance *sim) OM2RT_SIM_COLD;

/* fixed_step.c and variable_step.c: go to grid point `last` or to `stop`, whichever is first. */
om2rt_status om2rt_sim_advance_fixed(om2rt_instance *sim, int64_t last, double stop);
om2rt_status om2rt_sim_advance_variable(om2rt_instance *sim, int64_t last, double stop);

static inline double grid_time(const om2rt_instance *sim, int64_t index) {
  return sim->settings.start + (double)index * sim->settings.step;
}

static inline bool is_paused(om2rt_instance *sim) {
  om2rt_watch *watch = sim->watch;
  if (!watch || watch->countdown-- > 0) return false;
  return watch->poll(watch);
}

static OM2RT_SIM_INLINE om2rt_status monitor(om2rt_instance *sim, double t, const double *x,
                                             double *dx, double *g) {
  sim->now.statistics.effort.evaluations++;
  drive_inputs(sim, t);
  return sim->model.monitor(sim->work, t, x, dx, g);
}

static OM2RT_SIM_INLINE om2rt_status check_states(om2rt_instance *sim, double t, const double *x) {
  for (size_t i = 0; i < sim->model.state_count; i++)
    if (OM2RT_SIM_RARELY(!isfinite(x[i]))) return om2rt_sim_fail_on_state(sim, i, t);
  return OM2RT_OK;
}

#endif
