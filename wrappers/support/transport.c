/* spatialDistribution(). Points enter at the track's last end and leave at its first. When the flow
 * turns, the track is mirrored; that only changes signs, so it rounds nothing. */
#include "support/transport.h"

#include <math.h>

typedef char size_is_as_declared[sizeof(om2rt_transport) == OM2RT_TRANSPORT_SIZE ? 1 : -1];

#define MOST_POINTS (OM2RT_TRACK_CAPACITY / 2) /* of the initial profile */
#define FURTHEST 1e12                          /* beyond it, x is too coarse to resolve the pipe */
#define MOST_DRIFT 0.1 /* against the flow, that may still be the integrator's error */

static double inlet(const om2rt_transport *p, double moved) {
  return p->reversed ? -(moved - 1) : moved;
}

static double outlet(const om2rt_transport *p, double moved) {
  return p->reversed ? -moved : moved - 1;
}

static double moved_by(const om2rt_transport *p, double x) {
  return p->has_origin ? x - p->origin : 0;
}

static void find_next_jump(om2rt_transport *p, uint32_t from) {
  uint32_t i = om2rt_track_find_jump(&p->track, from);
  p->has_next_jump = i < p->track.count;
  if (p->has_next_jump) p->next_jump = OM2RT_POINT(&p->track, i).place;
}

om2rt_status om2rt_transport_start(om2rt_work *w, int site, om2rt_transport *p, size_t n,
                                   const double *points, const double *values) {
  if (n < 2 || n > MOST_POINTS)
    return om2rt_fault(w, site, "spatialDistribution() has %zu initialPoints. Give from 2 to %d.",
                       n, MOST_POINTS);
  if (points[0] != 0 || !(fabs(points[n - 1] - 1) <= 1e-12))
    return om2rt_fault(w, site,
                       "the initialPoints of spatialDistribution() go from %.9g to %.9g. They must "
                       "go from 0 to 1.",
                       points[0], points[n - 1]);
  for (size_t i = 0; i < n; i++) {
    if (i > 0 && !(points[i] >= points[i - 1]))
      return om2rt_fault(w, site, "initialPoints[%zu] is %.9g, after %.9g. Put them in order.",
                         i + 1, points[i], points[i - 1]);
    if (!isfinite(values[i]))
      return om2rt_fault(w, site, "initialValues[%zu] is %g. It must be a finite number.", i + 1,
                         values[i]);
  }

  om2rt_track *track = &p->track;
  p->moved = 0;
  p->has_origin = p->reversed = p->hint = track->first = track->count = 0;
  for (size_t i = n; i-- > 0;) {
    om2rt_track_put(track, -fmin(points[i], 1), values[i]);
    OM2RT_MARKS(track, track->count - 1) = OM2RT_TRACK_CORNER | (i ? OM2RT_TRACK_STRAIGHT : 0);
  }
  find_next_jump(p, 0);
  return OM2RT_OK;
}

/* The value at `place`, where `before` points lie before it. */
static double value_at(const om2rt_track *track, uint32_t before, double place) {
  if (before == 0) return OM2RT_POINT(track, 0).value;
  if (before == track->count) return OM2RT_POINT(track, before - 1).value;
  return om2rt_track_value(track, before - 1, place);
}

double om2rt_transported(const om2rt_work *w, const om2rt_transport *p, int end, double in0,
                         double in1, double x, int positive) {
  const om2rt_track *track = &p->track;
  double entering = positive ? in0 : in1, moved = moved_by(p, x);
  if (end == !positive) return entering;
  if (track->count == 0) return 0;
  if (p->reversed != (uint32_t)!positive) {
    /* The flow has turned since the last store, so the contents leave where they came in. */
    double place = fmin(inlet(p, moved), inlet(p, p->moved));
    return value_at(track, om2rt_track_rank(track, 0, nextafter(place, -INFINITY), p->hint), place);
  }
  double place = outlet(p, moved);
  if (p->has_next_jump && p->next_jump <= place && w->phase >= OM2RT_STEPPING)
    return om2rt_track_before_jump(track, p->next_jump, p->hint);
  om2rt_point last = OM2RT_POINT(track, track->count - 1);
  if (place > last.place) /* one step has flushed the whole pipe */
    return entering + (last.value - entering) / (inlet(p, moved) - last.place);
  return value_at(track, om2rt_track_rank(track, 0, place, p->hint), place);
}

