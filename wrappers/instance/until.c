#include "until.h"

#include "stepping.h"

/* The latest point of the grid at or before a time. */
static int64_t index_at(const om2rt_instance *sim, double t) {
  const int64_t index = (int64_t)((t - sim->settings.start) / sim->settings.step);
  return grid_time(sim, index + 1) <= t ? index + 1 : index - (grid_time(sim, index) > t);
}

static om2rt_status step_aside(om2rt_instance *sim, double end) {
  const int64_t index = sim->now.index;
  sim->next_output = end;
  sim->stored = OM2RT_STAGE_STATE;
  const om2rt_status status = has_fixed_step(sim) ? om2rt_sim_advance_fixed(sim, index + 1, end)
                                                  : om2rt_sim_advance_variable(sim, index + 1, end);
  sim->next_output = INFINITY;
  sim->now.index = index;
  return status;
}

om2rt_status om2rt_sim_advance_until(om2rt_instance *sim, double end, double hold_from) {
  om2rt_sim_progress *now = &sim->now;
  const double leeway = leeway_at(sim, end);
  if (now->phase != OM2RT_RUNNING) return om2rt_sim_refuse_stopped(sim);
  om2rt_status status = OM2RT_OK;
  sim->holds = hold_from < INFINITY;
  sim->hold_from = hold_from;
  sim->is_held = false;

  if (fabs(end - grid_time(sim, now->index + 1)) <= leeway) {
    status = om2rt_instance_step(sim);
  } else if (!((end - sim->settings.start) / sim->settings.step < 0x1p46)) {
    status = om2rt_sim_refuse(sim, "The time %g is over 2^46 steps from the start.", end);
  } else {
    const int64_t last = index_at(sim, end + leeway);
    if (last > now->index) status = om2rt_sim_advance(sim, last - now->index, NULL);
    if (status == OM2RT_OK && end - now->time > leeway) status = step_aside(sim, end);
  }

  /* A step that is held at its very end has not been counted. */
  if (sim->is_held && now->t >= grid_time(sim, now->index + 1) - slack_at(sim, now->t))
    now->index++, now->events_in_step = 0;
  sim->holds = false;
  return status;
}
