/* Giving a host its modules, and serving those that Python computes. */
#include "host.h"

#include "../instance/system.h"
#include "../modules/motion.h"

static void close_library(PyObject *capsule) {
  om2rt_library_close(PyCapsule_GetPointer(capsule, NULL));
}

/* Returns a capsule that keeps the library loaded. */
static PyObject *load_type(const char *path, const om2rt_module_type **type) {
  void *library = om2rt_library_open(path);
  if (!library) return PyErr_Format(PyExc_OSError, "%s", om2rt_library_error());
  om2rt_function *entry = om2rt_library_function(library, "om2rt_module_entry");
  *type = entry ? ((const om2rt_module_type *(*)(void))entry)() : NULL;
  const char *problem = NULL;
  if (!*type)
    problem = "it has no function om2rt_module_entry that returns a type";
  else if ((*type)->version != OM2RT_MODULE_VERSION)
    problem = "its type's version is not the OM2RT_MODULE_VERSION of this om2rt";
  else if ((*type)->table_size < offsetof(om2rt_module_type, wait) + sizeof(*type)->wait)
    problem = "its type's table_size is not sizeof(om2rt_module_type)";
  PyObject *capsule = problem ? PyErr_Format(PyExc_OSError, "%s", problem)
                              : PyCapsule_New(library, NULL, close_library);
  if (!capsule) om2rt_library_close(library);
  return capsule;
}

static PyObject *text_or_empty(const char *text) { return text_of(text ? text : ""); }

static PyObject *describe_signals(const om2rt_signal *signals, size_t count) {
  if (count && !signals) return PyErr_Format(PyExc_OSError, "it counts signals that it lacks");
  PyObject *list = PyList_New((Py_ssize_t)count);
  for (size_t i = 0; list && i < count; i++) {
    const om2rt_signal *s = &signals[i];
    PyObject *row = Py_BuildValue("(NNNidddN)", text_or_empty(s->name), text_or_empty(s->unit),
                                  text_or_empty(s->description), (int)s->type, s->start, s->min,
                                  s->max, text_or_empty(s->through));
    if (row)
      PyList_SET_ITEM(list, i, row);
    else
      Py_CLEAR(list);
  }
  return list;
}

PyObject *describe_library(PyObject *unused, PyObject *path) {
  (void)unused;
  const om2rt_module_type *t;
  const char *name = PyBytes_AsString(path);
  PyObject *library = name ? load_type(name, &t) : NULL;
  if (!library) return NULL;
  PyObject *described = Py_BuildValue(
      "(NNiiiNNN)", text_or_empty(t->name), text_or_empty(t->description),
      (t->flags & OM2RT_MODULE_EXTERNAL) != 0, t->wait != NULL, t->stop != NULL,
      describe_signals(t->inputs, t->input_count), describe_signals(t->outputs, t->output_count),
      describe_signals(t->parameters, t->parameter_count));
  Py_DECREF(library);
  return described;
}

/* In a replay, this takes the place of an external module. */
static const om2rt_module_type stand_in_type = {.version = OM2RT_MODULE_VERSION,
                                                .table_size = sizeof stand_in_type,
                                                .name = "stand-in",
                                                .flags = OM2RT_MODULE_EXTERNAL};

static const om2rt_module_type *find_type(HostObject *self, const char *name) {
  const om2rt_module_type *type, *const own[] = {&model_type,    &source_type,   &table_type,
                                                 &udp_in_type,   &udp_out_type,  &bridge_type,
                                                 &stand_in_type, &junction_type, &motion_type,
                                                 &can_type};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(own); i++)
    if (!strcmp(name, own[i]->name)) return own[i];
  PyObject *library = load_type(name, &type);
  const bool kept = library && host_keep(self, library);
  Py_XDECREF(library);
  return kept ? type : NULL;
}

static bool make_bridge(HostObject *self, host_module *m) {
  bridge *b = m->data.handle = host_allocate(self, 1, sizeof *b);
  if (!b) return false;
  sem_init(&b->asked, 0, 0);
  sem_init(&b->answered, 0, 0);
  b->given = host_allocate(self, m->type.input_count + m->type.parameter_count, sizeof(double));
  b->outputs = host_allocate(self, m->type.output_count, sizeof(double));
  return b->given && b->outputs;
}

PyObject *host_add(PyObject *object, PyObject *arguments) {
  HostObject *self = (HostObject *)object;
  const char *kind, *name, *setup;
  Py_ssize_t first[3], count[3], setup_size, worker;
  long long period, substeps;
  PyObject *texts;
  if (!host_is_usable(self) ||
      !PyArg_ParseTuple(arguments, "yy(nnn)(nnn)O!y#LLn", &kind, &name, &first[0], &first[1],
                        &first[2], &count[0], &count[1], &count[2], &PyTuple_Type, &texts, &setup,
                        &setup_size, &period, &substeps, &worker) ||
      !host_keep(self, arguments))
    return NULL;
  const om2rt_module_type *type = find_type(self, kind);
  if (!type) return NULL;
  if (kind[0] == '/' &&
      (type->input_count != (size_t)count[0] || type->output_count != (size_t)count[1] ||
       type->parameter_count != (size_t)count[2]))
    return PyErr_Format(PyExc_OSError, "it has changed since the config was checked");
  const char **strings = host_allocate(self, (size_t)PyTuple_GET_SIZE(texts), sizeof *strings);
  if (!strings) return NULL;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(texts); i++)
    if (!(strings[i] = PyBytes_AsString(PyTuple_GET_ITEM(texts, i)))) return NULL;

  host *h = self->host;
  host_module *m = host_add_module(h, type, name);
  if (!m) return PyErr_NoMemory();
  m->type.input_count = (size_t)count[0], m->inputs = h->values + first[0];
  m->type.output_count = (size_t)count[1], m->data.outputs = h->values + first[1];
  m->type.parameter_count = (size_t)count[2], m->parameters = h->values + first[2];
  m->data.texts = strings;
  m->setup = (const void *)setup;
  m->period = period, m->substeps = substeps;
  m->worker = worker >= 0 ? &h->workers[worker] : NULL;
  if (type == &model_type) m->inside = model_inside;
  if (type == &udp_out_type) m->inside = udp_out_inside;
  if (type == &motion_type) m->inside = motion_inside;
  m->is_remote = type == &bridge_type;
  if (type == &bridge_type && !make_bridge(self, m)) return NULL;
  Py_RETURN_NONE;
}

