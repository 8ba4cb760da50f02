/* Directional derivatives, by central differences. They change no later result. */
#include <stdlib.h>

#include "export/fmu.h"

typedef struct job {
  om2rt_fmu *fmu;
  om2rt_fmu_list unknowns, knowns;
  const double *seed;
  double *centre; /* of the knowns */
  bool tunes;
} job;

static const char *objection(const om2rt_fmu *fmu, const om2rt_fmu_row *row) {
  if (row->source == FROM_TIME || row->role >= AS_TUNABLE) return NULL;
  if (fmu->now.mode == INITIALISING) return row->role == AS_START ? NULL : "no start value";
  return row->source == OM2RT_STAGE_STATE ? NULL : "no state";
}

static om2rt_fmu_status move_start(const job *j, double h) {
  om2rt_fmu *fmu = j->fmu;
  size_t i = 0;
  FOR_ROWS(row, j->knowns.references, j->knowns.count) {
    const double value = j->centre[i] + h * j->seed[i];
    i++;
    if (row->source == FROM_TIME) {
      fmu->now.start = value;
    } else {
      fmu->values[row->given].real = value;
      fmu->is_set[row->given] = true;
    }
  }
  return om2rt_fmu_start(fmu);
}

static om2rt_fmu_status move_point(const job *j, double h) {
  om2rt_instance *sim = j->fmu->sim;
  size_t i = 0;
  FOR_ROWS(row, j->knowns.references, j->knowns.count) {
    om2rt_write write = {om2rt_fmu_place(row), {j->centre[i] + h * j->seed[i]}};
    i++;
    if (row->source == FROM_TIME)
      sim->now.time = sim->now.t = write.value.real;
    else
      om2rt_sim_store(sim, &write);
  }
  forget_results(j->fmu);
  return j->tunes && sim->model.retune(sim->work) != OM2RT_OK ? FMU_ERROR : FMU_OK;
}

static bool values_at(const job *j, double h, double *values) {
  om2rt_fmu *fmu = j->fmu;
  if ((fmu->now.mode == INITIALISING ? move_start : move_point)(j, h) != FMU_OK) return false;
  FOR_ROWS(row, j->unknowns.references, j->unknowns.count) {
    om2rt_value value;
    if (om2rt_fmu_read(fmu, row, &value) != FMU_OK) return false;
    *values++ = value.real;
  }
  return true;
}

/* No known moves by more than a small share of its own size. Zero if none moves. */
static double step_for(job *j) {
  double steepest = 0;
  size_t i = 0;
  FOR_ROWS(row, j->knowns.references, j->knowns.count) {
    om2rt_value value = {0};
    om2rt_fmu_read(j->fmu, row, &value);
    double least = row->role == AS_TUNABLE && value.real != 0 ? 0 : 1;
    if (row->source == OM2RT_STAGE_STATE) least = j->fmu->sim->problem.nominal[row->offset];
    steepest = greater(steepest, fabs(j->seed[i]) / greater(fabs(value.real), least));
    j->tunes |= row->role == AS_TUNABLE;
    j->centre[i++] = value.real;
  }
  return steepest > 0 ? cbrt(DBL_EPSILON) / steepest : 0;
}

static size_t scalars_in(om2rt_fmu_list list) {
  size_t count = 0;
  FOR_ROWS(row, list.references, list.count) count++;
  return count;
}

/* At the edge of the model's domain the difference is one-sided. */
static bool take_difference(job *j, double *above, double *below, size_t count) {
  double high = step_for(j), low = -high;
  if (!values_at(j, high, above) && !values_at(j, high = 0, above)) return false;
  if (!values_at(j, low, below) && (high == 0 || !values_at(j, low = 0, below))) return false;
  for (size_t i = 0; i < count; i++)
    above[i] = high > low ? (above[i] - below[i]) / (high - low) : 0;
  return true;
}

om2rt_fmu_status om2rt_fmu_differentiate(om2rt_fmu *fmu, const char *call, om2rt_fmu_list unknowns,
                                         om2rt_fmu_list knowns, const double *seed,
                                         double *sensitivity) {
  if (om2rt_fmu_contents.is_protected) return om2rt_fmu_unsupported(fmu, call);
  if (!is_in(fmu, call, INITIALISING | UNDER_WAY | TERMINATED) ||
      om2rt_fmu_check(fmu, call, IN_DOUBLES, unknowns.references, unknowns.count, unknowns.size) ||
      om2rt_fmu_check(fmu, call, IN_DOUBLES, knowns.references, knowns.count, knowns.size))
    return FMU_ERROR;
  FOR_ROWS(row, knowns.references, knowns.count) {
    const char *problem = objection(fmu, row);
    if (problem)
      return om2rt_fmu_refuse(fmu, "%s: value reference %lu is %s, input or tunable parameter.",
                              call, (unsigned long)knowns.references[at_], problem);
  }
  if (om2rt_fmu_catch_up(fmu) != FMU_OK) return FMU_ERROR;

  const size_t rows = scalars_in(unknowns), columns = scalars_in(knowns);
  double *below = malloc((rows + columns) * sizeof *below + fmu->snapshot_size + fmu->givens_size);
  if (!below) return om2rt_fmu_refuse(fmu, "There is not enough memory.");
  job j = {fmu, unknowns, knowns, seed, below + rows, false};
  char *snapshot = (char *)(j.centre + columns), *givens = snapshot + fmu->snapshot_size;
  om2rt_instance *sim = fmu->sim;
  const om2rt_fmu before = *fmu;
  const om2rt_sim_progress progress = sim->now;
  const uint32_t notes = sim->report.note_count;
  const bool starts = fmu->now.mode == INITIALISING;
  if (starts) memcpy(givens, fmu->values, fmu->givens_size);
  memcpy(snapshot, sim->context, sim->model.context_size);
  copy_states(sim, sim->x_before, sim->x);

  fmu->callback = NULL; /* What the model says of a point beside its path is no news. */
  om2rt_fmu_find_files(fmu);
  const bool done = take_difference(&j, sensitivity, below, rows);

  *fmu = before;
  if (starts) {
    memcpy(fmu->values, givens, fmu->givens_size);
    fmu->now.started = false;
  } else {
    const bool tuned = sim->now.tuning != progress.tuning;
    sim->now = progress;
    copy_states(sim, sim->x, sim->x_before);
    om2rt_sim_adopt_context(sim, snapshot, tuned);
    sim->report.note_count = notes;
  }
  forget_results(fmu);
  free(below);
  return done ? FMU_OK : om2rt_fmu_without_value(fmu, sim->report.message);
}
