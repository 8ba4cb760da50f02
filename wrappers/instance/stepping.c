/* Moving an instance through time, under a fixed-step or a variable-step solver. */
#include "instance_impl.h"

enum { MAX_HALVINGS = 32 }; /* of a fixed step, between two events */

/* How an attempt at a step ended. */
typedef enum outcome { CALM, CROSSED, NO_VALUE, NO_END_VALUE, FAILED } outcome;

static double grid_time(const om2rt_instance *sim, int64_t index) {
  return sim->settings.start + (double)index * sim->settings.step;
}

static bool is_paused(om2rt_instance *sim) {
  om2rt_watch *watch = sim->watch;
  if (!watch || watch->countdown-- > 0) return false;
  return watch->poll(watch);
}

static void dense_path(om2rt_instance *sim, double t, double *x) {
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

static OM2RT_HOT_INLINE om2rt_status monitor(om2rt_instance *sim, double t, const double *x,
                                             double *dx, double *g) {
  sim->now.statistics.effort.evaluations++;
  drive_inputs(sim, t);
  return sim->model.monitor(sim->work, t, x, dx, g);
}

static const char *advice(const om2rt_instance *sim) {
  const uint32_t flags = sim->solver.flags;
  if (flags & OM2RT_SOLVER_FIXED_STEP)
    return flags & OM2RT_SOLVER_STIFF ? "Try a shorter step."
                                      : "Try a shorter step, or a stiff solver such as dassl.";
  return "Check the model near that time, or try another tolerance or solver.";
}

static om2rt_status fail_in_solver(om2rt_instance *sim) {
  const om2rt_span *span = &sim->span;
  if (!span->failure) return om2rt_sim_take_status(sim, OM2RT_FAILED);
  const bool named = span->culprit >= 0 && (size_t)span->culprit < sim->model.state_count;
  return om2rt_sim_fail(sim, "The solver %s failed at time %.9g: %s%s%.200s. %s", sim->solver.name,
                        sim->now.t, span->failure, named ? ", most of all for " : "",
                        named ? sim->model.state_names[span->culprit] : "", advice(sim));
}

static OM2RT_HOT_INLINE bool are_finite(om2rt_instance *sim, double t, const double *x) {
  for (size_t i = 0; i < sim->model.state_count; i++) {
    if (isfinite(x[i])) continue;
    om2rt_sim_fail(sim, "The state %.200s is not finite at time %.9g. %s",
                   sim->model.state_names[i], t, advice(sim));
    return false;
  }
  return true;
}

/* Makes the derivatives, the indicators and the solver's history fit the current point. */
static om2rt_status prepare(om2rt_instance *sim) {
  om2rt_sim_progress *now = &sim->now;
  if (!now->evaluated) {
    om2rt_status status = monitor(sim, now->t, sim->x, sim->dx, sim->g);
    if (status != OM2RT_OK) return om2rt_sim_take_status(sim, status);
    now->evaluated = true;
  }
  if (!now->restart_due) return OM2RT_OK;
  now->restart_due = false;
  if (!(sim->solver.flags & OM2RT_SOLVER_FIXED_STEP)) {
    sim->problem.longest_step = sim->model.longest_step(sim->work);
    sim->span.t1 = now->t;
    copy_states(sim, sim->x1, sim->x);
  }
  if (sim->model.state_count && sim->solver.restart &&
      sim->solver.restart(sim->solver_memory, &sim->problem, now->t, sim->x, sim->dx) != OM2RT_OK)
    return om2rt_sim_fail(sim, "The solver %s could not start at time %.9g. %s", sim->solver.name,
                          now->t, advice(sim));
  return OM2RT_OK;
}

/* Makes a time on the path the current point, whose indicators are in `g1`. */
static om2rt_status move_along(om2rt_instance *sim, om2rt_sim_path *path, double t, double target,
                               bool crossed) {
  if (om2rt_sim_rows_inside(sim, path, t) != OM2RT_OK) return OM2RT_FAILED;
  path(sim, t, sim->x_probe);
  swap(&sim->x, &sim->x_probe);
  swap(&sim->g, &sim->g1);
  sim->now.t = t;
  return om2rt_sim_arrive(sim, target, crossed);
}

/* No step from here has a value. That is no failure if an event lies just at the edge of the
 * model's domain, as in `if h > 0 then sqrt(h) else 0`. The tangent reaches across it. */
static om2rt_status cross_edge(om2rt_instance *sim, double target) {
  char cause[OM2RT_MESSAGE_SIZE];
  memcpy(cause, sim->report.message, sizeof cause);
  const double t = sim->now.t;
  const double end = lesser(t + sim->settings.step / 1000, next_cut(sim));
  if (sim->model.indicator_count && monitor(sim, t, sim->x, sim->dx, sim->g) == OM2RT_OK) {
    const double reach = lesser(end, target);
    tangent_path(sim, reach, sim->x_probe);
    if (indicators_at(sim, reach, sim->x_probe, sim->g1) == OM2RT_OK && any_crossed(sim, sim->g1))
      return move_along(sim, tangent_path, om2rt_sim_locate(sim, tangent_path, reach), target,
                        true);
  }
  return om2rt_sim_fail(sim, "%s", cause);
}

/* Fixed steps */

static OM2RT_HOT_INLINE outcome integrate(om2rt_instance *sim, double limit) {
  om2rt_span *span = &sim->span;
  if (!sim->model.state_count) {
    sim->now.statistics.effort.steps++;
    return CALM;
  }
  span->t0 = sim->now.t, span->x0 = sim->x, span->dx0 = sim->dx;
  span->limit = limit, span->x1 = sim->x1, span->dx1 = sim->dx1;
  om2rt_status status = sim->solver.step(sim->solver_memory, &sim->problem, span);
  if (status == OM2RT_OK) return are_finite(sim, limit, sim->x1) ? CALM : FAILED;
  if (status == OM2RT_RETRY) return NO_VALUE;
  fail_in_solver(sim);
  return FAILED;
}

/* The evaluation at the end of this step is also the first one of the next. */
static OM2RT_HOT_INLINE outcome attempt(om2rt_instance *sim, double limit) {
  outcome result = integrate(sim, limit);
  if (result != CALM) return result;
  if (monitor(sim, limit, sim->x1, sim->dx1, sim->g1) != OM2RT_OK) return NO_END_VALUE;
  return any_crossed(sim, sim->g1) ? CROSSED : CALM;
}

static OM2RT_HOT_INLINE void take_end_of_step(om2rt_instance *sim, double t) {
  swap(&sim->x, &sim->x1);
  swap(&sim->dx, &sim->dx1);
  swap(&sim->g, &sim->g1);
  sim->now.t = t;
}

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
  if (crossed && now->events_in_step < sim->settings.max_events) {
    now->events_in_step++;
    return move_along(sim, dense_path, om2rt_sim_locate(sim, dense_path, limit), target, true);
  }
  now->statistics.events_cut += crossed;
  if (om2rt_sim_rows_inside(sim, dense_path, limit) != OM2RT_OK) return OM2RT_FAILED;
  take_end_of_step(sim, limit);
  return om2rt_sim_arrive(sim, target, crossed);
}

