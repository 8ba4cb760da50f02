/* What a solver offers to an instance. A solver knows no model.
 *
 * A solver only takes steps on a smooth problem and interpolates inside the latest one. The
 * instance finds and handles the events, so every solver has them.
 *
 * To add a solver, fill in an om2rt_solver. Operations marked optional may be NULL.
 */
#ifndef OM2RT_SOLVER_H
#define OM2RT_SOLVER_H

#include "om2rt/model.h"

#define OM2RT_SOLVER_VERSION 1
#define OM2RT_FEW_STATES 24

/* The work done so far. The instance counts evaluations; the solver counts the rest. */
typedef struct om2rt_effort {
  uint64_t steps; /* accepted ones */
  uint64_t rejected_steps;
  uint64_t evaluations;
  uint64_t jacobians;
  uint64_t newton_iterations; /* of the fixed-step solvers */
  uint64_t newton_cut;        /* steps whose iteration had not converged at its cap */
  uint64_t fast_states;       /* how many states `mixed` treats implicitly by now */
} om2rt_effort;

#define OM2RT_JACOBIAN_ONCE UINT32_MAX

/* Choices for the implicit fixed-step solvers. All zeros are the defaults. */
typedef struct om2rt_solver_options {
  uint32_t max_newton_iterations; /* in one step */
  uint32_t jacobian_every;        /* the steps that one Jacobian serves, or OM2RT_JACOBIAN_ONCE */
  const uint32_t *fast_states;    /* the indices in which `mixed` is implicit; NULL lets it pick */
  size_t fast_state_count;
} om2rt_solver_options;

/* x' = f(t, x), with at least one state. It stays at one address for the life of a solver. */
typedef struct om2rt_problem {
  size_t n;
  void *owner;
  /* Returns OM2RT_OK or OM2RT_RETRY. */
  om2rt_status (*derivatives)(void *owner, double t, const double *x, double *dx);
  const double *nominal; /* (n); may change before a restart */
  om2rt_sparsity sparsity;
  double tolerance;    /* relative; the absolute one of state i is tolerance * nominal[i] */
  double longest_step; /* or infinity; may change before a restart */
  om2rt_effort *effort;
  om2rt_solver_options options;
} om2rt_problem;

/* One step. The instance fills in the start and the limit, and the solver the end. */
typedef struct om2rt_span {
  double t0;
  const double *x0;
  const double *dx0; /* f(t0, x0), for fixed-step solvers only */
  double limit;      /* a fixed-step solver ends here; the others at or before, and never beyond */
  double t1;         /* exactly `limit` if that was reached */
  double *x1;
  const double *dx1; /* f(t1, x1), for the `interpolate` of fixed-step solvers only */
  /* On failure: a constant phrase, such as "the error test failed repeatedly", or NULL if the
   * cause is that `derivatives` had no value. And the state most to blame, or -1; a step that
   * counts a `newton_cut` sets that too. */
  const char *failure;
  ptrdiff_t culprit;
} om2rt_span;

enum {
  OM2RT_SOLVER_FIXED_STEP = 1,
  OM2RT_SOLVER_STIFF = 2,
  /* It keeps memory outside its block, so a restored snapshot restarts it. */
  OM2RT_SOLVER_OPAQUE = 4
};

typedef struct om2rt_solver {
  uint32_t version;    /* OM2RT_SOLVER_VERSION */
  uint32_t table_size; /* sizeof(om2rt_solver); fields are only ever appended */
  const char *name;
  uint32_t flags;
  int32_t order; /* the highest, if it varies */

  /* The size of the block that the other operations get as `memory`: zeroed at first, aligned to
   * OM2RT_ALIGNMENT. Unless the solver is opaque, the block holds no pointer, so that a copy of
   * it is a snapshot, and no operation after `create` allocates, locks or calls the system.
   *
   * With more than OM2RT_FEW_STATES, this and `create` may borrow from the heap to plan a sparse
   * factorisation. If the heap is exhausted, the size is SIZE_MAX. */
  size_t (*memory_size)(const om2rt_problem *p);
  om2rt_status (*create)(void *memory, const om2rt_problem *p); /* optional */
  void (*destroy)(void *memory);                                /* optional */

  /* Optional. Forgets the history: called before the first step and after each discontinuity. */
  om2rt_status (*restart)(void *memory, const om2rt_problem *p, double t, const double *x,
                          const double *dx);
  /* Takes one step from the restart or from the end of the last step. `limit` is later than `t0`,
   * perhaps by only a rounding error. It is infinite when a variable-step run has no end. A
   * fixed-step solver passes OM2RT_RETRY on, and may then be called with a nearer limit; the
   * others shorten the step themselves and return OM2RT_FAILED when that does not help. */
  om2rt_status (*step)(void *memory, const om2rt_problem *p, om2rt_span *span);
  /* The solution at a time inside the latest step. It changes no later result. */
  void (*interpolate)(void *memory, const om2rt_problem *p, const om2rt_span *span, double t,
                      double *x);
} om2rt_solver;

extern const om2rt_solver om2rt_euler, om2rt_rk2, om2rt_rk4, om2rt_ab2, om2rt_am2, om2rt_am3,
    om2rt_am4, om2rt_rosenbrock, om2rt_implicit_euler, om2rt_mixed, om2rt_dassl;

/* The built-in solver of that name, or NULL. */
const om2rt_solver *om2rt_builtin_solver(const char *name);

/* The one symbol of a plug-in library: its solver of that name, or NULL. */
const om2rt_solver *om2rt_plugin_solver(const char *name);

#endif
