/* Getting and setting an FMU's variables. */
#include "export/fmu.h"

static const om2rt_fmu_table *const table = &om2rt_fmu_contents;

static int type_in(om2rt_fmu_format format) {
  static const int types[] = {
      OM2RT_REAL, OM2RT_INTEGER, OM2RT_INTEGER, OM2RT_BOOLEAN, OM2RT_BOOLEAN, OM2RT_STRING, -1};
  return types[format];
}

om2rt_fmu_status om2rt_fmu_check(om2rt_fmu *fmu, const char *call, om2rt_fmu_format format,
                                 const uint32_t *references, size_t count, size_t size) {
  size_t scalars = 0;
  if (!fmu) return FMU_ERROR;
  if (count && !references) return om2rt_fmu_refuse(fmu, "%s was given NULL.", call);
  for (size_t i = 0; i < count; i++) {
    const uint32_t reference = references[i];
    if (reference >= table->reference_count || first_row(reference)->type != type_in(format))
      return om2rt_fmu_refuse(fmu, "%s: no variable of this type has the value reference %lu.",
                              call, (unsigned long)reference);
    scalars += (size_t)(first_row(reference + 1) - first_row(reference));
  }
  if (size == FMU_ANY_COUNT || size == scalars) return FMU_OK;
  return om2rt_fmu_refuse(fmu, "%s: the variables have %lu values, not %lu.", call,
                          (unsigned long)scalars, (unsigned long)size);
}

om2rt_place om2rt_fmu_place(const om2rt_fmu_row *row) {
  const om2rt_place place = {row->offset, (om2rt_type)row->type, (om2rt_stage)row->source,
                             row->negated, row->role == AS_TUNABLE};
  return place;
}

static char *text_of(const om2rt_fmu *fmu, const om2rt_fmu_row *row) {
  return fmu->texts + table->givens[row->given].text * fmu->sim->model.string_size;
}

/* Getting */

static om2rt_value given_value(const om2rt_fmu *fmu, const om2rt_fmu_row *row) {
  if (!fmu->is_set[row->given]) return table->givens[row->given].standard.value;
  om2rt_value value = fmu->values[row->given];
  if (row->type == OM2RT_STRING) value.string = text_of(fmu, row);
  return value;
}

om2rt_fmu_status om2rt_fmu_read(om2rt_fmu *fmu, const om2rt_fmu_row *row, om2rt_value *value) {
  om2rt_instance *sim = fmu->sim;
  om2rt_fmu_status status = FMU_OK;
  if (row->source == FROM_TIME) {
    value->real = sim->now.time;
  } else if (row->source == FROM_INDICATORS) {
    if (!fmu->has_indicators) status = om2rt_fmu_evaluate_indicators(fmu);
    value->real = shown_indicator((fmu->steps_itself ? sim->g_probe : sim->g)[row->offset]);
  } else if (row->source == FROM_DERIVATIVES && !fmu->steps_itself) {
    if (!fmu->has_derivatives) status = om2rt_fmu_evaluate(fmu);
    value->real = sim->dx[row->given];
  } else {
    /* In co-simulation a derivative is read as any variable is, which changes no later result. */
    om2rt_place place = om2rt_fmu_place(row);
    if (row->source == FROM_DERIVATIVES) place.stage = OM2RT_STAGE_VARIABLES;
    if (om2rt_instance_read(sim, &place, value) != OM2RT_OK)
      return om2rt_fmu_without_value(fmu, sim->message);
  }
  return status;
}

static om2rt_fmu_status find(om2rt_fmu *fmu, const char *call, const om2rt_fmu_row *row,
                             om2rt_value *value) {
  const om2rt_fmu_mode mode = fmu->now.mode;
  if ((mode == INSTANTIATED && row->role != AS_RESULT) ||
      (mode == INITIALISING && row->role > AS_START)) {
    *value = given_value(fmu, row);
    return FMU_OK;
  }
  if (mode == INSTANTIATED) return om2rt_fmu_refuse_mode(fmu, call, false);
  /* What was set is known without the event that it causes. */
  if (row->role <= AS_START || mode == BROKEN) {
    const om2rt_fmu_status status = om2rt_fmu_catch_up(fmu);
    if (status != FMU_OK) return status;
  }
  return om2rt_fmu_read(fmu, row, value);
}

om2rt_fmu_status om2rt_fmu_get(om2rt_fmu *fmu, const char *call, om2rt_fmu_format format,
                               const uint32_t *references, size_t count, void *values,
                               size_t size) {
  if (om2rt_fmu_check(fmu, call, format, references, count, size) != FMU_OK) return FMU_ERROR;
  if (count && !values) return om2rt_fmu_refuse(fmu, "%s was given NULL.", call);
  size_t i = 0;
  FOR_ROWS(row, references, count) {
    om2rt_value value = {0};
    const om2rt_fmu_status status = find(fmu, call, row, &value);
    if (status != FMU_OK) return status;
    if (format == IN_INT32S && (value.integer < INT32_MIN || value.integer > INT32_MAX))
      return om2rt_fmu_refuse(fmu, "%s: the value %.0f of value reference %lu needs over 32 bits.",
                              call, (double)value.integer, (unsigned long)references[at_]);
    switch (format) {
    case IN_DOUBLES:
      ((double *)values)[i++] = value.real;
      break;
    case IN_INT32S:
      ((int32_t *)values)[i++] = (int32_t)value.integer;
      break;
    case IN_INT64S:
      ((int64_t *)values)[i++] = value.integer;
      break;
    case IN_INT_BOOLEANS:
      ((int *)values)[i++] = value.boolean != 0;
      break;
    case IN_BOOLS:
      ((bool *)values)[i++] = value.boolean != 0;
      break;
    default:
      ((const char **)values)[i++] = value.string;
    }
  }
  return fmu->sim->report.note_count ? om2rt_fmu_conclude(fmu, OM2RT_OK) : FMU_OK;
}

