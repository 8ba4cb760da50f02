/* The base of om2rt's Instance class. What is done in every step is done in C; all that is rare,
 * such as finding a name or explaining a refusal, goes to the subclass's methods. */
#include "core.h"

#include <math.h>

PyObject *text_of(const char *text) {
  return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

bool refuse_busy(const InstanceObject *self) {
  PyErr_SetString(Error, self->sim ? "The instance is busy in another call. Use an instance from "
                                     "one thread at a time, or give each thread its own."
                                   : "Make an instance with Model.instantiate().");
  return false;
}

bool deliver_notes(InstanceObject *self) {
  om2rt_report *report = self->report;
  const unsigned count = report->note_count, lost = report->notes_lost;
  report->note_count = report->notes_lost = 0;
  PyObject *notes = PyList_New(count);
  for (unsigned i = 0; notes && i < count; i++) {
    PyObject *note =
        Py_BuildValue("(iN)", report->notes[i].is_warning, text_of(report->notes[i].text));
    if (note)
      PyList_SET_ITEM(notes, i, note);
    else
      Py_CLEAR(notes);
  }
  PyObject *result = notes ? PyObject_CallMethod((PyObject *)self, "_tell", "NI", notes, lost) : 0;
  Py_XDECREF(result);
  return result != NULL;
}

PyObject *finish_call(InstanceObject *self, om2rt_status status) {
  if (status != OM2RT_FAILED) return tell_notes(self) ? Py_NewRef(Py_None) : NULL;
  PyObject *message = text_of(om2rt_instance_message(self->sim));
  if (message && tell_notes(self)) PyErr_SetObject(Error, message);
  Py_XDECREF(message);
  return NULL;
}

/* Making and ending */

static bool take_tables(InstanceObject *self, PyObject *tables) {
  const size_t count = (size_t)PyTuple_GET_SIZE(tables);
  self->tables = PyMem_Calloc(count + 1, sizeof *self->tables);
  if (!self->tables) return PyErr_NoMemory();
  for (size_t i = 0; i < count; i++) {
    SlotObject *slot;
    PyObject *times, *values;
    if (!PyArg_ParseTuple(PyTuple_GET_ITEM(tables, i), "O!SS", &SlotType, &slot, &times, &values))
      return false;
    om2rt_table *table = &self->tables[i];
    table->place = slot->place;
    table->rows =
        (size_t)Py_MIN(PyBytes_GET_SIZE(times), PyBytes_GET_SIZE(values)) / sizeof(double);
    table->times = (const void *)PyBytes_AS_STRING(times);
    table->values = (const void *)PyBytes_AS_STRING(values);
  }
  self->settings.tables = self->tables;
  self->settings.table_count = count;
  return true;
}

static PyObject *instance_open(PyObject *object, PyObject *arguments) {
  InstanceObject *self = (InstanceObject *)object;
  om2rt_settings *s = &self->settings;
  CodeObject *module, *solver;
  PyObject *tables;
  const char *fast_states;
  Py_ssize_t arena_size, fast_size;
  if (self->owned) return PyErr_Format(Error, "An instance is set up only once.");
  if (!PyArg_ParseTuple(arguments, "O!O!dddIIIIz#nO!O!", &ModuleType, &module, &SolverType, &solver,
                        &s->start, &s->step, &s->tolerance, &s->max_events,
                        &s->max_event_iterations, &s->options.max_newton_iterations,
                        &s->options.jacobian_every, &fast_states, &fast_size, &arena_size,
                        &PyTuple_Type, &tables, &PyDict_Type, &self->slots)) {
    self->slots = NULL;
    return NULL;
  }
  self->owned = Py_NewRef(arguments); /* which keeps `slots` alive too */
  s->model = module->model;
  s->solver = solver->solver;
  s->arena_size = (size_t)arena_size;
  s->options.fast_states = (const void *)fast_states;
  s->options.fast_state_count = (size_t)fast_size / sizeof(uint32_t);
  if (!take_tables(self, tables)) return NULL;

  const char *refusal = om2rt_check_settings(s);
  if (refusal) return PyErr_Format(Error, "Cannot make an instance: %s.", refusal);
  self->block = PyMem_RawMalloc(om2rt_instance_size(s));
  self->sim = om2rt_instance_create(self->block, s);
  if (!self->sim)
    return PyErr_Format(Error, "There is not enough memory for the instance. Free some, or choose "
                               "another solver or a smaller arena.");
  self->report = om2rt_instance_report(self->sim);
  self->idle = true;
  Py_RETURN_NONE;
}

static void instance_dealloc(PyObject *object) {
  InstanceObject *self = (InstanceObject *)object;
  if (self->sim) om2rt_instance_destroy(self->sim);
  PyMem_RawFree(self->block);
  PyMem_Free(self->tables);
  PyMem_Free(self->writes);
  Py_XDECREF(self->owned);
  Py_TYPE(object)->tp_free(object);
}

/* Time */

static PyObject *advance(InstanceObject *self, int64_t steps) {
  if (!check_idle(self)) return NULL;
  if (steps == 1 && self->settings.solver->flags & OM2RT_SOLVER_FIXED_STEP)
    return finish_call(self, om2rt_instance_step(self->sim));
  long_call call;
  begin_long_call(&call, self, NULL);
  return end_long_call(&call, om2rt_instance_advance(self->sim, steps, &call.watch));
}

static PyObject *instance_step(PyObject *self, PyObject *unused) {
  (void)unused;
  return advance((InstanceObject *)self, 1);
}

static PyObject *instance_advance(PyObject *object, PyObject *duration) {
  InstanceObject *self = (InstanceObject *)object;
  if (PyFloat_Check(duration)) {
    const double ratio = PyFloat_AS_DOUBLE(duration) / self->settings.step, steps = round(ratio);
    if (steps >= 1 && steps < 1e9 && fabs(ratio - steps) < 1e-7)
      return advance(self, (int64_t)steps);
  }
  if (!check_idle(self)) return NULL;
  PyObject *count = PyObject_CallMethod(object, "_count_steps", "(O)", duration);
  const int64_t steps = count ? PyLong_AsLongLong(count) : -1;
  Py_XDECREF(count);
  return PyErr_Occurred() ? NULL : advance(self, steps);
}

/* Snapshots and other views */

static PyObject *instance_save(PyObject *object, PyObject *unused) {
  (void)unused;
  InstanceObject *self = (InstanceObject *)object;
  if (!check_idle(self)) return NULL;
  const size_t size = om2rt_instance_snapshot_size(self->sim);
  PyObject *snapshot = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
  if (snapshot) om2rt_instance_snapshot(self->sim, PyBytes_AS_STRING(snapshot));
  return snapshot;
}

static PyObject *instance_load(PyObject *object, PyObject *snapshot) {
  InstanceObject *self = (InstanceObject *)object;
  char *bytes;
  Py_ssize_t size;
  if (!check_idle(self) || PyBytes_AsStringAndSize(snapshot, &bytes, &size) < 0) return NULL;
  return finish_call(self, om2rt_instance_restore(self->sim, bytes, (size_t)size));
}

static PyObject *instance_context(PyObject *object, PyObject *unused) {
  (void)unused;
  InstanceObject *self = (InstanceObject *)object;
  if (!check_idle(self)) return NULL;
  return PyBytes_FromStringAndSize(om2rt_instance_context(self->sim),
                                   (Py_ssize_t)self->settings.model->context_size);
}

static PyObject *get_time(PyObject *object, void *closure) {
  (void)closure;
  InstanceObject *self = (InstanceObject *)object;
  return check_idle(self) ? PyFloat_FromDouble(om2rt_instance_time(self->sim)) : NULL;
}

static PyObject *get_terminated(PyObject *object, void *closure) {
  (void)closure;
  InstanceObject *self = (InstanceObject *)object;
  if (!check_idle(self)) return NULL;
  const char *message = om2rt_instance_termination(self->sim);
  return message ? text_of(message) : Py_NewRef(Py_None);
}

static PyObject *get_statistics(PyObject *object, void *closure) {
  (void)closure;
  InstanceObject *self = (InstanceObject *)object;
  if (!check_idle(self)) return NULL;
  const om2rt_statistics *s = om2rt_instance_statistics(self->sim);
  const struct {
    const char *name;
    uint64_t count;
  } rows[] = {{"steps", s->effort.steps},
              {"rejected_steps", s->effort.rejected_steps},
              {"evaluations", s->effort.evaluations},
              {"jacobians", s->effort.jacobians},
              {"newton_iterations", s->effort.newton_iterations},
              {"newton_cut", s->effort.newton_cut},
              {"fast_states", s->effort.fast_states},
              {"events", s->events},
              {"events_cut", s->events_cut},
              {"steps_halved", s->steps_halved},
              {"event_iterations", self->report->event_iterations},
              {"loop_fallbacks", self->report->loop_fallbacks}};
  PyObject *counts = PyDict_New();
  for (size_t i = 0; counts && i < Py_ARRAY_LENGTH(rows); i++) {
    PyObject *count = PyLong_FromUnsignedLongLong(rows[i].count);
    if (!count || PyDict_SetItemString(counts, rows[i].name, count) < 0) Py_CLEAR(counts);
    Py_XDECREF(count);
  }
  return counts;
}

static PyMethodDef methods[] = {
    {"step", instance_step, METH_NOARGS, "step($self, /)\n--\n\nGo on by one step."},
    {"advance", instance_advance, METH_O,
     "advance($self, duration, /)\n--\n\nGo on by a time that is a whole number of steps."},
    {"update", instance_update, METH_O,
     "update($self, values, /)\n--\n\n"
     "Write several variables at one instant: all of them, or after an error none."},
    {"_open", instance_open, METH_VARARGS, NULL},
    {"_start", instance_start, METH_O, NULL},
    {"_read", instance_read, METH_O, NULL},
    {"_write", instance_write, METH_O, NULL},
    {"_run", instance_run, METH_VARARGS, NULL},
    {"_batch", instance_batch, METH_VARARGS, NULL},
    {"_timed_steps", instance_timed_steps, METH_VARARGS, NULL},
    {"_jacobian", instance_jacobian, METH_VARARGS, NULL},
    {"_evaluate", instance_evaluate, METH_VARARGS, NULL},
    {"_states", instance_states, METH_NOARGS, NULL},
    {"_save", instance_save, METH_NOARGS, NULL},
    {"_load", instance_load, METH_O, NULL},
    {"_context", instance_context, METH_NOARGS, NULL},
    {0},
};

static PyGetSetDef properties[] = {
    {.name = "time", .get = get_time, .doc = "The simulated time, in seconds."},
    {.name = "terminated", .get = get_terminated, .doc = "The message of terminate(), or None."},
    {.name = "statistics", .get = get_statistics, .doc = "Counts of the work done so far."},
    {0},
};

static PyMappingMethods mapping = {.mp_subscript = instance_get, .mp_ass_subscript = instance_set};

PyTypeObject InstanceType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "om2rt._core.Instance",
    .tp_basicsize = sizeof(InstanceObject),
    .tp_flags = Py_TPFLAGS_BASETYPE,
    .tp_new = PyType_GenericNew,
    .tp_dealloc = instance_dealloc,
    .tp_as_mapping = &mapping,
    .tp_methods = methods,
    .tp_getset = properties,
};
