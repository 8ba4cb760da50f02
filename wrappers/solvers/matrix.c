#include "matrix.h"

#include "inverse.h"
#include "jacobian.h"
#include "lu.h"
#include "sparse_lu.h"

#include <math.h>
#include <string.h>

#define DENSE SIZE_MAX

/* Dense factors of some of the states, or the inverse if they are very few. */
typedef struct dense {
  om2rt_lu lu;
  double *packed;   /* (n): a vector without the other states */
  uint32_t *states; /* (n): those that are used */
  uint32_t *place;  /* (n): the inverse of `states` */
} dense;

static size_t dense_size(size_t n) {
  return (n * n + n) * sizeof(double) + (2 * n + om2rt_lu_index_count(n)) * sizeof(uint32_t);
}

static dense dense_view(om2rt_matrix *matrix) {
  const size_t n = matrix->n;
  dense d = {.lu = {.n = matrix->used, .a = (double *)(matrix + 1)}};
  d.packed = d.lu.a + n * n;
  d.states = (uint32_t *)(d.packed + n);
  d.place = d.states + n;
  d.lu.index = d.place + n;
  return d;
}

static om2rt_sparse_lu sparse_view(om2rt_matrix *matrix) {
  return om2rt_sparse_lu_view(matrix + 1, matrix->n, matrix->entries);
}

static om2rt_ordering_outcome order(const om2rt_problem *p, om2rt_ordering *ordering) {
  *ordering = (om2rt_ordering){0};
  if (p->n <= OM2RT_FEW_STATES) return OM2RT_TOO_FULL;
  /* Half of the triangle, or what the indices can count. */
  const double most = (double)p->n * (double)p->n / 4;
  return om2rt_order(p->n, &p->sparsity, most < INT32_MAX ? (size_t)most : INT32_MAX, ordering);
}

size_t om2rt_matrix_size(const om2rt_problem *p, size_t before) {
  om2rt_ordering ordering;
  const om2rt_ordering_outcome outcome = order(p, &ordering);
  const size_t factors = outcome == OM2RT_ORDERED ? om2rt_sparse_lu_size(p->n, ordering.start[p->n])
                                                  : dense_size(p->n);
  om2rt_ordering_release(&ordering);
  return outcome == OM2RT_NO_MEMORY ? SIZE_MAX : before + sizeof(om2rt_matrix) + factors;
}

om2rt_status om2rt_matrix_create(om2rt_matrix *matrix, const om2rt_problem *p) {
  om2rt_ordering ordering;
  const om2rt_ordering_outcome outcome = order(p, &ordering);
  *matrix = (om2rt_matrix){.n = p->n, .entries = DENSE};
  if (outcome == OM2RT_ORDERED) {
    matrix->entries = ordering.start[p->n];
    const om2rt_sparse_lu lu = sparse_view(matrix);
    om2rt_sparse_lu_plan(&lu, &ordering);
  }
  om2rt_ordering_release(&ordering);
  return outcome == OM2RT_NO_MEMORY ? OM2RT_FAILED : OM2RT_OK;
}

static ptrdiff_t factor_dense(om2rt_matrix *matrix, const om2rt_sparsity *s, const double *jacobian,
                              double gamma, const uint8_t *chosen, const double *weight) {
  dense d = dense_view(matrix);
  uint32_t used = 0;
  for (uint32_t j = 0; j < matrix->n; j++) {
    if (chosen && !chosen[j]) continue;
    d.packed[used] = weight[j];
    d.states[used] = j;
    d.place[j] = used++;
  }
  d.lu.n = matrix->used = used;

  memset(d.lu.a, 0, d.lu.n * d.lu.n * sizeof(double));
  for (size_t k = 0; k < used; k++) {
    double *column = d.lu.a + k * used;
    for (uint32_t m = s->column_start[d.states[k]]; m < s->column_start[d.states[k] + 1]; m++)
      if (!chosen || chosen[s->rows[m]]) column[d.place[s->rows[m]]] = -gamma * jacobian[m];
    column[k] += 1;
  }
  matrix->work = (double)used * used * used;
  const ptrdiff_t singular = used <= OM2RT_MOST_INVERTED
                                 ? om2rt_invert(used, d.lu.a, d.packed)
                                 : om2rt_lu_factor(&d.lu, d.packed, &matrix->work);
  matrix->work += (double)used * used;
  return singular < 0 ? -1 : (ptrdiff_t)d.states[singular];
}

ptrdiff_t om2rt_matrix_factor(om2rt_matrix *matrix, const om2rt_problem *p, const double *jacobian,
                              double gamma, const uint8_t *chosen, const double *weight) {
  if (matrix->entries == DENSE)
    return factor_dense(matrix, &p->sparsity, jacobian, gamma, chosen, weight);
  const om2rt_sparse_lu lu = sparse_view(matrix);
  return om2rt_sparse_lu_factor(&lu, &p->sparsity, jacobian, gamma, chosen, &matrix->work);
}

static void solve_dense(const om2rt_lu *lu, double *b) {
  if (lu->n <= OM2RT_MOST_INVERTED)
    om2rt_multiply(lu->n, lu->a, b);
  else
    om2rt_lu_solve(lu, b);
}

void om2rt_matrix_solve(om2rt_matrix *matrix, double *b) {
  if (matrix->entries != DENSE) {
    const om2rt_sparse_lu lu = sparse_view(matrix);
    om2rt_sparse_lu_solve(&lu, b);
    return;
  }
  const dense d = dense_view(matrix);
  if (matrix->used == matrix->n) {
    solve_dense(&d.lu, b);
    return;
  }
  for (size_t k = 0; k < matrix->used; k++) d.packed[k] = b[d.states[k]];
  solve_dense(&d.lu, d.packed);
  for (size_t k = 0; k < matrix->used; k++) b[d.states[k]] = d.packed[k];
}

/* The right factors turn v - gamma df/dx v back into v. */
double om2rt_matrix_misfit(om2rt_matrix *matrix, const om2rt_problem *p, double t, const double *x,
                           const double *dx, double gamma, const uint8_t *chosen, double *scratch) {
  double *v = scratch, *back = scratch + p->n, largest = 0;
  if (!om2rt_jacobian_probe(p, t, x, dx, chosen, v, back)) return INFINITY;
  for (size_t i = 0; i < p->n; i++) back[i] = chosen && !chosen[i] ? 0 : v[i] - gamma * back[i];
  om2rt_matrix_solve(matrix, back);
  for (size_t i = 0; i < p->n; i++) {
    const double share = v[i] == 0 ? 0 : fabs(back[i] / v[i] - 1);
    if (isnan(share)) return INFINITY;
    if (share > largest) largest = share;
  }
  return largest;
}
