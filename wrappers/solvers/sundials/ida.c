/* IDA on the residual x' - f(t, x). */
#include "driver.h"

#include <ida/ida.h>

static int residual(double time, N_Vector x, N_Vector slope, N_Vector result, void *d) {
  if (om2rt_sundials_derivatives(d, time, x, result)) return 1;
  N_VLinearSum(1, slope, -1, result, result);
  return 0;
}

static int jacobian(double time, double cj, N_Vector x, N_Vector slope, N_Vector result,
                    SUNMatrix matrix, void *d, N_Vector dx, N_Vector spare2, N_Vector spare3) {
  (void)matrix, (void)spare2, (void)spare3;
  N_VLinearSum(1, slope, -1, result, dx);
  om2rt_sundials_jacobian(d, time, x, dx, 1 / cj);
  return om2rt_sundials_factor(d, x, 1 / cj, 1 / cj);
}

static int create(driver *d) {
  void *ida = d->integrator = IDACreate(d->context);
  if (!ida) return 1;
#if SUNDIALS_VERSION_MAJOR < 7
  IDASetErrFile(ida, NULL);
#endif
  return IDAInit(ida, residual, 0, d->x, d->dx) || IDASetUserData(ida, d) ||
         IDAWFtolerances(ida, om2rt_sundials_weights) ||
         IDASetLinearSolver(ida, d->linear_solver, d->matrix) || IDASetJacFn(ida, jacobian) ||
         IDASetMaxErrTestFails(ida, MOST_FAILURES) || IDASetMaxConvFails(ida, MOST_FAILURES);
}

static int start(driver *d, double first_step) {
  return IDAReInit(d->integrator, 0, d->x, d->dx) || IDASetInitStep(d->integrator, first_step) ||
         IDASetMaxStep(d->integrator, om2rt_sundials_longest_step(d));
}

static step_outcome step(driver *d, double stop) {
  void *ida = d->integrator;
  if (IDASetStopTime(ida, stop)) return STEP_REFUSED;
  double reached;
  const int flag = IDASolve(ida, stop, &reached, d->x, d->dx, IDA_ONE_STEP);

  long inaccurate = 0, diverged = 0;
  IDAGetNumErrTestFails(ida, &inaccurate);
#if SINCE_6_2
  IDAGetNumStepSolveFails(ida, &diverged);
#else
  IDAGetNumNonlinSolvConvFails(ida, &diverged);
#endif
  d->rejected = inaccurate + diverged;
  IDAGetCurrentTime(ida, &d->now);
  IDAGetLastStep(ida, &d->last_h);

  switch (flag) {
  case IDA_SUCCESS:
    return STEP_TAKEN;
  case IDA_TSTOP_RETURN:
    return STEP_REACHED_STOP;
  case IDA_ERR_FAIL:
    return STEP_INACCURATE;
  case IDA_CONV_FAIL:
  case IDA_LSETUP_FAIL:
    return STEP_DIVERGED;
  case IDA_RES_FAIL:
  case IDA_REP_RES_ERR:
    return STEP_NO_VALUE;
  default:
    return STEP_REFUSED;
  }
}

const package om2rt_ida_package = {create, IDAFree, start, step, IDAGetDky, IDAGetEstLocalErrors};
