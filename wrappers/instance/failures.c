/* How an instance refuses a call, fails, ends and warns, and the words that it has for that. */
#include <stdarg.h>
#include <stdio.h>

#include "stepping.h"

om2rt_status om2rt_sim_refuse(om2rt_instance *sim, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(sim->message, sizeof sim->message, format, arguments);
  va_end(arguments);
  return OM2RT_FAILED;
}

om2rt_status om2rt_sim_fail(om2rt_instance *sim, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(sim->message, sizeof sim->message, format, arguments);
  va_end(arguments);
  memcpy(sim->ending, sim->message, sizeof sim->ending);
  enter_phase(sim, OM2RT_BROKEN);
  return OM2RT_FAILED;
}

void om2rt_sim_warn(om2rt_instance *sim, const char *format, ...) {
  om2rt_report *report = &sim->report;
  if (report->note_count >= OM2RT_NOTE_COUNT) {
    report->notes_lost++;
    return;
  }
  om2rt_note *note = &report->notes[report->note_count++];
  note->is_warning = 1;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note->text, sizeof note->text, format, arguments);
  va_end(arguments);
}

om2rt_status om2rt_sim_refuse_stopped(om2rt_instance *sim) {
  if (sim->now.phase == OM2RT_UNSTARTED)
    return om2rt_sim_refuse(sim, "The instance is not initialised. Reset it.");
  return om2rt_sim_refuse(sim, "The run %s at time %.9g, so reset it or restore a snapshot. %s: %s",
                          sim->now.phase == OM2RT_ENDED ? "ended" : "failed", sim->now.time,
                          sim->now.phase == OM2RT_ENDED ? "The model said" : "The cause",
                          sim->ending);
}

om2rt_status om2rt_sim_take_status(om2rt_instance *sim, om2rt_status from_model) {
  if (from_model == OM2RT_OK) return OM2RT_OK;
  if (from_model != OM2RT_TERMINATED) return om2rt_sim_fail(sim, "%s", sim->report.message);
  memcpy(sim->ending, sim->report.message, sizeof sim->report.message);
  enter_phase(sim, OM2RT_ENDED);
  return OM2RT_TERMINATED;
}

static const char *remedy(const om2rt_instance *sim) {
  if (!has_fixed_step(sim)) return "another tolerance or solver";
  return sim->solver.flags & OM2RT_SOLVER_STIFF
             ? "a shorter step"
             : "a shorter step, or a stiff solver such as rosenbrock or dassl";
}

static const char *advice(const om2rt_instance *sim) {
  return has_fixed_step(sim) ? "Try" : "Check the model near that time, or try";
}

static const char *culprit(const om2rt_instance *sim) {
  const ptrdiff_t state = sim->span.culprit;
  return state >= 0 && (size_t)state < sim->model.state_count ? sim->model.state_names[state] : "";
}

void om2rt_sim_warn_of_newton_cut(om2rt_instance *sim) {
  om2rt_sim_warn(sim,
                 "The step from time %.9g was cut short: its Newton iteration had not "
                 "converged%s%.200s. Allow more Newton iterations, or shorten the step. The "
                 "statistics count such steps as newton_cut.",
                 sim->now.t, *culprit(sim) ? ", least of all for " : "", culprit(sim));
}

om2rt_status om2rt_sim_fail_in_solver(om2rt_instance *sim) {
  const om2rt_span *span = &sim->span;
  if (!span->failure) return om2rt_sim_fail_without_value(sim, sim->report.message);
  return om2rt_sim_fail(sim, "The solver %s failed at time %.9g: %s%s%.200s. %s %s.",
                        sim->solver.name, sim->now.t, span->failure,
                        *culprit(sim) ? ", most of all for " : "", culprit(sim), advice(sim),
                        remedy(sim));
}

om2rt_status om2rt_sim_fail_to_restart(om2rt_instance *sim) {
  return om2rt_sim_fail(sim, "The solver %s could not start at time %.9g. %s %s.", sim->solver.name,
                        sim->now.t, advice(sim), remedy(sim));
}

om2rt_status om2rt_sim_fail_on_state(om2rt_instance *sim, size_t state, double t) {
  return om2rt_sim_fail(sim, "The state %.200s is not finite at time %.9g. %s %s.",
                        sim->model.state_names[state], t, advice(sim), remedy(sim));
}

/* The state that is farthest beyond its nominal value, if it has plainly run away. */
static ptrdiff_t find_runaway(const om2rt_instance *sim) {
  ptrdiff_t runaway = -1;
  double most = 1e20;
  for (size_t i = 0; i < sim->model.state_count; i++) {
    const double size = fabs(sim->x[i]) / sim->problem.nominal[i];
    if (size > most) most = size, runaway = (ptrdiff_t)i;
  }
  return runaway;
}

/* An unstable solver mostly shows as an equation without a value, which is not to blame. */
om2rt_status om2rt_sim_fail_without_value(om2rt_instance *sim, const char *cause) {
  if (!has_fixed_step(sim) || !sim->model.state_count) return om2rt_sim_fail(sim, "%s", cause);
  const size_t length = strlen(cause);
  const char *stop = length && strchr(".!?\n", cause[length - 1]) ? "" : ".";
  const ptrdiff_t runaway = find_runaway(sim);
  if (runaway < 0)
    return om2rt_sim_fail(sim, "%s%s If the true solution does not go there, try %s.", cause, stop,
                          remedy(sim));
  return om2rt_sim_fail(sim,
                        "%s%s The state %.200s had grown to %.3g by time %.9g, so %s may be "
                        "unstable. Try %s.",
                        cause, stop, sim->model.state_names[runaway], sim->x[runaway], sim->now.t,
                        sim->solver.name, remedy(sim));
}
