/* Setting a host up from Python, and its taps. */
#include "host.h"

#include <sys/mman.h>

bool host_is_usable(const HostObject *self) {
  return self->host || PyErr_Format(Error, "The rig has been closed.");
}

bool host_keep(HostObject *self, PyObject *object) { return !PyList_Append(self->owned, object); }

static void free_capsule(PyObject *capsule) { free(PyCapsule_GetPointer(capsule, NULL)); }

void *host_allocate(HostObject *self, size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory) return PyErr_NoMemory();
  PyObject *capsule = PyCapsule_New(memory, NULL, free_capsule);
  if (!capsule) free(memory);
  const bool kept = capsule && host_keep(self, capsule);
  Py_XDECREF(capsule);
  return kept ? memory : NULL;
}

host_module *host_module_at(const HostObject *self, Py_ssize_t index) {
  if (!host_is_usable(self)) return NULL;
  if (index >= 0 && (size_t)index < self->host->module_count) return self->host->modules[index];
  PyErr_SetString(PyExc_IndexError, "no such module");
  return NULL;
}

host_item *host_take_items(const HostObject *self, PyObject *tuples) {
  host_item *items = calloc((size_t)PyTuple_GET_SIZE(tuples) + 1, sizeof *items);
  if (!items) return (host_item *)PyErr_NoMemory();
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuples); i++) {
    Py_ssize_t module, index;
    if (!PyArg_ParseTuple(PyTuple_GET_ITEM(tuples, i), "nn|d", &module, &index, &items[i].value) ||
        (module >= 0 && !(items[i].module = host_module_at(self, module)))) {
      free(items);
      return NULL;
    }
    items[i].index = (size_t)index;
  }
  return items;
}

static PyObject *host_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  (void)keywords;
  const char *values;
  Py_ssize_t size, reset, snapshot, external, workers;
  double start, step;
  long long last_tick;
  if (!PyArg_ParseTuple(arguments, "y#(nnn)nddL", &values, &size, &reset, &snapshot, &external,
                        &workers, &start, &step, &last_tick))
    return NULL;
  HostObject *self = (HostObject *)type->tp_alloc(type, 0);
  if (!self) return NULL;
  self->value_count = (size_t)size / sizeof(double);
  self->owned = PyList_New(0);
  host *h = self->host = host_create((const void *)values, self->value_count, (size_t)workers);
  if (!h || !self->owned) {
    Py_DECREF(self);
    return PyErr_NoMemory();
  }
  h->reset_count = (size_t)reset, h->snapshot_count = (size_t)snapshot;
  h->external_count = (size_t)external;
  h->start = start, h->step = step, h->last_tick = last_tick;
  return (PyObject *)self;
}

static bool take_op(HostObject *self, PyObject *tuple, host_op *op) {
  int kind, delays = 0, extrapolates = 0;
  Py_ssize_t module, from = 0, to = 0, source = 0, memory = 0;
  if (!PyArg_ParseTuple(tuple, "in|nnddnnpp", &kind, &module, &from, &to, &op->scale, &op->offset,
                        &source, &memory, &delays, &extrapolates))
    return false;
  double *values = self->host->values;
  op->kind = (host_op_kind)kind;
  op->from = values + from, op->to = values + to, op->memory = values + memory;
  op->delays = delays, op->extrapolates = extrapolates;
  return (op->module = host_module_at(self, module)) && (op->source = host_module_at(self, source));
}

static bool take_program(HostObject *self, PyObject *ops, host_program *program) {
  program->count = (size_t)PyTuple_GET_SIZE(ops);
  program->ops = calloc(program->count + 1, sizeof *program->ops);
  if (!program->ops) return PyErr_NoMemory();
  for (size_t i = 0; i < program->count; i++)
    if (!take_op(self, PyTuple_GET_ITEM(ops, i), &program->ops[i])) return false;
  return true;
}

