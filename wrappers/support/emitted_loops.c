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

enum { MOST_TRIES = 256, TOGETHER = 8 };

/* The settings of a loop's relations that have been tried, as hashes. */
typedef struct tried {
  size_t count;
  uint64_t marks[MOST_TRIES + 1];
} tried;

static int is_untried(tried *past, const om2rt_boolean *setting, size_t count) {
  const uint64_t mark = om2rt_mix(1, setting, count * sizeof *setting);
  for (size_t i = 0; i < past->count; i++)
    if (past->marks[i] == mark) return 0;
  past->marks[past->count++] = mark;
  return 1;
}

/* At first all relations that are wrong change at once. That can go round in circles, as between
 * forward and backward friction, so the next choice is to change only the first that is wrong,
 * which is sure to end for a network of passive switches (Murty's rule), and then any other. */
static int choose_next(tried *past, size_t count, om2rt_boolean *held, const om2rt_boolean *live) {
  if (past->count <= TOGETHER && is_untried(past, live, count)) {
    memcpy(held, live, count * sizeof *held);
    return 1;
  }
  for (int wrong = 1; wrong >= 0; wrong--)
    for (size_t i = 0; i < count; i++) {
      if ((held[i] != live[i]) != wrong) continue;
      held[i] = !held[i];
      if (is_untried(past, held, count)) return 1;
      held[i] = !held[i];
    }
  return 0;
}

/* Rounding can leave no setting consistent. Then one with the fewest wrong relations stands, and
 * rather another than the one that the event is leaving. */
om2rt_status om2rt_solve_mixed(om2rt_work *w, const om2rt_loop *loop, const void *known,
                               const double *scales, double *memory, double *x,
                               om2rt_switches *switches, size_t count, om2rt_boolean *held,
                               om2rt_boolean *live, int affine) {
  const size_t most = count < 20 ? 30 + 10 * count : MOST_TRIES;
  for (size_t i = 0; w->phase == OM2RT_INITIAL && i < 3; i++)
    if (switches(w, known, x, live) == OM2RT_OK) memcpy(held, live, count * sizeof *held);

  tried past;
  past.count = 0;
  om2rt_boolean best[count];
  size_t fewest = SIZE_MAX, failures = 0;
  for (int last = 0;;) {
    const om2rt_status status = affine ? solve_affine(w, loop, known, x)
                                       : om2rt_solve_anyhow(w, loop, known, scales, memory, x);
    if (last) return status;
    if (status != OM2RT_OK && memory) om2rt_loop_recall(loop->n, memory, x);
    OM2RT_TRY(switches(w, known, x, live));
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) wrong += held[i] != live[i];
    if (status == OM2RT_OK && !wrong) return OM2RT_OK;

    const size_t rank = 2 * wrong + !past.count;
    if (status == OM2RT_OK && rank < fewest) {
      fewest = rank;
      memcpy(best, held, sizeof best);
    }
    if (!past.count) is_untried(&past, held, count);
    failures += status != OM2RT_OK;
    last = past.count >= most || failures > 2 * count || !choose_next(&past, count, held, live);
    if (last && fewest == SIZE_MAX) return status;
    if (last) memcpy(held, best, sizeof best);
  }
}
