/* Commands to a running host, and what can be seen of it without one. */
#include "host.h"

static PyObject *outcome_of(const host_command *c) {
  PyObject *values =
      PyList_New(c->kind == HOST_READ || c->kind == HOST_RESET ? (Py_ssize_t)c->count : 0);
  for (Py_ssize_t i = 0; values && i < PyList_GET_SIZE(values); i++) {
    PyObject *value = PyFloat_FromDouble(c->items[i].value);
    if (value)
      PyList_SET_ITEM(values, i, value);
    else
      Py_CLEAR(values);
  }
  return Py_BuildValue("(LdnNN)", (long long)c->cycle, c->time, (Py_ssize_t)c->done, values,
                       c->refused ? text_of(c->message) : Py_NewRef(Py_None));
}

/* Points the command at what it needs of `subject`. The caller keeps that alive. */
static bool attach(HostObject *self, host_command *c, PyObject *subject, host_trap *trap) {
  switch (c->kind) {
  case HOST_VIEW:
    c->pointer = Py_IS_TYPE(subject, &TapType) ? ((TapObject *)subject)->tap : NULL;
    return true;
  case HOST_TRAP: {
    int pauses = 0;
    c->pointer = trap;
    trap->armed = c->count;
    trap->item = c->items[0];
    if (c->number < 0 || c->number >= HOST_TRAPS) return PyErr_Format(PyExc_IndexError, "no trap");
    if (c->count && !PyArg_ParseTuple(subject, "ddp", &trap->low, &trap->high, &pauses))
      return false;
    trap->pauses = pauses;
    return true;
  }
  case HOST_END:
    if (!PyBytes_Check(subject)) break;
    snprintf(c->message, sizeof c->message, "%s", PyBytes_AS_STRING(subject));
    return true;
  case HOST_SWAP:
    if (!PyObject_TypeCheck(subject, &InstanceType) || !c->count) break;
    c->pointer = ((InstanceObject *)subject)->sim;
    ((InstanceObject *)subject)->idle = false;
    return PySequence_Contains(self->owned, subject) == 1 || host_keep(self, subject);
  case HOST_FEED:
    if (!PyBytes_Check(subject)) break;
    c->pointer = PyBytes_AS_STRING(subject);
    c->count =
        (size_t)PyBytes_GET_SIZE(subject) / sizeof(double) / (1 + self->host->external_count);
    return true;
  case HOST_SAVE:
  case HOST_RESTORE:
    if (!PyByteArray_Check(subject)) break;
    c->pointer = PyByteArray_AS_STRING(subject);
    c->count = (size_t)PyByteArray_GET_SIZE(subject);
    return true;
  default:
    return true;
  }
  return PyErr_Format(PyExc_TypeError, "the subject does not suit the command");
}

PyObject *host_command_call(PyObject *object, PyObject *arguments, PyObject *keywords) {
  HostObject *self = (HostObject *)object;
  static char *names[] = {"", "", "items", "number", "real", "subject", NULL};
  host_command c = {0};
  host_trap trap = {0};
  int kind;
  long long number = 0;
  double patience;
  PyObject *items = NULL, *subject = Py_None;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "id|$O!LdO", names, &kind, &patience,
                                   &PyTuple_Type, &items, &number, &c.real, &subject))
    return NULL;
  if (!self->is_open) return PyErr_Format(Error, "The rig has been closed.");
  PyObject *none = PyTuple_New(0);
  c.kind = (host_command_kind)kind, c.number = number;
  c.count = items ? (size_t)PyTuple_GET_SIZE(items) : 0;
  c.items = none ? host_take_items(self, items ? items : none) : NULL;
  Py_XDECREF(none);

  PyObject *outcome = NULL;
  if (c.items && attach(self, &c, subject, &trap)) {
    PyThreadState *thread = PyEval_SaveThread();
    const bool served = host_submit(self->host, &c, patience);
    PyEval_RestoreThread(thread);
    if (served && c.kind == HOST_QUIT) self->is_open = false;
    outcome = served ? outcome_of(&c) : Py_NewRef(Py_None);
  }
  free(c.items);
  return outcome;
}

PyObject *host_status(PyObject *object, PyObject *unused) {
  (void)unused;
  HostObject *self = (HostObject *)object;
  if (!host_is_usable(self)) return NULL;
  host *h = self->host;
  const host_phase phase = h->phase;
  return Py_BuildValue("(iLLLLN)", (int)phase, (long long)h->shown_tick, (long long)h->shown_cycle,
                       (long long)h->overruns, (long long)h->missed_triggers,
                       text_of(phase >= HOST_ENDED ? h->message : ""));
}

static PyObject *copy_of(const host_histogram *histogram) {
  int64_t counts[2 + HISTOGRAM_BINS] = {relaxed(&histogram->total), relaxed(&histogram->longest)};
  for (size_t i = 0; i < HISTOGRAM_BINS; i++) counts[2 + i] = relaxed(&histogram->bins[i]);
  return PyBytes_FromStringAndSize((const char *)counts, sizeof counts);
}

PyObject *host_timing(PyObject *object, PyObject *unused) {
  (void)unused;
  HostObject *self = (HostObject *)object;
  if (!host_is_usable(self)) return NULL;
  return Py_BuildValue("(NN)", copy_of(&self->host->step_time), copy_of(&self->host->lateness));
}

static PyObject *news_of(host_module *m) {
  PyObject *lines = PyList_New(0);
  for (size_t count = ring_count(&m->notes); lines && count; count--) {
    char note[HOST_NOTE_SIZE];
    ring_take(&m->notes, note, 1);
    PyObject *line = text_of(note);
    if (!line || PyList_Append(lines, line)) Py_CLEAR(lines);
    Py_XDECREF(line);
  }
  return Py_BuildValue("(NLLi)", lines, (long long)m->notes_lost, (long long)m->late,
                       (int)m->inside_call);
}

PyObject *host_notes(PyObject *object, PyObject *unused) {
  (void)unused;
  HostObject *self = (HostObject *)object;
  if (!host_is_usable(self)) return NULL;
  PyObject *all = PyList_New((Py_ssize_t)self->host->module_count);
  for (size_t i = 0; all && i < self->host->module_count; i++) {
    PyObject *news = news_of(self->host->modules[i]);
    if (news)
      PyList_SET_ITEM(all, i, news);
    else
      Py_CLEAR(all);
  }
  return all;
}

PyObject *host_sprung(PyObject *object, PyObject *index) {
  HostObject *self = (HostObject *)object;
  const size_t i = PyLong_AsSize_t(index);
  if (PyErr_Occurred() || !host_is_usable(self)) return NULL;
  if (i >= HOST_TRAPS) return PyErr_Format(PyExc_IndexError, "no trap");
  const host_trap *trap = &self->host->traps[i];
  if (!trap->sprung) Py_RETURN_NONE;
  return Py_BuildValue("(dd)", trap->time, trap->item.value);
}
