/* Reading and writing variables. */
#include "instance_impl.h"

static char *address_of(const om2rt_instance *sim, const om2rt_place *place) {
  return place->stage == OM2RT_STAGE_STATE ? (char *)(sim->x + place->offset)
                                           : sim->context + place->offset;
}

/* Turns an alias's value into its target's, or back. */
static om2rt_value signed_value(const om2rt_place *place, om2rt_value value) {
  if (!place->negated) return value;
  if (place->type == OM2RT_REAL) value.real = -value.real;
  if (place->type == OM2RT_INTEGER) value.integer = (om2rt_integer)(0 - (uint64_t)value.integer);
  if (place->type == OM2RT_BOOLEAN) value.boolean = !value.boolean;
  return value;
}

/* The bytes that stand for a value in the context. */
static const void *bytes_of(om2rt_type type, const om2rt_value *value, size_t *size) {
  if (type == OM2RT_STRING) {
    *size = strlen(value->string) + 1;
    return value->string;
  }
  *size = type == OM2RT_BOOLEAN ? sizeof value->boolean : sizeof value->real;
  return value;
}

void om2rt_sim_store(om2rt_instance *sim, const om2rt_write *write) {
  const om2rt_place *place = &write->place;
  om2rt_value value = signed_value(place, write->value);
  size_t size;
  const void *bytes = bytes_of(place->type, &value, &size);
  memcpy(address_of(sim, place), bytes, size);
  if (place->is_parameter) {
    sim->now.tuning = om2rt_sim_hash(sim->now.tuning, &place->offset, sizeof place->offset);
    sim->now.tuning = om2rt_sim_hash(sim->now.tuning, bytes, size);
  }
}

static bool changes(const om2rt_instance *sim, const om2rt_write *write) {
  om2rt_value value = signed_value(&write->place, write->value);
  size_t size;
  const void *bytes = bytes_of(write->place.type, &value, &size);
  return memcmp(address_of(sim, &write->place), bytes, size) != 0;
}

om2rt_status om2rt_sim_compute(om2rt_instance *sim, om2rt_stage stage, double t, const double *x) {
  sim->stored = OM2RT_STAGE_STATE;
  drive_inputs(sim, t);
  if (stage == OM2RT_STAGE_OUTPUTS) return sim->model.outputs(sim->work, t, x);
  if (stage == OM2RT_STAGE_VARIABLES) return sim->model.variables(sim->work, t, x);
  return OM2RT_OK;
}

om2rt_status om2rt_instance_compute(om2rt_instance *sim, om2rt_stage stage) {
  if (sim->now.phase == OM2RT_UNSTARTED) return om2rt_sim_refuse_stopped(sim);
  if (stage <= sim->stored) return OM2RT_OK;
  if (om2rt_sim_compute(sim, stage, sim->now.t, sim->x) != OM2RT_OK)
    return om2rt_sim_refuse(sim, "%s", sim->report.message);
  sim->stored = stage;
  return OM2RT_OK;
}

om2rt_status om2rt_instance_read(om2rt_instance *sim, const om2rt_place *place,
                                 om2rt_value *value) {
  if (om2rt_instance_compute(sim, place->stage) != OM2RT_OK) return OM2RT_FAILED;
  const char *address = address_of(sim, place);
  if (place->type == OM2RT_STRING)
    value->string = address;
  else if (place->type == OM2RT_BOOLEAN)
    memcpy(&value->boolean, address, sizeof value->boolean);
  else
    memcpy(value, address, sizeof value->real);
  *value = signed_value(place, *value);
  return OM2RT_OK;
}

/* External objects lie outside the context, so they follow other parameters only through
 * `retune`. That may disturb the context, which is therefore copied once more. */
om2rt_status om2rt_sim_adopt_context(om2rt_instance *sim, const void *context, bool retune) {
  om2rt_status status = OM2RT_OK;
  memcpy(sim->context, context, sim->model.context_size);
  if (retune) {
    status = sim->model.retune(sim->work);
    memcpy(sim->context, context, sim->model.context_size);
  }
  sim->stored = OM2RT_STAGE_STATE;
  sim->calm_until = -INFINITY;
  om2rt_sim_seek_rows(sim, sim->now.rows_passed);
  return om2rt_sim_take_status(sim, status);
}

static om2rt_status write_with_event(om2rt_instance *sim, const om2rt_write *values, size_t count) {
  const om2rt_sim_progress before = sim->now;
  memcpy(sim->context_before, sim->context, sim->model.context_size);
  copy_states(sim, sim->x_before, sim->x);

  for (size_t i = 0; i < count; i++)
    if (changes(sim, &values[i])) om2rt_sim_store(sim, &values[i]);
  mark_written(sim);
  const bool tuned = sim->now.tuning != before.tuning;
  om2rt_status status = tuned ? om2rt_sim_take_status(sim, sim->model.retune(sim->work)) : OM2RT_OK;
  if (status == OM2RT_OK) status = om2rt_sim_settle(sim, sim->now.time, true);
  if (status != OM2RT_FAILED) return status;

  sim->now = before;
  copy_states(sim, sim->x, sim->x_before);
  om2rt_sim_adopt_context(sim, sim->context_before, tuned);
  return OM2RT_FAILED;
}

static bool is_real_input(const om2rt_place *place) {
  return place->type == OM2RT_REAL && place->stage == OM2RT_STAGE_HELD && !place->is_parameter;
}

static OM2RT_SIM_APART om2rt_status check_and_write(om2rt_instance *sim, const om2rt_write *values,
                                                    size_t count) {
  if (sim->now.phase != OM2RT_RUNNING) return om2rt_sim_refuse_stopped(sim);
  bool changed = false, needs_event = sim->model.inputs_need_event;
  for (size_t i = 0; i < count; i++) {
    const om2rt_place *place = &values[i].place;
    if (place->type == OM2RT_REAL && !isfinite(values[i].value.real))
      return om2rt_sim_refuse(sim, "A value that is not finite cannot be written.");
    if (place->type == OM2RT_STRING && strlen(values[i].value.string) >= sim->model.string_size)
      return om2rt_sim_refuse(sim, "A string must be shorter than %zu bytes.",
                              sim->model.string_size);
    if (!changes(sim, &values[i])) continue;
    changed = true;
    needs_event |= !is_real_input(place);
  }
  if (!changed) return OM2RT_OK;
  if (needs_event) return write_with_event(sim, values, count);
  for (size_t i = 0; i < count; i++) om2rt_sim_store(sim, &values[i]);
  mark_written(sim);
  return OM2RT_OK;
}

om2rt_status om2rt_instance_write(om2rt_instance *sim, const om2rt_write *values, size_t count) {
  if (count != 1 || sim->now.phase != OM2RT_RUNNING || sim->model.inputs_need_event ||
      !is_real_input(&values->place) || !isfinite(values->value.real))
    return check_and_write(sim, values, count);

  /* The hot path: one real input. */
  const double value = signed_value(&values->place, values->value).real;
  char *address = sim->context + values->place.offset;
  if (memcmp(address, &value, sizeof value) == 0) return OM2RT_OK;
  memcpy(address, &value, sizeof value);
  mark_written(sim);
  return OM2RT_OK;
}
