/* The operations of an extended model: which programs run around those of the inner model. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "extension.h"

enum { DEFAULT_PASSES = 100, MOST_ROUNDS = 40 };

static size_t rounded(size_t size) {
  return (size + OM2RT_ALIGNMENT - 1) / OM2RT_ALIGNMENT * OM2RT_ALIGNMENT;
}

static extension_work *work_of(const om2rt_work *w) { return (extension_work *)w; }

static om2rt_status fail(extension_work *w, double t, const char *text) {
  snprintf(w->report->message, OM2RT_MESSAGE_SIZE, "At t = %.9g s: %s", t, text);
  return OM2RT_FAILED;
}

/* Life */

static void attach_inner(extension_work *w) {
  const om2rt_model *m = &w->e->inner;
  void *space = memset(w->inner_workspace, 0, m->workspace_size);
  const size_t size = w->inner_workspace_size;
  w->inner = m->attach_as ? m->attach_as(w->e->inner_table, space, size, w->context, w->report)
                          : m->attach(space, size, w->context, w->report);
  if (w->inner && m->foreign && w->step) m->foreign->configure(w->inner, w->step, w->tolerance);
  if (w->inner && m->borrow_tables) m->borrow_tables(w->inner, &w->e->lender);
}

static om2rt_work *attach_as(const om2rt_model *self, void *workspace, size_t size, void *context,
                             om2rt_report *report) {
  const om2rt_extension *e = (const om2rt_extension *)self;
  const size_t own = rounded(sizeof(extension_work)), spare = rounded(e->inner.context_size);
  char *first = (char *)workspace + own;
  extension_work *w = workspace;
  *w = (extension_work){.e = e,
                        .context = memset(context, 0, self->context_size),
                        .head = (void *)((char *)context + e->head),
                        .report = report,
                        .spares = {first, first + spare},
                        .inner_workspace = first + 2 * spare,
                        .inner_workspace_size = size - own - 2 * spare};
  attach_inner(w);
  for (const char *at = e->presets; at < e->presets + e->presets_size;) {
    uint32_t place[2];
    memcpy(place, at, sizeof place);
    memcpy(w->context + place[0], at + sizeof place, place[1]);
    at += sizeof place + place[1];
  }
  return w->inner ? (om2rt_work *)w : NULL;
}

static void detach(om2rt_work *work) {
  const extension_work *w = work_of(work);
  if (w->inner) w->e->inner.detach(w->inner);
}

/* Parameters */

static void take_nominals(extension_work *w) {
  const om2rt_extension *e = w->e;
  memcpy(w->context + e->table.nominal_offset, w->context + e->inner.nominal_offset,
         e->inner.state_count * sizeof(double));
}

/* A formula may use a parameter that the inner model computes from the result of another. */
static om2rt_status retune(om2rt_work *work) {
  extension_work *w = work_of(work);
  const extension_point at = {.t = w->now};
  w->tuning = w->head->tuning;
  om2rt_extension_run(w, PROGRAM_BIND, at);
  for (int round = 0; round < MOST_ROUNDS; round++) {
    if (w->e->inner.retune(w->inner) != OM2RT_OK) return OM2RT_FAILED;
    w->changed = false;
    if (om2rt_extension_run(w, PROGRAM_BIND, at) != OM2RT_OK) return OM2RT_FAILED;
    take_nominals(w);
    if (!w->changed) return OM2RT_OK;
  }
  return fail(w, at.t, "a parameter's formula depends on itself, by way of the model. Change it.");
}

/* After a snapshot has been restored, the inner model's external objects may be those of other
 * parameters. The instance knows only of those that it has written itself. */
static om2rt_status run(extension_work *w, om2rt_program program, extension_point at) {
  if (w->tuning != w->head->tuning) {
    const size_t size = w->e->inner.context_size;
    memcpy(w->spares[0], w->context, size);
    w->e->inner.retune(w->inner);
    memcpy(w->context, w->spares[0], size);
    w->tuning = w->head->tuning;
  }
  w->now = at.t;
  return om2rt_extension_run(w, program, at);
}

/* Events */

static om2rt_status run_live(extension_work *w, extension_point at) {
  w->changed = false;
  w->head->next_event = INFINITY;
  return run(w, PROGRAM_LIVE, at);
}

