/* An FMU between events: evaluations for the importer's solver, or steps under its own. */
#include "export/fmu.h"

om2rt_fmu_status om2rt_fmu_refuse_vector(om2rt_fmu *fmu, const char *call, unsigned modes,
                                         size_t count, size_t wanted) {
  if (!takes_vector(fmu, modes)) return om2rt_fmu_refuse_mode(fmu, call, fmu && fmu->steps_itself);
  return om2rt_fmu_refuse(fmu, "%s takes %lu values, not %lu.", call, (unsigned long)wanted,
                          (unsigned long)count);
}

om2rt_fmu_status om2rt_fmu_evaluate_indicators(om2rt_fmu *fmu) {
  om2rt_instance *sim = fmu->sim;
  sim->stored = OM2RT_STAGE_STATE;
  om2rt_status status;
  if (fmu->steps_itself) { /* For a reader, who must not move the starting guesses of loops. */
    memcpy(sim->context_before, sim->context, sim->model.context_size);
    status = indicators_at(sim, sim->now.t, sim->x, sim->g_probe);
    memcpy(sim->context, sim->context_before, sim->model.context_size);
  } else {
    status = indicators_at(sim, sim->now.t, sim->x, sim->g);
  }
  fmu->has_indicators = status == OM2RT_OK;
  return status == OM2RT_OK ? FMU_OK : om2rt_fmu_without_value(fmu, sim->report.message);
}

/* Beyond a switch, as in `if h > 0 then sqrt(h) else 0`, the held branch may have no value. The
 * latest derivatives then lead the solver on, until it sees the indicator and comes back. */
static OM2RT_SIM_APART om2rt_fmu_status evaluate_at_edge(om2rt_fmu *fmu) {
  om2rt_instance *sim = fmu->sim;
  if (sim->model.derivatives(sim->work, sim->now.t, sim->x, sim->dx1) == OM2RT_OK) {
    swap(&sim->dx, &sim->dx1);
  } else {
    char cause[OM2RT_MESSAGE_SIZE];
    memcpy(cause, sim->report.message, sizeof cause);
    if (fmu->now.mode != CONTINUOUS || indicators_at(sim, sim->now.t, sim->x, sim->g) != OM2RT_OK ||
        !any_crossed(sim, sim->g))
      return om2rt_fmu_without_value(fmu, cause);
  }
  fmu->has_derivatives = true;
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_evaluate(om2rt_fmu *fmu) {
  om2rt_instance *sim = fmu->sim;
  sim->stored = OM2RT_STAGE_STATE;
  fmu->has_indicators = false;
  if (OM2RT_SIM_RARELY(sim->model.monitor(sim->work, sim->now.t, sim->x, sim->dx1, sim->g)))
    return evaluate_at_edge(fmu);
  swap(&sim->dx, &sim->dx1);
  fmu->has_derivatives = fmu->has_indicators = true;
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_get_states(om2rt_fmu *fmu, const char *call, bool nominals, double *x,
                                      size_t count) {
  const unsigned modes = nominals ? ~0u : (unsigned)READABLE;
  if (!takes_vector(fmu, modes) || count != fmu->sim->model.state_count)
    return om2rt_fmu_refuse_vector(fmu, call, modes, count, om2rt_module()->state_count);
  if (fmu->now.mode == INSTANTIATED) { /* The standard allows it, but no parameter is bound yet. */
    for (size_t i = 0; i < count; i++) x[i] = 1;
    return FMU_OK;
  }
  if (om2rt_fmu_catch_up(fmu) != FMU_OK) return FMU_ERROR;
  if (count) copy_states(fmu->sim, x, nominals ? fmu->sim->problem.nominal : fmu->sim->x);
  return FMU_OK;
}

static om2rt_fmu_status check_step(om2rt_fmu *fmu, const char *call, double from, double length) {
  const double time = fmu->sim->now.time, leeway = 1e-6 * length + 2 * leeway_at(fmu->sim, time);
  if (!(length >= 0 && isfinite(length)))
    return om2rt_fmu_refuse(fmu, "%s cannot take a step of %g.", call, length);
  if (!(fabs(from - time) <= leeway))
    return om2rt_fmu_refuse(fmu,
                            "%s starts from time %.15g, but the FMU is at %.15g. To go back, "
                            "restore a state.",
                            call, from, time);
  if (from + length > fmu->now.stop + leeway + 1e-9 * fabs(from))
    return om2rt_fmu_refuse(fmu, "%s would end at time %.15g, after the stop time %.15g.", call,
                            from + length, fmu->now.stop);
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_step(om2rt_fmu *fmu, const char *call, double from, double length,
                                om2rt_fmu_arrival *arrival) {
  memset(arrival, 0, sizeof *arrival);
  if (!fmu || !fmu->steps_itself) return om2rt_fmu_refuse_mode(fmu, call, true);
  if (!is_in(fmu, call, STEPPING)) return FMU_ERROR;
  om2rt_instance *sim = fmu->sim;
  const double end = from + length;
  om2rt_fmu_status result = FMU_OK;
  if (sim->now.phase == OM2RT_RUNNING) result = check_step(fmu, call, from, length);
  if (result == FMU_OK && fmu->now.event_open) result = om2rt_fmu_close_event(fmu);

  if (result == FMU_OK && sim->now.phase == OM2RT_RUNNING) {
    double hold_from = INFINITY;
    om2rt_fmu_find_files(fmu);
    if (fmu->uses_event_mode)
      hold_from = fmu->may_return_early ? -INFINITY : end - leeway_at(sim, end);
    const om2rt_status status = om2rt_sim_advance_until(sim, end, hold_from);
    arrival->at_event = fmu->now.event_open = sim->is_held;
    fmu->has_indicators = false;
    if (status != OM2RT_OK || sim->report.note_count) result = om2rt_fmu_conclude(fmu, status);
  }
  const bool is_short = sim->now.time < end - leeway_at(sim, end);
  arrival->ended = sim->now.phase == OM2RT_ENDED;
  arrival->early = is_short && fmu->may_return_early;
  arrival->time = is_short ? sim->now.time : end;
  return result;
}
