/* What happens at a point that the trajectory has reached: events, and the rows of a run. */
#include "instance_impl.h"
#include "output_times.h"

/* Counts an event, and tells whether the last `many` took less than `span` of time. */
static bool is_endless(om2rt_sim_burst *burst, double t, uint64_t many, double span) {
  if (++burst->count < many) return false;
  const bool endless = t - burst->since < span;
  burst->count = 0;
  burst->since = t;
  return endless;
}

static om2rt_status count_state_event(om2rt_instance *sim) {
  om2rt_sim_progress *now = &sim->now;
  const uint64_t many = 100 * (uint64_t)greater(sim->settings.max_events, 1);
  if (has_fixed_step(sim) || !is_endless(&now->state_events, now->t, many, sim->settings.step / 10))
    return OM2RT_OK;
  return om2rt_sim_fail(
      sim,
      "The model chatters at time %.9g: %.0f events came within %.3g s. Give the "
      "switching condition a hysteresis or noEvent(), or use a fixed-step solver. "
      "If the events are meant, choose a shorter interval or step.",
      now->t, (double)many, sim->settings.step / 10);
}

static om2rt_status count_time_event(om2rt_instance *sim) {
  enum { MANY = 10000 };
  om2rt_sim_progress *now = &sim->now;
  const double span = greater(sim->settings.step / 1000, MANY * slack_at(sim, now->t));
  if (!is_endless(&now->time_events, now->t, MANY, span)) return OM2RT_OK;
  return om2rt_sim_fail(
      sim,
      "The model's time events pile up at time %.9g: %d came within %.3g s. Check "
      "its sample periods. If they are meant, choose a shorter interval or step.",
      now->t, MANY, span);
}

static om2rt_status hand_over_row(om2rt_instance *sim, double time, const double *x) {
  if (!sim->run->row(sim->run, time, sim->context, x)) return OM2RT_OK;
  return om2rt_sim_fail(sim, "The run was abandoned at time %.9g.", time);
}

static om2rt_status put_row(om2rt_instance *sim, double time, double t, const double *x) {
  om2rt_status status = om2rt_sim_take_status(sim, om2rt_sim_compute(sim, sim->run->stage, t, x));
  return status == OM2RT_OK ? hand_over_row(sim, time, x) : status;
}

/* The left side of an event lies just beyond a switch, where a variable may have no value. */
static om2rt_status put_row_before_event(om2rt_instance *sim, double time) {
  if (om2rt_sim_compute(sim, sim->run->stage, sim->now.t, sim->x) != OM2RT_OK) return OM2RT_OK;
  return hand_over_row(sim, time, sim->x);
}

void om2rt_sim_set_output_times(om2rt_instance *sim, const double *times) {
  sim->output_times = times;
}

static void pass_output(om2rt_instance *sim) {
  const double stop = sim->run->stop;
  const double next = sim->settings.start + (double)++sim->output_index * sim->run->interval;
  if (sim->next_output >= stop)
    sim->next_output = INFINITY;
  else if (sim->output_times)
    sim->next_output = sim->output_times[sim->output_index];
  else
    sim->next_output = next < stop - slack_at(sim, stop) ? next : stop;
}

/* Puts the rows that lie inside the latest step, before `end`. */
om2rt_status om2rt_sim_rows_inside(om2rt_instance *sim, om2rt_sim_path *path, double end) {
  while (sim->next_output < end - slack_at(sim, end)) {
    const double t = greater(sim->next_output, sim->now.t);
    path(sim, t, sim->x_probe);
    om2rt_status status = put_row(sim, sim->next_output, t, sim->x_probe);
    if (status != OM2RT_OK) return status;
    pass_output(sim);
  }
  return OM2RT_OK;
}

static om2rt_status call_event(om2rt_instance *sim, unsigned reason) {
  om2rt_sim_progress *now = &sim->now;
  drive_inputs(sim, now->t);
  om2rt_status status = sim->model.event(sim->work, now->t, sim->x, reason);
  now->next_event = sim->model.next_event(sim->work);
  now->evaluated = false;
  now->restart_due = true;
  sim->stored = OM2RT_STAGE_STATE;
  if (sim->watch && sim->report.note_count) sim->watch->countdown = 0;
  return om2rt_sim_take_status(sim, status);
}