static bool take_taps(HostObject *self, PyObject *taps) {
  host *h = self->host;
  h->taps = calloc((size_t)PyTuple_GET_SIZE(taps) + 1, sizeof *h->taps);
  if (!h->taps) return PyErr_NoMemory();
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(taps); i++) {
    PyObject *tap = PyTuple_GET_ITEM(taps, i);
    if (!Py_IS_TYPE(tap, &TapType)) return PyErr_Format(PyExc_TypeError, "expected a Tap");
    h->taps[h->tap_count++] = ((TapObject *)tap)->tap;
  }
  return true;
}

static PyObject *host_open_call(PyObject *object, PyObject *arguments) {
  HostObject *self = (HostObject *)object;
  if (!host_is_usable(self)) return NULL;
  host *h = self->host;
  if (h->starting.ops) return PyErr_Format(Error, "A host is opened only once.");
  PyObject *starting, *exchanging, *safe, *taps;
  int overrun, steps_on_timeout, replays;
  long long allowed;
  Py_ssize_t trigger, feed_size;
  const char *feed;
  if (!PyArg_ParseTuple(arguments, "O!O!O!O!(diLnddp)py#", &PyTuple_Type, &starting, &PyTuple_Type,
                        &exchanging, &PyTuple_Type, &safe, &PyTuple_Type, &taps, &h->speed,
                        &overrun, &allowed, &trigger, &h->timeout, &h->first_timeout,
                        &steps_on_timeout, &replays, &feed, &feed_size) ||
      !host_keep(self, arguments) || !take_program(self, starting, &h->starting) ||
      !take_program(self, exchanging, &h->exchanging) || !take_taps(self, taps) ||
      !(h->safe = host_take_items(self, safe)) ||
      (trigger >= 0 && !(h->trigger = host_module_at(self, trigger))))
    return NULL;
  h->safe_count = (size_t)PyTuple_GET_SIZE(safe);
  h->overrun = (host_overrun)overrun, h->overruns_allowed = allowed;
  h->steps_on_timeout = steps_on_timeout, h->replays = replays;
  h->feed = (const void *)feed;
  h->feed_rows = (size_t)feed_size / ((1 + h->external_count) * sizeof(double));

  PyThreadState *thread = PyEval_SaveThread();
  self->is_open = host_open(h);
  PyEval_RestoreThread(thread);
  if (self->is_open) Py_RETURN_NONE;
  PyObject *message = text_of(h->message);
  if (message) PyErr_SetObject(Error, message);
  Py_XDECREF(message);
  return NULL;
}

static PyObject *host_abandon(PyObject *object, PyObject *unused) {
  (void)unused;
  HostObject *self = (HostObject *)object;
  if (self->host) self->host->abandoned = true;
  Py_RETURN_NONE;
}

static PyObject *host_close(PyObject *object, PyObject *unused) {
  (void)unused;
  HostObject *self = (HostObject *)object;
  /* A thread that has not quit is stuck in a module, and all that it may touch has to stay. */
  if (self->is_open || (self->host && host_is_stuck(self->host))) {
    Py_INCREF(self->owned);
  } else if (self->host) {
    host *h = self->host;
    self->host = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    host_destroy(h);
    PyEval_RestoreThread(thread);
  }
  self->host = NULL;
  self->is_open = false;
  Py_CLEAR(self->owned);
  Py_RETURN_NONE;
}

static void host_dealloc(PyObject *object) {
  Py_XDECREF(host_close(object, NULL));
  Py_TYPE(object)->tp_free(object);
}

static PyObject *host_thread_ids(PyObject *object, PyObject *unused) {
  (void)unused;
  HostObject *self = (HostObject *)object;
  if (!host_is_usable(self)) return NULL;
  const host *h = self->host;
  PyObject *ids = PyList_New(0);
  for (size_t i = 0; ids && i <= h->worker_count; i++) {
    PyObject *id = PyLong_FromLongLong(i ? h->workers[i - 1].id : h->id);
    if (!id || PyList_Append(ids, id)) Py_CLEAR(ids);
    Py_XDECREF(id);
  }
  return ids;
}

static PyObject *lock_memory(PyObject *unused, PyObject *lock) {
  (void)unused;
  /* Pages that are not in use yet are locked when they come into use. */
  if (lock == Py_True ? mlockall(MCL_CURRENT | MCL_ONFAULT) : munlockall())
    return PyErr_SetFromErrno(PyExc_OSError);
  Py_RETURN_NONE;
}

