/* Variable steps. The solver runs ahead, and the current point follows along its interpolant. */
#include "stepping.h"

/* Returns OM2RT_RETRY if no step from here has a value. */
static om2rt_status extend_span(om2rt_instance *sim, double target, double stop) {
  om2rt_span *span = &sim->span;
  span->t0 = span->t1;
  span->limit = lesser(next_cut(sim), stop);
  if (!sim->model.state_count) {
    const double longest = greater(sim->problem.longest_step, 2 * slack_at(sim, target));
    span->t1 = lesser(lesser(span->limit, target), sim->now.t + longest);
    sim->now.statistics.effort.steps++;
    if (!steps_itself(sim)) return OM2RT_OK;
    drive_inputs(sim, sim->now.t);
    return om2rt_sim_take_status(sim, sim->model.foreign->step(sim->work, &span->t1));
  }
  swap(&sim->x0, &sim->x1);
  span->x0 = sim->x0, span->x1 = sim->x1;
  span->failure = NULL, span->culprit = -1;
  if (sim->solver.step(sim->solver_memory, &sim->problem, span) == OM2RT_OK)
    return check_states(sim, span->t1, sim->x1);
  return span->failure ? om2rt_sim_fail_in_solver(sim) : OM2RT_RETRY;
}

static om2rt_status follow_span(om2rt_instance *sim, double target) {
  double t = lesser(target, sim->span.t1);
  sim->span.x0 = sim->x0, sim->span.x1 = sim->x1;

  /* Where the indicators have no value, an event may lie before the trouble. */
  for (int halvings = 0;; halvings++) {
    om2rt_sim_dense_path(sim, t, sim->x_probe);
    if (indicators_at(sim, t, sim->x_probe, sim->g1) == OM2RT_OK) break;
    if (halvings == MAX_HALVINGS || t - sim->now.t <= 2 * slack_at(sim, t))
      return om2rt_sim_fail_without_value(sim, sim->report.message);
    t = sim->now.t + (t - sim->now.t) / 2;
  }
  return any_crossed(sim, sim->g1) ? om2rt_sim_move_to_event(sim, om2rt_sim_dense_path, t, target)
                                   : om2rt_sim_move_to_probe(sim, t, target, false);
}

static om2rt_status reach(om2rt_instance *sim, double target, double stop) {
  while (sim->now.t < target) {
    if (is_paused(sim)) return OM2RT_RETRY;
    if (om2rt_sim_prepare(sim) != OM2RT_OK) return OM2RT_FAILED;
    om2rt_status status =
        sim->span.t1 > sim->now.t ? follow_span(sim, target) : extend_span(sim, target, stop);
    if (status == OM2RT_RETRY && !sim->is_held) status = om2rt_sim_cross_edge(sim, target);
    if (status != OM2RT_OK) return status;
  }
  return OM2RT_OK;
}

om2rt_status om2rt_sim_advance_variable(om2rt_instance *sim, int64_t last, double stop) {
  om2rt_sim_progress *now = &sim->now;
  while (now->index < last && now->time < stop) {
    const double point = grid_time(sim, now->index + 1);
    const bool on_grid = point - slack_at(sim, point) <= sim->next_output;
    const om2rt_status status = reach(sim, lesser(point, sim->next_output), stop);
    if (status != OM2RT_OK) return status;
    now->index += on_grid;
  }
  return OM2RT_OK;
}
