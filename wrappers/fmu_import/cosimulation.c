/* Co-simulation. Between requests the FMU is in step mode, unless it has ended. */
#include "fmu_impl.h"

enum { MOST_IDLE_RETURNS = 1000 }; /* early ones in a row, with no time passing */

static bool leave_event_mode(fmu *f) {
  bool nominals_changed = false;
  if (!fmu_update_discrete(f, &nominals_changed)) return false;
  if (f->flags & FMU_CONSTANT_STEP) f->now.next_event = INFINITY;
  return f->now.ending || fmu_command(f, FMI_ENTER_STEP_MODE);
}

bool fmu_begin_cosimulation(fmu *f) { return !(f->flags & FMU_EVENT_MODE) || leave_event_mode(f); }

bool fmu_cosimulation_event(fmu *f, bool is_due, bool tuned) {
  if (f->now.ending) return true;
  const bool jumps = fmu_has_changed(f, FMU_DISCRETE_INPUTS);
  const bool is_event = f->flags & FMU_EVENT_MODE && (is_due || tuned || jumps);
  return (!is_event || fmu_command(f, FMI_ENTER_EVENT_MODE)) &&
         fmu_pass_changes(f, FMU_CONTINUOUS_INPUTS) &&
         (!jumps || fmu_pass_changes(f, FMU_DISCRETE_INPUTS)) &&
         (!tuned || fmu_pass_changes(f, FMU_TUNABLE)) && (!is_event || leave_event_mode(f));
}

/* Times that differ by no more than this count as one. */
static double slack_at(double t, double step) { return 1e-9 * step + 8 * DBL_EPSILON * fabs(t); }

/* Takes the whole steps up to a time. Between two of them the FMU's values hold. */
static bool take_constant_steps(fmu *f, double step, double *t) {
  fmu_progress *now = &f->now;
  while (!now->ending) {
    const double next = now->start + (double)(now->steps + 1) * step;
    double reached = next;
    if (next > *t + slack_at(*t, step)) break;
    if (now->event_pending && !fmu_cosimulation_event(f, true, false)) return false;
    if (!now->ending && !fmu_do_step(f, step, &reached)) return false;
    now->steps++;
    now->time = next;
  }
  return true;
}

bool fmu_step(fmu *f, double step, double *t) {
  fmu_progress *now = &f->now;
  if (!fmu_cosimulation_event(f, false, false)) return false;
  if (f->flags & FMU_CONSTANT_STEP) return take_constant_steps(f, step, t);

  const double slack = slack_at(*t, step);
  for (int tries = 0; tries < MOST_IDLE_RETURNS; tries++) {
    const double from = now->time;
    double reached = *t;
    if (now->ending || *t - from <= slack) return true;
    if (!fmu_do_step(f, *t - from, &reached)) return false;
    if (reached > from) {
      now->time = reached;
      if (reached < *t - slack) *t = reached;
      return true;
    }
    if (now->event_pending && !fmu_cosimulation_event(f, true, false)) return false;
  }
  return fmu_fail(f, "The FMU %.100s keeps returning from its step at time %.9g, with no progress.",
                  f->table->name, now->time);
}
