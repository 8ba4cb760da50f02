/* An FMU's events. The model iterates by itself, so one update is enough. */
#include "export/fmu.h"

static om2rt_status run_event(om2rt_fmu *fmu) {
  om2rt_instance *sim = fmu->sim;
  forget_results(fmu);
  if (sim->now.phase != OM2RT_RUNNING) return OM2RT_OK;
  om2rt_fmu_find_files(fmu);
  if (fmu->now.retune_due && om2rt_sim_take_status(sim, sim->model.retune(sim->work)) != OM2RT_OK)
    return OM2RT_FAILED;
  copy_states(sim, sim->x_before, sim->x);
  const om2rt_status status = om2rt_sim_settle(sim, sim->now.time, true);
  fmu->now.states_jumped |=
      memcmp(sim->x_before, sim->x, sim->model.state_count * sizeof *sim->x) != 0;
  fmu->now.latest_event = sim->now.t;
  return status;
}

void om2rt_fmu_undo_trial(om2rt_fmu *fmu) {
  if (!fmu->on_trial) return;
  fmu->on_trial = false;
  om2rt_instance_restore(fmu->sim, fmu->before_trial, fmu->snapshot_size);
  fmu->sim->report.note_count = 0;
  forget_results(fmu);
}

om2rt_fmu_status om2rt_fmu_close_event(om2rt_fmu *fmu) {
  if (!fmu->now.event_open) return FMU_OK;
  om2rt_status status = fmu->sim->now.phase == OM2RT_ENDED ? OM2RT_TERMINATED : OM2RT_OK;
  if (!fmu->on_trial) status = run_event(fmu);
  fmu->on_trial = fmu->now.event_open = fmu->now.retune_due = false;
  return om2rt_fmu_conclude(fmu, status);
}

om2rt_fmu_status om2rt_fmu_catch_up(om2rt_fmu *fmu) {
  const om2rt_fmu_mode mode = fmu->now.mode;
  if (mode == INITIALISING) return fmu->now.started ? FMU_OK : om2rt_fmu_start(fmu);
  if (!fmu->now.started)
    return om2rt_fmu_refuse(fmu, "The model has not started, so it has no values.");
  if (!fmu->now.event_open || fmu->on_trial || mode == BROKEN) return FMU_OK;
  if (mode == STEPPING && fmu->sim->is_held) return FMU_OK; /* the left side of the event */
  if (mode != AT_EVENT) return om2rt_fmu_close_event(fmu);

  /* The importer may still set inputs from what it reads, and the event has to see those. */
  om2rt_instance_snapshot(fmu->sim, fmu->before_trial);
  if (run_event(fmu) != OM2RT_FAILED) {
    fmu->on_trial = true;
    return FMU_OK;
  }
  return om2rt_fmu_conclude(fmu, OM2RT_FAILED);
}

om2rt_fmu_status om2rt_fmu_enter_event(om2rt_fmu *fmu, const char *call) {
  if (!is_in(fmu, call, UNDER_WAY)) return FMU_ERROR;
  if (fmu->steps_itself && !fmu->uses_event_mode)
    return om2rt_fmu_refuse(fmu, "%s needs an instance that was made with eventModeUsed.", call);
  om2rt_sim_progress *now = &fmu->sim->now;
  if (fmu->now.mode == CONTINUOUS) {
    /* An importer that adds up its steps arrives a little early. */
    if (now->next_event > now->t && now->next_event - now->t <= 1e-11 * fabs(now->t))
      now->time = now->t = now->next_event;
    int due = 0;
    if (fmu->sim->model.accept) fmu->sim->model.accept(fmu->sim->work, now->t, fmu->sim->x, &due);
    fmu->now.event_open = true;
    forget_results(fmu);
  }
  fmu->sim->is_held = false;
  fmu->now.mode = AT_EVENT;
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_update(om2rt_fmu *fmu, const char *call, om2rt_fmu_news *news) {
  memset(news, 0, sizeof *news);
  if (!is_in(fmu, call, AT_EVENT)) return FMU_ERROR;
  news->nominals_changed = fmu->now.retune_due && !fmu->steps_itself;
  if (om2rt_fmu_close_event(fmu) != FMU_OK) return FMU_ERROR;
  const om2rt_sim_progress *now = &fmu->sim->now;
  news->ended = now->phase == OM2RT_ENDED;
  news->states_changed = fmu->now.states_jumped && !fmu->steps_itself;
  news->has_next_event = isfinite(now->next_event);
  news->next_event = news->has_next_event ? now->next_event : 0;
  fmu->now.states_jumped = false;
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_leave_event(om2rt_fmu *fmu, const char *call, om2rt_fmu_mode mode) {
  if (!is_in(fmu, call, AT_EVENT | mode)) return FMU_ERROR;
  if (fmu->steps_itself != (mode == STEPPING)) return om2rt_fmu_refuse_mode(fmu, call, true);
  if (fmu->now.mode == AT_EVENT && om2rt_fmu_close_event(fmu) != FMU_OK) return FMU_ERROR;
  fmu->now.mode = mode;
  return FMU_OK;
}
