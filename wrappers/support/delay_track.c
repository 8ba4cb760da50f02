/* Searching, interpolating and thinning a track. */
#include "support/delay_track.h"

#include <math.h>
#include <string.h>

#include "support/report.h"

#define ROOM 4       /* points that may be added after om2rt_track_make_room */
#define STENCIL 3    /* points before an interval that its interpolation may use */
#define GRADES 256   /* of loss: one for each power of two */
#define END_POINTS 2 /* at either end, that thinning leaves alone */

uint32_t om2rt_track_rank(const om2rt_track *track, double shift, double limit, uint32_t hint) {
  uint32_t low = 0, high = track->count;
  /* Widen a bracket from the hint, then halve it. */
  for (uint32_t at = hint < high ? hint : high - 1, reach = 1; at >= low && at < high; reach *= 2) {
    if (OM2RT_POINT(track, at).place + shift <= limit)
      low = at + 1, at += reach;
    else
      high = at, at -= reach;
  }
  while (low < high) {
    uint32_t at = low + (high - low) / 2;
    if (OM2RT_POINT(track, at).place + shift <= limit)
      low = at + 1;
    else
      high = at;
  }
  return low;
}

static double slope(om2rt_point a, om2rt_point b) {
  return (b.value - a.value) / (b.place - a.place);
}

/* Whether the signal goes smoothly through point `i`, which has a neighbour on either side. */
static int is_smooth(const om2rt_track *track, uint32_t i) {
  return i > 0 && i < track->count - 1 && !(OM2RT_MARKS(track, i) & OM2RT_TRACK_CORNER) &&
         OM2RT_POINT(track, i - 1).place < OM2RT_POINT(track, i).place &&
         OM2RT_POINT(track, i).place < OM2RT_POINT(track, i + 1).place;
}

/* How far the cubic through four points lies from the chord between p[i] and p[i + 1], as a
 * factor of (place - p[i].place) (place - p[i + 1].place). It is held to what both of the
 * parabolas through three of them support, so a corner or noise that nobody announced gives the
 * chord, and it makes no peak where the points rise or fall throughout. */
static double bend(const om2rt_point p[4], int i, double place) {
  double slopes[3] = {slope(p[0], p[1]), slope(p[1], p[2]), slope(p[2], p[3])};
  double early = (slopes[1] - slopes[0]) / (p[2].place - p[0].place);
  double late = (slopes[2] - slopes[1]) / (p[3].place - p[1].place);
  if (!(early * late > 0)) return 0;
  double third = (late - early) / (p[3].place - p[0].place);
  double cubic = i == 2 ? late + third * (place - p[1].place)
                        : early + third * (place - p[i == 0 ? 2 : 0].place);
  double most = 3 * (fabs(early) < fabs(late) ? fabs(early) : fabs(late));
  int monotone = slopes[0] * slopes[1] >= 0 && slopes[1] * slopes[2] >= 0;
  double width = p[i + 1].place - p[i].place;
  if (monotone && most * width > fabs(slopes[i])) most = fabs(slopes[i]) / width;
  /* Points that all but coincide have slopes that say nothing of a wide interval. */
  double range = 0;
  for (int k = 0; k < 3; k++) range += fabs(p[k + 1].value - p[k].value);
  if (most * width * width > 4 * range) most = 4 * range / (width * width);
  return cubic > most ? most : cubic < -most ? -most : cubic;
}

static double chord(om2rt_point a, om2rt_point b, double place) {
  return a.value + (b.value - a.value) * ((place - a.place) / (b.place - a.place));
}

double om2rt_track_value(const om2rt_track *track, uint32_t i, double place) {
  om2rt_point a = OM2RT_POINT(track, i), b = OM2RT_POINT(track, i + 1);
  if (place <= a.place) return a.value;
  if (place >= b.place) return b.value;
  double straight = chord(a, b, place);
  if (OM2RT_MARKS(track, i) & OM2RT_TRACK_STRAIGHT) return straight;

  /* Four points of one smooth piece, around the interval if possible. */
  int left = is_smooth(track, i), right = is_smooth(track, i + 1), before;
  if (left && right)
    before = 1;
  else if (left && is_smooth(track, i - 1))
    before = 2;
  else if (right && is_smooth(track, i + 2))
    before = 0;
  else
    return straight;
  om2rt_point p[4];
  for (uint32_t k = 0; k < 4; k++) p[k] = OM2RT_POINT(track, i + k - (uint32_t)before);
  return straight + bend(p, before, place) * (place - a.place) * (place - b.place);
}

uint32_t om2rt_track_find_jump(const om2rt_track *track, uint32_t from) {
  for (uint32_t i = from; i + 1 < track->count; i++)
    if (OM2RT_POINT(track, i).place == OM2RT_POINT(track, i + 1).place) return i;
  return track->count;
}

double om2rt_track_before_jump(const om2rt_track *track, double place, uint32_t hint) {
  return OM2RT_POINT(track, om2rt_track_rank(track, 0, nextafter(place, -INFINITY), hint)).value;
}

/* Whether `value` differs from that of point `i` by more than rounding. */
static int differs(const om2rt_track *track, uint32_t i, double value) {
  /* The neighbours give the signal's size where it passes through zero. */
  double size = fabs(value);
  for (uint32_t k = i > 2 ? i - 2 : 0; k <= i + 2 && k < track->count; k++)
    size = fmax(size, fabs(OM2RT_POINT(track, k).value));
  return fabs(value - OM2RT_POINT(track, i).value) > 1e-11 * size;
}

