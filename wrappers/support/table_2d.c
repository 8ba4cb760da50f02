/* CombiTable2D: one output as a function of two inputs on a grid.
 *
 * The surface is a product of a basis along each input, so a look-up finds the weights for each,
 * extrapolation included, and sums over the four corners of one cell. The smooth one is after
 * H. Akima, A method of bivariate interpolation and smooth surface fitting based on local
 * procedures, 1974.
 */
#include <stdlib.h>

#include "support/builtin.h"
#include "support/table_axis.h"
#include "support/table_slopes.h"

enum { VALUE, BY_U1, BY_U2, BY_BOTH, SMOOTH_TERMS }; /* what a node of a smooth surface holds */

typedef struct surface {
  om2rt_axis axes[2];
  int smoothness;
  size_t steps[2]; /* from a node to the next along each input; 0 if there is only one */
  double *nodes;
} surface;

/* Sets the slopes along input k, and notes each node's Akima share in `shares` (two a node). */
static void fit_slopes(surface *s, int k, double *shares, double *secants) {
  const om2rt_axis *axis = &s->axes[k];
  for (size_t line = 0; line < s->axes[!k].count; line++) {
    size_t node = line * s->steps[!k];
    om2rt_secants(axis->points, s->nodes + node, s->steps[k], axis->count, secants);
    for (size_t i = 0; i < axis->count; i++, node += s->steps[k]) {
      shares[node / SMOOTH_TERMS * 2 + k] = om2rt_akima_share(secants + i, 0);
      s->nodes[node + BY_U1 + k] =
          om2rt_spline_slope(OM2RT_AKIMA, axis->points, secants, axis->count, i);
    }
  }
}

/* The mixed derivative at a node: the twists of the four cells around it, each with the product of
 * the weights that its two sides have in the node's slopes. */
static void fit_twists(surface *s, const double *shares, double *scratch) {
  size_t rows = s->axes[0].count, columns = s->axes[1].count;
  double *secants = scratch, *sides = scratch + (rows + 3) * columns;
  for (size_t j = 0; j < columns; j++)
    om2rt_secants(s->axes[0].points, s->nodes + j * s->steps[1], s->steps[0], rows,
                  secants + j * (rows + 3));
  for (size_t i = 0; i < rows; i++) {
    double *above = sides, *below = sides + columns + 3;
    om2rt_secants(s->axes[1].points, secants + i + 1, rows + 3, columns, above);
    om2rt_secants(s->axes[1].points, secants + i + 2, rows + 3, columns, below);
    for (size_t j = 0; j < columns; j++) {
      double a = shares[2 * (i * columns + j)], b = shares[2 * (i * columns + j) + 1];
      s->nodes[i * s->steps[0] + j * s->steps[1] + BY_BOTH] =
          (1 - a) * ((1 - b) * above[j + 1] + b * above[j + 2]) +
          a * ((1 - b) * below[j + 1] + b * below[j + 2]);
    }
  }
}

static int fit_smooth(surface *s, om2rt_table_source *source) {
  size_t rows = s->axes[0].count, columns = s->axes[1].count, count = rows * columns;
  size_t scratch_size = (rows + 3) * columns + 2 * (columns + 3);
  double *shares = om2rt_table_allocate(source, 2 * count + scratch_size, sizeof *shares);
  if (!shares) return 0;
  double *scratch = shares + 2 * count;
  if (rows > 1) fit_slopes(s, 0, shares, scratch);
  if (columns > 1) fit_slopes(s, 1, shares, scratch);
  if (rows > 1 && columns > 1) fit_twists(s, shares, scratch);
  free(shares);
  return 1;
}

static int create(surface *s, om2rt_table_source *source, int smoothness, int extrapolation) {
  if (smoothness != OM2RT_LINEAR && smoothness != OM2RT_AKIMA && smoothness != OM2RT_CONSTANT)
    return om2rt_table_fail(source, 0,
                            "smoothness %d is not defined for two inputs. Choose LinearSegments, "
                            "ContinuousDerivative or ConstantSegments.",
                            smoothness);
  if (!om2rt_axis_create(&s->axes[0], source, OM2RT_GRID_COLUMN, extrapolation) ||
      !om2rt_axis_create(&s->axes[1], source, OM2RT_GRID_ROW, extrapolation))
    return 0;

  size_t rows = s->axes[0].count, columns = s->axes[1].count;
  size_t terms = smoothness == OM2RT_AKIMA ? SMOOTH_TERMS : 1;
  s->smoothness = smoothness;
  s->steps[0] = rows > 1 ? columns * terms : 0;
  s->steps[1] = columns > 1 ? terms : 0;
  s->nodes = om2rt_table_allocate(source, rows * columns, terms * sizeof *s->nodes);
  if (!s->nodes) return 0;
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++)
      s->nodes[(i * columns + j) * terms] = source->cells[(i + 1) * source->columns + j + 1];
  return smoothness != OM2RT_AKIMA || fit_smooth(s, source);
}

