/* What the stages of the careful solver share. */
#ifndef OM2RT_SUPPORT_NONLINEAR_IMPL_H
#define OM2RT_SUPPORT_NONLINEAR_IMPL_H

#include "support/loops.h"

/* One call of the careful solver. The arrays lie in w->loop_scratch; vectors have room for n + 1
 * values. A stage starts from `x` and `r`, and moves both. */
typedef struct om2rt_search {
  om2rt_work *w;
  const om2rt_loop *loop;
  const void *known;
  size_t n;
  const double *nominal, *min, *max;
  long evaluations_left;
  int by_differences; /* do not use the model's Jacobian */
  int obstructed;     /* the model has refused a point; the report has its words */

  double *x, *r;
  double *jacobian; /* (n, n) at x */
  double *x_scale;  /* of each unknown at x */
  double *r_scale;  /* how much each residual changes when the unknowns change by their scales */
  double *trial, *trial_r, *step;
  double *matrix; /* (n + 1, n + 1) for elimination to destroy */
  double *square; /* (n, n) for a stage's own use */
  double *spare;  /* 8 vectors for a stage's own use */
} om2rt_search;

/* The Jacobian at `x`, where the residuals are `r`, by finite differences. `x` is put back as it
 * was. Returns whether the model had the values. */
int om2rt_loop_differences(om2rt_work *w, const om2rt_loop *loop, const void *known,
                           const double *scales, double *x, const double *r, double *jacobian,
                           double *spare);

/* Returns whether the model has finite residuals at `x`. */
int om2rt_search_evaluate(om2rt_search *s, const double *x, double *r);
/* Sets the Jacobian and both scales for s->x and s->r. Returns whether it could. */
int om2rt_search_linearise(om2rt_search *s);
/* The Euclidean length of `v` divided by `scale`. */
double om2rt_search_length(size_t n, const double *v, const double *scale);
/* Makes the trial point the present one. */
void om2rt_search_move(om2rt_search *s);

typedef enum om2rt_damping {
  OM2RT_DAMPED,   /* each step must lessen the residuals */
  OM2RT_CONFINED, /* and stay between min and max */
  OM2RT_UNDAMPED  /* steps are shortened only where the model has no value */
} om2rt_damping;

/* Returns whether s->x has become a solution. No other stage is the judge of that. */
int om2rt_search_newton(om2rt_search *s, om2rt_damping damping);
/* Levenberg-Marquardt, toward the least sum of squares of the scaled or the plain residuals. */
void om2rt_search_descend(om2rt_search *s, int scaled);

typedef enum om2rt_homotopy { OM2RT_NEWTON_HOMOTOPY, OM2RT_FIXED_POINT_HOMOTOPY } om2rt_homotopy;

/* Follows a path from a problem that s->x solves to the real one. `sign` is 1 or -1 and selects
 * one of two paths. Returns whether it came near the end. */
int om2rt_search_follow(om2rt_search *s, om2rt_homotopy kind, double sign);

#endif