void om2rt_track_put(om2rt_track *track, double place, double value) {
  if (track->count > 0 && OM2RT_POINT(track, track->count - 1).place == place) {
    if (track->count > 1 && OM2RT_POINT(track, track->count - 2).place == place) track->count--;
    OM2RT_MARKS(track, track->count - 1) |= OM2RT_TRACK_CORNER;
    if (!differs(track, track->count - 1, value)) return;
  }
  OM2RT_POINT(track, track->count) = (om2rt_point){place, value};
  OM2RT_MARKS(track, track->count) = 0;
  track->count++;
}

void om2rt_track_prepend(om2rt_track *track, double place, double value, unsigned char marks) {
  track->first = (track->first - 1) % OM2RT_TRACK_CAPACITY;
  track->count++;
  OM2RT_POINT(track, 0) = (om2rt_point){place, value};
  OM2RT_MARKS(track, 0) = marks;
}

void om2rt_track_drop_first(om2rt_track *track) {
  track->first = (track->first + 1) % OM2RT_TRACK_CAPACITY;
  track->count--;
}

void om2rt_track_forget(om2rt_track *track, double shift, double limit) {
  while (track->count > STENCIL + 1 && OM2RT_POINT(track, STENCIL).place + shift < limit)
    om2rt_track_drop_first(track);
}

static int in_jump(const om2rt_track *track, uint32_t i) {
  double place = OM2RT_POINT(track, i).place;
  return OM2RT_POINT(track, i - 1).place == place || OM2RT_POINT(track, i + 1).place == place;
}

/* The area that the signal changes by without point `i`, as a power of two. Unlike a height, an
 * area grows as the neighbours move away, so one stretch is not thinned again and again. */
static unsigned char grade(const om2rt_track *track, uint32_t i) {
  om2rt_point a = OM2RT_POINT(track, i - 1), b = OM2RT_POINT(track, i);
  om2rt_point c = OM2RT_POINT(track, i + 1);
  float area = (float)fabs((b.value - a.value) * (c.place - a.place) -
                           (c.value - a.value) * (b.place - a.place));
  uint32_t bits;
  memcpy(&bits, &area, sizeof bits);
  uint32_t exponent = bits >> 23 & 0xff;
  return (unsigned char)(exponent < GRADES - 2 ? exponent : GRADES - 2);
}

/* The marks of the point `kept` once the point `gone`, which follows it, has been removed. The
 * interval stays straight if a curve through the remaining points would do worse. */
static unsigned char merged_marks(const om2rt_track *track, uint32_t kept, uint32_t gone) {
  om2rt_point p[4] = {OM2RT_POINT(track, kept - 1), OM2RT_POINT(track, kept),
                      OM2RT_POINT(track, gone + 1), OM2RT_POINT(track, gone + 2)};
  om2rt_point lost = OM2RT_POINT(track, gone);
  double miss = lost.value - chord(p[1], p[2], lost.place);
  double curve = bend(p, 1, lost.place) * (lost.place - p[1].place) * (lost.place - p[2].place);
  unsigned char marks = OM2RT_MARKS(track, kept) & OM2RT_TRACK_CORNER;
  return fabs(miss - curve) < fabs(miss) ? marks : marks | OM2RT_TRACK_STRAIGHT;
}

int om2rt_track_make_room(om2rt_work *w, int site, om2rt_track *track) {
  uint32_t count = track->count, last = count - END_POINTS, jump_points = 0;
  if (count + ROOM <= OM2RT_TRACK_CAPACITY) return 0;

  /* Jumps stay, unless they leave too little room for the rest. */
  for (uint32_t i = END_POINTS; i < last; i++) jump_points += (uint32_t)in_jump(track, i);
  int keep_jumps = jump_points < count / 8 * 7;
  if (!keep_jumps) {
    unsigned char warned = (unsigned char)track->warned;
    if (!warned)
      om2rt_announce(w, OM2RT_WARN, site, &warned,
                     "more than %d jumps are under way at once, so the smallest become ramps. Let "
                     "the signal jump less often, or delay it with a shift register.",
                     OM2RT_TRACK_CAPACITY / 16 * 7 - END_POINTS);
    track->warned = 1;
  }

  /* Find the loss that an eighth of the points stay within. */
  unsigned char grades[OM2RT_TRACK_CAPACITY];
  uint32_t graded[GRADES] = {0}, worst = 0;
  for (uint32_t i = END_POINTS; i < last; i++) {
    grades[i] = keep_jumps && in_jump(track, i) ? GRADES - 1 : grade(track, i);
    graded[grades[i]]++;
  }
  for (uint32_t sum = graded[0]; sum < count / 8 && worst < GRADES - 2;) sum += graded[++worst];

  /* Remove those, but never two in a row: each loss was reckoned with both neighbours there. */
  uint32_t kept = END_POINTS;
  for (uint32_t i = END_POINTS; i < count; i++, kept++) {
    if (i < last && grades[i] <= worst) {
      OM2RT_MARKS(track, kept - 1) = merged_marks(track, kept - 1, i);
      i++;
    }
    OM2RT_POINT(track, kept) = OM2RT_POINT(track, i);
    OM2RT_MARKS(track, kept) = OM2RT_MARKS(track, i);
  }
  track->count = kept;
  return 1;
}