/* Goes to `target` in as many pieces as the events need. If `first` is not NULL, it is the outcome
 * of an attempt to get there at once. */
static om2rt_status reach_fixed(om2rt_instance *sim, double target, const outcome *first) {
  om2rt_sim_progress *now = &sim->now;
  double length = INFINITY;
  int halvings = 0, successes = 0;
  while (now->t < target) {
    if (!first && is_paused(sim)) return OM2RT_RETRY;
    if (prepare(sim) != OM2RT_OK) return OM2RT_FAILED;
    const double limit = lesser(lesser(target, next_cut(sim)), now->t + length);
    outcome result = first ? *first : attempt(sim, limit);
    first = NULL;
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
    } else if (now->events_in_step++ < sim->settings.max_events) {
      status = cross_edge(sim, target);
    } else {
      status = om2rt_sim_take_status(sim, OM2RT_FAILED);
    }
    if (status != OM2RT_OK) return status;
    if (now->restart_due) length = INFINITY, halvings = 0;
  }
  return OM2RT_OK;
}

/* Whole steps may end before this time without meeting anything that is scheduled. */
static double calm_until(const om2rt_instance *sim) {
  const double next = lesser(next_cut(sim), sim->next_output);
  if (sim->model.accept) return -INFINITY;
  return isinf(next) ? next : next - 2 * slack_at(sim, next);
}

