/* An FMU as a model. Each module's folder has its own copy of this library, which finds the FMU and
 * its table there. */
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "fmu.h"

/* What `exchange` moves to another instance. */
typedef struct held {
  fmu *local;
  fmu_remote *remote;
  double next_event;
  bool event_due;
} held;

struct om2rt_work {
  char *context;
  om2rt_report *report;
  double step, tolerance;
  bool retuned;
  size_t state_size;
  held fmu;
};

static fmu_table table;
static om2rt_model model;
static atomic_flag is_taken = ATOMIC_FLAG_INIT; /* by the one instance that an FMU may allow */

static om2rt_work *attach(void *workspace, size_t size, void *context, om2rt_report *report) {
  const uint32_t flags = table.head.flags;
  om2rt_work *w = workspace;
  if (size < sizeof *w) return NULL;
  *w = (om2rt_work){context, report, .step = 1, .tolerance = 1e-6, .fmu.next_event = INFINITY};
  memcpy(context, table.defaults, table.head.offset[FMU_OUTPUTS]);
  if (flags & FMU_ISOLATED || (flags & FMU_ONLY_ONCE && atomic_flag_test_and_set(&is_taken)))
    w->fmu.remote = fmu_remote_new(&table);
  else
    w->fmu.local = fmu_new(&table);
  return w->fmu.local || w->fmu.remote ? w : NULL;
}

static void detach(om2rt_work *w) {
  if (w->fmu.remote) {
    fmu_remote_free(w->fmu.remote);
  } else {
    fmu_free(w->fmu.local);
    atomic_flag_clear(&is_taken);
  }
}

static om2rt_status serve(om2rt_work *w, fmu_request *request, fmu_blocks blocks) {
  blocks.context = w->context, blocks.report = w->report;
  if (w->fmu.local)
    fmu_serve(w->fmu.local, request, &blocks);
  else
    fmu_remote_serve(w->fmu.remote, request, &blocks);
  w->fmu.next_event = request->next_event;
  w->fmu.event_due = request->event_due;
  return request->status;
}

/* Only events write to `x`. */
static om2rt_status serve_at(om2rt_work *w, fmu_verb verb, double t, const double *x) {
  fmu_request request = {verb, .retuned = w->retuned, .t = t, .tolerance = w->tolerance};
  return serve(w, &request, (fmu_blocks){.x = (double *)x});
}

static om2rt_status or_retry(om2rt_status status) { return status ? OM2RT_RETRY : OM2RT_OK; }

static om2rt_status initialize(om2rt_work *w, double t, double *x) {
  return serve_at(w, FMU_INITIALIZE, t, x);
}

static om2rt_status retune(om2rt_work *w) {
  w->retuned = true;
  return OM2RT_OK;
}

static om2rt_status monitor(om2rt_work *w, double t, const double *x, double *dx, double *g) {
  fmu_request request = {FMU_EVALUATE, dx && model.state_count, g && model.indicator_count, .t = t};
  if (!request.wants_derivatives && !request.wants_indicators) return OM2RT_OK;
  return or_retry(serve(w, &request, (fmu_blocks){.x = (double *)x, .dx = dx, .g = g}));
}

static om2rt_status derivatives(om2rt_work *w, double t, const double *x, double *dx) {
  return monitor(w, t, x, dx, NULL);
}

static om2rt_status indicators(om2rt_work *w, double t, const double *x, double *g) {
  return monitor(w, t, x, NULL, g);
}

static om2rt_status outputs(om2rt_work *w, double t, const double *x) {
  return or_retry(serve_at(w, FMU_GET_OUTPUTS, t, x));
}

static om2rt_status variables(om2rt_work *w, double t, const double *x) {
  return or_retry(serve_at(w, FMU_GET_ALL, t, x));
}

static om2rt_status accept(om2rt_work *w, double t, const double *x, int *event_due) {
  const bool has_stepped = table.head.flags & FMU_COSIMULATION;
  const om2rt_status status = has_stepped ? OM2RT_OK : serve_at(w, FMU_ACCEPT, t, x);
  *event_due = w->fmu.event_due;
  return status;
}

static om2rt_status event(om2rt_work *w, double t, double *x, unsigned reason) {
  if (reason == OM2RT_EVENT_TERMINAL) return OM2RT_OK;
  const om2rt_status status = serve_at(w, FMU_EVENT, t, x);
  w->retuned = false;
  return status;
}

static double next_event(const om2rt_work *w) { return w->fmu.next_event; }

/* A finite one keeps the instance from looking behind an event, which FMI forbids. */
static double longest_step(const om2rt_work *w) {
  (void)w;
  return 1e300;
}

static void configure(om2rt_work *w, double step, double tolerance) {
  w->step = step, w->tolerance = tolerance;
}

static om2rt_status step(om2rt_work *w, double *t) {
  fmu_request request = {FMU_STEP, .t = *t, .step = w->step};
  const om2rt_status status = serve(w, &request, (fmu_blocks){0});
  *t = request.t;
  return status;
}

static size_t state_size(om2rt_work *w) {
  fmu_request request = {.verb = FMU_MEASURE};
  serve(w, &request, (fmu_blocks){0});
  return w->state_size = request.size;
}

static void save(om2rt_work *w, void *state) {
  fmu_request request = {FMU_SAVE, .size = w->state_size};
  serve(w, &request, (fmu_blocks){.state = state});
}

static om2rt_status restore(om2rt_work *w, const void *state, size_t size) {
  fmu_request request = {FMU_RESTORE, .size = size};
  return serve(w, &request, (fmu_blocks){.state = (char *)state});
}

static void exchange(om2rt_work *w, om2rt_work *other) {
  const held own = w->fmu;
  w->fmu = other->fmu;
  other->fmu = own;
}

/* If the table is damaged, the model stays without a version, and is refused. */
static void describe(void) {
  static om2rt_foreign foreign = {sizeof foreign, configure, NULL,    state_size,
                                  save,           restore,   exchange};
  const fmu_head *head = &table.head;
  Dl_info self;
  if (!dladdr(&table, &self) || !fmu_read_table(&table, self.dli_fname)) return;
  if (head->flags & FMU_COSIMULATION) foreign.step = step;
  const bool accepts = head->flags & (FMU_COSIMULATION | FMU_COMPLETES_STEPS | FMU_DISCRETE_REALS);
  model = (om2rt_model){
      .version = OM2RT_MODEL_VERSION,
      .table_size = sizeof model,
      .name = table.name,
      .fingerprint = table.fingerprint,
      .context_size = head->offset[FMU_GROUP_COUNT],
      .workspace_size = sizeof(om2rt_work),
      .string_size = head->string_size,
      .state_count = head->state_count,
      .indicator_count = head->indicator_count,
      .nominal_offset = head->nominal_offset,
      .state_names = table.state_names,
      .sparsity = table.sparsity,
      .attach = attach,
      .detach = detach,
      .initialize = initialize,
      .retune = retune,
      .derivatives = derivatives,
      .indicators = indicators,
      .monitor = monitor,
      .outputs = outputs,
      .variables = variables,
      .accept = accepts ? accept : NULL,
      .event = event,
      .next_event = next_event,
      .longest_step = longest_step,
      .inputs_need_event = head->indicator_count || head->flags & FMU_DISCRETE_REALS,
      .foreign = &foreign,
  };
}

__attribute__((destructor)) static void forget(void) { fmu_free_table(&table); }

__attribute__((visibility("default"))) const om2rt_model *om2rt_module(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, describe);
  return &model;
}
