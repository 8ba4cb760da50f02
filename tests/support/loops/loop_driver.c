/* What the tests cannot reach through ctypes alone: structures, macros and inlined functions. */
#include <stdlib.h>

#include "support/delay.h"
#include "support/loops.h"
#include "support/transport.h"

static const om2rt_site sites[] = {{"the test", "Test.mo", 7}};

/* The scratch memory is no larger than promised, so that a sanitizer sees an overrun. */
om2rt_work *work_new(size_t n) {
  om2rt_work *w = calloc(1, sizeof *w);
  w->report = calloc(1, sizeof *w->report);
  w->loop_scratch = malloc(OM2RT_LOOP_SCRATCH(n) * sizeof(double));
  w->sites = sites;
  w->equation = -1;
  return w;
}

void work_free(om2rt_work *w) {
  free(w->report);
  free(w->loop_scratch);
  free(w);
}

void work_set(om2rt_work *w, double time, int phase) {
  w->time = time;
  w->phase = (om2rt_phase)phase;
}

om2rt_status work_refuse(om2rt_work *w, const char *why) { return om2rt_fault(w, 0, "%s", why); }
const char *work_message(const om2rt_work *w) { return w->report->message; }
const char *work_note(const om2rt_work *w, size_t i) {
  return i < w->report->note_count ? w->report->notes[i].text : NULL;
}
size_t work_fallbacks(const om2rt_work *w) { return w->report->loop_fallbacks; }

size_t loop_memory(size_t n) { return OM2RT_LOOP_MEMORY(n); }
size_t delay_size(void) { return OM2RT_DELAY_SIZE; }
size_t transport_size(void) { return OM2RT_TRANSPORT_SIZE; }

om2rt_status solve_again(om2rt_work *w, const om2rt_loop *loop, const void *known,
                         const double *scales, double *memory, double *x) {
  return om2rt_solve_again(w, loop, known, scales, memory, x);
}
