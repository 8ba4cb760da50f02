/* Calls that run without the GIL: how they serve Python meanwhile, and how a run is recorded. */
#include "core.h"

#include "../instance/system.h"

static const double SERVE_PERIOD = 0.1; /* seconds between looks at Ctrl-C and calls of progress */
static const double POLL_PERIOD = 1e-3; /* seconds between looks at the clock, roughly */
enum { MAX_STRIDE = 1024 };             /* steps between them, in case steps turn slow */

static int serve_python(long_call *call, bool is_due) {
  PyEval_RestoreThread(call->thread);
  bool ok = PyErr_CheckSignals() == 0 && tell_notes(call->self);
  if (ok && is_due && call->progress) {
    const double time = om2rt_instance_time(call->self->sim);
    PyObject *result = PyObject_CallFunction(call->progress, "d", time);
    ok = result != NULL;
    Py_XDECREF(result);
  }
  call->thread = PyEval_SaveThread();
  return !ok;
}

static int poll_python(om2rt_watch *watch) {
  long_call *call = (long_call *)watch;
  const double now = 1e-9 * (double)om2rt_clock();
  if (call->polled == 0) call->polled = call->served = now;
  call->stride = now - call->polled < POLL_PERIOD ? Py_MIN(2 * call->stride, MAX_STRIDE) : 1;
  call->polled = now;
  watch->countdown = call->stride;

  const bool is_due = now - call->served >= SERVE_PERIOD;
  if (is_due) call->served = now;
  return is_due || call->self->report->note_count ? serve_python(call, is_due) : 0;
}

void begin_long_call(long_call *call, InstanceObject *self, PyObject *progress) {
  *call = (long_call){.watch = {4, poll_python}, .self = self, .progress = progress, .stride = 4};
  self->idle = false;
  call->thread = PyEval_SaveThread();
}

PyObject *end_long_call(long_call *call, om2rt_status status) {
  PyEval_RestoreThread(call->thread);
  call->self->idle = true;
  return PyErr_Occurred() ? NULL : finish_call(call->self, status);
}

/* Columns that lie side by side, in the states or in the context. */
typedef struct stretch {
  size_t offset, count; /* in bytes, and in cells */
  bool of_states, of_booleans;
} stretch;

/* Appends rows of eight-byte cells to a bytearray: the time, then a cell for each place. */
typedef struct recorder {
  om2rt_run run;
  long_call call;
  stretch *stretches;
  size_t stretch_count, count;
  PyObject *buffer;
  char *bytes;
  size_t used, capacity, limit;
} recorder;

static bool grow(recorder *r, size_t row_size) {
  PyEval_RestoreThread(r->call.thread);
  const size_t capacity = Py_MIN(r->capacity + r->capacity / 2 + 16 * row_size, r->limit);
  const bool ok =
      r->used + row_size <= capacity && PyByteArray_Resize(r->buffer, (Py_ssize_t)capacity) == 0;
  if (ok) {
    r->bytes = PyByteArray_AS_STRING(r->buffer);
    r->capacity = capacity;
  } else {
    PyErr_NoMemory();
  }
  r->call.thread = PyEval_SaveThread();
  return ok;
}

static int record_row(om2rt_run *run, double time, const char *context, const double *x) {
  recorder *r = (recorder *)run;
  const size_t row_size = (r->count + 1) * sizeof time;
  if (r->used + row_size > r->capacity && !grow(r, row_size)) return 1;

  char *cell = (char *)memcpy(r->bytes + r->used, &time, sizeof time) + sizeof time;
  for (const stretch *s = r->stretches, *end = s + r->stretch_count; s < end; s++) {
    const char *from = (s->of_states ? (const char *)x : context) + s->offset;
    if (s->of_booleans) {
      for (size_t i = 0; i < s->count; i++) {
        const om2rt_integer truth = ((const om2rt_boolean *)(const void *)from)[i];
        memcpy(cell + i * sizeof truth, &truth, sizeof truth);
      }
    } else if (s->count == 1) {
      memcpy(cell, from, sizeof time);
    } else {
      memcpy(cell, from, s->count * sizeof time);
    }
    cell += s->count * sizeof time;
  }
  r->used += row_size;
  return 0;
}

static void add_column(recorder *r, const om2rt_place *place) {
  const bool of_states = place->stage == OM2RT_STAGE_STATE,
             of_booleans = place->type == OM2RT_BOOLEAN;
  const size_t size = of_booleans ? sizeof(om2rt_boolean) : sizeof(om2rt_real);
  const size_t offset = of_states ? place->offset * size : place->offset;
  stretch *last = r->stretch_count ? &r->stretches[r->stretch_count - 1] : NULL;
  if (last && last->of_states == of_states && last->of_booleans == of_booleans &&
      last->offset + last->count * size == offset)
    last->count++;
  else
    r->stretches[r->stretch_count++] = (stretch){offset, 1, of_states, of_booleans};
  r->run.stage = Py_MAX(r->run.stage, place->stage);
}

static bool take_columns(recorder *r, PyObject *columns) {
  r->count = (size_t)PyTuple_GET_SIZE(columns);
  r->stretches = PyMem_Calloc(r->count + 1, sizeof *r->stretches);
  if (!r->stretches) return PyErr_NoMemory();
  for (size_t i = 0; i < r->count; i++) {
    PyObject *slot = PyTuple_GET_ITEM(columns, i);
    if (!Py_IS_TYPE(slot, &SlotType)) return PyErr_Format(PyExc_TypeError, "expected a Slot");
    add_column(r, &((SlotObject *)slot)->place);
  }
  return true;
}

PyObject *instance_run(PyObject *object, PyObject *arguments) {
  InstanceObject *self = (InstanceObject *)object;
  recorder r = {.run.row = record_row};
  PyObject *columns, *progress, *result = NULL;
  Py_ssize_t capacity, limit;
  if (!check_idle(self) ||
      !PyArg_ParseTuple(arguments, "ddO!YnnO", &r.run.stop, &r.run.interval, &PyTuple_Type,
                        &columns, &r.buffer, &capacity, &limit, &progress))
    return NULL;
  if (take_columns(&r, columns) && PyByteArray_Resize(r.buffer, capacity) == 0) {
    r.bytes = PyByteArray_AS_STRING(r.buffer);
    r.capacity = (size_t)capacity;
    r.limit = (size_t)limit;
    begin_long_call(&r.call, self, progress == Py_None ? NULL : progress);
    result = end_long_call(&r.call, om2rt_instance_run(self->sim, &r.run, &r.call.watch));
    if (PyByteArray_Resize(r.buffer, (Py_ssize_t)r.used) < 0) Py_CLEAR(result);
  }
  PyMem_Free(r.stretches);
  return result;
}
