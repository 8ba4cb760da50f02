/* The paths of OM2RT.Roads: cubic splines of x and y, whose knots are the lengths of their arcs. */
#include <math.h>
#include <stdlib.h>

#include "support/builtin.h"
#include "support/lookup_impl.h"

enum { FITS = 4 /* each with the lengths of the one before */ };

typedef struct path {
  int is_closed;
  om2rt_lookup *axes[2];
} path;

/* x and y with their first two derivatives, at some way past a knot. */
static void evaluate(const path *p, size_t knot, double way, double out[2][3]) {
  const double *knots = p->axes[0]->curves->x, per = 1 / (knots[knot + 1] - knots[knot]);
  for (int axis = 0; axis < 2; axis++) {
    const om2rt_lookup_curve *c = p->axes[axis]->curves;
    const double *y = c->y + knot, *m = (p->is_closed ? c->closed : c->spline) + knot;
    const double rise = (y[1] - y[0]) * per, square = (3 * rise - 2 * m[0] - m[1]) * per;
    const double cube = (m[0] + m[1] - 2 * rise) * per * per;
    out[axis][0] = y[0] + way * (m[0] + way * (square + way * cube));
    out[axis][1] = m[0] + way * (2 * square + 3 * way * cube);
    out[axis][2] = 2 * square + 6 * way * cube;
  }
}

/* By Gauss's rule of three points. */
static double arc_length(const path *p, size_t knot) {
  const double *knots = p->axes[0]->curves->x, width = knots[knot + 1] - knots[knot];
  double sum = 0, at[2][3];
  for (int i = -1; i <= 1; i++) {
    evaluate(p, knot, width * (0.5 + i * sqrt(0.15)), at);
    sum += (i ? 5 : 8) * hypot(at[0][1], at[1][1]);
  }
  return width * sum / 18;
}

/* Fills each axis with pairs of a station and a coordinate, and returns their count. A point that
 * repeats the one before is left out. */
static size_t take_points(const double *points, size_t rows, int closed, double **pairs) {
  size_t count = 0;
  for (size_t i = 0; i < rows + (closed && rows); i++) {
    const double *next = points + 2 * (i % rows);
    double station = 0;
    if (count) {
      const size_t last = 2 * (count - 1);
      const double gap = hypot(next[0] - pairs[0][last + 1], next[1] - pairs[1][last + 1]);
      if (gap < 1e-6 && i < rows) continue;
      station = pairs[0][last] + gap;
      count -= gap < 1e-6; /* The ends of a ring must agree exactly. */
    }
    for (int axis = 0; axis < 2; axis++)
      pairs[axis][2 * count] = station, pairs[axis][2 * count + 1] = next[axis];
    count++;
  }
  return count;
}

static const char *fit(path *p, double **pairs, size_t count) {
  if (count < (p->is_closed ? 4 : 2))
    return "it needs two points that differ, or three if it is closed. Add some.";
  const char *problem = NULL;
  for (int round = 0; round < FITS && !problem; round++) {
    for (size_t i = 1; round && i < count; i++)
      pairs[0][2 * i] = pairs[1][2 * i] = pairs[0][2 * i - 2] + arc_length(p, i - 1);
    for (int axis = 0; axis < 2 && !problem; axis++) {
      om2rt_lookup_free(p->axes[axis]);
      p->axes[axis] = om2rt_lookup_create(pairs[axis], count, 2, OM2RT_PAIRS, &problem);
    }
  }
  return problem;
}

void *om2rt_path_open(om2rt_work *w, const char *name, const double *points, size_t rows,
                      int closed) {
  path *p = calloc(1, sizeof *p);
  double *numbers = calloc(4 * (rows + 1), sizeof *numbers);
  const char *problem = "there is not enough memory for it. Free some.";
  if (p && numbers) {
    double *pairs[] = {numbers, numbers + 2 * (rows + 1)};
    p->is_closed = closed;
    problem = fit(p, pairs, take_points(points, rows, closed, pairs));
  }
  free(numbers);
  if (problem) {
    om2rt_path_close(w, p);
    om2rt_throw(w, -1, "the path %.200s cannot be used: %s", name, problem);
  }
  return p;
}

void om2rt_path_close(om2rt_work *w, void *object) {
  (void)w;
  path *p = object;
  if (p) om2rt_lookup_free(p->axes[0]), om2rt_lookup_free(p->axes[1]);
  free(p);
}

double om2rt_path_length(om2rt_work *w, void *object) {
  (void)w;
  const om2rt_lookup_curve *c = ((const path *)object)->axes[0]->curves;
  return c->x[c->count - 1];
}

void om2rt_path_at(om2rt_work *w, void *object, double station, double *x, double *y,
                   double *cosine, double *sine, double *curvature) {
  const path *p = object;
  const om2rt_lookup_curve *c = p->axes[0]->curves;
  const double length = om2rt_path_length(w, object);
  if (p->is_closed && (station < 0 || station > length))
    station -= length * floor(station / length);
  const double inside = station < 0 ? 0 : station > length ? length : station;
  size_t knot = 0;
  for (size_t count = c->count - 1; count > 1; count -= count / 2)
    knot += c->x[knot + count / 2] <= inside ? count / 2 : 0;
  double at[2][3];
  evaluate(p, knot, inside - c->x[knot], at);
  const double per = 1 / sqrt(at[0][1] * at[0][1] + at[1][1] * at[1][1] + 1e-18);
  const double excess = p->is_closed ? 0 : station - inside;
  *cosine = at[0][1] * per, *sine = at[1][1] * per;
  *x = at[0][0] + excess * *cosine, *y = at[1][0] + excess * *sine;
  *curvature = excess ? 0 : (*cosine * at[1][2] - *sine * at[0][2]) * per * per;
}