/* The hot path: whole steps in which nothing happens, up to grid point `last` at most. Returns
 * CALM, or the outcome of the attempt at the step that follows them. */
static outcome glide(om2rt_instance *sim, int64_t last) {
  om2rt_sim_progress *now = &sim->now;
  const double calm = calm_until(sim);
  outcome result = CALM;
  int64_t index = now->index;
  for (; index < last; index++) {
    const double t = grid_time(sim, index + 1);
    if (t >= calm || (result = attempt(sim, t)) != CALM) break;
    take_end_of_step(sim, t);
  }
  if (index > now->index) {
    if (sim->watch) sim->watch->countdown -= index - now->index;
    now->index = index;
    now->time = now->t;
    now->events_in_step = 0;
  }
  return result;
}

/* An input that was written before this step will likely be written before the next, and spoil an
 * evaluation at the end. So that is left for later, unless indicators need it. */
static om2rt_status step_after_write(om2rt_instance *sim) {
  om2rt_sim_progress *now = &sim->now;
  const double t = grid_time(sim, now->index + 1);
  now->written = false;
  if (sim->model.indicator_count || t >= calm_until(sim)) return OM2RT_OK;
  const outcome result = integrate(sim, t);
  if (result == NO_VALUE) return om2rt_sim_take_status(sim, OM2RT_FAILED);
  if (result == FAILED) return OM2RT_FAILED;
  take_end_of_step(sim, t);
  now->evaluated = false;
  now->index++;
  now->time = t;
  return OM2RT_OK;
}

static om2rt_status advance_fixed(om2rt_instance *sim, int64_t last, double stop) {
  om2rt_sim_progress *now = &sim->now;
  while (now->index < last && now->time < stop) {
    if (is_paused(sim)) return OM2RT_RETRY;
    if (prepare(sim) != OM2RT_OK) return OM2RT_FAILED;
    if (now->written) {
      if (step_after_write(sim) != OM2RT_OK) return OM2RT_FAILED;
      if (!now->evaluated) continue;
    }

    int64_t until = last;
    if (sim->watch && sim->watch->countdown < last - now->index)
      until = now->index + 1 + (sim->watch->countdown > 0 ? sim->watch->countdown : 0);
    const outcome first = glide(sim, until);
    if (now->index == until) continue;

    const double target = lesser(grid_time(sim, now->index + 1), stop);
    om2rt_status status = reach_fixed(sim, target, first == CALM ? NULL : &first);
    if (status != OM2RT_OK) return status;
    now->index++;
    now->events_in_step = 0;
  }
  return OM2RT_OK;
}

/* Variable steps. The solver runs ahead, and the current point follows along its interpolant. */

static outcome extend_span(om2rt_instance *sim, double target, double stop) {
  om2rt_span *span = &sim->span;
  span->t0 = span->t1;
  span->limit = lesser(next_cut(sim), stop);
  if (!sim->model.state_count) {
    const double longest = greater(sim->problem.longest_step, 2 * slack_at(sim, target));
    span->t1 = lesser(lesser(span->limit, target), sim->now.t + longest);
    sim->now.statistics.effort.steps++;
    return CALM;
  }
  swap(&sim->x0, &sim->x1);
  span->x0 = sim->x0, span->x1 = sim->x1;
  span->failure = NULL, span->culprit = -1;
  if (sim->solver.step(sim->solver_memory, &sim->problem, span) == OM2RT_OK)
    return are_finite(sim, span->t1, sim->x1) ? CALM : FAILED;
  if (!span->failure) return NO_VALUE;
  fail_in_solver(sim);
  return FAILED;
}

