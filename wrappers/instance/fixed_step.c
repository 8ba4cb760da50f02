/* Fixed steps. Most are calm: nothing is scheduled in them, and no indicator turns negative. Those
 * take the short way at the end of this file. The others go in as many pieces as their events need.
 */
#include "stepping.h"

#include <float.h>

/* A state that decays never reaches zero by itself. It sticks among the subnormal numbers, with
 * which a processor is many times slower. This bound keeps its multiples clear of them too. */
#define NEGLIGIBLE 1e-250

/* How an attempt at a step ended. */
typedef enum outcome {
  CALM,
  UNTRIED,      /* something is scheduled in it */
  CROSSED,      /* an indicator is negative at its end */
  NO_VALUE,     /* the model has none inside it */
  NO_END_VALUE, /* the model has none at its end */
  DUE,          /* it was taken, and the model wants an event at its end */
  FAILED
} outcome;

static OM2RT_SIM_INLINE void frame_span(om2rt_instance *sim, double limit) {
  om2rt_span *span = &sim->span;
  span->t0 = sim->now.t, span->x0 = sim->x, span->dx0 = sim->dx;
  span->limit = span->t1 = limit, span->x1 = sim->x1, span->dx1 = sim->dx1;
}

/* Stores a state at the end of the step, or fails if it is not finite. */
static OM2RT_SIM_INLINE bool store_state(om2rt_instance *sim, double *x1, size_t i, double value,
                                         double limit) {
  x1[i] = value;
  if (OM2RT_SIM_RARELY(!(fabs(value) >= NEGLIGIBLE && fabs(value) <= DBL_MAX))) {
    if (!isfinite(value)) {
      om2rt_sim_fail_on_state(sim, i, limit);
      return false;
    }
    x1[i] = 0;
  }
  return true;
}

static OM2RT_SIM_INLINE outcome call_solver(om2rt_instance *sim, double limit) {
  om2rt_sim_progress *now = &sim->now;
  frame_span(sim, limit);
  const om2rt_status status = sim->solver.step(sim->solver_memory, &sim->problem, &sim->span);
  if (OM2RT_SIM_RARELY(now->statistics.effort.newton_cut && !now->told_newton_cut)) {
    now->told_newton_cut = true;
    om2rt_sim_warn_of_newton_cut(sim);
  }
  if (status == OM2RT_OK) {
    double *x1 = sim->x1;
    for (size_t i = 0, n = sim->model.state_count; i < n; i++)
      if (!store_state(sim, x1, i, x1[i], limit)) return FAILED;
    return CALM;
  }
  if (status == OM2RT_RETRY) return NO_VALUE;
  om2rt_sim_fail_in_solver(sim);
  return FAILED;
}

/* The same bits as om2rt_euler gives. The call of a solver would cost more than this whole step. */
static OM2RT_SIM_INLINE outcome step_by_euler(om2rt_instance *sim, double limit) {
  const double h = limit - sim->now.t, *x = sim->x, *dx = sim->dx;
  double *x1 = sim->x1;
  for (size_t i = 0, n = sim->model.state_count; i < n; i++)
    if (!store_state(sim, x1, i, x[i] + h * dx[i], limit)) return FAILED;
  sim->now.statistics.effort.steps++;
  return CALM;
}

/* Fills `x1`. */
static OM2RT_SIM_INLINE outcome integrate(om2rt_instance *sim, double limit, bool by_euler) {
  return by_euler ? step_by_euler(sim, limit) : call_solver(sim, limit);
}

/* Fills `dx1` and `g1`. This evaluation is also the first one of the next step. */
static OM2RT_SIM_INLINE outcome look_at_end(om2rt_instance *sim, double limit) {
  if (monitor(sim, limit, sim->x1, sim->dx1, sim->g1) != OM2RT_OK) return NO_END_VALUE;
  return any_crossed(sim, sim->g1) ? CROSSED : CALM;
}

static OM2RT_SIM_INLINE outcome attempt(om2rt_instance *sim, double limit, bool by_euler) {
  const outcome result = integrate(sim, limit, by_euler);
  return result == CALM ? look_at_end(sim, limit) : result;
}

