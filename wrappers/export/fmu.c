/* The life of an FMU's instance: its memory, its start and its end. */
#include "export/fmu.h"

#include <stdlib.h>

static const om2rt_fmu_table *const table = &om2rt_fmu_contents;

static char *copy_of(const char *text) {
  char *copy = malloc(strlen(text) + 1);
  return copy ? strcpy(copy, text) : NULL;
}

static om2rt_settings settings_of(const om2rt_fmu *fmu) {
  om2rt_settings settings = om2rt_default_settings(om2rt_module(), fmu->solver, table->step);
  settings.start = fmu->now.start;
  settings.tolerance = fmu->now.tolerance;
  return settings;
}

static void begin_anew(om2rt_fmu *fmu) {
  memset(&fmu->now, 0, sizeof fmu->now);
  fmu->now.mode = INSTANTIATED;
  fmu->now.stop = INFINITY;
  fmu->now.tolerance = table->tolerance;
  fmu->on_trial = false;
}

static bool allocate(om2rt_fmu *fmu) {
  const om2rt_settings settings = settings_of(fmu);
  const size_t size = om2rt_instance_size(&settings), count = table->given_count;
  if (size == SIZE_MAX || !(fmu->block = malloc(size))) return false;
  if (!(fmu->sim = om2rt_instance_create(fmu->block, &settings))) return false;
  fmu->snapshot_size = om2rt_instance_snapshot_size(fmu->sim);
  fmu->before_trial = malloc(fmu->snapshot_size);
  fmu->writes = malloc((count + 1) * sizeof *fmu->writes);
  fmu->givens_size = count * (sizeof *fmu->values + sizeof *fmu->is_set) +
                     table->text_count * settings.model->string_size;
  if (!(fmu->values = calloc(fmu->givens_size + 1, 1))) return false;
  fmu->is_set = (bool *)(fmu->values + count);
  fmu->texts = (char *)(fmu->is_set + count);
  return fmu->before_trial && fmu->writes;
}

om2rt_fmu *om2rt_fmu_create(om2rt_fmu draft, const char *name, const char *token,
                            const char *resources) {
  const char *problem = NULL;
  if (!name || !*name)
    problem = "An instance needs a name.";
  else if (!token || strcmp(token, table->token))
    problem =
        "The binary and modelDescription.xml are from different exports. Unpack the FMU again.";
  else if (table->is_protected && !draft.steps_itself)
    problem = "This FMU is for co-simulation only.";
  else if (!(draft.solver = draft.steps_itself ? table->solver() : &om2rt_euler))
    problem = "The solver cannot be loaded. Keep all files of the binary's folder together.";

  om2rt_fmu *fmu = problem ? NULL : malloc(sizeof *fmu);
  if (fmu) {
    *fmu = draft;
    fmu->warns = true;
    fmu->name = copy_of(name);
    fmu->resources = resources ? copy_of(resources) : NULL;
    begin_anew(fmu);
    if (fmu->name && (fmu->resources || !resources) && allocate(fmu)) return fmu;
    om2rt_fmu_free(fmu);
  }
  draft.name = (char *)(name ? name : "");
  om2rt_fmu_refuse(&draft, "%s", problem ? problem : "There is not enough memory.");
  return NULL;
}

void om2rt_fmu_free(om2rt_fmu *fmu) {
  if (!fmu) return;
  if (fmu->sim) om2rt_instance_destroy(fmu->sim);
  if (table->use_resources) table->use_resources(NULL);
  free(fmu->block);
  free(fmu->before_trial);
  free(fmu->values);
  free(fmu->writes);
  free(fmu->name);
  free(fmu->resources);
  free(fmu);
}

om2rt_fmu_status om2rt_fmu_reset(om2rt_fmu *fmu) {
  if (!fmu) return FMU_ERROR;
  om2rt_instance_destroy(fmu->sim);
  memset(fmu->values, 0, fmu->givens_size);
  begin_anew(fmu);
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_plan(om2rt_fmu *fmu, const char *call, bool has_tolerance,
                                double tolerance, double start, bool has_stop, double stop) {
  if (!is_in(fmu, call, INSTANTIATED)) return FMU_ERROR;
  om2rt_settings settings = settings_of(fmu);
  settings.start = start;
  /* Some importers say that there is a tolerance, and give zero. */
  settings.tolerance = has_tolerance && tolerance != 0 ? tolerance : table->tolerance;
  const char *problem = om2rt_check_settings(&settings);
  if (!problem && has_stop && !(stop >= start)) problem = "the stop time is before the start time";
  if (problem) return om2rt_fmu_refuse(fmu, "%s is refused: %s.", call, problem);
  fmu->now.start = start;
  fmu->now.stop = has_stop ? stop : INFINITY;
  fmu->now.tolerance = settings.tolerance;
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_start(om2rt_fmu *fmu) {
  size_t count = 0;
  for (size_t i = 0; i < table->given_count; i++) {
    const om2rt_fmu_given *given = &table->givens[i];
    /* An input has the start value that the description says, even if a parameter gave that. */
    if (!fmu->is_set[i] && given->standard.place.is_parameter) continue;
    om2rt_write *write = &fmu->writes[count++];
    *write = given->standard;
    if (!fmu->is_set[i]) continue;
    write->value = fmu->values[i];
    if (write->place.type == OM2RT_STRING)
      write->value.string = fmu->texts + given->text * om2rt_module()->string_size;
  }

  const om2rt_settings settings = settings_of(fmu);
  om2rt_instance_destroy(fmu->sim);
  if (!om2rt_instance_create(fmu->block, &settings)) {
    fmu->now.mode = BROKEN;
    return om2rt_fmu_refuse(fmu, "There is not enough memory.");
  }
  om2rt_fmu_find_files(fmu);
  const om2rt_status status = om2rt_instance_start(fmu->sim, fmu->writes, count);
  forget_results(fmu);
  fmu->now.started = status != OM2RT_FAILED;
  fmu->now.latest_event = fmu->now.start;
  /* Other values may still mend it. */
  const om2rt_fmu_mode mode = fmu->now.mode;
  const om2rt_fmu_status result = om2rt_fmu_conclude(fmu, status);
  fmu->now.mode = mode;
  return result;
}

om2rt_fmu_status om2rt_fmu_exit_initialisation(om2rt_fmu *fmu, const char *call) {
  if (!is_in(fmu, call, INITIALISING)) return FMU_ERROR;
  if (!fmu->now.started && om2rt_fmu_start(fmu) != FMU_OK) {
    fmu->now.mode = BROKEN;
    return FMU_ERROR;
  }
  fmu->now.mode = fmu->steps_itself && !fmu->uses_event_mode ? STEPPING : AT_EVENT;
  fmu->now.states_jumped = !fmu->steps_itself;
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_terminate(om2rt_fmu *fmu, const char *call) {
  /* Importers also call it to clean up after an error. */
  if (!is_in(fmu, call, UNDER_WAY | BROKEN | TERMINATED)) return FMU_ERROR;
  if (!(fmu->now.mode & UNDER_WAY)) return FMU_OK;
  om2rt_instance *sim = fmu->sim;
  if (om2rt_fmu_close_event(fmu) != FMU_OK) return FMU_ERROR;
  fmu->now.mode = TERMINATED;
  if (sim->now.phase != OM2RT_RUNNING) return FMU_OK;
  forget_results(fmu);
  const om2rt_status status = sim->model.event(sim->work, sim->now.t, sim->x, OM2RT_EVENT_TERMINAL);
  return om2rt_fmu_conclude(fmu, om2rt_sim_take_status(sim, status));
}