void *om2rt_table_2d_init(om2rt_work *w, const char *name, const char *file, const double *cells,
                          size_t rows, size_t columns, int smoothness) {
  return om2rt_table_2d_init2(w, file, name, cells, rows, columns, smoothness, OM2RT_EXTEND, 1);
}

void *om2rt_table_2d_init2(om2rt_work *w, const char *file, const char *name, const double *cells,
                           size_t rows, size_t columns, int smoothness, int extrapolation,
                           int verbose) {
  return om2rt_table_2d_init3(w, file, name, cells, rows, columns, smoothness, extrapolation,
                              verbose, ",", 0);
}

void *om2rt_table_2d_init3(om2rt_work *w, const char *file, const char *name, const double *cells,
                           size_t rows, size_t columns, int smoothness, int extrapolation,
                           int verbose, const char *delimiter, int header_lines) {
  om2rt_table_source source = {w,       file,  name, delimiter, header_lines,
                               verbose, cells, rows, columns,   .dimensions = 2};
  om2rt_table_load(&source);
  surface *s = om2rt_table_allocate(&source, 1, sizeof *s);
  if (!s || !create(s, &source, smoothness, extrapolation)) {
    om2rt_table_2d_close(w, s);
    om2rt_table_refuse(&source);
  }
  om2rt_table_release(&source);
  return s;
}

void om2rt_table_2d_close(om2rt_work *w, void *table) {
  (void)w;
  surface *s = table;
  if (!s) return;
  om2rt_axis_free(&s->axes[0]);
  om2rt_axis_free(&s->axes[1]);
  free(s->nodes);
  free(s);
}

double om2rt_table_2d_read(om2rt_work *w, void *table, int force, int verbose) {
  return om2rt_table_1d_read(w, table, force, verbose);
}

void om2rt_table_2d_minimum(om2rt_work *w, void *table, double *u) {
  (void)w;
  for (int k = 0; k < 2; k++) u[k] = ((const surface *)table)->axes[k].first;
}

void om2rt_table_2d_maximum(om2rt_work *w, void *table, double *u) {
  (void)w;
  for (int k = 0; k < 2; k++) u[k] = ((const surface *)table)->axes[k].last;
}

/* Where an input lies along its axis. */
typedef struct span {
  size_t point;  /* the start of the interval */
  double width;  /* of the interval */
  double part;   /* from 0 to 1 */
  double beyond; /* how far the surface is extended from there */
  int at_end;    /* at or beyond the last point */
  int held;      /* the output does not depend on this input */
} span;

OM2RT_INLINE int is_inside(const om2rt_axis *axis, double u) {
  return u >= axis->first && u < axis->last;
}

OM2RT_INLINE span span_from(const om2rt_axis *axis, size_t point, double u) {
  double width = axis->points[point + 1] - axis->points[point];
  return (span){.point = point, .width = width, .part = (u - axis->points[point]) / width};
}

OM2RT_INLINE span locate(om2rt_work *w, const om2rt_axis *axis, const char *input, double u) {
  if (is_inside(axis, u)) return span_from(axis, om2rt_axis_find(axis, u), u);
  if (axis->count == 1) return (span){.width = 1, .held = 1};
  if (u != axis->last) u = om2rt_axis_wrap(w, axis, input, u);
  double nearest = u > axis->last ? axis->last : u >= axis->first ? u : axis->first;
  int at_end = nearest == axis->last;
  span at = span_from(axis, om2rt_axis_find(axis, nearest) - at_end, nearest);
  at.at_end = at_end;
  at.held = axis->extrapolation == OM2RT_HOLD && u != nearest && !isnan(u);
  at.beyond = at.held ? 0 : u - nearest;
  return at;
}

/* The value or a derivative along one input, from the values at the ends of the interval. */
OM2RT_INLINE double line(span at, int order, double start, double end) {
  if (order > 0) return order > 1 || at.held ? 0 : (end - start) / at.width;
  if (at.beyond != 0) return (at.at_end ? end : start) + at.beyond / at.width * (end - start);
  return at.at_end ? end : start + at.part * (end - start);
}