static void mirror(om2rt_track *track) {
  for (uint32_t i = 0, k = track->count - 1; i < (track->count + 1) / 2; i++, k--) {
    om2rt_point low = OM2RT_POINT(track, i), high = OM2RT_POINT(track, k);
    unsigned char marks = OM2RT_MARKS(track, i);
    OM2RT_POINT(track, i) = (om2rt_point){-high.place, high.value};
    OM2RT_POINT(track, k) = (om2rt_point){-low.place, low.value};
    OM2RT_MARKS(track, i) = OM2RT_MARKS(track, k);
    OM2RT_MARKS(track, k) = marks;
  }
  /* A straight line is marked at its first point, which is now the other one. */
  for (uint32_t i = 0; i < track->count; i++) {
    int straight = i + 1 < track->count ? OM2RT_MARKS(track, i + 1) & OM2RT_TRACK_STRAIGHT : 0;
    OM2RT_MARKS(track, i) =
        (unsigned char)((OM2RT_MARKS(track, i) & OM2RT_TRACK_CORNER) | straight);
  }
}

/* Cuts the track to what is in the pipe, and makes the outlet the inlet. */
static void turn(om2rt_transport *p) {
  om2rt_track *track = &p->track;
  double place = outlet(p, p->moved);
  uint32_t gone = om2rt_track_rank(track, 0, place, p->hint);
  if (gone > 0) {
    OM2RT_POINT(track, gone - 1) = (om2rt_point){place, value_at(track, gone, place)};
    while (--gone > 0) om2rt_track_drop_first(track);
  } else {
    om2rt_track_prepend(track, place, OM2RT_POINT(track, 0).value, OM2RT_TRACK_STRAIGHT);
  }
  /* A jump at the inlet has nothing behind it. */
  if (om2rt_track_find_jump(track, track->count - 2) < track->count) track->count--;
  mirror(track);
  p->reversed = !p->reversed;
  find_next_jump(p, 0);
}

/* Lets `value` in. A drift against the flow counts as standing still. */
static void enter(om2rt_work *w, int site, om2rt_transport *p, double moved, double value) {
  om2rt_track *track = &p->track;
  if (inlet(p, moved) > inlet(p, p->moved)) p->moved = moved;
  double place = outlet(p, p->moved);
  om2rt_track_forget(track, 0, p->has_next_jump ? fmin(place, p->next_jump) : place);
  if (om2rt_track_make_room(w, site, track)) find_next_jump(p, 0);
  om2rt_track_put(track, inlet(p, p->moved), value);
  if (!p->has_next_jump || p->next_jump == inlet(p, p->moved)) find_next_jump(p, track->count - 2);
  p->hint = om2rt_track_rank(track, 0, place, p->hint);
}

om2rt_status om2rt_transport_store(om2rt_work *w, int site, om2rt_transport *p, double in0,
                                   double in1, double x, int positive) {
  double entering = positive ? in0 : in1, moved = moved_by(p, x);
  int turns = p->reversed != (uint32_t)!positive;
  if (!isfinite(entering))
    return om2rt_fault(w, site,
                       "in%d of spatialDistribution() is %g. Check the equations that give it.",
                       !positive, entering);
  if (!isfinite(x) || fabs(moved) > FURTHEST)
    return om2rt_fault(w, site,
                       "x of spatialDistribution() is %g. It must stay within %g of its start. "
                       "Check the velocity, and that it is divided by the length.",
                       x, FURTHEST);
  if (!turns && inlet(p, moved) < inlet(p, p->moved) - MOST_DRIFT)
    return om2rt_fault(w, site,
                       "x of spatialDistribution() has %s to %.9g while positiveVelocity is %s. "
                       "Make that argument der(x) >= 0.",
                       positive ? "fallen" : "risen", x, positive ? "true" : "false");

  if (p->track.count == 0)
    om2rt_transport_start(w, site, p, 2, (const double[]){0, 1}, (const double[]){0, 0});
  if (!p->has_origin) p->origin = x;
  p->has_origin = 1;
  if (turns) {
    /* Under noEvent the flow may have turned anywhere in the step. */
    double other = positive ? in1 : in0;
    if (inlet(p, moved) > inlet(p, p->moved))
      enter(w, site, p, moved, isfinite(other) ? other : entering);
    turn(p);
    enter(w, site, p, p->moved, entering);
  }
  if (!turns || inlet(p, moved) > inlet(p, p->moved)) enter(w, site, p, moved, entering);
  return OM2RT_OK;
}

void om2rt_transport_pass(om2rt_transport *p, double x, int positive) {
  om2rt_track *track = &p->track;
  if (p->reversed != (uint32_t)!positive) return;
  while (p->has_next_jump && p->next_jump <= outlet(p, moved_by(p, x))) {
    while (OM2RT_POINT(track, 1).place <= p->next_jump && track->count > 2)
      om2rt_track_drop_first(track);
    find_next_jump(p, OM2RT_POINT(track, 1).place <= p->next_jump);
  }
}

double om2rt_transport_margin(const om2rt_transport *p, double x) {
  return p->has_next_jump ? p->next_jump - outlet(p, moved_by(p, x)) : 1;
}