/* Setting */

static om2rt_value value_at(om2rt_fmu_format format, const void *values, size_t i) {
  om2rt_value value = {0};
  switch (format) {
  case IN_DOUBLES:
    value.real = ((const double *)values)[i];
    break;
  case IN_INT32S:
    value.integer = ((const int32_t *)values)[i];
    break;
  case IN_INT64S:
    value.integer = ((const int64_t *)values)[i];
    break;
  case IN_INT_BOOLEANS:
    value.boolean = ((const int *)values)[i] != 0;
    break;
  case IN_BOOLS:
    value.boolean = ((const bool *)values)[i];
    break;
  default:
    value.string = ((const char *const *)values)[i];
  }
  return value;
}

static bool holds(const om2rt_fmu *fmu, const om2rt_fmu_row *row, om2rt_value value) {
  const char *held = fmu->sim->context + row->offset;
  if (row->type == OM2RT_STRING) return !strcmp(held, value.string);
  return !memcmp(held, &value,
                 row->type == OM2RT_BOOLEAN ? sizeof value.boolean : sizeof value.real);
}

static const char *objection(const om2rt_fmu *fmu, const om2rt_fmu_row *row, om2rt_value value) {
  const om2rt_fmu_mode mode = fmu->now.mode;
  const bool is_state = row->source == OM2RT_STAGE_STATE && !fmu->steps_itself;
  if (row->type == OM2RT_REAL && !isfinite(value.real)) return "the value is not finite";
  if (row->type == OM2RT_STRING &&
      (!value.string || strlen(value.string) >= fmu->sim->model.string_size))
    return "the string is NULL or too long";
  if (is_state && mode & UNDER_WAY) return NULL;
  if (row->role == AS_RESULT) return "the model computes it";
  if (row->role == AS_START && mode & UNDER_WAY) return "it is fixed once initialisation is over";
  const uint32_t literals = table->givens[row->given].literals;
  if (literals && (value.integer < 1 || value.integer > literals))
    return "its enumeration has no such value";
  if (mode == CONTINUOUS && row->role != AS_INPUT && !holds(fmu, row, value))
    return "it changes only in event mode";
  return NULL;
}

static void give(om2rt_fmu *fmu, const om2rt_fmu_row *row, om2rt_value value) {
  if (row->type == OM2RT_STRING) {
    memmove(text_of(fmu, row), value.string, strlen(value.string) + 1);
  } else {
    if (fmu->is_set[row->given] && !memcmp(&fmu->values[row->given], &value, sizeof value)) return;
    fmu->values[row->given] = value;
  }
  fmu->is_set[row->given] = true;
  fmu->now.started = false;
}

/* Values that are set one after the other take effect together, when someone needs them to. */
static void write_now(om2rt_fmu *fmu, const om2rt_fmu_row *row, om2rt_value value) {
  om2rt_instance *sim = fmu->sim;
  if (row->source == OM2RT_STAGE_HELD && holds(fmu, row, value)) return;
  om2rt_fmu_undo_trial(fmu);
  const om2rt_write write = {om2rt_fmu_place(row), value};
  om2rt_sim_store(sim, &write);
  mark_written(sim);
  forget_results(fmu);
  fmu->now.retune_due |= row->role == AS_TUNABLE;
  if (fmu->now.mode != CONTINUOUS)
    fmu->now.event_open |= row->role != AS_INPUT || sim->model.inputs_need_event;
}

om2rt_fmu_status om2rt_fmu_set(om2rt_fmu *fmu, const char *call, om2rt_fmu_format format,
                               const uint32_t *references, size_t count, const void *values,
                               size_t size) {
  if (!is_in(fmu, call, INSTANTIATED | INITIALISING | UNDER_WAY) ||
      om2rt_fmu_check(fmu, call, format, references, count, size) != FMU_OK)
    return FMU_ERROR;
  if (count && !values) return om2rt_fmu_refuse(fmu, "%s was given NULL.", call);
  size_t i = 0;
  FOR_ROWS(row, references, count) {
    const char *problem = objection(fmu, row, value_at(format, values, i++));
    if (problem)
      return om2rt_fmu_refuse(fmu, "%s cannot set value reference %lu: %s.", call,
                              (unsigned long)references[at_], problem);
  }
  i = 0;
  FOR_ROWS(row, references, count) {
    (fmu->now.mode & UNDER_WAY ? write_now : give)(fmu, row, value_at(format, values, i++));
  }
  return FMU_OK;
}
