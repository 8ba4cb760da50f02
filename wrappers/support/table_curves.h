/* The outputs of a table with one input, as piecewise polynomials. */
#ifndef OM2RT_SUPPORT_TABLE_CURVES_H
#define OM2RT_SUPPORT_TABLE_CURVES_H

#include "support/table_axis.h"

/* Each output has count + 2 pieces: one from each point on, then the extrapolations before and
 * after the table. A piece is `terms` coefficients of powers of the distance from its point. */
typedef struct om2rt_curves {
  om2rt_axis axis;
  size_t output_count;
  size_t terms; /* 2 or 4 */
  double *pieces;
} om2rt_curves;

/* A piece, and the distance from its point. */
typedef struct om2rt_place {
  size_t piece;
  double offset;
} om2rt_place;

/* `curves` is zero at first, and has to be freed even after a failure. */
int om2rt_curves_create(om2rt_curves *curves, om2rt_table_source *source, int smoothness,
                        int extrapolation);
void om2rt_curves_free(om2rt_curves *curves);

OM2RT_INLINE om2rt_place om2rt_place_inside(const om2rt_axis *axis, size_t point, double x) {
  return (om2rt_place){point, x - axis->points[point]};
}

OM2RT_INLINE om2rt_place om2rt_place_outside(const om2rt_axis *axis, int after, double x) {
  /* What is held is held even at infinity. */
  if (axis->extrapolation == OM2RT_HOLD && !isnan(x)) return (om2rt_place){axis->count + after, 0};
  return (om2rt_place){axis->count + after, x - (after ? axis->last : axis->first)};
}

/* The value (order 0), or the first or second derivative. */
OM2RT_INLINE double om2rt_curves_at(om2rt_work *w, const om2rt_curves *curves, int output,
                                    om2rt_place place, int order) {
  size_t index = (size_t)output - 1;
  if (OM2RT_RARELY(index >= curves->output_count))
    om2rt_throw(w, -1, "the table has no output %d, only %zu. Check its `columns`.", output,
                curves->output_count);
  const double *c =
      curves->pieces + (index * (curves->axis.count + 2) + place.piece) * curves->terms;
  double d = place.offset;
  if (curves->terms == 2) return order == 0 ? c[0] + d * c[1] : order == 1 ? c[1] : 0;
  if (order == 0) return c[0] + d * (c[1] + d * (c[2] + d * c[3]));
  return order == 1 ? c[1] + d * (2 * c[2] + d * 3 * c[3]) : 2 * c[2] + d * 6 * c[3];
}

#endif
