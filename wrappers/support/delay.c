/* delay(). A point is due once its time + delay <= w->time, always reckoned in just that way, so
 * that a look-up and the time event of a jump agree to the last bit. */
#include "support/delay.h"

#include <math.h>

typedef char size_is_as_declared[sizeof(om2rt_delay) == OM2RT_DELAY_SIZE ? 1 : -1];

double om2rt_delayed(const om2rt_work *w, const om2rt_delay *d, double now, double delay) {
  const om2rt_track *track = &d->track;
  if (track->count == 0 || !(delay > 0)) return now;
  if (d->has_next_jump && d->next_jump + delay <= w->time && w->phase != OM2RT_EVENT)
    return om2rt_track_before_jump(track, d->next_jump, d->hint);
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
  i = om2rt_track_find_jump(track, i);
  while (i < track->count && d->has_passed && OM2RT_POINT(track, i).place <= d->passed)
    i = om2rt_track_find_jump(track, i + 1);
  d->has_next_jump = i < track->count;
  if (d->has_next_jump) d->next_jump = OM2RT_POINT(track, i).place;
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
  /* Only a delayMax that has grown can reach behind what was kept for it. */
  if (track->forgot && track->count > 0 && OM2RT_POINT(track, track->count - 1).place <= w->time &&
      OM2RT_POINT(track, 0).place + delay * (1 - 1e-9) > w->time)
    return om2rt_fault(w, site,
                       "the delay time of %.9g s reaches behind the %.9g s of history that were "
                       "kept. Give delay() a constant delayMax that covers every delay time.",
                       delay, w->time - OM2RT_POINT(track, 0).place);
  while (track->count > 0 && OM2RT_POINT(track, track->count - 1).place > w->time) track->count--;
  if (d->next_jump > w->time) d->has_next_jump = 0;
  double needed = d->has_next_jump ? fmin(w->time, d->next_jump + longest) : w->time;
  const uint32_t count = track->count;
  om2rt_track_forget(track, longest, needed);
  track->forgot |= track->count < count;
  if (om2rt_track_make_room(w, site, track)) find_next_jump(d, 0);
  om2rt_track_put(track, w->time, now);
  if (!d->has_next_jump || d->next_jump == w->time)
    find_next_jump(d, track->count > 1 ? track->count - 2 : 0);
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