/* What the rise across an interval, and the slopes at its ends, add to a cubic or a derivative. */
typedef struct weights {
  double rise, start_slope, end_slope;
} weights;

OM2RT_INLINE weights weigh(span at, int order) {
  double p = at.part, q = 1 - p, h = at.width;
  if (order == 0) {
    if (at.at_end) return (weights){0, 0, at.beyond};
    if (at.beyond != 0) return (weights){0, at.beyond, 0};
    return (weights){p * p * (1 + 2 * q), h * p * q * q, -h * p * p * q};
  }
  if (at.held || (order == 2 && at.beyond != 0)) return (weights){0, 0, 0};
  if (order == 1) return (weights){6 * p * q / h, q * (1 - 3 * p), p * (1 - 3 * q)};
  return (weights){6 * (q - p) / h / h, (6 * p - 4) / h, (6 * p - 2) / h};
}

/* The same as `line` for a cubic. `start` and `end` each have a value and, at `slope`, its slope.
 */
OM2RT_INLINE double cubic(span at, int order, weights by, const double *start, const double *end,
                          int slope) {
  double change =
      by.rise * (*end - *start) + (by.start_slope * start[slope] + by.end_slope * end[slope]);
  return order > 0 ? change : (at.at_end ? *end : *start) + change;
}

/* The derivative of order m by u1 and order n by u2. */
OM2RT_INLINE double evaluate(const surface *s, span u1, span u2, int m, int n) {
  size_t down = s->steps[0], right = s->steps[1];
  const double *a = s->nodes + u1.point * down + u2.point * right, *b = a + down;
  if (s->smoothness == OM2RT_AKIMA) {
    weights across = weigh(u2, n);
    double above[2], below[2]; /* the value, and the slope along u1 */
    for (int k = VALUE; k <= BY_U1; k++) {
      above[k] = cubic(u2, n, across, a + k, a + right + k, BY_U2);
      below[k] = cubic(u2, n, across, b + k, b + right + k, BY_U2);
    }
    return cubic(u1, m, weigh(u1, m), above, below, BY_U1);
  }
  /* Constant segments are extended as the bilinear surface is. */
  if (s->smoothness == OM2RT_CONSTANT && u1.beyond == 0 && u2.beyond == 0)
    return m + n > 0 ? 0 : (u1.at_end ? b : a)[u2.at_end ? right : 0];
  return line(u1, m, line(u2, n, a[0], a[right]), line(u2, n, b[0], b[right]));
}

static __attribute__((noinline)) double value_anywhere(om2rt_work *w, const surface *s, double u1,
                                                       double u2) {
  span a = locate(w, &s->axes[0], "u1", u1), b = locate(w, &s->axes[1], "u2", u2);
  return evaluate(s, a, b, 0, 0);
}

double om2rt_table_2d_value(om2rt_work *w, void *table, double u1, double u2) {
  const surface *s = table;
  const om2rt_axis *a = &s->axes[0], *b = &s->axes[1];
  if (!is_inside(a, u1) || !is_inside(b, u2)) return value_anywhere(w, s, u1, u2);
  return evaluate(s, span_from(a, om2rt_axis_find(a, u1), u1),
                  span_from(b, om2rt_axis_find(b, u2), u2), 0, 0);
}

double om2rt_table_2d_der(om2rt_work *w, void *table, double u1, double u2, double der_u1,
                          double der_u2) {
  const surface *s = table;
  span a = locate(w, &s->axes[0], "u1", u1), b = locate(w, &s->axes[1], "u2", u2);
  return evaluate(s, a, b, 1, 0) * der_u1 + evaluate(s, a, b, 0, 1) * der_u2;
}

double om2rt_table_2d_der2(om2rt_work *w, void *table, double u1, double u2, double der_u1,
                           double der_u2, double der2_u1, double der2_u2) {
  const surface *s = table;
  span a = locate(w, &s->axes[0], "u1", u1), b = locate(w, &s->axes[1], "u2", u2);
  return evaluate(s, a, b, 2, 0) * der_u1 * der_u1 + evaluate(s, a, b, 0, 2) * der_u2 * der_u2 +
         2 * evaluate(s, a, b, 1, 1) * der_u1 * der_u2 +
         om2rt_table_2d_der(w, table, u1, u2, der2_u1, der2_u2);
}
