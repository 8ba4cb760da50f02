/* Moving an instance through time: what is the same under every solver. */
#include "stepping.h"

void om2rt_sim_dense_path(om2rt_instance *sim, double t, double *x) {
  if (!sim->model.state_count) return;
  if (t == sim->span.t1)
    copy_states(sim, x, sim->x1);
  else
    sim->solver.interpolate(sim->solver_memory, &sim->problem, &sim->span, t, x);
}

static void tangent_path(om2rt_instance *sim, double t, double *x) {
  for (size_t i = 0; i < sim->model.state_count; i++)
    x[i] = sim->x[i] + (t - sim->now.t) * sim->dx[i];
}

/* Makes the derivatives, the indicators and the solver's history fit the current point. */
om2rt_status om2rt_sim_prepare(om2rt_instance *sim) {
  om2rt_sim_progress *now = &sim->now;
  if (now->evaluated) return OM2RT_OK;
  if (monitor(sim, now->t, sim->x, sim->dx, sim->g) != OM2RT_OK) {
    /* What was just written may be to blame, and another write can still mend that. */
    if (now->written) return om2rt_sim_refuse(sim, "%s", sim->report.message);
    return om2rt_sim_fail_without_value(sim, sim->report.message);
  }
  now->evaluated = true;
  now->written = false;

  if (!now->restart_due) return OM2RT_OK;
  now->restart_due = false;
  if (!has_fixed_step(sim)) {
    sim->problem.longest_step = sim->model.longest_step(sim->work);
    sim->span.t1 = now->t;
    copy_states(sim, sim->x1, sim->x);
  }
  if (sim->solver.restart && sim->model.state_count &&
      sim->solver.restart(sim->solver_memory, &sim->problem, now->t, sim->x, sim->dx) != OM2RT_OK)
    return om2rt_sim_fail_to_restart(sim);
  return OM2RT_OK;
}

/* Makes `x_probe` the current point, whose indicators are in `g1`. */
om2rt_status om2rt_sim_move_to_probe(om2rt_instance *sim, double t, double target, bool crossed) {
  swap(&sim->x, &sim->x_probe);
  swap(&sim->g, &sim->g1);
  sim->now.t = t;
  return om2rt_sim_arrive(sim, target, crossed);
}

/* Moves along a path to the first event before `end`, where an indicator in `g1` is negative. */
om2rt_status om2rt_sim_move_to_event(om2rt_instance *sim, om2rt_sim_path *path, double end,
                                     double target) {
  const double t = om2rt_sim_locate(sim, path, end);
  if (om2rt_sim_rows_inside(sim, path, t) != OM2RT_OK) return OM2RT_FAILED;
  path(sim, t, sim->x_probe);
  return om2rt_sim_move_to_probe(sim, t, target, true);
}

/* No step from here has a value. That is no failure if an event lies just at the edge of the
 * model's domain, as in `if h > 0 then sqrt(h) else 0`. The tangent reaches across it. */
om2rt_status om2rt_sim_cross_edge(om2rt_instance *sim, double target) {
  char cause[OM2RT_MESSAGE_SIZE];
  memcpy(cause, sim->report.message, sizeof cause);
  const double t = sim->now.t;
  const double reach = lesser(lesser(t + sim->settings.step / 1000, next_cut(sim)), target);
  if (sim->model.indicator_count && monitor(sim, t, sim->x, sim->dx, sim->g) == OM2RT_OK) {
    tangent_path(sim, reach, sim->x_probe);
    if (indicators_at(sim, reach, sim->x_probe, sim->g1) == OM2RT_OK && any_crossed(sim, sim->g1))
      return om2rt_sim_move_to_event(sim, tangent_path, reach, target);
  }
  return om2rt_sim_fail_without_value(sim, cause);
}

static om2rt_status advance_to(om2rt_instance *sim, int64_t last, double stop, om2rt_watch *watch) {
  sim->watch = watch;
  sim->stored = OM2RT_STAGE_STATE;
  const om2rt_status status = has_fixed_step(sim) ? om2rt_sim_advance_fixed(sim, last, stop)
                                                  : om2rt_sim_advance_variable(sim, last, stop);
  sim->watch = NULL;
  drive_inputs(sim, sim->now.t);
  return status;
}

om2rt_status om2rt_sim_advance(om2rt_instance *sim, int64_t steps, om2rt_watch *watch) {
  if (sim->now.phase != OM2RT_RUNNING) return om2rt_sim_refuse_stopped(sim);
  if (steps < 0 || steps > (INT64_C(1) << 46) - sim->now.index)
    return om2rt_sim_refuse(sim, "An instance goes only forward, and by at most 2^46 steps.");
  return advance_to(sim, sim->now.index + steps, INFINITY, watch);
}

om2rt_status om2rt_instance_advance(om2rt_instance *sim, int64_t steps, om2rt_watch *watch) {
  return steps == 1 && !watch ? om2rt_instance_step(sim) : om2rt_sim_advance(sim, steps, watch);
}

om2rt_status om2rt_instance_run(om2rt_instance *sim, om2rt_run *run, om2rt_watch *watch) {
  const double start = sim->settings.start;
  if (sim->now.phase != OM2RT_RUNNING && sim->now.phase != OM2RT_ENDED)
    return om2rt_sim_refuse_stopped(sim);
  if (om2rt_instance_has_moved(sim))
    return om2rt_sim_refuse(sim, "A run begins at the start time.");
  if (!(run->stop >= start && isfinite(run->stop)))
    return om2rt_sim_refuse(sim, "The stop time is before the start time, or not finite.");
  if (!(lesser(run->interval, sim->settings.step) > 8 * slack_at(sim, run->stop)))
    return om2rt_sim_refuse(sim, "The step or the interval is lost in the rounding of the stop "
                                 "time. Choose a longer one.");

  sim->run = run;
  sim->output_index = 0;
  sim->next_output = run->stop - start > slack_at(sim, start) ? start : run->stop;
  om2rt_status status = om2rt_sim_settle(sim, start, false);
  if (status == OM2RT_OK) status = advance_to(sim, INT64_MAX, run->stop, watch);
  sim->run = NULL;
  sim->next_output = INFINITY;
  return status;
}