static OM2RT_SIM_INLINE void take_end_of_step(om2rt_instance *sim, double t) {
  swap(&sim->x, &sim->x1);
  swap(&sim->dx, &sim->dx1);
  swap(&sim->g, &sim->g1);
  sim->now.t = t;
}

/* Steps with events */

/* The derivatives have no value at the end of the step, but the indicators may show why. The
 * interpolant then gets the slope of the parabola through what is known. */
static bool has_crossed_anyway(om2rt_instance *sim, double limit) {
  if (indicators_at(sim, limit, sim->x1, sim->g1) != OM2RT_OK || !any_crossed(sim, sim->g1))
    return false;
  for (size_t i = 0; i < sim->model.state_count; i++)
    sim->dx1[i] = 2 * (sim->x1[i] - sim->x[i]) / (limit - sim->now.t) - sim->dx[i];
  return true;
}

/* Moves to the end of an attempt that had a value, or to the first event in it. */
static om2rt_status conclude(om2rt_instance *sim, double limit, double target, bool crossed) {
  om2rt_sim_progress *now = &sim->now;
  frame_span(sim, limit);
  if (crossed && now->events_in_step < sim->settings.max_events) {
    now->events_in_step++;
    return om2rt_sim_move_to_event(sim, om2rt_sim_dense_path, limit, target);
  }
  if (crossed && !now->statistics.events_cut++)
    om2rt_sim_warn(sim,
                   "The step to time %.9g was cut short: it had more than %lu state events, and "
                   "the rest waited for its end. If the model does not chatter, allow more events "
                   "or shorten the step. The statistics count such events as events_cut.",
                   target, (unsigned long)sim->settings.max_events);
  if (om2rt_sim_rows_inside(sim, om2rt_sim_dense_path, limit) != OM2RT_OK) return OM2RT_FAILED;
  take_end_of_step(sim, limit);
  return om2rt_sim_arrive(sim, target, crossed);
}

/* Goes to `target` in pieces. `result` is that of an attempt to get there at once, or UNTRIED. */
static om2rt_status reach(om2rt_instance *sim, double target, outcome result) {
  om2rt_sim_progress *now = &sim->now;
  double length = INFINITY;
  int halvings = 0, successes = 0;
  for (; now->t < target; result = UNTRIED) {
    const double limit = lesser(lesser(target, next_cut(sim)), now->t + length);
    if (result == UNTRIED) {
      /* A pause forgets the length, so there is none while the step is halved. */
      if (!halvings && is_paused(sim)) return OM2RT_RETRY;
      if (om2rt_sim_prepare(sim) != OM2RT_OK) return OM2RT_FAILED;
      result = attempt(sim, limit, sim->by_euler);
    }
    if (result == FAILED) return OM2RT_FAILED;
    if (result == NO_END_VALUE && has_crossed_anyway(sim, limit)) result = CROSSED;

    om2rt_status status;
    if (result == CALM || result == CROSSED) {
      status = conclude(sim, limit, target, result == CROSSED);
      if (++successes > 1) length *= 2;
    } else if (sim->model.indicator_count && halvings < MAX_HALVINGS &&
               limit - now->t > 2 * slack_at(sim, limit)) {
      /* An event may lie before the trouble. */
      now->statistics.steps_halved++;
      length = (limit - now->t) / 2;
      halvings++, successes = 0;
      continue;
    } else if (now->events_in_step++ <= sim->settings.max_events) {
      status = om2rt_sim_cross_edge(sim, target);
    } else {
      status = om2rt_sim_fail_without_value(sim, sim->report.message);
    }
    if (status != OM2RT_OK) return status;
    if (now->restart_due) length = INFINITY, halvings = 0;
  }
  return OM2RT_OK;
}

/* Completes the step that was not calm. */
static om2rt_status finish_step(om2rt_instance *sim, outcome result, double stop) {
  om2rt_sim_progress *now = &sim->now;
  const double target = lesser(grid_time(sim, now->index + 1), stop);
  sim->calm_until = -INFINITY;
  if (result == FAILED) return OM2RT_FAILED;
  const om2rt_status status =
      result == DUE ? om2rt_sim_settle(sim, target, true) : reach(sim, target, result);
  if (status != OM2RT_OK) return status;
  now->index++;
  now->events_in_step = 0;
  return OM2RT_OK;
}

