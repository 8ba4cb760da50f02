/* LU factorisation of I - gamma df/dx on a pattern that is fixed at the start. */
#ifndef OM2RT_SPARSE_LU_H
#define OM2RT_SPARSE_LU_H

#include "ordering.h"

/* A view of the caller's memory. Each stage eliminates one state, and has a column of L and of U.
 */
typedef struct om2rt_sparse_lu {
  size_t n;
  double *lower, *upper;               /* (entries) */
  double *reciprocal;                  /* (n) of the pivots; zero for a state that is left out */
  double *column;                      /* (n) by state: scratch, all zeros between calls */
  uint32_t *order;                     /* (n) */
  uint32_t *stage;                     /* (n): the inverse of `order` */
  uint32_t *lower_start, *upper_start; /* (n + 1) */
  uint32_t *lower_rows, *upper_rows;   /* (entries): states; those of U in the order of stages */
} om2rt_sparse_lu;

/* `entries` is the number below the diagonal of L. */
size_t om2rt_sparse_lu_size(size_t n, size_t entries);
om2rt_sparse_lu om2rt_sparse_lu_view(void *memory, size_t n, size_t entries);
/* Stores the pattern in memory that was zeroed. */
void om2rt_sparse_lu_plan(const om2rt_sparse_lu *lu, const om2rt_ordering *ordering);

/* The arguments and the result are those of om2rt_matrix_factor. */
ptrdiff_t om2rt_sparse_lu_factor(const om2rt_sparse_lu *lu, const om2rt_sparsity *pattern,
                                 const double *jacobian, double gamma, const uint8_t *chosen,
                                 double *work);
void om2rt_sparse_lu_solve(const om2rt_sparse_lu *lu, double *b);

#endif
