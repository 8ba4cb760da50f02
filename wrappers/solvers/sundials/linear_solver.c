/* om2rt's factors as a direct linear solver of SUNDIALS, whose own is dense or needs KLU.
 *
 * The factors are made when the package asks for its matrix, so that object holds nothing.
 */
#include "driver.h"

int om2rt_sundials_factor(driver *d, N_Vector x, double gamma, double scale) {
  om2rt_error_weights(d->p, N_VGetArrayPointer(x), d->scratch);
  d->scale = scale;
  return om2rt_matrix_factor(d->factors, d->p, d->jacobian, gamma, NULL, d->scratch) >= 0;
}

static SUNMatrix_ID matrix_kind(SUNMatrix matrix) {
  (void)matrix;
  return SUNMATRIX_CUSTOM;
}

static int clear_matrix(SUNMatrix matrix) {
  (void)matrix;
  return 0;
}

static SUNLinearSolver_Type solver_kind(SUNLinearSolver solver) {
  (void)solver;
  return SUNLINEARSOLVER_DIRECT;
}

static int solve(SUNLinearSolver solver, SUNMatrix matrix, N_Vector x, N_Vector b,
                 double tolerance) {
  (void)matrix, (void)tolerance;
  const driver *d = solver->content;
  N_VScale(d->scale, b, x);
  om2rt_matrix_solve(d->factors, N_VGetArrayPointer(x));
  return 0;
}

int om2rt_sundials_create_linear_solver(driver *d) {
  d->matrix = SUNMatNewEmpty(d->context);
  d->linear_solver = SUNLinSolNewEmpty(d->context);
  if (!d->matrix || !d->linear_solver) return 1;
  d->matrix->ops->getid = matrix_kind;
  d->matrix->ops->zero = clear_matrix;
  d->linear_solver->content = d;
  d->linear_solver->ops->gettype = solver_kind;
  d->linear_solver->ops->solve = solve;
  return 0;
}
