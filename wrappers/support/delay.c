/* delay(). A point is due once its time + delay <= w->time, always reckoned in just that way, so
 * that a look-up and the time event of a jump agree to the last bit. */
#include "support/delay.h"

#include <math.h>

typedef char size_is_as_declared[sizeof(om2rt_delay) == OM2RT_DELAY_SIZE ? 1 : -1];

#define STENCIL 3 /* points before an interval that its interpolation may use */

double om2rt_delayed(const om2rt_work *w, const om2rt_delay *d, double now, double delay) {
  const om2rt_track *track = &d->track;
  if (track->count == 0 || !(delay > 0)) return now;
  if (d->has_next_jump && d->next_jump + delay <= w->time && w->phase != OM2RT_EVENT) {
    uint32_t before = om2rt_track_rank(track, 0, nextafter(d->next_jump, -INFINITY), d->hint);
    return OM2RT_POINT(track, before).value;
  }
  uint32_t due = om2rt_track_rank(track, delay, w->time, d->hint);
  if (due == 0) return OM2RT_POINT(track, 0).value;
  if (due < track->count) return om2rt_track_value(track, due - 1, w->time - delay);

  om2rt_point last = OM2RT_POINT(track, due - 1);
  double since = w->time - last.place;
  if (!(since > 0)) return now;
  return since > delay ? now + (last.value - now) * (delay / since) : last.value;
}

/* Looks for the first jump not yet passed, among the points from `i` on. */
static void find_next_jump(om2rt_delay *d, uint32_t i) {
  const om2rt_track *track = &d->track;
  d->has_next_jump = 0;
  for (; i + 1 < track->count; i++) {
    double time = OM2RT_POINT(track, i).place;
    if (OM2RT_POINT(track, i + 1).place != time || (d->has_passed && time <= d->passed)) continue;
    d->next_jump = time;
    d->has_next_jump = 1;
    return;
  }
}

/* Takes another value for the time of the last point. Only the first and the last value count. */
static void store_again(const om2rt_work *w, om2rt_delay *d, double now) {
  om2rt_track *track = &d->track;
  if (track->count > 1 && OM2RT_POINT(track, track->count - 2).place == w->time) track->count--;
  uint32_t last = track->count - 1;
  OM2RT_MARKS(track, last) |= OM2RT_TRACK_CORNER;
  if (om2rt_track_differs(track, last, now)) om2rt_track_append(track, w->time, now, 0);
  if (!d->has_next_jump || d->next_jump == w->time) find_next_jump(d, last);
}

static void forget(om2rt_delay *d, double time, double longest) {
  om2rt_track *track = &d->track;
  while (track->count > STENCIL + 1) {
    double old = OM2RT_POINT(track, STENCIL).place;
    if (!(old + longest < time) || (d->has_next_jump && old >= d->next_jump)) break;
    om2rt_track_drop_first(track);
  }
}

om2rt_status om2rt_delay_store(om2rt_work *w, int site, om2rt_delay *d, double now, double delay,
                               double longest) {
  if (!(delay >= 0))
    return om2rt_fault(w, site, "the delay time is %g s. It must be zero or more.", delay);
  if (!(delay <= longest + 1e-12 * longest))
    return om2rt_fault(w, site,
                       "the delay time of %.9g s is more than delayMax, %.9g s. Raise delayMax, "
                       "the third argument of delay().",
                       delay, longest);
  if (!isfinite(now))
    return om2rt_fault(w, site, "the signal to delay is %g. Check the equations that give it.",
                       now);

  om2rt_track *track = &d->track;
  while (track->count > 0 && OM2RT_POINT(track, track->count - 1).place > w->time) track->count--;
  if (d->next_jump > w->time) d->has_next_jump = 0;
  forget(d, w->time, longest);
  uint32_t count = track->count;
  om2rt_track_make_room(w, site, track);
  if (track->count != count) find_next_jump(d, 0);

  if (track->count > 0 && OM2RT_POINT(track, track->count - 1).place == w->time)
    store_again(w, d, now);
  else
    om2rt_track_append(track, w->time, now, 0);
  d->hint = om2rt_track_rank(track, delay, w->time, d->hint);
  return OM2RT_OK;
}

void om2rt_delay_pass(const om2rt_work *w, om2rt_delay *d, double delay) {
  while (d->has_next_jump && d->next_jump + delay <= w->time) {
    d->passed = d->next_jump;
    d->has_passed = 1;
    find_next_jump(d, om2rt_track_rank(&d->track, 0, d->passed, d->hint));
  }
}

double om2rt_delay_next_jump(const om2rt_delay *d) {
  return d->has_next_jump ? d->next_jump : INFINITY;
}
