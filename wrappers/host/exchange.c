/* One tick's work: values travel along the wires, and the modules that are due take a step. */
#include "host_impl.h"

enum { NEWEST, OLDER, NEWEST_TICK, SAMPLES };

static void recall(const host *h, const host_op *op) {
  const double *memory = op->memory;
  double newest = memory[NEWEST], older = memory[OLDER], samples = memory[SAMPLES];
  double age = (double)h->tick - memory[NEWEST_TICK];
  if (!op->delays && op->source->due) older = newest, newest = *op->from, age = 0, samples++;
  if (!samples) return;

  const double slope =
      op->extrapolates && samples > 1 ? (newest - older) / (double)op->source->period : 0;
  *op->to = op->scale * (newest + slope * age) + op->offset;
  if (op->module->slopes) op->module->slopes[op->to - op->module->inputs] = op->scale * slope;
}

static void remember(const host *h) {
  for (size_t i = 0; i < h->exchanging.count; i++) {
    const host_op *op = &h->exchanging.ops[i];
    if (op->kind != HOST_RECALL || !op->source->due) continue;
    op->memory[OLDER] = op->memory[NEWEST];
    op->memory[NEWEST] = *op->from;
    op->memory[NEWEST_TICK] = (double)h->tick;
    op->memory[SAMPLES] = op->memory[SAMPLES] ? 2 : 1;
  }
}

static inline bool run(host *h, const host_program *program, bool with_outside) {
  const double time = time_of(h);
  for (const host_op *op = program->ops, *end = op + program->count; op < end; op++) {
    host_module *m = op->module;
    om2rt_status status = OM2RT_OK;
    if (!m->due) continue;
    switch (op->kind) {
    case HOST_COPY:
      *op->to = *op->from;
      break;
    case HOST_CONVERT:
      *op->to = op->scale * *op->from + op->offset;
      break;
    case HOST_RECALL:
      recall(h, op);
      break;
    case HOST_START:
      m->data.time = time;
      memset(m->data.state, 0, m->type.state_size);
      status = call(m, m->type.start);
      break;
    case HOST_OUTPUT:
      m->data.time = time;
      if (with_outside || !is_external(m)) status = call(m, m->type.output);
      break;
    case HOST_ACCEPT:
      if (m->inside.accept) status = m->inside.accept(m);
      break;
    }
    if (RARELY(status != OM2RT_OK) && !host_take_status(h, m, status)) return false;
  }
  return true;
}

/* In a replay, the recorded outputs of the external modules. */
void host_take_feed(host *h, int64_t cycle) {
  const size_t width = 1 + h->external_count;
  for (; h->feed_rows && h->feed[0] <= (double)cycle; h->feed += width, h->feed_rows--)
    memcpy(h->values + h->snapshot_count, h->feed + 1, h->external_count * sizeof *h->feed);
}

bool host_exchange(host *h, bool with_outside) {
  if (RARELY(h->feed_rows) && with_outside) host_take_feed(h, h->cycle);
  const bool succeeded = run(h, &h->exchanging, with_outside);
  if (with_outside && h->external_count) host_record_outside(h, h->cycle);
  return succeeded;
}

bool host_start_modules(host *h) {
  h->tick = 0;
  h->ending = false;
  memcpy(h->values, h->initial, h->reset_count * sizeof *h->values);
  for (size_t i = 0; i < h->module_count; i++) {
    host_module *m = h->modules[i];
    m->due = true;
    m->next = 0;
    m->status = OM2RT_OK;
    m->data.message[0] = '\0';
    if (m->slopes) memset(m->slopes, 0, m->type.input_count * sizeof *m->slopes);
  }
  return run(h, &h->starting, true);
}

bool host_mark_due(host *h) {
  for (size_t i = 0; i < h->module_count; i++) {
    host_module *m = h->modules[i];
    if (!(m->due = m->next == h->tick)) continue;
    if (m->busy && !host_await_step(h, m)) return false;
    if (RARELY(m->status != OM2RT_OK) && !host_take_status(h, m, m->status)) return false;
  }
  return true;
}

static om2rt_status take_substeps(host_module *m) {
  const size_t count = m->slopes ? m->type.input_count : 0;
  double *first = m->slopes ? m->slopes + count : NULL;
  if (count) memcpy(first, m->inputs, count * sizeof *first);
  om2rt_status status = OM2RT_OK;
  for (int64_t j = 0; j < m->substeps && status == OM2RT_OK; j++) {
    for (size_t i = 0; i < count; i++)
      if (m->slopes[i]) m->inputs[i] = first[i] + m->slopes[i] * (double)j / (double)m->substeps;
    if (count && m->inside.accept) status = m->inside.accept(m);
    m->data.time = m->host->start + (double)(m->tick * m->substeps + j) * m->data.step;
    if (status == OM2RT_OK) status = call(m, m->type.step);
  }
  return status;
}

void host_step_module(host_module *m) {
  m->data.time = m->host->start + (double)m->tick * m->host->step;
  m->status = m->substeps == 1 ? call(m, m->type.step) : take_substeps(m);
}

/* Workers get their jobs first. Then comes the outside, which is waiting for its values. */
void host_step_modules(host *h) {
  if (h->recalls) remember(h);
  for (size_t i = 0; i < h->module_count; i++) {
    host_module *m = h->modules[i];
    if (!m->due) continue;
    m->tick = h->tick;
    m->next = h->tick + m->period;
    if (m->worker) {
      m->busy = true;
      host_dispatch(m->worker, m);
    } else if (RARELY(is_external(m))) {
      host_step_module(m);
    }
  }
  for (size_t i = 0; i < h->module_count; i++) {
    host_module *m = h->modules[i];
    if (m->due && !m->worker && !is_external(m)) host_step_module(m);
    m->due = false;
  }
}
