/* What the implicit fixed-step solvers share: their memory, a Jacobian that may serve several
 * steps, and a Newton iteration with a cap. */
#ifndef OM2RT_IMPLICIT_H
#define OM2RT_IMPLICIT_H

#include "matrix.h"

/* The start of the solver's block. The arrays follow it. */
typedef struct om2rt_implicit_state {
  double gamma;      /* of the factors, or zero if there are none */
  uint32_t age;      /* the steps that the Jacobian has served, or zero if there is none */
  int has_restarted; /* since the last step */
  double picked_for; /* the longest step for which `mixed` has picked its fast states */
  size_t fast_count;
} om2rt_implicit_state;

enum { OM2RT_IMPLICIT_OWN = 4 };

/* Pointers into the block, made afresh for each operation. Arrays are (n) unless noted. */
typedef struct om2rt_implicit {
  const om2rt_problem *p;
  size_t n;
  om2rt_implicit_state *s;
  double *own;     /* (OM2RT_IMPLICIT_OWN, n): for the solver; nothing here touches them */
  double *weight;  /* the reciprocals of the states' sizes */
  double *dx;      /* the derivatives at a trial point */
  double *scratch; /* (4, n); Newton's method keeps the next two in its second half */
  double *update, *last_update;
  double *jacobian; /* (entries of the pattern) */
  uint8_t *fast;    /* for `mixed` */
  om2rt_matrix *matrix;
  const uint8_t
      *chosen; /* the states that are implicit; NULL, for all, unless the solver sets it */
} om2rt_implicit;

om2rt_implicit om2rt_implicit_view(void *memory, const om2rt_problem *p);

/* Operations of the solver's table. */
size_t om2rt_implicit_memory_size(const om2rt_problem *p);
om2rt_status om2rt_implicit_create(void *memory, const om2rt_problem *p);
om2rt_status om2rt_implicit_restart(void *memory, const om2rt_problem *p, double t, const double *x,
                                    const double *dx);

static inline int om2rt_keeps_jacobian(const om2rt_problem *p) {
  return p->options.jacobian_every > 1;
}

/* Begins a step: sets the weights, and returns whether a new Jacobian is due. */
int om2rt_implicit_begin(const om2rt_implicit *m, const om2rt_span *span);
/* Takes the chosen columns of the Jacobian at a point where the derivatives are `dx`. */
void om2rt_implicit_linearise(const om2rt_implicit *m, double t, const double *x, const double *dx,
                              double h);
/* Makes the factors fit the Jacobian and `gamma`. A failure is described in the span. */
om2rt_status om2rt_implicit_factor(const om2rt_implicit *m, double gamma, om2rt_span *span);

/* The largest weighted entry, or NaN if there is one. */
double om2rt_implicit_norm(const om2rt_implicit *m, const double *v);

/* Solves x = from + gamma f(t, x) in the chosen states, starting at `x`, as well as the cap allows.
 * If `linearise` is set, it first takes a new Jacobian there. Sets `*is_cut` if the cap ended it.
 */
om2rt_status om2rt_implicit_solve(const om2rt_implicit *m, double t, double gamma,
                                  const double *from, double *x, int linearise, int *is_cut,
                                  om2rt_span *span);

#endif