static om2rt_status follow_span(om2rt_instance *sim, double target) {
  double t = lesser(target, sim->span.t1);
  sim->span.x0 = sim->x0, sim->span.x1 = sim->x1;
  if (!sim->model.indicator_count) return move_along(sim, dense_path, t, target, false);

  /* Where the indicators have no value, an event may lie before the trouble. */
  for (int halvings = 0;; halvings++) {
    dense_path(sim, t, sim->x_probe);
    if (indicators_at(sim, t, sim->x_probe, sim->g1) == OM2RT_OK) break;
    if (halvings == MAX_HALVINGS || t - sim->now.t <= 2 * slack_at(sim, t))
      return om2rt_sim_take_status(sim, OM2RT_FAILED);
    t = sim->now.t + (t - sim->now.t) / 2;
  }
  const bool crossed = any_crossed(sim, sim->g1);
  if (crossed) t = om2rt_sim_locate(sim, dense_path, t);
  return move_along(sim, dense_path, t, target, crossed);
}

static om2rt_status reach_variable(om2rt_instance *sim, double target, double stop) {
  while (sim->now.t < target) {
    if (is_paused(sim)) return OM2RT_RETRY;
    if (prepare(sim) != OM2RT_OK) return OM2RT_FAILED;
    const outcome result = sim->span.t1 > sim->now.t ? CALM : extend_span(sim, target, stop);
    if (result == FAILED) return OM2RT_FAILED;
    if (result == CALM && sim->span.t1 <= sim->now.t) continue;
    om2rt_status status = result == CALM ? follow_span(sim, target) : cross_edge(sim, target);
    if (status != OM2RT_OK) return status;
  }
  return OM2RT_OK;
}

static om2rt_status advance_variable(om2rt_instance *sim, int64_t last, double stop) {
  om2rt_sim_progress *now = &sim->now;
  while (now->index < last && now->time < stop) {
    const double point = grid_time(sim, now->index + 1);
    const bool on_grid = point - slack_at(sim, point) <= sim->next_output;
    const double target = lesser(point, sim->next_output);
    om2rt_status status = reach_variable(sim, target, stop);
    if (status != OM2RT_OK) return status;
    now->index += on_grid;
  }
  return OM2RT_OK;
}

static om2rt_status advance(om2rt_instance *sim, int64_t last, double stop, om2rt_watch *watch) {
  sim->watch = watch;
  sim->stored = OM2RT_STAGE_STATE;
  om2rt_status status = sim->solver.flags & OM2RT_SOLVER_FIXED_STEP
                            ? advance_fixed(sim, last, stop)
                            : advance_variable(sim, last, stop);
  sim->watch = NULL;
  drive_inputs(sim, sim->now.t);
  return status;
}

om2rt_status om2rt_instance_advance(om2rt_instance *sim, int64_t steps, om2rt_watch *watch) {
  if (sim->now.phase != OM2RT_RUNNING) return om2rt_sim_refuse_stopped(sim);
  if (steps < 0 || steps > (INT64_C(1) << 46) - sim->now.index)
    return om2rt_sim_refuse(sim, "An instance goes only forward, and by at most 2^46 steps.");
  return advance(sim, sim->now.index + steps, INFINITY, watch);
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
    return om2rt_sim_refuse(sim,
                            "The step or the interval is lost in the rounding of the stop time. "
                            "Choose a longer one.");

  sim->run = run;
  sim->output_index = 0;
  sim->next_output = run->stop - start > slack_at(sim, start) ? start : run->stop;
  om2rt_status status = om2rt_sim_settle(sim, start, false);
  if (status == OM2RT_OK) status = advance(sim, INT64_MAX, run->stop, watch);
  sim->run = NULL;
  sim->next_output = INFINITY;
  return status;
}