/* Formulas switch first, then the inner model has its event, and actions see the settled result. */
static om2rt_status event(om2rt_work *work, double t, double *x, unsigned reason) {
  extension_work *w = work_of(work);
  const extension_point at = {t, x, .new_x = x};
  const uint32_t given = w->report->max_event_iterations, most = given ? given : DEFAULT_PASSES;
  bool is_inner_due = true;
  w->ending = NULL;
  for (uint32_t passes = 0; passes <= 2 * most; passes++) {
    /* Just beyond a switch, the inner model may have no value until it has had its event. */
    const om2rt_status live = run_live(w, at);
    if (is_inner_due || w->changed) {
      const om2rt_status status = w->e->inner.event(w->inner, t, x, reason);
      if (status == OM2RT_FAILED) return status;
      if (status == OM2RT_TERMINATED && !w->ending)
        w->ending = strcpy(w->inner_ending, w->report->message);
      is_inner_due = false;
      continue;
    }

    w->fired = false;
    if (live != OM2RT_OK || run(w, PROGRAM_ACT, at) != OM2RT_OK) return OM2RT_FAILED;
    is_inner_due = w->changed || w->tuning != w->head->tuning;
    if (w->tuning != w->head->tuning && retune(work) != OM2RT_OK) return OM2RT_FAILED;
    if (w->fired) continue;

    if (run(w, PROGRAM_JUDGE, at) != OM2RT_OK) return OM2RT_FAILED;
    if (w->fired) continue;
    if (!w->ending) return OM2RT_OK;
    snprintf(w->report->message, OM2RT_MESSAGE_SIZE, "%s", w->ending);
    return OM2RT_TERMINATED;
  }
  return fail(w, t,
              "the config's events have not settled. Look for conditions, phases or inputs that "
              "switch each other back and forth at this instant.");
}

static double next_event(const om2rt_work *work) {
  const extension_work *w = work_of(work);
  return fmin(w->head->next_event, w->e->inner.next_event(w->inner));
}

static double longest_step(const om2rt_work *work) {
  const extension_work *w = work_of(work);
  return w->e->inner.longest_step(w->inner);
}

/* The start */

/* Initialises the inner model from a context, and then works out what it should have been given. */
static om2rt_status start_from(extension_work *w, const char *context, extension_point at) {
  if (context) {
    w->e->inner.detach(w->inner);
    w->report->note_count = w->report->notes_lost = 0;
    attach_inner(w);
    if (!w->inner) return fail(w, at.t, "the model cannot be started again.");
    memcpy(w->context, context, w->e->inner.context_size);
  }
  const om2rt_status status = w->e->inner.initialize(w->inner, at.t, at.new_x);
  if (status != OM2RT_OK) return status == OM2RT_TERMINATED ? status : OM2RT_FAILED;
  w->changed = false;
  const bool started = run(w, PROGRAM_START, at) == OM2RT_OK, changed = w->changed;
  if (!started || run_live(w, at) != OM2RT_OK) return OM2RT_FAILED;
  w->changed |= changed;
  return OM2RT_OK;
}

/* The initial equations may use an input whose formula uses their result. So they are solved again
 * until the two agree, which takes one more round unless they depend on each other. */
static om2rt_status initialize(om2rt_work *work, double t, double *x) {
  extension_work *w = work_of(work);
  const extension_point at = {t, x, .new_x = x};
  const size_t size = w->e->inner.context_size;
  if (run(w, PROGRAM_EARLY, at) != OM2RT_OK) return OM2RT_FAILED;
  memcpy(w->spares[1], w->context, size);
  w->mirror = memcpy(w->spares[0], w->context, size);
  om2rt_status status = start_from(w, NULL, at);
  int round = 0;
  for (; status == OM2RT_OK && w->changed && round < MOST_ROUNDS; round++)
    status = start_from(w, w->mirror, at);
  w->mirror = NULL;

  if (round == MOST_ROUNDS || (round && status == OM2RT_FAILED)) {
    status = start_from(w, w->spares[1], at);
    om2rt_extension_note(w->report, true, t,
                         "the model's initial equations and the config's formulas have not come to "
                         "agree, so the model starts from the start values of its inputs.");
    if (status == OM2RT_OK) status = retune(work);
  }
  take_nominals(w);
  return status == OM2RT_OK ? event(work, t, x, 0) : status;
}

/* Between events */

static om2rt_status derivatives(om2rt_work *work, double t, const double *x, double *dx) {
  extension_work *w = work_of(work);
  if (run(w, PROGRAM_RATES, (extension_point){t, x, .dx = dx}) != OM2RT_OK) return OM2RT_RETRY;
  return w->e->inner.derivatives(w->inner, t, x, dx);
}