static om2rt_status handle_event(om2rt_instance *sim, bool is_scheduled) {
  const bool noted = is_scheduled && om2rt_sim_note_motion(sim);
  sim->now.statistics.events++;
  const om2rt_status status = call_event(sim, 0);
  if (noted && status == OM2RT_OK && om2rt_sim_has_same_motion(sim)) sim->now.restart_due = false;
  return status;
}

/* The row that follows the events at this point, if any, or that is due here anyway. */
static om2rt_status put_last_row_here(om2rt_instance *sim, bool is_output) {
  const bool terminated = sim->now.phase == OM2RT_ENDED;
  if (terminated || (is_output && sim->next_output == sim->run->stop)) {
    if (call_event(sim, OM2RT_EVENT_TERMINAL) == OM2RT_FAILED) return OM2RT_FAILED;
  }
  if (is_output) pass_output(sim);
  if (put_row(sim, sim->now.time, sim->now.t, sim->x) != OM2RT_OK) return OM2RT_FAILED;
  return sim->now.phase == OM2RT_ENDED ? OM2RT_TERMINATED : OM2RT_OK;
}

/* Handles all that is due at the current point. `target` is the point of the grid that the
 * instance is heading for. Whatever differs from this point only by rounding happens here. */
om2rt_status om2rt_sim_settle(om2rt_instance *sim, double target, bool due) {
  om2rt_sim_progress *now = &sim->now;
  const double slack = slack_at(sim, now->t);
  const bool at_target = now->t >= target - slack;
  const double here = at_target ? greater(now->t, target) : now->t;
  const double horizon = (at_target ? target : here) + slack;
  const bool is_output = sim->next_output <= horizon;
  sim->calm_until = -INFINITY;
  now->time = is_output ? sim->next_output : at_target ? target : here;

  bool had_event = false;
  while (now->phase == OM2RT_RUNNING && (due || next_cut(sim) <= horizon)) {
    double t = greater(here, now->t);
    const bool is_scheduled = !due;
    if (now->next_event <= horizon) {
      if (count_time_event(sim) != OM2RT_OK) return OM2RT_FAILED;
      t = greater(t, now->next_event);
      due = true;
    }
    const bool jumps = om2rt_sim_rows_jump(sim, horizon, &t);
    due |= jumps;
    if (due && sim->run && !had_event && put_row_before_event(sim, now->time) != OM2RT_OK)
      return OM2RT_FAILED;

    now->t = t;
    om2rt_sim_seek_rows(sim, greater(horizon, now->rows_passed));
    if (!due) break;
    if (sim->holds && t >= sim->hold_from) {
      sim->is_held = true;
      return OM2RT_RETRY;
    }
    if (handle_event(sim, is_scheduled && !jumps) == OM2RT_FAILED) return OM2RT_FAILED;
    had_event = true;
    due = false;
  }
  now->t = greater(here, now->t);

  if (sim->run && (had_event || is_output)) return put_last_row_here(sim, is_output);
  if (now->phase != OM2RT_ENDED) return OM2RT_OK;
  return call_event(sim, OM2RT_EVENT_TERMINAL) == OM2RT_FAILED ? OM2RT_FAILED : OM2RT_TERMINATED;
}

/* The trajectory has reached the current point for good. `crossed` tells of a state event. */
om2rt_status om2rt_sim_arrive(om2rt_instance *sim, double target, bool crossed) {
  int due = 0;
  sim->now.time = sim->now.t;
  if (sim->model.accept) {
    drive_inputs(sim, sim->now.t);
    om2rt_status status = sim->model.accept(sim->work, sim->now.t, sim->x, &due);
    if (status != OM2RT_OK && !crossed) return om2rt_sim_take_status(sim, status);
    /* An event restarts the solver, which must not happen for the error of each single step. */
    if (due < 0 && !has_fixed_step(sim) && ldexp(1, due) < 4 * sim->settings.tolerance) due = 0;
  }
  if (crossed && count_state_event(sim) != OM2RT_OK) return OM2RT_FAILED;
  return om2rt_sim_settle(sim, target, crossed || due);
}
