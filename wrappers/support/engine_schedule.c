/* Time events: samples, clocks and timers. A time is always computed from a count, never summed. */
#include "support/engine_impl.h"

/* Its ticks so far, and the stretch of equal intervals that it is in. */
typedef struct om2rt_clock_state {
  double count, last, next;
  double anchor_time, anchor_count;
} om2rt_clock_state;

static int is_due(const om2rt_work *w, double time) {
  return time <= w->time + rounding_at(w->time);
}

/* The first time of a sample after `t`. */
static double sample_after(const om2rt_work *w, size_t i, double t) {
  const double start = AREA(double, sample_start)[i], interval = AREA(double, sample_interval)[i];
  if (start > t) return start;
  double count = floor((t - start) / interval);
  for (int tries = 0; tries < 3 && start + count * interval <= t; tries++) count++;
  return start + count * interval;
}

static om2rt_status check_samples(om2rt_work *w) {
  for (size_t i = 0; i < w->equations->sample_count; i++) {
    const double interval = AREA(double, sample_interval)[i];
    if (!(interval > 2 * rounding_at(w->time)))
      return om2rt_fault(w, -1, "the interval of a sample() is %g. It has to be positive%s.",
                         interval, interval > 0 ? ", and not lost in the rounding of time" : "");
  }
  return OM2RT_OK;
}

om2rt_status om2rt_schedule_start(om2rt_work *w, const double *x) {
  const om2rt_equations *e = w->equations;
  OM2RT_TRY(check_samples(w));
  const double earlier = nextafter(w->time - rounding_at(w->time), -INFINITY);
  for (size_t i = 0; i < e->sample_count; i++)
    AREA(double, sample_next)[i] = sample_after(w, i, earlier);
  for (size_t i = 0; i < e->clocks.count; i++) {
    const double first = e->clocks.items[i].on_event ? INFINITY : w->time;
    AREA(om2rt_clock_state, clock_state)[i] = (om2rt_clock_state){0, first, first, first, 0};
    /* An interval that a partition computes has no value yet. */
    if (run(w, e->clocks.items[i].interval, OM2RT_EVENT, x) != OM2RT_OK)
      AREA(double, clock_interval)[i] = 0;
  }
  return OM2RT_OK;
}

/* The time of a sub-clock's next tick, or infinity if its base has to tick first. */
static double next_tick(const om2rt_work *w, size_t i) {
  const om2rt_sub_clock *sub = &w->equations->sub_clocks.items[i];
  const om2rt_clock_state *base = &AREA(om2rt_clock_state, clock_state)[sub->base];
  const int64_t below = sub->shift[1] * sub->factor[1];
  const int64_t above = sub->shift[0] * sub->factor[1] +
                        AREA(om2rt_integer, tick_count)[i] * sub->factor[0] * sub->shift[1];
  if ((double)(above / below) >= base->count) return INFINITY;
  if (above % below == 0) return base->last;
  return base->last + (base->next - base->last) * (double)(above % below) / (double)below;
}

static om2rt_status tick_sub_clocks(om2rt_work *w, size_t base, const double *x) {
  const om2rt_equations *e = w->equations;
  for (size_t i = 0; i < e->sub_clocks.count; i++) {
    const om2rt_sub_clock *sub = &e->sub_clocks.items[i];
    if (sub->base != base || !is_due(w, next_tick(w, i))) continue;
    const double usual =
        AREA(double, clock_interval)[base] * (double)sub->factor[0] / (double)sub->factor[1];
    const double since = w->time - AREA(double, tick_last)[i];
    const int first = AREA(om2rt_integer, tick_count)[i]++ == 0;
    AREA(double, tick_interval)
    [i] = first || fabs(since - usual) <= 2 * rounding_at(w->time) ? usual : since;
    AREA(double, tick_last)[i] = w->time;
    OM2RT_TRY(run(w, sub->tick, OM2RT_EVENT, x));
  }
  return OM2RT_OK;
}

