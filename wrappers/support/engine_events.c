/* The event iteration. */
#include <stdio.h>

#include "support/engine_impl.h"

enum { DEFAULT_PASSES = 100 };

void om2rt_engine_copy(om2rt_work *w, om2rt_span_pairs spans) {
  char *base = w->context;
  for (size_t i = 0; i < spans.count; i++)
    memcpy(base + spans.items[i].before, base + spans.items[i].now, spans.items[i].size);
}

static int has_changed(const om2rt_work *w, om2rt_span_pairs spans) {
  const char *base = w->context;
  for (size_t i = 0; i < spans.count; i++)
    if (memcmp(base + spans.items[i].before, base + spans.items[i].now, spans.items[i].size))
      return 1;
  return 0;
}

static OM2RT_COLD om2rt_status unsettled(om2rt_work *w, unsigned passes) {
  const om2rt_equations *e = w->equations;
  char names[400] = "";
  for (size_t i = 0, used = 0; i < e->discrete.count && used < 250; i++)
    if (has_changed(w, (om2rt_span_pairs){&e->discrete.items[i].span, 1}))
      used += (size_t)snprintf(names + used, sizeof names - used, "%s%.100s",
                               used ? ", " : " These still change: ", e->discrete.items[i].name);
  return om2rt_fault(w, -1,
                     "the discrete equations have not settled after %u passes. Look for variables "
                     "that switch each other back and forth at this instant.%s%s",
                     passes, names, *names ? "." : "");
}

om2rt_status om2rt_engine_iterate(om2rt_work *w, double *x) {
  const om2rt_equations *e = w->equations;
  const size_t state_size = e->state_count * sizeof *x;
  const uint32_t given = w->report->max_event_iterations, most = given ? given : DEFAULT_PASSES;
  for (uint32_t passes = 1;; passes++) {
    w->report->event_iterations++;
    *AREA(om2rt_boolean, iterate) = 0;
    OM2RT_TRY(run(w, e->pass, OM2RT_EVENT, x));
    if (state_size) memcpy(x, AREA(double, real), state_size);

    int again = *AREA(om2rt_boolean, iterate) || has_changed(w, e->compared);
    for (size_t i = 0; i < e->sample_count; i++) {
      again |= AREA(om2rt_boolean, sample)[i];
      AREA(om2rt_boolean, sample)[i] = 0;
    }
    if (again && passes >= most) return unsettled(w, passes);
    om2rt_engine_copy(w, e->compared);
    om2rt_engine_copy(w, e->copied);
    if (w->ended == OM2RT_FAILED) return OM2RT_RETRY;
    if (!*AREA(om2rt_boolean, initial)) OM2RT_TRY(om2rt_schedule_triggered(w, x, &again));
    if (!again) return run(w, e->settle, OM2RT_EVENT, x);
    if (passes >= most) return unsettled(w, passes);
  }
}

/* The indicators are computed by other code than the pass, so rounding can leave one just below
 * zero. Its slack lifts it. */
static om2rt_status lift_indicators(om2rt_work *w, const double *x) {
  const om2rt_equations *e = w->equations;
  double *slack = AREA(double, slack), *g = (double *)((char *)w->spare + e->context_size);
  if (!e->slack_count) return OM2RT_OK;
  om2rt_clear(slack, e->slack_count);
  OM2RT_TRY(e->indicators(w, w->time, x, g));
  for (size_t i = 0; i < e->slack_count; i++)
    if (g[i] < 0) slack[i] = -2 * g[i];
  return OM2RT_OK;
}

static om2rt_status handle(om2rt_work *w, double *x) {
  const om2rt_equations *e = w->equations;

  /* This point lies just beyond a switch, so the old equations may have no value here. */
  run(w, e->before, OM2RT_STEPPING, x);
  if (e->survey && run(w, e->survey, OM2RT_STEPPING, x) == OM2RT_OK) om2rt_select_states(w, x);
  if (e->state_count) memcpy(AREA(double, real), x, e->state_count * sizeof *x);
  om2rt_engine_copy(w, e->left);

  OM2RT_TRY(om2rt_schedule_fire(w, x));
  OM2RT_TRY(om2rt_engine_iterate(w, x));
  OM2RT_TRY(run(w, e->record, OM2RT_EVENT, x));
  OM2RT_TRY(run(w, e->pass_jumps, OM2RT_EVENT, x));
  OM2RT_TRY(run(w, e->follow, OM2RT_EVENT, x));
  OM2RT_TRY(run(w, e->plan, OM2RT_EVENT, x));
  OM2RT_TRY(om2rt_schedule_plan(w));

  w->reporting = 1;
  const om2rt_status status = run(w, e->assertions, OM2RT_EVENT, x);
  w->reporting = 0;
  return status != OM2RT_OK || w->ended != OM2RT_OK ? status : lift_indicators(w, x);
}

om2rt_status om2rt_engine_event(om2rt_work *w, double t, double *x, unsigned reason) {
  w->time = t;
  w->ended = OM2RT_OK;
  *AREA(om2rt_boolean, terminal) = (reason & OM2RT_EVENT_TERMINAL) != 0;
  return handle(w, x) == OM2RT_OK ? w->ended : OM2RT_FAILED;
}

om2rt_status om2rt_engine_accept(om2rt_work *w, double t, const double *x, int *event_due) {
  const om2rt_equations *e = w->equations;
  w->time = t;
  OM2RT_TRY(run(w, e->record, OM2RT_STEPPING, x));
  if (e->survey) {
    OM2RT_TRY(run(w, e->survey, OM2RT_STEPPING, x));
    *event_due |= om2rt_select_states(w, NULL);
    /* Less than this might not cross the hysteresis of the relation that watches it. */
    const double drift = *AREA(double, drift);
    if (!*event_due && drift > 1e-9) *event_due = drift < 0.5 ? ilogb(drift) : 1;
  }
  return run(w, e->follow, OM2RT_STEPPING, x);
}

double om2rt_engine_next_event(const om2rt_work *w) { return *AREA(double, next_event); }

double om2rt_engine_longest_step(const om2rt_work *w) { return *AREA(double, longest_step); }
