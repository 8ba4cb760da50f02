/* The rates are read from the Jacobian, since eigenvalues would cost too much inside a step.
 *
 * A state's own rate is its diagonal entry. That of a loop is the geometric mean of the gains
 * along it, which does not depend on units. Balancing the matrix makes all gains of a loop equal
 * to that mean, so that a state can see it in its own row and column.
 */
#include "fast_states.h"

#include <math.h>

/* The rate, times the step, above which a state is fast. An undamped mode just below it grows by
 * half a percent in each explicit step. */
#define FAST 0.1
#define SWEEPS 6

typedef struct balance {
  const om2rt_problem *p;
  const double *jacobian;
  double *scale;    /* zero for a state that is in no loop */
  double *response; /* how far a state moves in one step for a unit of slope */
  double *in, *out; /* the largest gains to and from each state */
} balance;

static void find_gains(const balance *b) {
  const om2rt_sparsity *s = &b->p->sparsity;
  for (size_t i = 0; i < b->p->n; i++) b->in[i] = b->out[i] = 0;
  for (size_t j = 0; j < b->p->n; j++) {
    if (b->scale[j] == 0) continue;
    const double size = 1 / b->scale[j];
    for (uint32_t m = s->column_start[j]; m < s->column_start[j + 1]; m++) {
      const size_t i = s->rows[m];
      if (i == j) continue;
      const double gain = fabs(b->jacobian[m]) * b->response[i] * b->scale[i] * size;
      if (gain > b->in[i]) b->in[i] = gain;
      if (gain > b->out[j]) b->out[j] = gain;
    }
  }
}

static double own_rate(const om2rt_sparsity *s, const double *jacobian, size_t j) {
  for (uint32_t m = s->column_start[j]; m < s->column_start[j + 1]; m++)
    if (s->rows[m] == j) return jacobian[m];
  return 0;
}

size_t om2rt_mark_fast_states(const om2rt_problem *p, const double *jacobian, double h,
                              const double *weight, uint8_t *fast, double *scratch) {
  const size_t n = p->n;
  const balance b = {p, jacobian, scratch, scratch + n, scratch + 2 * n, scratch + 3 * n};
  size_t added = 0;
  for (size_t i = 0; i < n; i++) {
    const double decay = fmax(-h * own_rate(&p->sparsity, jacobian, i), 0);
    b.scale[i] = weight[i];
    b.response[i] = h / (1 + decay);
    if (decay > FAST && !fast[i]) fast[i] = 1, added++;
  }

  /* A slow state that only might be in a fast loop is a reason to balance further. All states move
   * at once, so each goes half of the way. */
  for (int sweep = 0;; sweep++) {
    find_gains(&b);
    int is_in_doubt = 0;
    for (size_t i = 0; i < n; i++) {
      if (fast[i] || !(b.in[i] * b.out[i] > FAST * FAST)) continue;
      is_in_doubt = 1;
      if (sweep == SWEEPS) fast[i] = 1, added++;
    }
    if (sweep == SWEEPS || !is_in_doubt) return added;
    for (size_t i = 0; i < n; i++) b.scale[i] *= b.in[i] > 0 ? sqrt(sqrt(b.out[i] / b.in[i])) : 0;
  }
}