static om2rt_status indicators(om2rt_work *work, double t, const double *x, double *g) {
  extension_work *w = work_of(work);
  if (run(w, PROGRAM_GUARDS, (extension_point){t, x, .g = g}) != OM2RT_OK) return OM2RT_RETRY;
  return w->e->inner.indicators(w->inner, t, x, g);
}

static om2rt_status monitor(om2rt_work *work, double t, const double *x, double *dx, double *g) {
  extension_work *w = work_of(work);
  if (run(w, PROGRAM_MONITOR, (extension_point){t, x, .dx = dx, .g = g}) != OM2RT_OK)
    return OM2RT_RETRY;
  return w->e->inner.monitor(w->inner, t, x, dx, g);
}

static om2rt_status outputs(om2rt_work *work, double t, const double *x) {
  return run(work_of(work), PROGRAM_OUTPUTS, (extension_point){t, .x = x});
}

static om2rt_status variables(om2rt_work *work, double t, const double *x) {
  return run(work_of(work), PROGRAM_VARIABLES, (extension_point){t, .x = x});
}

static om2rt_status accept(om2rt_work *work, double t, const double *x, int *event_due) {
  extension_work *w = work_of(work);
  if (run(w, PROGRAM_DRIVE, (extension_point){t, .x = x}) != OM2RT_OK) return OM2RT_RETRY;
  return w->e->inner.accept(w->inner, t, x, event_due);
}

/* An FMU for model exchange keeps its state by itself. */

static void configure(om2rt_work *work, double step, double tolerance) {
  extension_work *w = work_of(work);
  w->step = step, w->tolerance = tolerance;
  w->e->inner.foreign->configure(w->inner, step, tolerance);
}

static size_t state_size(om2rt_work *work) {
  return work_of(work)->e->inner.foreign->state_size(work_of(work)->inner);
}

static void save(om2rt_work *work, void *state) {
  work_of(work)->e->inner.foreign->save(work_of(work)->inner, state);
}

static om2rt_status restore(om2rt_work *work, const void *state, size_t size) {
  return work_of(work)->e->inner.foreign->restore(work_of(work)->inner, state, size);
}

static void exchange(om2rt_work *work, om2rt_work *other) {
  work_of(work)->e->inner.foreign->exchange(work_of(work)->inner, work_of(other)->inner);
}

static const om2rt_foreign foreign = {sizeof foreign, configure, NULL,    state_size,
                                      save,           restore,   exchange};

/* The whole */

static int lend(const om2rt_lender *self, int inputs, int data, const int *way, double u1,
                double u2, double *value) {
  const om2rt_extension *e = (const void *)((const char *)self - offsetof(om2rt_extension, lender));
  const size_t index = (size_t)data - 2, has_two = inputs == 2;
  if (index >= e->table_counts[has_two]) return 0;
  const om2rt_lookup *table = e->tables[has_two * e->table_counts[0] + index];
  if (way[OM2RT_ORDER_1] == OM2RT_WITH_SLOPES)
    om2rt_lookup_slopes(table, way, u1, u2, value);
  else
    *value = om2rt_lookup_at(table, way, u1, u2);
  return 1;
}

void om2rt_extension_complete(om2rt_extension *e, const om2rt_model *inner) {
  e->inner_table = inner;
  memcpy(&e->inner, inner, inner->table_size < sizeof *inner ? inner->table_size : sizeof *inner);
  e->lender.look_up = lend;

  om2rt_model *m = &e->table;
  m->version = OM2RT_MODEL_VERSION, m->table_size = sizeof *m;
  m->workspace_size =
      rounded(sizeof(extension_work)) + 2 * rounded(inner->context_size) + inner->workspace_size;
  m->uses_arena = inner->uses_arena, m->string_size = inner->string_size;
  m->inputs_need_event |= inner->inputs_need_event;
  m->attach_as = attach_as, m->detach = detach, m->initialize = initialize, m->retune = retune;
  m->derivatives = derivatives, m->indicators = indicators, m->monitor = monitor;
  m->outputs = outputs, m->variables = variables, m->accept = inner->accept ? accept : NULL;
  m->foreign = e->inner.foreign ? &foreign : NULL;
  m->event = event, m->next_event = next_event, m->longest_step = longest_step;
}
