/* Looking values up in a table. The work is that of a binary search. */
#include <math.h>

#include "lookup_impl.h"

/* Where an input lies: `along` past point `left`, and then `excess` beyond an end of the table. */
typedef struct spot {
  size_t left, right; /* the same if there is only one point */
  double width, along, excess;
  int is_at_end;  /* at the last point, or beyond it */
  int is_outside; /* before the first point, or after the last */
} spot;

/* Takes whole periods off an input. */
static double wrapped(const double *x, size_t n, double u) {
  const double period = x[n - 1] - x[0];
  if (n == 1 || (u >= x[0] && u < x[n - 1])) return u;
  u -= period * floor((u - x[0]) / period);
  return u < x[0] || u >= x[n - 1] ? x[0] : u;
}

static spot find(const double *x, size_t n, int beyond, double u) {
  if (beyond == OM2RT_BEYOND_PERIODIC) u = wrapped(x, n, u);
  const double inside = u < x[0] ? x[0] : u > x[n - 1] ? x[n - 1] : u;
  size_t left = 0;
  for (size_t count = n - 1; count > 1; count -= count / 2)
    left += x[left + count / 2] <= inside ? count / 2 : 0;
  const size_t right = left + (n > 1);
  return (spot){left,
                right,
                n > 1 ? x[right] - x[left] : 1,
                inside - x[left],
                beyond == OM2RT_BEYOND_LINEAR ? u - inside : 0,
                u >= x[n - 1],
                u != inside};
}

/* The cubic with values `y` and slopes `m` at the two points; without `m`, the straight line. */
static double piece(const spot *s, int method, int beyond, const double *y, const double *m,
                    int order) {
  if (method == OM2RT_BY_STEP) return order ? 0 : y[s->is_at_end];
  const double h = s->width, d = s->along, rise = (y[1] - y[0]) / h;
  const double first = m ? m[0] : rise, last = m ? m[1] : rise;
  if (s->is_outside || (s->is_at_end && !order)) {
    const double slope = beyond != OM2RT_BEYOND_LINEAR ? 0 : s->is_at_end ? last : first;
    return order > 1 ? 0 : order ? slope : y[s->is_at_end] + slope * s->excess;
  }
  if (!m) return order > 1 ? 0 : order ? rise : y[0] + d * rise;
  const double square = (3 * rise - 2 * first - last) / h,
               cube = (first + last - 2 * rise) / (h * h);
  if (order == 0) return y[0] + d * (first + d * (square + d * cube));
  if (order == 1) return first + d * (2 * square + 3 * d * cube);
  return order == 2 ? 2 * square + 6 * d * cube : order == 3 ? 6 * cube : 0;
}

static double between(const spot *s, int method, int beyond, const double *y, const double *m,
                      int order) {
  const double values[] = {y[s->left], y[s->right]};
  if (!m) return piece(s, method, beyond, values, NULL, order);
  const double slopes[] = {m[s->left], m[s->right]};
  return piece(s, method, beyond, values, slopes, order);
}

static double on_curve(const om2rt_lookup_curve *c, int method, int beyond, double u, int order) {
  const spot s = find(c->x, c->count, beyond, u);
  const double *slopes = method == OM2RT_BY_MONOTONE       ? c->monotone
                         : method != OM2RT_BY_SPLINE       ? NULL
                         : beyond == OM2RT_BEYOND_PERIODIC ? c->closed
                                                           : c->spline;
  return between(&s, method, beyond, c->y, slopes, order);
}

double om2rt_lookup_at(const om2rt_lookup *table, const int *way, double u1, double u2) {
  const int method = way[OM2RT_METHOD], beyond = way[OM2RT_BEYOND_1], order = way[OM2RT_ORDER_1];
  const int beyond_2 = way[OM2RT_BEYOND_2], order_2 = way[OM2RT_ORDER_2];
  if (method == OM2RT_BY_CONSTANT) return !order && !order_2;
  if (method == OM2RT_BY_COEFFICIENT) return order_2 || order > 1 ? 0 : order ? 1 : u1;
  if (isnan(u1) || isnan(u2)) return NAN;
  if (!table->has_two_inputs)
    return order_2 ? 0 : on_curve(table->curves, method, beyond, u1, order);
  if (table->surface.rows) {
    double three[3];
    om2rt_lookup_slopes(table, way, u1, u2, three);
    return order + order_2 > 1 ? 0 : three[order + 2 * order_2];
  }

  const spot s = find(table->keys, table->count, beyond, u1);
  const om2rt_lookup_curve *a = &table->curves[s.left], *b = &table->curves[s.right];
  const double values[] = {on_curve(a, method, beyond_2, u2, order_2),
                           on_curve(b, method, beyond_2, u2, order_2)};
  if (method != OM2RT_BY_SPLINE || !table->is_grid)
    return piece(&s, method, beyond, values, NULL, order);
  const spot t = find(a->x, a->count, beyond_2, u2);
  const double slopes[] = {between(&t, method, beyond_2, a->across, a->twists, order_2),
                           between(&t, method, beyond_2, b->across, b->twists, order_2)};
  return piece(&s, method, beyond, values, slopes, order);
}

void om2rt_lookup_slopes(const om2rt_lookup *table, const int *way, double u1, double u2,
                         double *three) {
  const int method = way[OM2RT_METHOD], beyond = way[OM2RT_BEYOND_1];
  const int beyond_2 = way[OM2RT_BEYOND_2], has_points = method >= OM2RT_BY_STEP && !isnan(u1 + u2);
  if (has_points && table->surface.rows) {
    om2rt_surface_at(&table->surface, beyond == OM2RT_BEYOND_PERIODIC,
                     beyond_2 == OM2RT_BEYOND_PERIODIC, u1, u2, three);
  } else if (has_points && table->is_grid && method == OM2RT_BY_LINE) {
    const spot s = find(table->keys, table->count, beyond, u1);
    const om2rt_lookup_curve *a = &table->curves[s.left], *b = &table->curves[s.right];
    const spot t = find(a->x, a->count, beyond_2, u2);
    for (int order = 0; order < 2; order++) {
      const double ends[] = {between(&t, method, beyond_2, a->y, NULL, order),
                             between(&t, method, beyond_2, b->y, NULL, order)};
      three[2 * order] = piece(&s, method, beyond, ends, NULL, 0);
      if (!order) three[1] = piece(&s, method, beyond, ends, NULL, 1);
    }
  } else if (table->surface.rows && method >= OM2RT_BY_STEP) {
    three[0] = three[1] = three[2] = NAN;
  } else {
    for (int i = 0; i < 3; i++)
      three[i] = om2rt_lookup_at(table, (int[]){method, beyond, beyond_2, i == 1, i == 2}, u1, u2);
  }
}

void om2rt_lookup_tread(const om2rt_lookup *table, int beyond, double u, double *ends) {
  const double *x = table->curves->x;
  const size_t n = table->curves->count;
  const spot s = find(x, n, beyond, u);
  const double shift = beyond == OM2RT_BEYOND_PERIODIC ? u - wrapped(x, n, u) : 0;
  const int is_first = beyond != OM2RT_BEYOND_PERIODIC && s.left == 0 && !s.is_at_end;
  ends[0] = n == 1 || is_first ? -INFINITY : shift + x[s.is_at_end ? s.right : s.left];
  ends[1] = n == 1 || s.is_at_end ? INFINITY : shift + x[s.right];
  /* The shift is rounded. */
  if (ends[0] > u) ends[0] = u;
  if (ends[1] <= u) ends[1] = nextafter(u, INFINITY);
}
