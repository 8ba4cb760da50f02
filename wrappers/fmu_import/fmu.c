/* The life of an FMU's instance, and the requests that it takes. */
#include <time.h>
#include <unistd.h>

#include "fmu_impl.h"

fmu *fmu_new(const fmu_table *table) {
  const fmu_head *head = &table->head;
  fmu *f = calloc(1, sizeof *f);
  if (!f) return NULL;
  f->table = table;
  f->version = head->version, f->flags = head->flags;
  f->state_count = head->state_count, f->indicator_count = head->indicator_count;
  f->now.next_event = INFINITY;

  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  f->identity = ((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) ^
                (uint64_t)getpid() << 40 ^ (uintptr_t)f;

  f->passed = calloc(head->offset[FMU_FIXED] + 1, 1);
  f->sides = calloc(f->indicator_count + 1, 1);
  f->x = calloc(f->state_count + 1, sizeof *f->x);
  f->z = calloc(f->indicator_count + 1, sizeof *f->z);
  f->scratch = calloc(fmu_scratch_size(table) + 1, 1);
  if (f->passed && f->sides && f->x && f->z && f->scratch) return f;
  fmu_free(f);
  return NULL;
}

void fmu_free(fmu *f) {
  om2rt_report unheard = {0};
  f->report = &unheard;
  fmu_take_turn(f);
  fmu_free_states(f);
  if (f->initialised && f->worst < FMI_ERROR) fmu_command(f, FMI_TERMINATE);
  if (f->instance && f->worst < FMI_FATAL)
    ((void (*)(void *))f->library.functions[FMI_FREE_INSTANCE])(f->instance);
  fmi_close(&f->library, f->table);
  fmu_end_turn(f);
  free(f->resources);
  free(f->passed);
  free(f->sides);
  free(f->x);
  free(f->z);
  free(f->scratch);
  free(f);
}

static bool for_groups(fmu *f, fmu_group first, fmu_group last, bool (*act)(fmu *, fmu_group)) {
  for (fmu_group group = first; group <= last; group++)
    if (!act(f, group)) return false;
  return true;
}

static bool configure(fmu *f) {
  return !fmu_is_any_given(f, FMU_STRUCTURAL) ||
         (fmu_command(f, FMI_ENTER_CONFIGURATION) && fmu_pass_given(f, FMU_STRUCTURAL) &&
          fmu_command(f, FMI_EXIT_CONFIGURATION));
}

static bool initialise(fmu *f, const fmu_request *request, double *x) {
  /* Set what was given, each in the mode that allows it. */
  f->now.start = f->now.time = request->t;
  f->initialised =
      for_groups(f, FMU_CONTINUOUS_INPUTS, FMU_START_VALUES, fmu_check_values) &&
      fmu_instantiate(f) && configure(f) && for_groups(f, FMU_TUNABLE, FMU_FIXED, fmu_pass_given) &&
      fmu_pass_given(f, FMU_START_VALUES) && fmu_enter_initialisation(f, request->tolerance) &&
      for_groups(f, FMU_CONTINUOUS_INPUTS, FMU_DISCRETE_INPUTS, fmu_pass_given) &&
      fmu_command(f, FMI_EXIT_INITIALISATION);
  if (!f->initialised ||
      !(f->flags & FMU_COSIMULATION ? fmu_begin_cosimulation(f) : fmu_begin_exchange(f, x)))
    return false;

  /* Learn what the FMU has chosen for the rest. */
  if (!for_groups(f, FMU_CONTINUOUS_INPUTS, FMU_STRUCTURAL, fmu_fetch)) return false;
  memcpy(f->passed, f->context, f->table->head.offset[FMU_FIXED]);
  return fmu_fetch(f, FMU_CALCULATED);
}

static bool handle_event(fmu *f, const fmu_request *request, double *x) {
  const bool tuned = request->retuned && fmu_has_changed(f, FMU_TUNABLE);
  if (fmu_has_changed(f, FMU_DISCRETE_INPUTS) && !fmu_check_values(f, FMU_DISCRETE_INPUTS))
    return false;
  if (tuned && !fmu_check_values(f, FMU_TUNABLE)) return false;
  const bool is_due = f->now.event_pending || f->now.next_event <= request->t;
  if (!(f->flags & FMU_COSIMULATION ? fmu_cosimulation_event(f, is_due, tuned)
                                    : fmu_exchange_event(f, request->t, x, tuned)))
    return false;
  /* An FMU in co-simulation may lag behind, and then tells of the event when it gets there. */
  if (f->now.next_event <= request->t) f->now.next_event = INFINITY;
  return !tuned || fmu_fetch(f, FMU_CALCULATED);
}

static bool get_variables(fmu *f, const fmu_request *request, const double *x) {
  return (f->flags & FMU_COSIMULATION ? fmu_cosimulation_event(f, false, false)
                                      : fmu_move_for_reading(f, request->t, x)) &&
         fmu_fetch(f, FMU_OUTPUTS) &&
         (request->verb == FMU_GET_OUTPUTS || fmu_fetch(f, FMU_OTHERS));
}

static bool carry_out(fmu *f, fmu_request *request, const fmu_blocks *blocks) {
  const fmu_verb verb = request->verb;
  if (verb == FMU_MEASURE) request->size = fmu_measure(f);
  if (verb == FMU_SAVE) fmu_save(f, blocks->state, request->size);
  if (verb == FMU_MEASURE || verb == FMU_SAVE) return true;
  if (f->worst >= (verb == FMU_RESTORE ? FMI_FATAL : FMI_ERROR))
    return fmu_fail(f, "%s", f->failure);
  switch (verb) {
  case FMU_INITIALIZE:
    return initialise(f, request, blocks->x);
  case FMU_EVALUATE:
    return fmu_evaluate(f, request, blocks);
  case FMU_ACCEPT:
    return fmu_accept(f, request->t, blocks->x);
  case FMU_EVENT:
    return handle_event(f, request, blocks->x);
  case FMU_STEP:
    return fmu_step(f, request->step, &request->t);
  case FMU_RESTORE:
    return fmu_restore(f, blocks->state, request->size);
  default:
    return get_variables(f, request, blocks->x);
  }
}

void fmu_serve(fmu *f, fmu_request *request, const fmu_blocks *blocks) {
  f->context = blocks->context, f->report = blocks->report;
  fmu_take_turn(f);
  request->status = carry_out(f, request, blocks) ? OM2RT_OK : OM2RT_FAILED;
  fmu_end_turn(f);
  request->event_due = f->now.event_pending || f->now.ending;
  request->next_event = f->now.next_event;
  if (f->said[0]) {
    fmu_note(f, true, f->said);
    f->said[0] = 0;
  }
  if (f->now.ending && request->status == OM2RT_OK &&
      (request->verb == FMU_INITIALIZE || request->verb == FMU_EVENT)) {
    if (f->farewell[0])
      fmu_fail(f, "%s", f->farewell);
    else
      fmu_fail(f, "The FMU %.100s asks to stop.", f->table->name);
    request->status = OM2RT_TERMINATED;
  }
}
