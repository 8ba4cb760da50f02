/* The extension itself, and its small types: loaded code, and the places of variables. */
#include "host.h"

#include "../instance/system.h"
#include "processor.h"

PyObject *Error;

static void code_dealloc(PyObject *object) {
  CodeObject *self = (CodeObject *)object;
  if (self->library) om2rt_library_close(self->library);
  Py_TYPE(object)->tp_free(object);
}

static om2rt_function *load(CodeObject *self, const char *path, const char *symbol) {
  self->library = om2rt_library_open(path);
  om2rt_function *entry = self->library ? om2rt_library_function(self->library, symbol) : NULL;
  if (!entry) PyErr_Format(PyExc_OSError, "%s", om2rt_library_error());
  return entry;
}

static PyObject *module_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  (void)keywords;
  const char *path;
  if (!PyArg_ParseTuple(arguments, "y", &path)) return NULL;
  CodeObject *self = (CodeObject *)type->tp_alloc(type, 0);
  om2rt_function *entry = self ? load(self, path, "om2rt_module") : NULL;
  if (entry) {
    self->model = ((const om2rt_model *(*)(void))entry)();
    char missing[400] = "";
    const bool is_known = self->model->version == OM2RT_MODEL_VERSION;
    if (is_known) om2rt_missing_instructions(self->model, missing, sizeof missing);
    if (is_known && !*missing) return (PyObject *)self;
    if (is_known)
      PyErr_SetString(PyExc_NotImplementedError, missing);
    else
      PyErr_SetString(PyExc_OSError, "it was built for another version of om2rt");
  }
  Py_XDECREF(self);
  return NULL;
}

static PyObject *module_fingerprint(PyObject *self, void *closure) {
  (void)closure;
  return text_of(((CodeObject *)self)->model->fingerprint);
}

static PyObject *module_string_size(PyObject *self, void *closure) {
  (void)closure;
  return PyLong_FromSize_t(((CodeObject *)self)->model->string_size);
}

static PyObject *module_state_names(PyObject *self, void *closure) {
  (void)closure;
  const om2rt_model *model = ((CodeObject *)self)->model;
  PyObject *names = PyTuple_New((Py_ssize_t)model->state_count);
  for (size_t i = 0; names && i < model->state_count; i++) {
    PyObject *name = text_of(model->state_names[i]);
    if (name)
      PyTuple_SET_ITEM(names, i, name);
    else
      Py_CLEAR(names);
  }
  return names;
}

static bool is_inside(const om2rt_model *model, const om2rt_place *place) {
  if (place->stage == OM2RT_STAGE_STATE)
    return place->type == OM2RT_REAL && place->offset < model->state_count;
  const size_t size = place->type == OM2RT_STRING    ? model->string_size
                      : place->type == OM2RT_BOOLEAN ? sizeof(om2rt_boolean)
                                                     : sizeof(om2rt_real);
  return place->offset <= model->context_size && size <= model->context_size - place->offset;
}

static PyObject *module_slot(PyObject *self, PyObject *arguments) {
  Py_ssize_t offset;
  int type, stage, negated, is_parameter, quick;
  if (!PyArg_ParseTuple(arguments, "niippp", &offset, &type, &stage, &negated, &is_parameter,
                        &quick))
    return NULL;
  const om2rt_place place = {(size_t)offset, (om2rt_type)type, (om2rt_stage)stage, negated,
                             is_parameter};
  if (!is_inside(((CodeObject *)self)->model, &place))
    return PyErr_Format(PyExc_ValueError, "the place is outside the context");
  SlotObject *slot = PyObject_New(SlotObject, &SlotType);
  if (!slot) return NULL;
  slot->place = place;
  slot->quick = quick;
  return (PyObject *)slot;
}

static PyObject *module_instance_size(PyObject *self, PyObject *solver) {
  if (!PyObject_TypeCheck(solver, &SolverType))
    return PyErr_Format(PyExc_TypeError, "not a solver");
  om2rt_settings settings =
      om2rt_default_settings(((CodeObject *)self)->model, ((CodeObject *)solver)->solver, 1);
  settings.arena_size = 0;
  return PyLong_FromSize_t(om2rt_instance_size(&settings));
}

static PyObject *solver_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  (void)keywords;
  const char *name, *path = NULL;
  if (!PyArg_ParseTuple(arguments, "s|y", &name, &path)) return NULL;
  CodeObject *self = (CodeObject *)type->tp_alloc(type, 0);
  if (!self) return NULL;
  if (path) {
    om2rt_function *entry = load(self, path, "om2rt_plugin_solver");
    if (entry) self->solver = ((const om2rt_solver *(*)(const char *))entry)(name);
  } else {
    self->solver = om2rt_builtin_solver(name);
  }
  if (self->solver) return (PyObject *)self;
  if (!PyErr_Occurred()) PyErr_Format(PyExc_OSError, "it has no solver named %s", name);
  Py_DECREF(self);
  return NULL;
}

static PyGetSetDef module_properties[] = {
    {.name = "fingerprint", .get = module_fingerprint},
    {.name = "state_names", .get = module_state_names},
    {.name = "string_size", .get = module_string_size},
    {0},
};

static PyMethodDef module_methods[] = {
    {.ml_name = "instance_size", .ml_meth = module_instance_size, .ml_flags = METH_O},
    {"slot", module_slot, METH_VARARGS, NULL},
    {0}};

PyTypeObject ModuleType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "om2rt._core.Module",
    .tp_basicsize = sizeof(CodeObject),
    .tp_new = module_new,
    .tp_dealloc = code_dealloc,
    .tp_getset = module_properties,
    .tp_methods = module_methods,
};

PyTypeObject SolverType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "om2rt._core.Solver",
    .tp_basicsize = sizeof(CodeObject),
    .tp_new = solver_new,
    .tp_dealloc = code_dealloc,
};

PyTypeObject SlotType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "om2rt._core.Slot",
    .tp_basicsize = sizeof(SlotObject),
};

static PyMethodDef functions[] = {{"lines", core_lines, METH_VARARGS, NULL}, {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "om2rt._core", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void) {
  PyObject *errors = PyImport_ImportModule("om2rt._errors");
  if (!errors) return NULL;
  Error = PyObject_GetAttrString(errors, "Error");
  Py_DECREF(errors);

  PyObject *module = Error ? PyModule_Create(&definition) : NULL;
  PyTypeObject *const types[] = {&ModuleType, &SolverType, &SlotType,     &InstanceType,
                                 &HostType,   &TapType,    &ExtensionType};
  for (size_t i = 0; module && i < Py_ARRAY_LENGTH(types); i++)
    if (PyModule_AddType(module, types[i]) < 0) Py_CLEAR(module);
  return module;
}
