/* What the parts of the engine share. */
#ifndef OM2RT_SUPPORT_ENGINE_IMPL_H
#define OM2RT_SUPPORT_ENGINE_IMPL_H

#include "support/emitted.h"

/* An area of the context. */
#define AREA(type, name) ((type *)((char *)w->context + w->equations->at.name))

static inline om2rt_status run(om2rt_work *w, om2rt_routine *routine, om2rt_phase phase,
                               const double *x) {
  if (!routine) return OM2RT_OK;
  w->phase = phase;
  w->arena_used = 0;
  return routine(w, w->time, x);
}

/* Times that are closer than this differ only by rounding. */
static inline double rounding_at(double t) { return 4 * DBL_EPSILON * fabs(t); }

void om2rt_engine_copy(om2rt_work *w, om2rt_span_pairs spans);
/* The event iteration, and all that follows from its result. */
om2rt_status om2rt_engine_iterate(om2rt_work *w, double *x);

/* Samples, clocks and timers, at w->time. */
om2rt_status om2rt_schedule_start(om2rt_work *w, const double *x);
/* Sets the flags of the samples that are due, and ticks the periodic clocks that are. */
om2rt_status om2rt_schedule_fire(om2rt_work *w, const double *x);
/* Ticks the clocks that the latest pass has triggered. Sets `*ticked` if there are any. */
om2rt_status om2rt_schedule_triggered(om2rt_work *w, const double *x, int *ticked);
om2rt_status om2rt_schedule_plan(om2rt_work *w);

/* Whether the latest survey calls for other states. If `x` is not NULL, they are taken. */
int om2rt_select_states(om2rt_work *w, double *x);

#endif