/* Models */

static om2rt_place *take_places(HostObject *self, PyObject *slots) {
  om2rt_place *places = host_allocate(self, (size_t)PyTuple_GET_SIZE(slots), sizeof *places);
  for (Py_ssize_t i = 0; places && i < PyTuple_GET_SIZE(slots); i++) {
    PyObject *slot = PyTuple_GET_ITEM(slots, i);
    if (!Py_IS_TYPE(slot, &SlotType)) return (void *)PyErr_Format(PyExc_TypeError, "not a Slot");
    places[i] = ((SlotObject *)slot)->place;
  }
  return places;
}

PyObject *host_bind_model(PyObject *object, PyObject *arguments) {
  HostObject *self = (HostObject *)object;
  Py_ssize_t index;
  InstanceObject *instance;
  PyObject *inputs, *outputs, *variables;
  if (!PyArg_ParseTuple(arguments, "nO!O!O!O!", &index, &InstanceType, &instance, &PyTuple_Type,
                        &inputs, &PyTuple_Type, &outputs, &PyTuple_Type, &variables) ||
      !check_idle(instance))
    return NULL;
  host_module *m = host_module_at(self, index);
  model_module *model = m ? host_allocate(self, 1, sizeof *model) : NULL;
  const size_t count = (size_t)PyTuple_GET_SIZE(variables);
  /* Start values can also be given to strings, which are not among the variables. */
  const size_t most_writes = instance->settings.model->context_size / sizeof(om2rt_boolean);
  const om2rt_place *places;
  if (!model || !host_keep(self, (PyObject *)instance) || !(places = take_places(self, inputs)) ||
      !(model->outputs = take_places(self, outputs)) ||
      !(model->variables = take_places(self, variables)) ||
      !(model->scratch = host_allocate(self, count, sizeof *model->scratch)) ||
      !(model->writes = host_allocate(self, most_writes, sizeof *model->writes)))
    return NULL;
  for (size_t i = 0; i < m->type.input_count; i++) model->writes[i].place = places[i];
  model->bounds = m->setup;
  model->sim = instance->sim;
  instance->idle = false;
  m->data.handle = model;
  Py_RETURN_NONE;
}

PyObject *host_set_start_values(PyObject *object, PyObject *arguments) {
  HostObject *self = (HostObject *)object;
  Py_ssize_t index;
  InstanceObject *instance;
  PyObject *pairs;
  if (!PyArg_ParseTuple(arguments, "nO!O!", &index, &InstanceType, &instance, &PyTuple_Type,
                        &pairs))
    return NULL;
  host_module *m = host_module_at(self, index);
  if (!m) return NULL;
  model_module *model = m->data.handle;
  const size_t count = (size_t)PyTuple_GET_SIZE(pairs), first = m->type.input_count;
  if (first + count > instance->settings.model->context_size / sizeof(om2rt_boolean))
    return PyErr_Format(PyExc_ValueError, "more start values than places");
  model->start_count = 0;
  for (size_t i = 0; i < count; i++)
    if (!take_pair(instance, PyTuple_GET_ITEM(pairs, i), &model->writes[first + i])) return NULL;
  model->start_count = count;
  Py_RETURN_NONE;
}

/* Bridges */

PyObject *host_next_request(PyObject *object, PyObject *arguments) {
  Py_ssize_t index;
  double seconds;
  if (!PyArg_ParseTuple(arguments, "nd", &index, &seconds)) return NULL;
  const host_module *m = host_module_at((HostObject *)object, index);
  if (!m) return NULL;
  bridge *b = m->data.handle;
  const size_t size = (m->type.input_count + m->type.parameter_count) * sizeof(double);
  PyThreadState *thread = PyEval_SaveThread();
  const bool asked = host_wait_for(&b->asked, seconds);
  PyEval_RestoreThread(thread);
  if (!asked) Py_RETURN_NONE;
  return Py_BuildValue("(iiddy#)", b->restarts, b->stops, b->time, b->step, (char *)b->given,
                       (Py_ssize_t)size);
}

PyObject *host_answer(PyObject *object, PyObject *arguments) {
  Py_ssize_t index, size;
  int status;
  const char *outputs, *message;
  if (!PyArg_ParseTuple(arguments, "niy#y", &index, &status, &outputs, &size, &message))
    return NULL;
  const host_module *m = host_module_at((HostObject *)object, index);
  if (!m) return NULL;
  bridge *b = m->data.handle;
  memcpy(b->outputs, outputs, Py_MIN((size_t)size, m->type.output_count * sizeof(double)));
  snprintf(b->message, sizeof b->message, "%s", message);
  b->status = (om2rt_status)status;
  sem_post(&b->answered);
  Py_RETURN_NONE;
}
