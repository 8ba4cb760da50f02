/* Time events that leave the motion as it was, such as the ticks of a sampler that only watches.
 *
 * A variable-step solver keeps its history across those. Each restart costs several short steps of
 * low order, and their errors add up. The test is whether the derivatives have the same bits before
 * and after the event, at a point a little ahead, where a ramp that begins here has some height.
 */
#include "instance_impl.h"

/* After so many events in a row that did change the motion, only one in RETRY_EVERY is tested. */
enum { PATIENCE = 2, RETRY_EVERY = 16 };

/* At states near the current ones, and a little ahead (1), behind (-1) or at this time (0). */
static bool evaluate_nearby(om2rt_instance *sim, int side, double *dx) {
  const double lead = greater((sim->span.t1 - sim->span.t0) / 64, 4 * slack_at(sim, sim->now.t));
  for (size_t i = 0; i < sim->model.state_count; i++) {
    const double share = 1 + (uint32_t)(i * 2654435769u) / 4294967296.0; /* golden ratio */
    sim->x_probe[i] = sim->x[i] + 1e-7 * share * (fabs(sim->x[i]) + sim->problem.nominal[i]);
  }
  return sim->problem.derivatives(sim, sim->now.t + side * lead, sim->x_probe, dx) == OM2RT_OK;
}

/* A table looks up its value by the time alone, so the event itself changes nothing about it. Its
 * jumps and kinks show in the derivatives' slopes on the two sides. */
static bool is_smooth_in_time(om2rt_instance *sim, const double *ahead) {
  double *here = sim->dx1, *behind = sim->x_noted;
  if (!evaluate_nearby(sim, 0, here) || !evaluate_nearby(sim, -1, behind)) return false;
  for (size_t i = 0; i < sim->model.state_count; i++) {
    const double left = here[i] - behind[i], right = ahead[i] - here[i];
    if (fabs(right - left) > 0.02 * fabs(left) + 16 * DBL_EPSILON * fabs(here[i])) return false;
  }
  return true;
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
  return evaluate_nearby(sim, 1, sim->dx_noted);
}

bool om2rt_sim_has_same_motion(om2rt_instance *sim) {
  const bool is_same =
      are_same(sim, sim->x, sim->x_noted) && !isfinite(sim->model.longest_step(sim->work)) &&
      evaluate_nearby(sim, 1, sim->dx1) && are_same(sim, sim->dx1, sim->dx_noted) &&
      is_smooth_in_time(sim, sim->dx_noted);
  if (is_same) sim->now.harmful_events = 0;
  return is_same;
}
