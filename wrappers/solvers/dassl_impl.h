/* What the parts of dassl share: dassl.c chooses steps and orders, dassl_history.c does the
 * arithmetic of the history, and dassl_newton.c solves the corrector equation. */
#ifndef OM2RT_DASSL_IMPL_H
#define OM2RT_DASSL_IMPL_H

#include "matrix.h"
#include "step_control.h"

#define DASSL_MAX_ORDER 5

/* What is known about df/dx and the factors of I - gamma df/dx. */
typedef struct dassl_newton {
  int has_jacobian;
  uint32_t age;    /* corrector equations solved with this df/dx */
  uint32_t wasted; /* iterations that a better df/dx might have saved */
  double gamma;    /* of the factors, or zero if there are none */
  double rate;     /* a cautious guess at the rate of convergence, if gamma is the same */
} dassl_newton;

/* The start of the solver's block. The arrays follow it. */
typedef struct dassl_state {
  /* The newest point of the history lies at t + lead, where t is the end of the last span. The
   * lead is zero unless a step was too short for t to show it, or not worth taking. */
  double t, lead;
  double psi[DASSL_MAX_ORDER + 1]; /* psi[i]: how far back the point i + 1 steps ago lies */
  double h, last_h;                /* the next step, and the last one, before rounding */
  double earlier_h;                /* the longest that was in use lately; it outlasts a restart */
  int order, last_order;           /* last_order is zero until a step is taken */
  int steady_steps;                /* steps in a row with last_h and last_order */
  int is_starting;                 /* each step doubles h and raises the order */
  int needs_restart;
  om2rt_progress progress;
  dassl_newton newton;
} dassl_state;

/* Pointers into the block, made afresh for each operation. Arrays are (n) unless noted. */
typedef struct dassl {
  const om2rt_problem *p;
  size_t n;
  dassl_state *s;
  double *phi;        /* (DASSL_MAX_ORDER + 2, n): the modified divided differences */
  double *weight;     /* of the error norm */
  double *predicted;  /* the predictor's value at the end of the step */
  double *slope;      /* its derivative there, times gamma */
  double *correction; /* the corrector's value minus the predictor's */
  double *x, *dx;
  double *scratch;  /* (2, n) */
  double *jacobian; /* (entries of the pattern) */
  om2rt_matrix *matrix;
} dassl;

typedef enum dassl_outcome {
  DASSL_OK,
  DASSL_NO_VALUE,
  DASSL_DIVERGED,
  DASSL_INACCURATE
} dassl_outcome;

/* The coefficients of one attempt at a step. */
typedef struct dassl_formula {
  int order;
  double psi[DASSL_MAX_ORDER + 1];   /* as in the state, seen from the end of this step */
  double beta[DASSL_MAX_ORDER + 1];  /* carries phi[i] over to the new psi */
  double rise[DASSL_MAX_ORDER + 1];  /* gamma times the derivative of that term, over its value */
  double sigma[DASSL_MAX_ORDER + 1]; /* sigma[k] |phi[k+1]| is the error at order k and steady h */
  double gamma;                      /* h over the leading coefficient */
  double error_constant;
} dassl_formula;

/* The error of an attempt, and the order that it speaks for: its own or the one below. */
typedef struct dassl_estimate {
  double error;
  int order;
  double at_order, below; /* the errors at steady steps, at the attempt's order and one less */
} dassl_estimate;

static inline double *phi(const dassl *d, int i) { return d->phi + (size_t)i * d->n; }

/* Fills the formula for a step `h` at the planned order, and `predicted` and `slope`. */
void om2rt_dassl_predict(const dassl *d, double h, dassl_formula *f);
/* These two follow a solution of the corrector equation. */
dassl_estimate om2rt_dassl_estimate(const dassl *d, const dassl_formula *f);
void om2rt_dassl_extend(const dassl *d, const dassl_formula *f);
/* The history's polynomial, at `offset` from its newest point. */
void om2rt_dassl_evaluate(const dassl *d, double offset, double *x);

/* Solves `correction + slope = gamma f(t, predicted + correction)`, and leaves that point in `x`.
 * If it diverges, it sets `*culprit`. */
dassl_outcome om2rt_dassl_correct(const dassl *d, double t, double gamma, ptrdiff_t *culprit);

/* At a restart from (t, x), keeps df/dx only if it still suits the model. */
void om2rt_dassl_review_jacobian(const dassl *d, double t, const double *x, const double *dx);

#endif
