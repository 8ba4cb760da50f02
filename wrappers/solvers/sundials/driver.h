/* What cvode and ida share: SUNDIALS' objects, and its one-step mode as an om2rt_solver. */
#ifndef OM2RT_SUNDIALS_DRIVER_H
#define OM2RT_SUNDIALS_DRIVER_H

#include "../matrix.h"
#include "../step_control.h"

#include <nvector/nvector_serial.h>
#include <sundials/sundials_linearsolver.h>

#if SUNDIALS_VERSION_MAJOR < 6 || SUNDIALS_VERSION_MAJOR > 7
#error "om2rt needs SUNDIALS 6 or 7"
#endif
#ifndef SUNDIALS_DOUBLE_PRECISION
#error "om2rt needs a SUNDIALS that was built for double precision"
#endif

/* That version counts failed steps apart from failed iterations, and can limit a step's growth. */
#define SINCE_6_2 (SUNDIALS_VERSION_MAJOR > 6 || SUNDIALS_VERSION_MINOR >= 2)
/* Of each kind, in one step. SUNDIALS' defaults give up while a shorter step would still help. */
#define MOST_FAILURES 40

typedef struct driver driver;

typedef enum step_outcome {
  STEP_TAKEN,
  STEP_REACHED_STOP,
  STEP_INACCURATE,
  STEP_DIVERGED,
  STEP_NO_VALUE,
  STEP_REFUSED
} step_outcome;

/* One of SUNDIALS' packages. Its time counts from the latest restart, so that a fast transient
 * after a late event is resolved. Operations that return an int return zero on success. */
typedef struct package {
  int (*create)(driver *d);
  void (*destroy)(void **integrator);
  /* Starts at time zero from `x` and `dx`. */
  int (*start)(driver *d, double first_step);
  /* Takes one step that ends at or before `stop`, and updates `now`, `last_h` and `rejected`. */
  step_outcome (*step)(driver *d, double stop);
  /* The solution's derivative of that order, inside the latest step. */
  int (*interpolate)(void *integrator, double time, int order, N_Vector result);
  int (*local_errors)(void *integrator, N_Vector result);
} package;

/* The start of the solver's block. `jacobian`, `scratch` and `factors` follow it. */
struct driver {
  const om2rt_problem *p;
  const package *package;
  void *integrator;
  SUNContext context;
  SUNMatrix matrix;
  SUNLinearSolver linear_solver;
  N_Vector x, dx, spare;
  double *jacobian; /* (entries of the pattern) */
  double *scratch;  /* (2, n) */
  om2rt_matrix *factors;
  double scale; /* the factors are those of the package's matrix times this */

  double origin, limit; /* in the model's time: the restart, and the current span's limit */
  double now, last_h;   /* in the package's time: the end of its latest step, and the length */
  double earlier_h;     /* the longest step that was in use lately; it outlasts a restart */
  long rejected;        /* since the restart */
  int is_started, needs_restart;
  om2rt_progress progress;
};

/* For the packages' callbacks. Zero is success, and one asks for a shorter step. */
int om2rt_sundials_derivatives(driver *d, double time, N_Vector x, N_Vector dx);
int om2rt_sundials_weights(N_Vector x, N_Vector weight, void *d);
void om2rt_sundials_jacobian(driver *d, double time, N_Vector x, N_Vector dx, double h);
/* Factorises I - gamma df/dx, which is the package's matrix times `scale`. */
int om2rt_sundials_factor(driver *d, N_Vector x, double gamma, double scale);
/* The longest step as SUNDIALS takes it: zero for none. */
double om2rt_sundials_longest_step(const driver *d);

/* Sets `matrix` and `linear_solver` to objects that use the factors. */
int om2rt_sundials_create_linear_solver(driver *d);

extern const package om2rt_cvode_package, om2rt_ida_package;

#endif
