/* Setting a model up, solving its initial equations, and reading it. */
#include "support/engine_impl.h"

om2rt_work *om2rt_engine_attach(const om2rt_equations *e, void *workspace, size_t size,
                                void *context, om2rt_report *report) {
  om2rt_work *w = workspace;
  *w = (om2rt_work){.context = context, .report = report, .equations = e, .sites = e->sites};
  w->equation = -1;
  w->random_state = AREA(double, random_state);

  char *next = (char *)workspace + OM2RT_ROUNDED(sizeof *w);
  w->spare = next;
  next += OM2RT_ROUNDED(e->context_size + 8 * e->indicator_count);
  w->object_marks = memset(next, 0, 16 * e->object_count);
  w->objects = (void **)(w->object_marks + e->object_count);
  w->spill = (om2rt_spill *)(w->object_marks + 2 * e->object_count);
  w->loop_scratch = (double *)(w->spill + e->spill_count);
  next += OM2RT_ROUNDED(8 * (2 * e->object_count + e->spill_count + e->scratch_count));
  w->arena = (unsigned char *)next;
  w->arena_size = (size - (size_t)(next - (char *)workspace)) / 16 * 16;

  char *base = memset(context, 0, e->context_size);
  for (size_t i = 0; i < e->real_defaults.count; i++)
    *(om2rt_real *)(base + e->real_defaults.items[i].offset) = e->real_defaults.items[i].value;
  for (size_t i = 0; i < e->integer_defaults.count; i++)
    *(om2rt_integer *)(base + e->integer_defaults.items[i].offset) =
        e->integer_defaults.items[i].value;
  for (size_t i = 0; i < e->boolean_defaults.count; i++)
    *(om2rt_boolean *)(base + e->boolean_defaults.items[i].offset) = 1;
  for (size_t i = 0; i < e->string_defaults.count; i++)
    strcpy(base + e->string_defaults.items[i].offset, e->string_defaults.items[i].value);
  return w;
}

void om2rt_engine_detach(om2rt_work *w) {
  w->next_mark = 0;
  for (size_t i = w->equations->object_count; i-- > 0;) om2rt_keep_object(w, i, NULL);
}

void om2rt_engine_borrow_tables(om2rt_work *w, const om2rt_lender *lender) { w->lender = lender; }

/* Solves the initial equations at one value of lambda, from the values in the context. */
static om2rt_status solve_at(om2rt_work *w, double lambda) {
  const om2rt_equations *e = w->equations;
  const uint32_t notes = w->report->note_count;
  *AREA(double, lambda) = lambda;
  w->ended = OM2RT_OK;
  om2rt_status status =
      run(w, lambda == 0 && e->simplified ? e->simplified : e->initial, OM2RT_INITIAL, NULL);
  /* What the model says on the way is not about the solution. */
  if (lambda < 1 || status != OM2RT_OK) w->report->note_count = notes;
  return status;
}

/* Goes from lambda 0 to 1, in thirds while all is well, and in shorter steps where it is not. */
static om2rt_status follow_homotopy(om2rt_work *w) {
  enum { MOST_STEPS = 400 };
  const size_t size = w->equations->context_size;
  OM2RT_TRY(solve_at(w, 0));
  double lambda = 0, step = 1.0 / 3;
  memcpy(w->spare, w->context, size);
  for (int steps = 0; steps < MOST_STEPS && step > 1e-6; steps++) {
    const double next = lambda + step > 1 - 1e-9 ? 1 : lambda + step;
    if (solve_at(w, next) != OM2RT_OK) {
      memcpy(w->context, w->spare, size);
      step /= 4;
    } else if (next == 1) {
      return OM2RT_OK;
    } else {
      memcpy(w->spare, w->context, size);
      lambda = next;
      step = om2rt_smaller(2 * step, 1.0 / 3);
    }
  }
  return OM2RT_RETRY;
}

/* Whatever can be solved directly after the homotopy has failed is solved from where that ended. */
static om2rt_status solve_initial(om2rt_work *w) {
  const om2rt_equations *e = w->equations;
  if (e->has_homotopy) {
    const size_t size = e->context_size;
    memcpy(w->spare, w->context, size);
    if (follow_homotopy(w) == OM2RT_OK) return OM2RT_OK;
    memcpy(w->context, w->spare, size);
  }
  return solve_at(w, 1);
}

