/* Time events that leave the motion as it was, such as the ticks of a sampler that only watches.
 *
 * A variable-step solver keeps its history across those. Each restart costs several short steps of
 * low order, and their errors add up. The test is whether the derivatives have the same bits before
 * and after the event, at a point that has nothing special about it.
 */
#include "instance_impl.h"

/* After so many events in a row that did change the motion, only one in RETRY_EVERY is tested. */
enum { PATIENCE = 2, RETRY_EVERY = 16 };

/* The point lies ahead, since a ramp that begins here has no height yet. */
static bool evaluate_nearby(om2rt_instance *sim, double *dx) {
  const double lead = (sim->span.t1 - sim->span.t0) / 4;
  for (size_t i = 0; i < sim->model.state_count; i++) {
    const double share = 1 + (uint32_t)(i * 2654435769u) / 4294967296.0; /* golden ratio */
    sim->x_probe[i] = sim->x[i] + 1e-7 * share * (fabs(sim->x[i]) + sim->problem.nominal[i]);
  }
  return sim->problem.derivatives(sim, sim->now.t + lead, sim->x_probe, dx) == OM2RT_OK;
}

static bool are_same(const om2rt_instance *sim, const double *a, const double *b) {
  return memcmp(a, b, sim->model.state_count * sizeof *a) == 0;
}

/* Precedes a time event. Returns whether the test is to follow it. */
bool om2rt_sim_note_motion(om2rt_instance *sim) {
  om2rt_sim_progress *now = &sim->now;
  if (has_fixed_step(sim) || !sim->model.state_count || now->restart_due) return false;
  /* The solver must not be ahead. A delay turns a past jump into an event that this cannot see. */
  if (fabs(sim->span.t1 - now->t) > slack_at(sim, now->t) || isfinite(sim->problem.longest_step))
    return false;
  if (now->harmful_events++ >= PATIENCE && now->harmful_events % RETRY_EVERY) return false;
  copy_states(sim, sim->x_noted, sim->x);
  return evaluate_nearby(sim, sim->dx_noted);
}

bool om2rt_sim_has_same_motion(om2rt_instance *sim) {
  const bool is_same = are_same(sim, sim->x, sim->x_noted) &&
                       !isfinite(sim->model.longest_step(sim->work)) &&
                       evaluate_nearby(sim, sim->dx1) && are_same(sim, sim->dx1, sim->dx_noted);
  if (is_same) sim->now.harmful_events = 0;
  return is_same;
}
