#include "jacobian.h"
#include "step_control.h"

#include <math.h>
#include <string.h>

#define ROOT_EPSILON 1.4901161193847656e-8

typedef struct differences {
  const om2rt_problem *p;
  double t, h;
  const double *x, *dx;
  const uint8_t *chosen;
  double floor; /* the least increment, in nominals */
  double *moved_x, *moved_dx, *values;
} differences;

static int is_in(const differences *d, uint32_t colour, size_t j) {
  return d->p->sparsity.colour[j] == colour && (!d->chosen || d->chosen[j]);
}

/* It points the way that the state is moving, where the solver will need the model next. A steep
 * slope makes it larger, against rounding, but a stiff state never goes as far as its slope says.
 */
static double increment(const differences *d, size_t j) {
  const double value = fabs(d->x[j]), nominal = d->p->nominal[j];
  double move = fabs(d->h * d->dx[j]);
  if (move > value + nominal) move = sqrt(move * (value + nominal));
  const double size = om2rt_greater(ROOT_EPSILON * om2rt_greater(value, move), d->floor * nominal);
  return d->dx[j] < 0 ? -size : size;
}

/* Differences the columns in [first, end) that have the colour. Returns whether that worked. */
static int difference(const differences *d, uint32_t colour, size_t first, size_t end,
                      double side) {
  const om2rt_sparsity *s = &d->p->sparsity;
  while (first < end && !is_in(d, colour, first)) first++;
  if (first == end) return 1;
  for (size_t j = first; j < end; j++)
    if (is_in(d, colour, j)) d->moved_x[j] += side * increment(d, j);
  const int ok = d->p->derivatives(d->p->owner, d->t, d->moved_x, d->moved_dx) == OM2RT_OK;
  for (size_t j = first; j < end; j++) {
    if (!is_in(d, colour, j)) continue;
    const double reciprocal = 1 / (d->moved_x[j] - d->x[j]);
    for (uint32_t m = s->column_start[j]; m < s->column_start[j + 1]; m++)
      d->values[m] = ok ? (d->moved_dx[s->rows[m]] - d->dx[s->rows[m]]) * reciprocal : 0;
    d->moved_x[j] = d->x[j];
  }
  return ok;
}

static int difference_either_side(const differences *d, uint32_t colour, size_t first, size_t end) {
  return difference(d, colour, first, end, 1) || difference(d, colour, first, end, -1);
}

void om2rt_jacobian_columns(const om2rt_problem *p, double t, const double *x, const double *dx,
                            double h, const uint8_t *chosen, double *values, double *scratch) {
  /* Far below the tolerance, so that a small state's curvature does not show, yet well above the
   * rounding errors of terms of nominal size. */
  const double floor = fmin(fmax(1e-3 * p->tolerance, 1e-11), ROOT_EPSILON);
  const differences d = {p, t, h, x, dx, chosen, floor, scratch, scratch + p->n, values};
  memcpy(d.moved_x, x, p->n * sizeof *x);
  for (uint32_t colour = 0; colour < p->sparsity.colour_count; colour++) {
    if (difference_either_side(&d, colour, 0, p->n)) continue;
    /* States of one colour may be at opposite ends of their ranges. */
    for (size_t j = 0; j < p->n; j++) difference_either_side(&d, colour, j, j + 1);
  }
  p->effort->jacobians++;
}

void om2rt_jacobian(const om2rt_problem *p, double t, const double *x, const double *dx, double h,
                    double *values, double *scratch) {
  om2rt_jacobian_columns(p, t, x, dx, h, NULL, values, scratch);
}

int om2rt_jacobian_probe(const om2rt_problem *p, double t, const double *x, const double *dx,
                         const uint8_t *chosen, double *v, double *change) {
  for (size_t i = 0; i < p->n; i++) {
    const double share = 0.5 + (uint32_t)(i * 2654435769u) / 8589934592.0; /* golden ratio */
    const double size = OM2RT_PROBE * share * (fabs(x[i]) + p->nominal[i]);
    v[i] = x[i] + (chosen && !chosen[i] ? 0 : dx[i] < 0 ? -size : size);
  }
  if (p->derivatives(p->owner, t, v, change) != OM2RT_OK) return 0;
  for (size_t i = 0; i < p->n; i++) {
    v[i] -= x[i];
    change[i] -= dx[i];
  }
  return 1;
}

void om2rt_jacobian_expand(const om2rt_problem *p, const double *values, double diagonal,
                           double factor, double *matrix) {
  const om2rt_sparsity *s = &p->sparsity;
  memset(matrix, 0, p->n * p->n * sizeof *matrix);
  for (size_t j = 0; j < p->n; j++) {
    double *column = matrix + j * p->n;
    for (uint32_t m = s->column_start[j]; m < s->column_start[j + 1]; m++)
      column[s->rows[m]] = factor * values[m];
    column[j] += diagonal;
  }
}