static om2rt_status tick_periodic(om2rt_work *w, size_t i, const double *x) {
  om2rt_clock_state *clock = &AREA(om2rt_clock_state, clock_state)[i];
  double *interval = &AREA(double, clock_interval)[i];
  if (!is_due(w, clock->next)) return tick_sub_clocks(w, i, x);
  const double old = *interval;
  clock->last = clock->next;
  clock->next = INFINITY;
  clock->count++;
  OM2RT_TRY(tick_sub_clocks(w, i, x));
  OM2RT_TRY(run(w, w->equations->clocks.items[i].interval, OM2RT_EVENT, x));
  if (!(*interval > 2 * rounding_at(w->time)))
    return om2rt_fault(w, -1, "the interval of a clock is %g. It has to be positive.", *interval);
  if (*interval != old) {
    clock->anchor_time = clock->last;
    clock->anchor_count = clock->count - 1;
  }
  clock->next = clock->anchor_time + (clock->count - clock->anchor_count) * *interval;
  return OM2RT_OK;
}

om2rt_status om2rt_schedule_fire(om2rt_work *w, const double *x) {
  const om2rt_equations *e = w->equations;
  for (size_t i = 0; i < e->sample_count; i++)
    AREA(om2rt_boolean, sample)[i] = is_due(w, AREA(double, sample_next)[i]);
  for (size_t i = 0; i < e->clocks.count; i++)
    if (!e->clocks.items[i].on_event) OM2RT_TRY(tick_periodic(w, i, x));
  return OM2RT_OK;
}

om2rt_status om2rt_schedule_triggered(om2rt_work *w, const double *x, int *ticked) {
  for (size_t i = 0; i < w->equations->clocks.count; i++) {
    if (!AREA(om2rt_boolean, clock_fired)[i]) continue;
    AREA(om2rt_boolean, clock_fired)[i] = 0;
    om2rt_clock_state *clock = &AREA(om2rt_clock_state, clock_state)[i];
    clock->last = w->time;
    clock->count++;
    OM2RT_TRY(tick_sub_clocks(w, i, x));
    *ticked = 1;
  }
  return OM2RT_OK;
}

/* The latest of the planned times up to `limit`, or with a limit of NAN the earliest of all. */
static double search(const om2rt_work *w, double limit) {
  const om2rt_equations *e = w->equations;
  const size_t samples = e->sample_count, timers = samples + e->timer_count;
  const size_t clocks = timers + e->clocks.count, all = clocks + e->sub_clocks.count;
  double found = isnan(limit) ? INFINITY : -INFINITY;
  for (size_t i = 0; i < all; i++) {
    const double time = i < samples  ? AREA(double, sample_next)[i]
                        : i < timers ? AREA(double, timer)[i - samples]
                        : i < clocks ? AREA(om2rt_clock_state, clock_state)[i - timers].next
                                     : next_tick(w, i - clocks);
    if (isnan(limit) ? time < found : time <= limit && time > found) found = time;
  }
  return found;
}

om2rt_status om2rt_schedule_plan(om2rt_work *w) {
  const om2rt_equations *e = w->equations;
  const double t = w->time;
  OM2RT_TRY(check_samples(w));
  for (size_t i = 0; i < e->sample_count; i++)
    AREA(double, sample_next)[i] = sample_after(w, i, t + rounding_at(t));
  /* Rounding can keep a relation from changing at its computed time. Try ever further on. */
  for (size_t i = 0; i < e->timer_count; i++) {
    double *timer = &AREA(double, timer)[i];
    if (*timer <= t) *timer = nextafter(t + om2rt_smaller(t - *timer, 1e-9 * fabs(t)), INFINITY);
  }
  const double first = search(w, NAN);
  *AREA(double, next_event) = isfinite(first) ? search(w, first + rounding_at(first)) : INFINITY;
  return OM2RT_OK;
}
