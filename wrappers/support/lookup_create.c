/* Making a table: its checks, and the slopes of its splines. */
#include <math.h>
#include <stdlib.h>

#include "lookup_impl.h"

enum { ARRAYS = 7 /* of a curve */, SCRATCH = 3 };

static double secant(const double *x, const double *y, size_t i) {
  return (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
}

/* The slope at one end of the parabola through three points, from the nearer interval on. */
static double parabola_slope(double near, double far, double near_secant, double far_secant) {
  return ((2 * near + far) * near_secant - near * far_secant) / (near + far);
}

/* The right side of the not-a-knot condition, from the nearer interval on. */
static double end_condition(double near, double far, double near_secant, double far_secant) {
  return ((3 * near + 2 * far) * far * near_secant + near * near * far_secant) / (near + far);
}

/* The cubic spline whose first two and last two pieces are one polynomial each. */
static void spline_slopes(const double *x, const double *y, size_t n, double *m, double *upper) {
  if (n < 3) {
    m[0] = m[n - 1] = n == 2 ? secant(x, y, 0) : 0;
    return;
  }
  const double h0 = x[1] - x[0], h1 = x[2] - x[1], s0 = secant(x, y, 0), s1 = secant(x, y, 1);
  if (n == 3) {
    m[0] = parabola_slope(h0, h1, s0, s1);
    m[1] = (h1 * s0 + h0 * s1) / (h0 + h1);
    m[2] = parabola_slope(h1, h0, s1, s0);
    return;
  }
  upper[0] = (h0 + h1) / h1;
  m[0] = end_condition(h0, h1, s0, s1) / h1;
  for (size_t i = 1; i + 1 < n; i++) {
    const double before = x[i] - x[i - 1], after = x[i + 1] - x[i];
    const double pivot = 2 * (before + after) - after * upper[i - 1];
    const double right = 3 * (after * secant(x, y, i - 1) + before * secant(x, y, i));
    upper[i] = before / pivot;
    m[i] = (right - after * m[i - 1]) / pivot;
  }
  const double near = x[n - 1] - x[n - 2], far = x[n - 2] - x[n - 3];
  const double right = end_condition(near, far, secant(x, y, n - 2), secant(x, y, n - 3));
  m[n - 1] = (right - (near + far) * m[n - 2]) / (far - (near + far) * upper[n - 2]);
  for (size_t i = n - 1; i-- > 0;) m[i] -= upper[i] * m[i + 1];
}

/* Each sweep at least halves the error, since the diagonal is twice the rest of its row. */
static void periodic_slopes(const double *x, const double *y, size_t n, double *m) {
  for (int sweep = 0; sweep < 60; sweep++) {
    for (size_t i = 0; i + 1 < n; i++) {
      const size_t back = i ? i - 1 : n - 2;
      const double before = x[back + 1] - x[back], after = x[i + 1] - x[i];
      m[i] =
          (after * (3 * secant(x, y, back) - m[back]) + before * (3 * secant(x, y, i) - m[i + 1])) /
          (2 * (before + after));
      m[n - 1] = m[0];
    }
  }
}

static int sign_of(double value) { return (value > 0) - (value < 0); }

static double monotone_end(double near, double far, double near_secant, double far_secant) {
  const double slope = parabola_slope(near, far, near_secant, far_secant);
  if (sign_of(slope) != sign_of(near_secant)) return 0;
  return fabs(slope) > 3 * fabs(near_secant) ? 3 * near_secant : slope;
}

/* Fritsch and Butland's weighted harmonic means, which are known as PCHIP. */
static void monotone_slopes(const double *x, const double *y, size_t n, double *m) {
  if (n < 3) {
    spline_slopes(x, y, n, m, NULL);
    return;
  }
  for (size_t i = 1; i + 1 < n; i++) {
    const double before = secant(x, y, i - 1), after = secant(x, y, i);
    const double share = (x[i] - x[i - 1]) / (x[i + 1] - x[i - 1]);
    if (sign_of(before) * sign_of(after) > 0)
      m[i] = 3 / ((2 - share) / before + (1 + share) / after);
  }
  m[0] = monotone_end(x[1] - x[0], x[2] - x[1], secant(x, y, 0), secant(x, y, 1));
  m[n - 1] = monotone_end(x[n - 1] - x[n - 2], x[n - 2] - x[n - 3], secant(x, y, n - 2),
                          secant(x, y, n - 3));
}

/* Whether a curve's two ends differ only by rounding. */
static int ends_agree(const om2rt_lookup_curve *c) {
  double largest = 0;
  for (size_t i = 0; i < c->count; i++) largest = fmax(largest, fabs(c->y[i]));
  return fabs(c->y[c->count - 1] - c->y[0]) <= 1e-12 * largest;
}

static void find_slopes(om2rt_lookup *table, double *scratch) {
  const om2rt_lookup_curve *first = table->curves;
  table->is_grid = table->has_two_inputs;
  for (om2rt_lookup_curve *c = table->curves; c < first + table->count; c++) {
    spline_slopes(c->x, c->y, c->count, c->spline, scratch);
    monotone_slopes(c->x, c->y, c->count, c->monotone);
    if (!table->has_two_inputs && ends_agree(c))
      periodic_slopes(c->x, c->y, c->count, c->closed);
    else
      c->closed = c->spline;
    table->is_grid &= c->count == first->count;
    for (size_t j = 0; table->is_grid && j < c->count; j++) table->is_grid = c->x[j] == first->x[j];
  }
  if (!table->is_grid) return;

  double *column = scratch + table->count, *slopes = column + table->count;
  for (size_t j = 0; j < first->count; j++) {
    for (size_t i = 0; i < table->count; i++) column[i] = first[i].y[j];
    spline_slopes(table->keys, column, table->count, slopes, scratch);
    for (size_t i = 0; i < table->count; i++) first[i].across[j] = slopes[i];
  }
  for (const om2rt_lookup_curve *c = first; c < first + table->count; c++)
    spline_slopes(c->x, c->across, c->count, c->twists, scratch);
}

typedef struct point {
  double key, x, y;
} point;

static point point_at(const double *cells, size_t columns, om2rt_lookup_form form, size_t k) {
  if (form == OM2RT_PAIRS) return (point){0, cells[2 * k], cells[2 * k + 1]};
  if (form == OM2RT_TRIPLES) return (point){cells[3 * k], cells[3 * k + 1], cells[3 * k + 2]};
  const size_t row = (1 + k / (columns - 1)) * columns, column = 1 + k % (columns - 1);
  return (point){cells[row], cells[column], cells[row + column]};
}

static const char *check_points(const double *cells, size_t columns, om2rt_lookup_form form,
                                size_t total) {
  point last = {-INFINITY, 0, 0};
  for (size_t k = 0; k < total; k++) {
    const point p = point_at(cells, columns, form, k);
    if (!isfinite(p.key) || !isfinite(p.x) || !isfinite(p.y))
      return "it has a number that is not finite. Correct it.";
    if (p.key < last.key || (p.key == last.key && p.x <= last.x))
      return "the points of each input must rise. Sort them, and remove those that are repeated.";
    last = p;
  }
  return NULL;
}

om2rt_lookup *om2rt_lookup_create(const double *cells, size_t rows, size_t columns,
                                  om2rt_lookup_form form, const char **problem) {
  const int fits = form == OM2RT_MATRIX ? rows > 1 && columns > 1
                                        : rows > 0 && columns == (form == OM2RT_PAIRS ? 2 : 3);
  const size_t total = form == OM2RT_MATRIX ? (rows - 1) * (columns - 1) : rows;
  *problem = fits ? check_points(cells, columns, form, total)
                  : "it has no point, or a wrong number of columns. Check its size.";
  if (*problem) return NULL;

  om2rt_lookup *table = calloc(1, sizeof *table);
  if (table) {
    for (size_t k = 0; k < total; k++)
      table->count +=
          !k || point_at(cells, columns, form, k).key != point_at(cells, columns, form, k - 1).key;
    table->keys = calloc(table->count + ARRAYS * total, sizeof(double));
    table->curves = calloc(table->count, sizeof *table->curves);
  }
  double *scratch = calloc(SCRATCH * total, sizeof(double));
  if (!table || !table->keys || !table->curves || !scratch) {
    *problem = "there is not enough memory for it. Free some.";
    om2rt_lookup_free(table);
    free(scratch);
    return NULL;
  }

  table->has_two_inputs = form != OM2RT_PAIRS;
  for (size_t i = 0, k = 0; i < table->count; i++) {
    double *x = table->keys + table->count + k;
    om2rt_lookup_curve *c = &table->curves[i];
    *c = (om2rt_lookup_curve){
        0, x, x + total, x + 2 * total, x + 3 * total, x + 4 * total, x + 5 * total, x + 6 * total};
    table->keys[i] = point_at(cells, columns, form, k).key;
    for (; k < total; k++) {
      const point p = point_at(cells, columns, form, k);
      if (p.key != table->keys[i]) break;
      c->x[c->count] = p.x, c->y[c->count++] = p.y;
    }
  }
  find_slopes(table, scratch);
  free(scratch);
  return table;
}

om2rt_lookup *om2rt_lookup_of_surface(const void *bytes, size_t size, const char **problem) {
  om2rt_lookup *table = calloc(1, sizeof *table);
  *problem = table ? "its surface is damaged." : "there is not enough memory for it. Free some.";
  if (table && om2rt_surface_view(&table->surface, bytes, size)) {
    table->has_two_inputs = 1;
    return table;
  }
  free(table);
  return NULL;
}

void om2rt_lookup_free(om2rt_lookup *table) {
  if (table) free(table->keys), free(table->curves);
  free(table);
}
