/* The ways from emitted code into the solvers of algebraic loops. */
#include "support/emitted.h"

static double *dense(om2rt_work *w, size_t n, size_t count, const uint32_t *at,
                     const double *entries) {
  double *a = w->loop_scratch;
  om2rt_clear(a, n * n);
  for (size_t i = 0; i < count; i++) a[at[i]] = entries[i];
  return a;
}

om2rt_status om2rt_solve_sparse(om2rt_work *w, int site, size_t n, size_t count, const uint32_t *at,
                                const double *entries, double *b) {
  if (w->phase == OM2RT_STEPPING) w->report->loop_fallbacks++;
  return om2rt_solve_linear(w, site, n, dense(w, n, count, at, entries), b);
}

om2rt_status om2rt_invert_sparse(om2rt_work *w, size_t n, size_t count, const uint32_t *at,
                                 const double *entries, double *inverse, int *sound) {
  double *column = w->loop_scratch + n * n;
  char message[OM2RT_MESSAGE_SIZE];
  memcpy(message, w->report->message, sizeof message);
  om2rt_clear(inverse, n * n);
  *sound = 1;
  for (size_t j = 0; j < n && *sound; j++) {
    om2rt_clear(column, n);
    column[j] = 1;
    *sound = om2rt_solve_linear(w, -1, n, dense(w, n, count, at, entries), column) == OM2RT_OK;
    for (size_t i = 0; i < n; i++) inverse[i * n + j] = column[i];
  }
  memcpy(w->report->message, message, sizeof message);
  return OM2RT_OK;
}

om2rt_status om2rt_solve_anyhow(om2rt_work *w, const om2rt_loop *loop, const void *known,
                                const double *scales, double *memory, double *x) {
  if (memory) return om2rt_solve_again(w, loop, known, scales, memory, x);
  return om2rt_solve_from(w, loop, known, scales, x);
}

static om2rt_status solve_affine(om2rt_work *w, const om2rt_loop *loop, const void *known,
                                 double *x) {
  const size_t n = loop->n;
  double *a = w->loop_scratch, *b = a + n * n;
  om2rt_clear(x, n);
  OM2RT_TRY(loop->residual(w, known, x, b, a));
  OM2RT_TRY(om2rt_solve_linear(w, loop->site, n, a, b));
  for (size_t i = 0; i < n; i++) x[i] = 0 - b[i];
  return OM2RT_OK;
}

/* All relations that are wrong change at once for the first tries. That can go round in circles,
 * so later only the first of them changes, which is sure to end for a network of passive switches
 * (Murty's rule). If no try is consistent, the last one stands. */
om2rt_status om2rt_solve_mixed(om2rt_work *w, const om2rt_loop *loop, const void *known,
                               const double *scales, double *memory, double *x,
                               om2rt_switches *switches, size_t count, om2rt_boolean *held,
                               om2rt_boolean *live, int affine) {
  enum { TOGETHER = 8 };
  const size_t most = TOGETHER + 20 + 10 * count;
  for (size_t i = 0; w->phase == OM2RT_INITIAL && i < 3; i++)
    if (switches(w, known, x, live) == OM2RT_OK) memcpy(held, live, count * sizeof *held);

  om2rt_status status = OM2RT_OK;
  for (size_t tries = 0; tries < most; tries++) {
    status = affine ? solve_affine(w, loop, known, x)
                    : om2rt_solve_anyhow(w, loop, known, scales, memory, x);
    if (status != OM2RT_OK && memory) om2rt_loop_recall(loop->n, memory, x);
    OM2RT_TRY(switches(w, known, x, live));
    if (!memcmp(held, live, count * sizeof *held)) {
      /* With no solution to go by, see whether one other setting has one. */
      if (status == OM2RT_OK || tries >= 2 * count) break;
      live[tries % count] = !live[tries % count];
    }
    for (size_t i = 0; i < count && tries + 1 < most; i++) {
      if (held[i] == live[i]) continue;
      held[i] = live[i];
      if (tries >= TOGETHER) break;
    }
  }
  return status;
}
