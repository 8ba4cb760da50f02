/* A module that another thread computes, as a Python class is. On the clock the host never waits
 * for it: an answer that is late is counted, and the outputs hold. */
#include "modules.h"

static const double LAST_WORD = 2; /* seconds that a stop waits for the other thread */

static bool collect(host_module *m, double seconds) {
  bridge *b = m->data.handle;
  if (b->pending && (seconds ? host_wait_for(&b->answered, seconds) : !sem_trywait(&b->answered)))
    b->pending = false;
  return !b->pending;
}

static void ask(host_module *m, bool stops) {
  bridge *b = m->data.handle;
  const size_t inputs = m->type.input_count;
  memcpy(b->given, m->inputs, inputs * sizeof *b->given);
  memcpy(b->given + inputs, m->parameters, m->type.parameter_count * sizeof *b->given);
  b->restarts = b->restart_due;
  b->stops = stops;
  b->time = m->data.time - b->owed;
  b->step = m->data.step + b->owed;
  b->owed = 0;
  b->restart_due = false;
  b->pending = b->unread = true;
  sem_post(&b->asked);
}

static om2rt_status start(om2rt_module_data *d) {
  bridge *b = d->handle;
  const host_module *m = module_of(d);
  const double *initial = m->host->initial + (d->outputs - m->host->values);
  memcpy(d->outputs, initial, m->type.output_count * sizeof *d->outputs);
  b->restart_due = true;
  b->unread = false;
  b->owed = 0;
  return OM2RT_OK;
}

static om2rt_status output(om2rt_module_data *d) {
  host_module *m = module_of(d);
  bridge *b = d->handle;
  while (!collect(m, m->host->unpaced ? 0.05 : 0)) {
    if (m->host->unpaced && !m->host->abandoned) continue;
    count_up(&m->late, 1);
    return OM2RT_OK;
  }
  if (!b->unread) return OM2RT_OK;
  b->unread = false;
  if (b->status != OM2RT_FAILED)
    memcpy(d->outputs, b->outputs, m->type.output_count * sizeof *d->outputs);
  if (b->status != OM2RT_OK) memcpy(d->message, b->message, sizeof d->message);
  return b->status;
}

static om2rt_status step(om2rt_module_data *d) {
  host_module *m = module_of(d);
  bridge *b = d->handle;
  /* After a reset, the answer to a request from before it may still be on its way. */
  while (!b->unread && !collect(m, m->host->unpaced ? 0.05 : 0))
    if (!m->host->unpaced || m->host->abandoned) break;
  if (b->pending)
    b->owed += d->step;
  else
    ask(m, false);
  return OM2RT_OK;
}

static void stop(om2rt_module_data *d) {
  bridge *b = d->handle;
  if (collect(module_of(d), LAST_WORD)) {
    ask(module_of(d), true);
    if (collect(module_of(d), LAST_WORD) && b->status == OM2RT_FAILED) d->log(d, b->message);
  }
  b->unread = false;
}

const om2rt_module_type bridge_type = {.version = OM2RT_MODULE_VERSION,
                                       .table_size = sizeof bridge_type,
                                       .name = "bridge",
                                       .flags = OM2RT_MODULE_EXTERNAL,
                                       .start = start,
                                       .output = output,
                                       .step = step,
                                       .stop = stop};
