/* A signal as a bounded row of points, for delay() and spatialDistribution().
 *
 * Places never decrease along the row. Two points at one place are a jump. Points come and go at
 * both ends. All zeros is an empty track.
 */
#ifndef OM2RT_SUPPORT_DELAY_TRACK_H
#define OM2RT_SUPPORT_DELAY_TRACK_H

#include "support/work.h"

#define OM2RT_TRACK_CAPACITY 8192 /* a power of two */

enum {
  OM2RT_TRACK_CORNER = 1,  /* the slope may change at this point */
  OM2RT_TRACK_STRAIGHT = 2 /* a straight line leads to the next point */
};

typedef struct om2rt_point {
  double place, value;
} om2rt_point;

typedef struct om2rt_track {
  uint32_t first, count;
  uint32_t warned;                          /* that jumps were lost */
  uint32_t forgot;                          /* that delay() has dropped the start of its history */
  om2rt_point points[OM2RT_TRACK_CAPACITY]; /* a ring */
  unsigned char marks[OM2RT_TRACK_CAPACITY];
} om2rt_track;

/* The point and the marks number `i` from the first. */
#define OM2RT_POINT(track, i) ((track)->points[((track)->first + (i)) % OM2RT_TRACK_CAPACITY])
#define OM2RT_MARKS(track, i) ((track)->marks[((track)->first + (i)) % OM2RT_TRACK_CAPACITY])

/* How many points have place + shift <= limit. The search is quickest if that is near `hint`. */
uint32_t om2rt_track_rank(const om2rt_track *track, double shift, double limit, uint32_t hint);
/* The value at `place`, between the points i and i + 1. */
double om2rt_track_value(const om2rt_track *track, uint32_t i, double place);
/* The first point, from number `from` on, at which a jump starts, or else the count. */
uint32_t om2rt_track_find_jump(const om2rt_track *track, uint32_t from);
/* The value from which the jump at `place` starts. */
double om2rt_track_before_jump(const om2rt_track *track, double place, uint32_t hint);

/* These need room for the point. Of several values put at one place, the first and the last count:
 * they make a jump, or a corner if they differ only by rounding. */
void om2rt_track_put(om2rt_track *track, double place, double value);
void om2rt_track_prepend(om2rt_track *track, double place, double value, unsigned char marks);

void om2rt_track_drop_first(om2rt_track *track);
/* Drops the points that no value at place + shift >= limit needs. */
void om2rt_track_forget(om2rt_track *track, double shift, double limit);

/* Makes room for a few points if there is none, by removing those that matter least. Returns
 * whether it removed any. */
int om2rt_track_make_room(om2rt_work *w, int site, om2rt_track *track);

#endif
