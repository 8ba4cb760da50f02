/* A model with nothing in it, for formulas that stand alone. */
#include <math.h>

#include "extension.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static om2rt_work *attach(void *workspace, size_t size, void *context, om2rt_report *report) {
  return workspace;
}

static void detach(om2rt_work *w) {}
static om2rt_status initialize(om2rt_work *w, double t, double *x) { return OM2RT_OK; }
static om2rt_status retune(om2rt_work *w) { return OM2RT_OK; }
static om2rt_status fill(om2rt_work *w, double t, const double *x, double *out) { return OM2RT_OK; }
static om2rt_status store(om2rt_work *w, double t, const double *x) { return OM2RT_OK; }
static om2rt_status event(om2rt_work *w, double t, double *x, unsigned reason) { return OM2RT_OK; }
static double never(const om2rt_work *w) { return INFINITY; }

static om2rt_status monitor(om2rt_work *w, double t, const double *x, double *dx, double *g) {
  return OM2RT_OK;
}

static const uint32_t no_columns[1];

const om2rt_model om2rt_empty_model = {.version = OM2RT_MODEL_VERSION,
                                       .table_size = sizeof(om2rt_model),
                                       .name = "",
                                       .fingerprint = "",
                                       .string_size = 1,
                                       .sparsity = {no_columns, no_columns, no_columns, 0},
                                       .attach = attach,
                                       .detach = detach,
                                       .initialize = initialize,
                                       .retune = retune,
                                       .derivatives = fill,
                                       .indicators = fill,
                                       .monitor = monitor,
                                       .outputs = store,
                                       .variables = store,
                                       .event = event,
                                       .next_event = never,
                                       .longest_step = never};
