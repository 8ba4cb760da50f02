/* Gaussian elimination for the solvers of algebraic loops. */
#ifndef OM2RT_SUPPORT_LINEAR_H
#define OM2RT_SUPPORT_LINEAR_H

#include <stddef.h>

typedef enum om2rt_solvability {
  OM2RT_UNIQUE,
  OM2RT_UNDERDETERMINED, /* the unknowns that are free were set to zero */
  OM2RT_CONTRADICTORY,   /* the result solves the equations that are independent */
  OM2RT_NOT_FINITE       /* there is no result */
} om2rt_solvability;

/* Solves a x = b, with `a` by rows. Destroys `a` and leaves x in `b`. It takes 24 n bytes of
 * stack. */
om2rt_solvability om2rt_eliminate(size_t n, double *a, double *b);

#endif