static om2rt_status start(om2rt_work *w, double *x) {
  const om2rt_equations *e = w->equations;
  OM2RT_TRY(run(w, e->bind, OM2RT_INITIAL, NULL));
  if (w->ended == OM2RT_FAILED) return OM2RT_RETRY;
  OM2RT_TRY(run(w, e->seed, OM2RT_INITIAL, NULL));
  OM2RT_TRY(run(w, e->first_histories, OM2RT_INITIAL, NULL));
  om2rt_engine_copy(w, e->all);
  OM2RT_TRY(solve_initial(w));
  if (w->ended == OM2RT_FAILED) return OM2RT_RETRY;
  OM2RT_TRY(run(w, e->consistent, OM2RT_INITIAL, NULL));

  if (e->state_count) memcpy(x, AREA(double, real), e->state_count * sizeof *x);
  OM2RT_TRY(run(w, e->first_guesses, OM2RT_INITIAL, x));
  OM2RT_TRY(run(w, e->first_relations, OM2RT_INITIAL, x));
  OM2RT_TRY(run(w, e->first_survey, OM2RT_INITIAL, x));
  om2rt_select_states(w, x);
  OM2RT_TRY(run(w, e->prepare, OM2RT_INITIAL, x));
  om2rt_engine_copy(w, e->all);
  om2rt_engine_copy(w, e->compared);

  *AREA(om2rt_boolean, initial) = 1;
  OM2RT_TRY(om2rt_engine_iterate(w, x));
  *AREA(om2rt_boolean, initial) = 0;
  OM2RT_TRY(run(w, e->record, OM2RT_EVENT, x));
  return om2rt_schedule_start(w, x);
}

om2rt_status om2rt_engine_initialize(om2rt_work *w, double t, double *x) {
  w->time = t;
  w->ended = OM2RT_OK;
  if (start(w, x) != OM2RT_OK || w->ended == OM2RT_FAILED) return OM2RT_FAILED;
  const om2rt_status ended = w->ended, status = om2rt_engine_event(w, t, x, 0);
  return status == OM2RT_OK ? ended : status;
}

om2rt_status om2rt_engine_retune(om2rt_work *w) {
  const om2rt_equations *e = w->equations;
  w->ended = OM2RT_OK;
  om2rt_routine *const routines[] = {e->bind, e->rebind, e->wake, e->prepare};
  for (size_t i = 0; i < sizeof routines / sizeof *routines; i++) {
    w->reporting = 1;
    const om2rt_status status = run(w, routines[i], OM2RT_EVENT, NULL);
    w->reporting = 0;
    if (status != OM2RT_OK || w->ended == OM2RT_FAILED) return OM2RT_FAILED;
  }
  run(w, e->settle, OM2RT_EVENT, NULL); /* The event that follows may mend what fails here. */
  return OM2RT_OK;
}

static om2rt_status read_with(om2rt_work *w, om2rt_routine *routine, double t, const double *x) {
  w->time = t;
  w->ended = OM2RT_OK;
  OM2RT_TRY(run(w, routine, OM2RT_READING, x));
  return w->ended == OM2RT_FAILED ? OM2RT_RETRY : OM2RT_OK;
}

om2rt_status om2rt_engine_outputs(om2rt_work *w, double t, const double *x) {
  return read_with(w, w->equations->outputs, t, x);
}

om2rt_status om2rt_engine_variables(om2rt_work *w, double t, const double *x) {
  return read_with(w, w->equations->variables, t, x);
}

static const char *described(double value) { return isnan(value) ? "not a number" : "infinite"; }

om2rt_status om2rt_explain(om2rt_work *w, double t, const double *x, const double *dx) {
  const om2rt_equations *e = w->equations;
  size_t state = 0;
  while (state < e->state_count && isfinite(dx[state])) state++;
  if (state == e->state_count) return OM2RT_OK; /* only their sum has overflowed */
  for (size_t i = 0; i < e->state_count; i++)
    if (!isfinite(x[i]))
      return om2rt_fault(w, -1, "the state %.200s is %s", e->state_names[i], described(x[i]));

  /* A solver may only be trying this point, so nothing that is said here may last. */
  om2rt_report *report = w->report;
  const uint32_t notes = report->note_count;
  memcpy(w->spare, w->context, e->context_size);
  om2rt_status status = read_with(w, e->variables, t, x);
  for (size_t i = 0; status == OM2RT_OK && i < e->suspects.count; i++) {
    const double value = *(double *)((char *)w->context + e->suspects.items[i].offset);
    if (!isfinite(value))
      status = om2rt_fault(w, e->suspects.items[i].site, "the result is %s", described(value));
  }
  memcpy(w->context, w->spare, e->context_size);
  report->note_count = notes;
  if (status != OM2RT_OK) return OM2RT_RETRY;
  return om2rt_fault(w, -1, "der(%.200s) is %s", e->state_names[state], described(dx[state]));
}
