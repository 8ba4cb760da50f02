/* An FMU's saved states: a head, the givens and a snapshot. They hold no pointer. */
#include <stdlib.h>

#include "export/fmu.h"

typedef struct head {
  uint64_t mark; /* of the FMU, the interface and, once serialised, all that follows */
  om2rt_fmu_progress now;
  bool is_held;
} head;

enum { FORMAT = 1 };

static size_t size_of(const om2rt_fmu *fmu) {
  return sizeof(head) + fmu->givens_size + fmu->snapshot_size;
}

static uint64_t mark_of(const om2rt_fmu *fmu) {
  const char *token = om2rt_fmu_contents.token;
  return om2rt_sim_hash(OM2RT_HASH_SEED + 2 * FORMAT + fmu->steps_itself, token, strlen(token));
}

static uint64_t checksum(const om2rt_fmu *fmu, const void *state) {
  return om2rt_sim_hash(mark_of(fmu), (const char *)state + sizeof(uint64_t),
                        size_of(fmu) - sizeof(uint64_t));
}

om2rt_fmu_status om2rt_fmu_save(om2rt_fmu *fmu, void **state) {
  if (!fmu || !state) return om2rt_fmu_refuse(fmu, "There is no place for the state.");
  if (*state && ((head *)*state)->mark != mark_of(fmu))
    return om2rt_fmu_refuse(fmu, "The state to overwrite is not one of this FMU. Pass NULL.");
  if (!*state && !(*state = calloc(size_of(fmu), 1)))
    return om2rt_fmu_refuse(fmu, "There is not enough memory.");
  om2rt_fmu_undo_trial(fmu);
  head *saved = *state;
  saved->mark = mark_of(fmu);
  memcpy(&saved->now, &fmu->now, sizeof fmu->now);
  saved->is_held = fmu->sim->is_held;
  char *rest = memcpy(saved + 1, fmu->values, fmu->givens_size);
  if (fmu->now.started) om2rt_instance_snapshot(fmu->sim, rest + fmu->givens_size);
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_restore(om2rt_fmu *fmu, const void *state) {
  const head *saved = state;
  if (!fmu || !saved || saved->mark != mark_of(fmu))
    return om2rt_fmu_refuse(fmu, "The state is not one of this FMU and interface.");
  om2rt_instance *sim = fmu->sim;
  const char *rest = (const char *)(saved + 1);
  /* External objects lie outside a snapshot, so the same start has to make them. */
  const bool fits = fmu->now.started && saved->now.start == fmu->now.start &&
                    saved->now.tolerance == fmu->now.tolerance &&
                    !memcmp(fmu->values, rest, fmu->givens_size);
  memcpy(fmu->values, rest, fmu->givens_size);
  fmu->now = saved->now;
  fmu->on_trial = false;
  if (!saved->now.started) return FMU_OK;
  if (!fits && om2rt_fmu_start(fmu) != FMU_OK) {
    fmu->now.mode = BROKEN;
    return FMU_ERROR;
  }
  fmu->now = saved->now;
  sim->is_held = saved->is_held;
  om2rt_fmu_find_files(fmu);
  const om2rt_status status =
      om2rt_instance_restore(sim, rest + fmu->givens_size, fmu->snapshot_size);
  forget_results(fmu);
  return om2rt_fmu_conclude(fmu, status);
}

om2rt_fmu_status om2rt_fmu_free_state(void **state) {
  if (state) {
    free(*state);
    *state = NULL;
  }
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_state_size(om2rt_fmu *fmu, const char *call, size_t *size) {
  if (!fmu || om2rt_fmu_contents.is_protected) return om2rt_fmu_unsupported(fmu, call);
  *size = size_of(fmu);
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_serialise(om2rt_fmu *fmu, const char *call, const void *state,
                                     void *bytes, size_t size) {
  size_t needed = 0;
  if (om2rt_fmu_state_size(fmu, call, &needed) != FMU_OK) return FMU_ERROR;
  if (!state || !bytes || size < needed || ((const head *)state)->mark != mark_of(fmu))
    return om2rt_fmu_refuse(fmu, "%s needs a state of this FMU, and %lu bytes.", call,
                            (unsigned long)needed);
  const uint64_t sum = checksum(fmu, state);
  memcpy(bytes, state, needed);
  memcpy(bytes, &sum, sizeof sum);
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_deserialise(om2rt_fmu *fmu, const char *call, const void *bytes,
                                       size_t size, void **state) {
  size_t needed = 0;
  if (om2rt_fmu_state_size(fmu, call, &needed) != FMU_OK) return FMU_ERROR;
  uint64_t sum = 0;
  if (bytes && size >= needed) memcpy(&sum, bytes, sizeof sum);
  if (!state || !bytes || size < needed || sum != checksum(fmu, bytes))
    return om2rt_fmu_refuse(fmu, "%s: the bytes are damaged, or from another FMU or interface.",
                            call);
  head *saved = malloc(needed);
  if (!saved) return om2rt_fmu_refuse(fmu, "There is not enough memory.");
  memcpy(saved, bytes, needed);
  saved->mark = mark_of(fmu);
  *state = saved;
  return FMU_OK;
}
