/* The inverse of a very small matrix. A product with it is several times quicker than substitution,
 * in which each entry has to wait for the one before. */
#ifndef OM2RT_INVERSE_H
#define OM2RT_INVERSE_H

#include <stddef.h>

#define OM2RT_MOST_INVERTED 8

/* Inverts `a` (n * n), by column, in place. `row_weight` and the result are as for om2rt_lu_factor.
 */
ptrdiff_t om2rt_invert(size_t n, double *a, double *row_weight);

/* Replaces `b` by its product with `a`. */
void om2rt_multiply(size_t n, const double *a, double *b);

#endif
