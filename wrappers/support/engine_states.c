/* Dynamic state selection. The constraints of a state set are solved for those candidates that
 * full pivoting picks, and the others are the states. */
#include "support/engine_impl.h"

/* How much better a candidate has to be before it takes the place of another. */
#define LOYALTY 1.125

/* Leaves in `weights` a zero for each candidate that is solved for. It destroys `jacobian`, which
 * is stored by columns. */
static int pivot(size_t rows, size_t columns, double *jacobian, double *weights) {
  for (size_t done = 0; done < rows; done++) {
    size_t row = 0, column = 0;
    double best = 0;
    for (size_t j = 0; j < columns; j++)
      for (size_t i = 0; i < rows; i++) {
        const double size = fabs(jacobian[j * rows + i]) * weights[j];
        if (size > best) best = size, row = i, column = j;
      }
    if (best == 0) return 0;
    weights[column] = 0;
    const double *chosen = jacobian + column * rows;
    for (size_t j = 0; j < columns; j++) {
      if (weights[j] == 0) continue;
      double *other = jacobian + j * rows;
      const double factor = other[row] / chosen[row];
      for (size_t i = 0; i < rows; i++) other[i] -= factor * chosen[i];
      other[row] = 0;
    }
  }
  return 1;
}

static int select_in(om2rt_work *w, const om2rt_state_set *set, double *survey, double *x) {
  const size_t n = set->candidate_count, states = set->state_count;
  om2rt_integer *matrix = AREA(om2rt_integer, integer) + set->matrix;
  double *weights = w->spare;
  for (size_t j = 0; j < n; j++) {
    weights[j] = LOYALTY;
    for (size_t i = 0; i < states; i++)
      if (matrix[i * n + j]) weights[j] = 1;
  }
  if (!pivot(n - states, n, survey + n, weights)) return 0;
  int changes = 0;
  for (size_t j = 0; j < n; j++) changes |= weights[j] == LOYALTY;
  if (!changes || !x) return changes;

  memset(matrix, 0, states * n * sizeof *matrix);
  for (size_t i = 0, j = 0; j < n; j++) {
    if (weights[j] == 0) continue;
    matrix[i * n + j] = 1;
    AREA(double, real)[set->states[i]] = x[set->states[i]] = survey[j];
    i++;
  }
  memcpy(AREA(om2rt_integer, integer_pre) + set->matrix, matrix, states * n * sizeof *matrix);
  return 1;
}

int om2rt_select_states(om2rt_work *w, double *x) {
  const om2rt_equations *e = w->equations;
  double *survey = AREA(double, selection);
  int changes = 0;
  for (size_t i = 0; i < e->state_sets.count; i++) {
    const om2rt_state_set *set = &e->state_sets.items[i];
    changes |= select_in(w, set, survey, x);
    survey += set->candidate_count * (1 + set->candidate_count - set->state_count);
  }
  return changes;
}
