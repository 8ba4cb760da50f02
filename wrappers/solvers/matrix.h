/* The matrix I - gamma df/dx of the implicit solvers, and its factors. They are dense, with row
 * exchanges, if the model is small or they would be nearly full, and sparse otherwise. */
#ifndef OM2RT_MATRIX_H
#define OM2RT_MATRIX_H

#include "om2rt/solver.h"

/* The head of a block that holds no pointer. The factors follow it. */
typedef struct om2rt_matrix {
  size_t n;
  size_t entries; /* below the diagonal of the sparse L, or SIZE_MAX if the factors are dense */
  size_t used;    /* the states in the dense factors */
  double work;    /* about the multiplications that the latest factorisation took */
} om2rt_matrix;

/* The size of a solver's block in which the matrix follows `before` bytes, or SIZE_MAX. This and
 * `create` borrow from the heap unless there are few states. */
size_t om2rt_matrix_size(const om2rt_problem *p, size_t before);
/* Sets up a block that was zeroed. */
om2rt_status om2rt_matrix_create(om2rt_matrix *matrix, const om2rt_problem *p);

/* Factorises the rows and columns of the `chosen` states, or of all if that is NULL. `jacobian` is
 * in the order of the pattern, and `weight` makes the states comparable. Returns -1, or a state at
 * which the matrix is singular or not finite. */
ptrdiff_t om2rt_matrix_factor(om2rt_matrix *matrix, const om2rt_problem *p, const double *jacobian,
                              double gamma, const uint8_t *chosen, const double *weight);

/* Replaces `b` by the solution. Its entries for states that were not chosen must be zero. */
void om2rt_matrix_solve(om2rt_matrix *matrix, double *b);

/* About the share by which a solution with the factors is off at (t, x), where the derivatives are
 * `dx`, or infinity. It takes one evaluation. `scratch` has room for 2 n numbers. */
double om2rt_matrix_misfit(om2rt_matrix *matrix, const om2rt_problem *p, double t, const double *x,
                           const double *dx, double gamma, const uint8_t *chosen, double *scratch);

#endif
