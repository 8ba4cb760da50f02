/* Model exchange. Between requests the FMU is in continuous-time mode, unless it has ended. */
#include "fmu_impl.h"

static bool pass_vector(fmu *f, fmi_function function, double *values, size_t count) {
  return !count || FMI_CALL(f, function, (void *, double *, size_t), values, count);
}

static bool place(fmu *f, double t, const double *x) {
  const size_t size = f->state_count * sizeof *x;
  if (f->now.ending) return true;
  if (t != f->now.time || !f->is_placed) {
    f->now.time = t;
    if (!FMI_CALL(f, FMI_SET_TIME, (void *, double), t)) return f->is_placed = false;
  }
  if (f->is_placed && !memcmp(f->x, x, size)) return true;
  memcpy(f->x, x, size);
  return f->is_placed = pass_vector(f, FMI_SET_STATES, f->x, f->state_count);
}

bool fmu_move(fmu *f, double t, const double *x) {
  return place(f, t, x) && (f->now.ending || fmu_pass_changes(f, FMU_CONTINUOUS_INPUTS));
}

/* Setting the time makes omc's FMUs compute all variables at the next read. */
bool fmu_move_for_reading(fmu *f, double t, const double *x) {
  const bool is_stale = f->is_stale && !f->now.ending;
  f->is_stale = false;
  return fmu_move(f, t, x) && (!is_stale || FMI_CALL(f, FMI_SET_TIME, (void *, double), t));
}

/* In FMI an event is due when an indicator enters or leaves z > 0, and in om2rt when it turns
 * negative. An event that was located at exactly zero may be too early for the FMU's own condition,
 * so there is one more when the indicator leaves zero. */
static bool take_sides(fmu *f) {
  if (!pass_vector(f, FMI_GET_INDICATORS, f->z, f->indicator_count)) return false;
  for (size_t i = 0; i < f->indicator_count; i++)
    f->sides[i] = f->z[i] > 0 ? 1 : f->z[i] == 0 && f->sides[i] >= 0 ? 0 : -1;
  return true;
}

static bool get_indicators(fmu *f, double *g) {
  if (!pass_vector(f, FMI_GET_INDICATORS, g, f->indicator_count)) return false;
  for (size_t i = 0; i < f->indicator_count; i++) {
    if (f->sides[i] <= 0)
      g[i] = f->sides[i] ? -g[i] : -fabs(g[i]);
    else if (g[i] == 0)
      g[i] = -DBL_MIN;
  }
  return true;
}

static bool get_derivatives(fmu *f, double *dx) {
  if (!pass_vector(f, FMI_GET_DERIVATIVES, dx, f->state_count)) return false;
  for (size_t i = 0; i < f->state_count; i++)
    if (!isfinite(dx[i]))
      return fmu_fail(f, "In the FMU %.100s, the derivative of %.200s is not finite at time %.9g.",
                      f->table->name, f->table->state_names[i], f->now.time);
  return true;
}

bool fmu_evaluate(fmu *f, const fmu_request *request, const fmu_blocks *blocks) {
  f->is_stale = f->flags & FMU_OF_OMC;
  return fmu_move(f, request->t, blocks->x) &&
         (!request->wants_derivatives || get_derivatives(f, blocks->dx)) &&
         (!request->wants_indicators || get_indicators(f, blocks->g));
}

bool fmu_accept(fmu *f, double t, const double *x) {
  /* A table may drive a discrete input, which only an event can change. */
  f->now.event_pending |= fmu_has_changed(f, FMU_DISCRETE_INPUTS);
  return !(f->flags & FMU_COMPLETES_STEPS) || (fmu_move(f, t, x) && fmu_complete_step(f));
}

static bool get_nominals(fmu *f) {
  double *nominal = (double *)(void *)(f->context + f->table->head.nominal_offset);
  if (!pass_vector(f, FMI_GET_NOMINALS, nominal, f->state_count)) return false;
  for (size_t i = 0; i < f->state_count; i++)
    nominal[i] = isnormal(nominal[i]) ? fabs(nominal[i]) : 1;
  return true;
}

static bool finish_event(fmu *f, double *x, bool nominals_changed) {
  if (!fmu_update_discrete(f, &nominals_changed) ||
      !(f->now.ending || fmu_command(f, FMI_ENTER_CONTINUOUS_MODE)) ||
      !pass_vector(f, FMI_GET_STATES, f->x, f->state_count))
    return false;
  memcpy(x, f->x, f->state_count * sizeof *x);
  f->is_placed = true;
  return (!nominals_changed || get_nominals(f)) && (f->now.ending || take_sides(f));
}

bool fmu_begin_exchange(fmu *f, double *x) {
  memset(f->sides, -1, f->indicator_count);
  return finish_event(f, x, true);
}

bool fmu_exchange_event(fmu *f, double t, double *x, bool tuned) {
  if (f->now.ending) return true;
  return place(f, t, x) && fmu_command(f, FMI_ENTER_EVENT_MODE) &&
         fmu_pass_changes(f, FMU_CONTINUOUS_INPUTS) && fmu_pass_changes(f, FMU_DISCRETE_INPUTS) &&
         (!tuned || fmu_pass_changes(f, FMU_TUNABLE)) && finish_event(f, x, false);
}
