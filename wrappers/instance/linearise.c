/* The linear part of the model at the current point, for analysis. */
#include "linearise.h"

#include "instance_impl.h"

/* The derivatives with one state moved, or NULL if the model has no value there. */
static const double *nudged(om2rt_instance *sim, size_t state, double value, double *dx) {
  sim->x_probe[state] = value;
  const om2rt_status status = sim->model.derivatives(sim->work, sim->now.t, sim->x_probe, dx);
  sim->x_probe[state] = sim->x[state];
  return status == OM2RT_OK ? dx : NULL;
}

/* A central difference, or a one-sided one at the edge of the model's domain. */
static bool fill_column(om2rt_instance *sim, size_t state, double *matrix) {
  const size_t n = sim->model.state_count;
  const double x = sim->x[state];
  const double h = cbrt(DBL_EPSILON) * greater(fabs(x), sim->problem.nominal[state]);
  double high = x + h, low = x - h;
  const double *above = nudged(sim, state, high, sim->dx1);
  if (!above) above = nudged(sim, state, high = x, sim->dx1);
  const double *below = nudged(sim, state, low, sim->x_before);
  if (!below && high > x) below = nudged(sim, state, low = x, sim->x_before);
  if (!above || !below) return false;
  for (size_t i = 0; i < n; i++) matrix[i * n + state] = (above[i] - below[i]) / (high - low);
  return true;
}

om2rt_status om2rt_instance_jacobian(om2rt_instance *sim, double *matrix) {
  if (sim->now.phase == OM2RT_UNSTARTED) return om2rt_sim_refuse_stopped(sim);

  /* The derivatives move the starting guesses of loops, so the context is put back. */
  drive_inputs(sim, sim->now.t);
  memcpy(sim->context_before, sim->context, sim->model.context_size);
  copy_states(sim, sim->x_probe, sim->x);
  size_t done = 0;
  while (done < sim->model.state_count && fill_column(sim, done, matrix)) done++;
  memcpy(sim->context, sim->context_before, sim->model.context_size);
  return done == sim->model.state_count ? OM2RT_OK
                                        : om2rt_sim_refuse(sim, "%s", sim->report.message);
}

static bool evaluate_at(om2rt_instance *sim, const om2rt_ports *ports, const double *point,
                        om2rt_stage stage, bool tunes, double *answer) {
  const om2rt_model *model = &sim->model;
  const double t = sim->now.t;
  memcpy(sim->context, sim->context_before, model->context_size);
  copy_states(sim, sim->x_probe, point);
  for (size_t i = 0; i < ports->input_count; i++)
    om2rt_sim_store(sim, &(om2rt_write){ports->inputs[i], {.real = point[model->state_count + i]}});
  if (tunes && model->retune(sim->work) != OM2RT_OK) return false;

  if (model->derivatives(sim->work, t, sim->x_probe, sim->dx1) != OM2RT_OK) return false;
  copy_states(sim, answer, sim->dx1);
  if (stage == OM2RT_STAGE_OUTPUTS && model->outputs(sim->work, t, sim->x_probe) != OM2RT_OK)
    return false;
  if (stage == OM2RT_STAGE_VARIABLES && model->variables(sim->work, t, sim->x_probe) != OM2RT_OK)
    return false;
  for (size_t i = 0; i < ports->output_count; i++) {
    const om2rt_place *place = &ports->outputs[i];
    double value;
    if (place->stage == OM2RT_STAGE_STATE)
      value = point[place->offset];
    else
      memcpy(&value, sim->context + place->offset, sizeof value);
    answer[model->state_count + i] = place->negated ? -value : value;
  }
  return true;
}

om2rt_status om2rt_sim_evaluate(om2rt_instance *sim, const om2rt_ports *ports, size_t count,
                                const double *points, double *answers) {
  if (sim->now.phase == OM2RT_UNSTARTED) return om2rt_sim_refuse_stopped(sim);
  const size_t width = sim->model.state_count + ports->input_count;
  const size_t height = sim->model.state_count + ports->output_count;
  bool tunes = false;
  om2rt_stage stage = OM2RT_STAGE_HELD;
  for (size_t i = 0; i < ports->input_count; i++) tunes |= ports->inputs[i].is_parameter;
  for (size_t i = 0; i < ports->output_count; i++)
    if (ports->outputs[i].stage > stage) stage = ports->outputs[i].stage;

  /* Note all that an evaluation can disturb. */
  om2rt_report *report = &sim->report;
  const uint32_t notes = report->note_count, lost = report->notes_lost;
  const uint64_t fallbacks = report->loop_fallbacks, tuning = sim->now.tuning;
  drive_inputs(sim, sim->now.t);
  memcpy(sim->context_before, sim->context, sim->model.context_size);

  for (size_t k = 0; k < count; k++) {
    double *answer = answers + k * height;
    if (evaluate_at(sim, ports, points + k * width, stage, tunes, answer)) continue;
    om2rt_sim_refuse(sim, "%s", report->message);
    for (size_t i = 0; i < height; i++) answer[i] = NAN;
  }

  sim->now.tuning = tuning;
  const om2rt_status status = om2rt_sim_adopt_context(sim, sim->context_before, tunes);
  report->note_count = notes, report->notes_lost = lost, report->loop_fallbacks = fallbacks;
  return status;
}
