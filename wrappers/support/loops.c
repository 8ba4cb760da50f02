/* A loop's memory, and the way from the quick iterations to the careful solver. */
#include "support/loops.h"

#include <string.h>

void om2rt_loop_remember(size_t n, double *memory, double t, const double *x) {
  memory[OM2RT_LOOP_TIME] = t;
  memory[OM2RT_LOOP_GAP] = memory[OM2RT_LOOP_SURE] = memory[OM2RT_LOOP_INVERTED] = 0;
  memcpy(memory + OM2RT_LOOP_VALUES, x, n * sizeof *x);
  memcpy(memory + OM2RT_LOOP_VALUES + n, x, n * sizeof *x);
}

void om2rt_loop_recall(size_t n, const double *memory, double *x) {
  memcpy(x, memory + OM2RT_LOOP_VALUES, n * sizeof *x);
}

om2rt_status om2rt_loop_fall_back(om2rt_work *w, const om2rt_loop *loop, const void *known,
                                  const double *scales, double *memory, double *x) {
  size_t n = loop->n;
  double ahead = w->time - memory[OM2RT_LOOP_TIME];
  int earlier = fabs(ahead + memory[OM2RT_LOOP_GAP]) < fabs(ahead);
  memcpy(x, memory + OM2RT_LOOP_VALUES + (earlier ? n : 0), n * sizeof *x);
  om2rt_status status = om2rt_solve_from(w, loop, known, scales, x);
  if (w->phase == OM2RT_READING) return status;

  w->report->loop_fallbacks++;
  memory[OM2RT_LOOP_SURE] = memory[OM2RT_LOOP_INVERTED] = 0;
  if (status == OM2RT_OK) om2rt_loop_record(w, n, memory, x);
  return status;
}
