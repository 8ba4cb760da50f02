/* The points along one input of a table, and the search among them. */
#ifndef OM2RT_SUPPORT_TABLE_AXIS_H
#define OM2RT_SUPPORT_TABLE_AXIS_H

#include <math.h>

#include "support/table_source.h"

/* The enumerations of Modelica.Blocks.Types. */
enum {
  OM2RT_LINEAR = 1,
  OM2RT_AKIMA,
  OM2RT_CONSTANT,
  OM2RT_FRITSCH_BUTLAND,
  OM2RT_STEFFEN,
  OM2RT_MODIFIED_AKIMA
};
enum { OM2RT_HOLD = 1, OM2RT_EXTEND, OM2RT_PERIODIC, OM2RT_NO_EXTRAPOLATION };

/* The range is cut into `count` equal buckets that know their points. A search among evenly spread
 * points thus takes constant time, and needs no memory of the previous one. */
typedef struct om2rt_axis {
  size_t count;
  int extrapolation;
  double first, last;
  double buckets_per_unit;
  double *points;   /* (count) */
  uint32_t *before; /* (count + 2) the last point in any earlier bucket, or 0 */
} om2rt_axis;

/* Which cells of the matrix an axis takes. */
typedef enum om2rt_axis_kind {
  OM2RT_FIRST_COLUMN,
  OM2RT_FIRST_COLUMN_WITH_JUMPS, /* a point may be repeated */
  OM2RT_GRID_COLUMN,
  OM2RT_GRID_ROW
} om2rt_axis_kind;

/* `axis` is zero at first, and has to be freed even after a failure. */
int om2rt_axis_create(om2rt_axis *axis, om2rt_table_source *source, om2rt_axis_kind kind,
                      int extrapolation);
void om2rt_axis_free(om2rt_axis *axis);
OM2RT_THROWS void om2rt_axis_exceeded(om2rt_work *w, const om2rt_axis *axis, const char *input,
                                      double x);
/* Brings an `x` outside the range into it if the axis is periodic, and throws if it is closed. */
double om2rt_axis_wrap(om2rt_work *w, const om2rt_axis *axis, const char *input, double x);

OM2RT_INLINE int om2rt_axis_covers(const om2rt_axis *axis, double x) {
  return x >= axis->first && x <= axis->last;
}

OM2RT_INLINE size_t om2rt_axis_bucket(const om2rt_axis *axis, double x) {
  double place = (x - axis->first) * axis->buckets_per_unit;
  return place < (double)(int64_t)axis->count ? (size_t)(int64_t)place : axis->count;
}

/* The last point that is not above `x`, which must not be below the first. */
OM2RT_INLINE size_t om2rt_axis_find(const om2rt_axis *axis, double x) {
  const uint32_t *bucket = axis->before + om2rt_axis_bucket(axis, x);
  size_t low = bucket[0];
  for (size_t count = bucket[1] - low + 1; count > 1; count -= count / 2)
    low += axis->points[low + count / 2] <= x ? count / 2 : 0;
  return low;
}

#endif