static PyObject *host_tap_call(PyObject *object, PyObject *arguments) {
  HostObject *self = (HostObject *)object;
  int kind;
  PyObject *columns;
  long long every;
  Py_ssize_t rows;
  if (!PyArg_ParseTuple(arguments, "iO!Ln", &kind, &PyTuple_Type, &columns, &every, &rows))
    return NULL;
  host_item *items = host_take_items(self, columns);
  TapObject *made = items ? (TapObject *)TapType.tp_alloc(&TapType, 0) : NULL;
  if (made)
    made->tap = host_tap_create((host_tap_kind)kind, items, (size_t)PyTuple_GET_SIZE(columns),
                                every, (size_t)rows);
  free(items);
  if (!made || made->tap) return (PyObject *)made;
  Py_DECREF(made);
  return PyErr_NoMemory();
}

static PyMethodDef host_methods[] = {
    {"add", host_add, METH_VARARGS, NULL},
    {"bind_model", host_bind_model, METH_VARARGS, NULL},
    {"set_start_values", host_set_start_values, METH_VARARGS, NULL},
    {"tap", host_tap_call, METH_VARARGS, NULL},
    {"open", host_open_call, METH_VARARGS, NULL},
    {"command", (PyCFunction)(void (*)(void))host_command_call, METH_VARARGS | METH_KEYWORDS, NULL},
    {"status", host_status, METH_NOARGS, NULL},
    {"timing", host_timing, METH_NOARGS, NULL},
    {"notes", host_notes, METH_NOARGS, NULL},
    {"sprung", host_sprung, METH_O, NULL},
    {"next_request", host_next_request, METH_VARARGS, NULL},
    {"answer", host_answer, METH_VARARGS, NULL},
    {"motion", host_motion, METH_VARARGS, NULL},
    {"hexapod_is_stiff", hexapod_is_stiff_call, METH_O | METH_STATIC, NULL},
    {"thread_ids", host_thread_ids, METH_NOARGS, NULL},
    {"abandon", host_abandon, METH_NOARGS, NULL},
    {"close", host_close, METH_NOARGS, NULL},
    {"describe", describe_library, METH_O | METH_STATIC, NULL},
    {"lock_memory", lock_memory, METH_O | METH_STATIC, NULL},
    {0},
};

PyTypeObject HostType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "om2rt._core.Host",
    .tp_basicsize = sizeof(HostObject),
    .tp_new = host_new,
    .tp_dealloc = host_dealloc,
    .tp_methods = host_methods,
};

/* Taps */

static void tap_dealloc(PyObject *object) {
  TapObject *self = (TapObject *)object;
  if (self->tap) host_tap_destroy(self->tap);
  Py_TYPE(object)->tp_free(object);
}

static PyObject *tap_drain(PyObject *object, PyObject *unused) {
  (void)unused;
  host_ring *ring = &((TapObject *)object)->tap->ring;
  const size_t count = ring_count(ring);
  PyObject *rows = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(count * ring->record_size));
  if (rows) ring_take(ring, PyBytes_AS_STRING(rows), count);
  return rows;
}

static PyObject *tap_set_every(PyObject *object, PyObject *ticks) {
  const long long every = PyLong_AsLongLong(ticks);
  if (every < 1) return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "too few ticks");
  ((TapObject *)object)->tap->every = every;
  Py_RETURN_NONE;
}

static PyObject *tap_lost(PyObject *object, PyObject *unused) {
  (void)unused;
  return PyLong_FromLongLong(((TapObject *)object)->tap->lost);
}

static PyMethodDef tap_methods[] = {
    {"drain", tap_drain, METH_NOARGS, NULL},
    {"set_every", tap_set_every, METH_O, NULL},
    {"lost", tap_lost, METH_NOARGS, NULL},
    {0},
};

PyTypeObject TapType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "om2rt._core.Tap",
    .tp_basicsize = sizeof(TapObject),
    .tp_dealloc = tap_dealloc,
    .tp_methods = tap_methods,
};
