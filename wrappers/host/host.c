/* Making, opening and ending a host. */
#include "host_impl.h"

#include <stdarg.h>

host *host_create(const double *values, size_t count, size_t worker_count) {
  host *h = calloc(1, sizeof *h);
  if (!h) return NULL;
  sem_init(&h->posted, 0, 0);
  sem_init(&h->answered, 0, 0);
  h->values = malloc((2 * count + 1) * sizeof *values);
  h->workers = calloc(worker_count + 1, sizeof *h->workers);
  if (!h->values || !h->workers) {
    host_destroy(h);
    return NULL;
  }
  h->initial = h->values + count;
  memcpy(h->values, values, count * sizeof *values);
  memcpy(h->initial, values, count * sizeof *values);
  for (; h->worker_count < worker_count; h->worker_count++) {
    h->workers[h->worker_count].host = h;
    sem_init(&h->workers[h->worker_count].jobs, 0, 0);
  }
  h->last_tick = INT64_MAX;
  h->speed = 1;
  return h;
}

static void log_line(om2rt_module_data *d, const char *text) {
  host_module *m = (host_module *)d;
  char *note = ring_space(&m->notes);
  if (!note) {
    count_up(&m->notes_lost, 1);
    return;
  }
  snprintf(note, HOST_NOTE_SIZE, "%s", text);
  ring_publish(&m->notes);
}

static void free_module(host_module *m) {
  sem_destroy(&m->done);
  free(m->notes.records);
  free(m->data.state);
  free(m->slopes);
  free(m);
}

host_module *host_add_module(host *h, const om2rt_module_type *type, const char *name) {
  host_module **modules = realloc(h->modules, (h->module_count + 1) * sizeof *modules);
  if (!modules) return NULL;
  h->modules = modules;
  host_module *m = calloc(1, sizeof *m);
  if (!m) return NULL;
  /* A table from an older release is shorter, and the fields that it lacks stay zero. */
  memcpy(&m->type, type, type->table_size < sizeof *type ? type->table_size : sizeof *type);
  sem_init(&m->done, 0, 0);
  m->host = h;
  m->period = m->substeps = 1;
  m->data.name = name;
  m->data.log = log_line;
  m->data.state = calloc(1, m->type.state_size + 1);
  if (m->data.state && ring_create(&m->notes, HOST_NOTE_SIZE, 32))
    return h->modules[h->module_count++] = m;
  free_module(m);
  return NULL;
}

om2rt_status host_refuse(om2rt_module_data *d, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(d->message, sizeof d->message, format, arguments);
  va_end(arguments);
  return OM2RT_FAILED;
}

static bool refuse(host *h, const char *cause) {
  snprintf(h->message, sizeof h->message, "%s", cause);
  return false;
}

static bool prepare_wires(host *h) {
  for (size_t i = 0; i < h->exchanging.count; i++) {
    const host_op *op = &h->exchanging.ops[i];
    host_module *m = op->module;
    h->recalls |= op->kind == HOST_RECALL;
    if (op->kind != HOST_RECALL || !op->extrapolates || m->substeps == 1 || m->slopes) continue;
    m->slopes = calloc(2 * m->type.input_count, sizeof *m->slopes);
    if (!m->slopes) return false;
  }
  return true;
}

static bool open_modules(host *h) {
  for (size_t i = 0; i < h->module_count; i++) {
    host_module *m = h->modules[i];
    m->data.inputs = m->inputs;
    m->data.parameters = m->parameters;
    m->data.time = h->start;
    m->data.step = h->step * (double)m->period / (double)m->substeps;
    if (call(m, m->type.open) != OM2RT_OK) {
      snprintf(h->message, sizeof h->message, "The module %.200s cannot be opened: %s",
               m->data.name, m->data.message);
      return false;
    }
    m->opened = true;
  }
  return true;
}

static bool start_threads(host *h) {
  for (size_t i = 0; i < h->worker_count; i++) {
    host_worker *worker = &h->workers[i];
    if (!ring_create(&worker->queue, sizeof(host_module *), h->module_count + 1)) return false;
    if (!(worker->started = host_start_thread(&worker->thread, host_work, worker))) return false;
    while (!atomic_load(&worker->id)) sched_yield();
  }
  if (!(h->started = host_start_thread(&h->thread, host_main, h))) return false;
  while (!atomic_load(&h->id)) sched_yield();
  return true;
}

bool host_open(host *h) {
  host_set_speed(h, h->speed, true);
  if (!prepare_wires(h)) return refuse(h, "There is not enough memory for the rig.");
  /* What the outside gives for the first start is recorded as cycle -1. */
  host_take_feed(h, -1);
  if (!open_modules(h) || !host_start_modules(h)) return false;
  host_record_outside(h, -1);
  if (!host_exchange(h, !h->trigger)) return false;
  host_arrive(h);
  if (start_threads(h)) return true;
  host_fail(h, "The system refuses another thread. Close some programs, or use fewer threads.");
  return false;
}

void host_destroy(host *h) {
  if (h->started) pthread_join(h->thread, NULL);
  for (size_t i = 0; i < h->worker_count; i++) {
    host_worker *worker = &h->workers[i];
    if (worker->started) {
      host_dispatch(worker, NULL);
      pthread_join(worker->thread, NULL);
    }
    sem_destroy(&worker->jobs);
    free(worker->queue.records);
  }
  for (size_t i = h->module_count; i--;) {
    host_module *m = h->modules[i];
    if (m->opened && m->type.close) m->type.close(&m->data);
    free_module(m);
  }
  sem_destroy(&h->posted);
  sem_destroy(&h->answered);
  free(h->starting.ops);
  free(h->exchanging.ops);
  free(h->safe);
  free(h->taps);
  free(h->modules);
  free(h->workers);
  free(h->values);
  free(h);
}