/* Calm steps */

static void find_calm(om2rt_instance *sim) {
  const double next = lesser(next_cut(sim), sim->next_output);
  sim->calm_until = isinf(next) ? next : next - 2 * slack_at(sim, next);
  /* After a pause, the step that was begun has to be finished first. */
  if (sim->now.events_in_step) sim->calm_until = -INFINITY;
}

/* The current point is yet to be evaluated. If that is because of a write, the next step will
 * likely follow a write too, which spoils the derivatives at the end of this one. So those are
 * left for later. */
static OM2RT_SIM_APART outcome attempt_afresh(om2rt_instance *sim, double limit) {
  const bool written = sim->now.written;
  if (om2rt_sim_prepare(sim) != OM2RT_OK) return FAILED;
  const outcome result = integrate(sim, limit, sim->by_euler);
  if (result != CALM) return result;
  if (!written || indicators_at(sim, limit, sim->x1, sim->g1) != OM2RT_OK ||
      any_crossed(sim, sim->g1))
    return look_at_end(sim, limit);
  drive_inputs(sim, limit);
  sim->now.evaluated = false;
  return CALM;
}

static OM2RT_SIM_APART outcome accept_end(om2rt_instance *sim) {
  int due = 0;
  const om2rt_status status = sim->model.accept(sim->work, sim->now.t, sim->x, &due);
  if (status == OM2RT_OK) return due ? DUE : CALM;
  om2rt_sim_take_status(sim, OM2RT_FAILED);
  return FAILED;
}

/* The hot path. If it returns CALM, the step is complete. */
static OM2RT_SIM_INLINE outcome take_calm_step(om2rt_instance *sim, bool by_euler) {
  om2rt_sim_progress *now = &sim->now;
  const double t = grid_time(sim, now->index + 1);
  if (OM2RT_SIM_RARELY(t >= sim->calm_until)) return UNTRIED;
  outcome result =
      OM2RT_SIM_RARELY(!now->evaluated) ? attempt_afresh(sim, t) : attempt(sim, t, by_euler);
  if (OM2RT_SIM_RARELY(result != CALM)) return result;
  take_end_of_step(sim, t);
  now->time = t;
  if (OM2RT_SIM_RARELY(sim->model.accept) && (result = accept_end(sim)) != CALM) return result;
  now->index++;
  return CALM;
}

static OM2RT_SIM_APART outcome take_calm_steps(om2rt_instance *sim, int64_t last) {
  outcome result = CALM;
  if (sim->by_euler)
    while (result == CALM && sim->now.index < last) result = take_calm_step(sim, true);
  else
    while (result == CALM && sim->now.index < last) result = take_calm_step(sim, false);
  return result;
}

om2rt_status om2rt_sim_advance_fixed(om2rt_instance *sim, int64_t last, double stop) {
  om2rt_sim_progress *now = &sim->now;
  om2rt_watch *watch = sim->watch;
  while (now->index < last && now->time < stop) {
    if (is_paused(sim)) return OM2RT_RETRY;
    const int64_t first = now->index;
    int64_t until = last;
    if (watch && watch->countdown < last - first)
      until = first + 1 + (watch->countdown > 0 ? watch->countdown : 0);

    find_calm(sim);
    const outcome result = take_calm_steps(sim, until);
    if (watch) watch->countdown -= now->index - first;
    const om2rt_status status = result == CALM ? OM2RT_OK : finish_step(sim, result, stop);
    if (status != OM2RT_OK) return status;
  }
  return OM2RT_OK;
}

static OM2RT_SIM_APART om2rt_status finish_single_step(om2rt_instance *sim, outcome result) {
  if (result == UNTRIED) return om2rt_sim_advance(sim, 1, NULL);
  const om2rt_status status = finish_step(sim, result, INFINITY);
  drive_inputs(sim, sim->now.t);
  return status;
}

om2rt_status om2rt_instance_step(om2rt_instance *sim) {
  sim->stored = OM2RT_STAGE_STATE;
  const outcome result = sim->by_euler ? take_calm_step(sim, true) : take_calm_step(sim, false);
  return result == CALM ? OM2RT_OK : finish_single_step(sim, result);
}
