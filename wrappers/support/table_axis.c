/* Checks and indexes the points along one input of a table. */
#include "support/table_axis.h"

#include <stdlib.h>

static int check_point(const om2rt_axis *axis, om2rt_table_source *source, om2rt_axis_kind kind,
                       size_t i) {
  int across = kind == OM2RT_GRID_ROW, jumps = kind == OM2RT_FIRST_COLUMN_WITH_JUMPS;
  size_t place = i + (across || kind == OM2RT_GRID_COLUMN);
  size_t line = source->lines ? source->lines[across ? 0 : place] : 0;
  const char *along = across ? "row" : "column", *step = across ? "column" : "row";
  double x = axis->points[i];
  if (!isfinite(x))
    return om2rt_table_fail(source, line, "the first %s has %g in %s %zu. Give a finite number.",
                            along, x, step, place + 1);
  if (i == 0 || x > axis->points[i - 1] || (jumps && x == axis->points[i - 1])) return 1;
  return om2rt_table_fail(source, line,
                          "the first %s must %s, but %s %zu has %.15g after %.15g. %s", along,
                          jumps ? "not fall" : "rise", step, place + 1, x, axis->points[i - 1],
                          x < axis->points[i - 1] ? "Sort the table." : "Remove one of the two.");
}

int om2rt_axis_create(om2rt_axis *axis, om2rt_table_source *source, om2rt_axis_kind kind,
                      int extrapolation) {
  if (extrapolation < OM2RT_HOLD || extrapolation > OM2RT_NO_EXTRAPOLATION)
    return om2rt_table_fail(source, 0, "there is no extrapolation %d. Give 1 to 4.", extrapolation);
  size_t skip = kind == OM2RT_GRID_COLUMN || kind == OM2RT_GRID_ROW;
  size_t stride = kind == OM2RT_GRID_ROW ? 1 : source->columns;
  size_t count = (kind == OM2RT_GRID_ROW ? source->columns : source->rows) - skip;
  axis->count = count;
  axis->extrapolation = count == 1 ? OM2RT_HOLD : extrapolation;
  axis->points = om2rt_table_allocate(source, count, sizeof *axis->points);
  axis->before = om2rt_table_allocate(source, count + 2, sizeof *axis->before);
  if (!axis->points || !axis->before) return 0;

  for (size_t i = 0; i < count; i++) {
    axis->points[i] = source->cells[(i + skip) * stride];
    if (!check_point(axis, source, kind, i)) return 0;
  }
  axis->first = axis->points[0];
  axis->last = axis->points[count - 1];
  double range = axis->last - axis->first;
  if (axis->extrapolation == OM2RT_PERIODIC && !(range > 0 && isfinite(range)))
    return om2rt_table_fail(
        source, 0, "its period is %g. Add a later row, or choose another extrapolation.", range);

  axis->buckets_per_unit = range > 0 ? (double)count / range : 0;
  for (size_t bucket = 0, i = 0; bucket < count + 2; bucket++) {
    while (i + 1 < count && om2rt_axis_bucket(axis, axis->points[i + 1]) < bucket) i++;
    axis->before[bucket] = (uint32_t)i;
  }
  return 1;
}

void om2rt_axis_free(om2rt_axis *axis) {
  free(axis->points);
  free(axis->before);
}

void om2rt_axis_exceeded(om2rt_work *w, const om2rt_axis *axis, const char *input, double x) {
  om2rt_throw(w, -1,
              "%s = %.15g is outside the table, which goes from %.15g to %.15g and has "
              "NoExtrapolation. Extend the table, or choose another extrapolation.",
              input, x, axis->first, axis->last);
}

double om2rt_axis_wrap(om2rt_work *w, const om2rt_axis *axis, const char *input, double x) {
  if (axis->extrapolation == OM2RT_NO_EXTRAPOLATION && !isnan(x))
    om2rt_axis_exceeded(w, axis, input, x);
  if (axis->extrapolation != OM2RT_PERIODIC) return x;
  /* A whole number of periods leads to the nearer end. */
  double period = axis->last - axis->first;
  x -= period *
       (x < axis->first ? floor((x - axis->first) / period) : ceil((x - axis->last) / period));
  return x < axis->first ? axis->first : x > axis->last ? axis->last : x;
}
