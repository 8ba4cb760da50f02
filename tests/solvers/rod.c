/* Usage: rod SOLVER STATES STEPS JACOBIAN_EVERY
 *
 * Cools a rod from its slowest mode for 0.1 s. Prints the error, the size of the solver's block,
 * the allocations after the set-up, and the evaluations. Link with --wrap for each allocator. */
#include "om2rt/solver.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.141592653589793

static size_t allocations;
void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void *__wrap_malloc(size_t size) { return allocations++, __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) { return allocations++, __real_calloc(count, size); }
void *__wrap_realloc(void *old, size_t size) { return allocations++, __real_realloc(old, size); }

static om2rt_status derivatives(void *owner, double t, const double *x, double *dx) {
  const om2rt_problem *p = owner;
  const double rate = (double)((p->n + 1) * (p->n + 1));
  (void)t;
  p->effort->evaluations++;
  for (size_t i = 0; i < p->n; i++)
    dx[i] = rate * ((i ? x[i - 1] : 0) - 2 * x[i] + (i + 1 < p->n ? x[i + 1] : 0));
  return OM2RT_OK;
}

int main(int argc, char **argv) {
  if (argc != 5) return 2;
  const om2rt_solver *solver = om2rt_builtin_solver(argv[1]);
  const uint32_t n = (uint32_t)atol(argv[2]), steps = (uint32_t)atol(argv[3]);
  uint32_t *start = calloc(5 * n + 1, sizeof *start), *colour = start + n + 1, *rows = colour + n;
  double *nominal = calloc(5 * n, sizeof *nominal), *x = nominal + n, *dx = x + n;
  double *next = dx + n, *inside = next + n;
  for (uint32_t j = 0; j < n; j++) {
    start[j + 1] = start[j];
    for (uint32_t i = j ? j - 1 : 0; i <= j + 1 && i < n; i++) rows[start[j + 1]++] = i;
    colour[j] = j % 3;
    nominal[j] = 1;
    x[j] = sin(PI * (j + 1) / (n + 1));
  }
  om2rt_effort effort = {0};
  om2rt_problem p = {n,
                     &p,
                     derivatives,
                     nominal,
                     {start, rows, colour, 3},
                     1e-6,
                     INFINITY,
                     &effort,
                     {.jacobian_every = (uint32_t)atol(argv[4])}};
  const size_t size = solver->memory_size(&p);
  void *memory = calloc(1, size);
  if (solver->create && solver->create(memory, &p) != OM2RT_OK) return 1;

  allocations = 0;
  const int is_fixed = solver->flags & OM2RT_SOLVER_FIXED_STEP;
  const double first = x[n / 2];
  om2rt_span span = {.x0 = x, .dx0 = dx, .x1 = next, .dx1 = dx};
  derivatives(&p, 0, x, dx);
  if (solver->restart && solver->restart(memory, &p, 0, x, dx) != OM2RT_OK) return 1;
  for (uint32_t i = 1; span.t1 < 0.1; i++) {
    span.t0 = span.t1;
    span.limit = is_fixed && i < steps ? 0.1 * i / steps : 0.1;
    if (solver->step(memory, &p, &span) != OM2RT_OK) return 1;
    if (is_fixed) derivatives(&p, span.t1, next, dx);
    if (span.t1 == 0.1) solver->interpolate(memory, &p, &span, (span.t0 + span.t1) / 2, inside);
    memcpy(x, next, n * sizeof *x);
  }

  const double rate = pow(2 * (n + 1) * sin(PI / 2 / (n + 1)), 2);
  printf("%g %zu %zu %zu\n", fabs(x[n / 2] - first * exp(-0.1 * rate)), size, allocations,
         (size_t)effort.evaluations);
  free(memory), free(start), free(nominal);
  return 0;
}
