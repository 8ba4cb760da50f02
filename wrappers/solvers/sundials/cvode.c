/* CVODE's backward differentiation formulas, with Newton's method. */
#include "driver.h"

#include <cvode/cvode.h>

static int derivatives(double time, N_Vector x, N_Vector dx, void *d) {
  return om2rt_sundials_derivatives(d, time, x, dx);
}

static int set_up_matrix(double time, N_Vector x, N_Vector dx, SUNMatrix matrix, int may_reuse,
                         int *is_new, double gamma, void *d, N_Vector spare1, N_Vector spare2,
                         N_Vector spare3) {
  (void)matrix, (void)spare1, (void)spare2, (void)spare3;
  *is_new = !may_reuse;
  if (*is_new) om2rt_sundials_jacobian(d, time, x, dx, gamma);
  return om2rt_sundials_factor(d, x, gamma, 1);
}

static int create(driver *d) {
  void *cvode = d->integrator = CVodeCreate(CV_BDF, d->context);
  if (!cvode) return 1;
#if SUNDIALS_VERSION_MAJOR < 7
  CVodeSetErrFile(cvode, NULL);
#endif
#if SINCE_6_2
  /* By default the second step may be 10,000 times the first, and leap over a start from rest. */
  if (CVodeSetEtaMaxFirstStep(cvode, 10)) return 1;
#endif
  /* The warning about steps that do not advance the time would be printed. */
  return CVodeSetMaxHnilWarns(cvode, -1) || CVodeInit(cvode, derivatives, 0, d->x) ||
         CVodeSetUserData(cvode, d) || CVodeWFtolerances(cvode, om2rt_sundials_weights) ||
         CVodeSetLinearSolver(cvode, d->linear_solver, d->matrix) ||
         CVodeSetLinSysFn(cvode, set_up_matrix) || CVodeSetMaxErrTestFails(cvode, MOST_FAILURES) ||
         CVodeSetMaxConvFails(cvode, MOST_FAILURES) ||
         /* Lightly damped modes make the orders above two unstable. */
         CVodeSetStabLimDet(cvode, SUNTRUE);
}

static int start(driver *d, double first_step) {
  return CVodeReInit(d->integrator, 0, d->x) || CVodeSetInitStep(d->integrator, first_step) ||
         CVodeSetMaxStep(d->integrator, om2rt_sundials_longest_step(d));
}

static step_outcome step(driver *d, double stop) {
  void *cvode = d->integrator;
  if (CVodeSetStopTime(cvode, stop)) return STEP_REFUSED;
  double reached;
  const int flag = CVode(cvode, stop, d->x, &reached, CV_ONE_STEP);

  long inaccurate = 0, diverged = 0;
  CVodeGetNumErrTestFails(cvode, &inaccurate);
#if SINCE_6_2
  CVodeGetNumStepSolveFails(cvode, &diverged);
#else
  CVodeGetNumNonlinSolvConvFails(cvode, &diverged);
#endif
  d->rejected = inaccurate + diverged;
  CVodeGetCurrentTime(cvode, &d->now);
  CVodeGetLastStep(cvode, &d->last_h);

  switch (flag) {
  case CV_SUCCESS:
    return STEP_TAKEN;
  case CV_TSTOP_RETURN:
    return STEP_REACHED_STOP;
  case CV_ERR_FAILURE:
    return STEP_INACCURATE;
  case CV_CONV_FAILURE:
    return STEP_DIVERGED;
  case CV_RHSFUNC_FAIL:
  case CV_FIRST_RHSFUNC_ERR:
  case CV_REPTD_RHSFUNC_ERR:
  case CV_UNREC_RHSFUNC_ERR:
    return STEP_NO_VALUE;
  default:
    return STEP_REFUSED;
  }
}

const package om2rt_cvode_package = {create, CVodeFree,   start,
                                     step,   CVodeGetDky, CVodeGetEstLocalErrors};
