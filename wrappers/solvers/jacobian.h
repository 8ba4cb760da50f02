/* df/dx by finite differences, with one evaluation for all columns of a colour. */
#ifndef OM2RT_JACOBIAN_H
#define OM2RT_JACOBIAN_H

#include "om2rt/solver.h"

/* The number of entries in the problem's pattern. */
static inline size_t om2rt_jacobian_size(const om2rt_problem *p) {
  return p->sparsity.column_start[p->n];
}

/* Fills `values` in the order of the pattern. `dx` is f(t, x), `h` the step that the matrix is
 * for, and `scratch` has room for 2 n numbers. A column is zero if the model has no value on
 * either side of `x`. */
void om2rt_jacobian(const om2rt_problem *p, double t, const double *x, const double *dx, double h,
                    double *values, double *scratch);

/* The same for the columns of the `chosen` states, or of all if that is NULL. */
void om2rt_jacobian_columns(const om2rt_problem *p, double t, const double *x, const double *dx,
                            double h, const uint8_t *chosen, double *values, double *scratch);

/* One evaluation to test a Jacobian by. Sets `v` to an irregular move of the chosen states, by
 * about this share of their sizes, and `change` to that of the derivatives. Returns whether they
 * had a value. */
#define OM2RT_PROBE 1e-7
int om2rt_jacobian_probe(const om2rt_problem *p, double t, const double *x, const double *dx,
                         const uint8_t *chosen, double *v, double *change);

/* Writes `diagonal * I + factor * df/dx` to a dense matrix (n * n), by column. */
void om2rt_jacobian_expand(const om2rt_problem *p, const double *values, double diagonal,
                           double factor, double *matrix);

#endif
