/* Turns the columns of a table into piecewise polynomials. */
#include "support/table_curves.h"

#include <stdlib.h>

#include "support/table_slopes.h"

/* The secant from point i to the next, or zero at a jump. */
static double secant(const om2rt_axis *axis, const double *y, size_t stride, size_t i) {
  double width = axis->points[i + 1] - axis->points[i];
  return width > 0 ? (y[(i + 1) * stride] - y[i * stride]) / width : 0;
}

static void fit_lines(const om2rt_axis *axis, const double *y, size_t stride, double *pieces) {
  size_t last = axis->count - 1;
  for (size_t i = 0; i <= last; i++) pieces[2 * i + 1] = secant(axis, y, stride, i - (i == last));
}

static void fit_spline(const om2rt_axis *axis, const double *secants, int smoothness,
                       double *pieces) {
  size_t last = axis->count - 1;
  for (size_t i = 0; i <= last; i++)
    pieces[4 * i + 1] = om2rt_spline_slope(smoothness, axis->points, secants, axis->count, i);
  for (size_t i = 0; i < last; i++) {
    double *c = pieces + 4 * i, width = axis->points[i + 1] - axis->points[i];
    double start = c[1] - secants[i + 2], end = c[5] - secants[i + 2];
    c[2] = -(2 * start + end) / width;
    c[3] = (start + end) / width / width;
    /* The last piece is a single point, which takes its curvature from the left. */
    if (i + 1 == last) c[6] = c[2] + 3 * c[3] * width;
  }
}

/* `secants` is scratch memory. */
static void fit(const om2rt_curves *curves, const double *y, size_t stride, int smoothness,
                double *secants, double *pieces) {
  const om2rt_axis *axis = &curves->axis;
  size_t terms = curves->terms, last = axis->count - 1;
  double *before = pieces + terms * axis->count, *after = before + terms;
  for (size_t i = 0; i <= last; i++) pieces[terms * i] = y[i * stride];
  before[0] = y[0];
  after[0] = y[last * stride];
  if (last == 0) return;

  if (smoothness == OM2RT_LINEAR) fit_lines(axis, y, stride, pieces);
  if (terms == 4) {
    om2rt_secants(axis->points, y, stride, axis->count, secants);
    fit_spline(axis, secants, smoothness, pieces);
  }
  if (axis->extrapolation != OM2RT_EXTEND) return;
  before[1] = terms == 4 ? pieces[1] : secant(axis, y, stride, 0);
  after[1] = terms == 4 ? pieces[4 * last + 1] : secant(axis, y, stride, last - 1);
}

int om2rt_curves_create(om2rt_curves *curves, om2rt_table_source *source, int smoothness,
                        int extrapolation) {
  const int *outputs = source->outputs;
  size_t output_count = source->output_count;
  if (smoothness < OM2RT_LINEAR || smoothness > OM2RT_MODIFIED_AKIMA)
    return om2rt_table_fail(source, 0, "there is no smoothness %d. Give 1 to 6.", smoothness);
  for (size_t k = 0; k < output_count; k++)
    if (outputs[k] < 1 || (size_t)outputs[k] > source->columns)
      return om2rt_table_fail(source, 0, "there is no column %d, only %zu. Change `columns`.",
                              outputs[k], source->columns);

  int smooth = smoothness != OM2RT_LINEAR && smoothness != OM2RT_CONSTANT;
  om2rt_axis_kind kind =
      source->dimensions == 0 && !smooth ? OM2RT_FIRST_COLUMN_WITH_JUMPS : OM2RT_FIRST_COLUMN;
  if (!om2rt_axis_create(&curves->axis, source, kind, extrapolation)) return 0;

  curves->output_count = output_count;
  curves->terms = smooth ? 4 : 2;
  size_t each = (source->rows + 2) * curves->terms;
  curves->pieces = om2rt_table_allocate(source, output_count, each * sizeof(double));
  if (!curves->pieces) return 0;
  double *secants = om2rt_table_allocate(source, source->rows + 3, sizeof *secants);
  if (!secants) return 0;
  for (size_t k = 0; k < output_count; k++)
    fit(curves, source->cells + outputs[k] - 1, source->columns, smoothness, secants,
        curves->pieces + k * each);
  free(secants);
  return 1;
}

void om2rt_curves_free(om2rt_curves *curves) {
  om2rt_axis_free(&curves->axis);
  free(curves->pieces);
}
