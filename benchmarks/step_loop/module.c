/* Evaluates an om2rt module along a recorded path, with its events, as fmu.c does an FMU. */
#include "loop.h"

#include "om2rt/model.h"

#include <stdlib.h>
#include <string.h>

#define ARENA_SIZE (16u << 20)

double run_module(const job *j) {
  const om2rt_model *m = ((const om2rt_model *(*)(void))symbol(j->library, "om2rt_module"))();
  require(j->path && m->state_count == j->states, "a module needs a path of its own states");
  const size_t n = j->states, workspace_size = m->workspace_size + (m->uses_arena ? ARENA_SIZE : 0);
  void *workspace = zeros(workspace_size), *context = zeros(m->context_size);
  om2rt_report *report = zeros(sizeof *report);
  double *x = zeros((2 * n + m->indicator_count) * sizeof *x), *dx = x + n, *g = dx + n;

  om2rt_work *w = m->attach(workspace, workspace_size, context, report);
  require(w && !m->initialize(w, j->start, x) && !m->derivatives(w, j->start, x, dx),
          report->message);
  double next_event = m->next_event(w);

  if (j->trace) memcpy(j->trace, dx, n * sizeof *dx);
  const double started = now();
  for (size_t i = 1; i <= j->steps; i++) {
    const double t = j->start + (double)i * j->h, *point = j->path + i * n;
    int failed = m->monitor(w, t, point, dx, g), is_due = 0;
    if (m->accept && !failed) failed = m->accept(w, t, point, &is_due);
    for (size_t k = 0; k < m->indicator_count; k++) is_due |= g[k] < 0;
    if (!failed && (is_due || t >= next_event)) {
      memcpy(x, point, n * sizeof *x);
      failed = m->event(w, t, x, 0) || m->derivatives(w, t, x, dx);
      next_event = m->next_event(w);
    }
    if (failed) require(0, report->message);
    if (j->trace) memcpy(j->trace + i * n, dx, n * sizeof *dx);
  }
  const double seconds = now() - started;

  m->detach(w);
  free(workspace);
  free(context);
  free(report);
  free(x);
  return seconds;
}
