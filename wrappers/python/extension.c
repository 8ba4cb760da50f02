/* Extended models for Python, and tables by themselves. */
#include "core.h"

#include <math.h>

#include "../extension/extension.h"

typedef struct ExtensionObject {
  CodeObject code;
  om2rt_extension extension;
  const char **texts;
  PyObject *owned; /* all that the extension points into */
} ExtensionObject;

static const om2rt_model *model_of(PyObject *module) {
  if (module == Py_None) return &om2rt_empty_model;
  if (PyObject_TypeCheck(module, &ModuleType)) return ((CodeObject *)module)->model;
  PyErr_SetString(PyExc_TypeError, "a Module or None is needed");
  return NULL;
}

/* `points` has rows of numbers, or a surface, which the table goes on pointing into. */
static om2rt_lookup *make_table(PyObject *points, size_t inputs) {
  char *cells;
  Py_ssize_t size;
  if (PyBytes_AsStringAndSize(points, &cells, &size) < 0) return NULL;
  const char *problem;
  const size_t rows = (size_t)size / sizeof(double) / (inputs + 1);
  const double *numbers = (const void *)cells;
  om2rt_lookup *table =
      inputs == 2 && rows && isnan(numbers[0])
          ? om2rt_lookup_of_surface(cells, (size_t)size, &problem)
          : om2rt_lookup_create(numbers, rows, inputs + 1,
                                inputs == 1 ? OM2RT_PAIRS : OM2RT_TRIPLES, &problem);
  if (!table) PyErr_Format(Error, "The table cannot be used: %s", problem);
  return table;
}

static bool take_tables(om2rt_extension *e, PyObject *const *tables) {
  const Py_ssize_t total = PyTuple_GET_SIZE(tables[0]) + PyTuple_GET_SIZE(tables[1]);
  om2rt_lookup **next = e->tables = PyMem_Calloc((size_t)total + 1, sizeof *e->tables);
  if (!next) return PyErr_NoMemory();
  for (size_t kind = 0; kind < 2; kind++)
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tables[kind]); i++, e->table_counts[kind]++)
      if (!(*next++ = make_table(PyTuple_GET_ITEM(tables[kind], i), kind + 1))) return false;
  return true;
}

/* The texts are the states' names, and then those of the bytecode. */
static bool take_texts(ExtensionObject *self, PyObject *texts) {
  self->texts = PyMem_Calloc((size_t)PyTuple_GET_SIZE(texts) + 1, sizeof *self->texts);
  if (!self->texts) return PyErr_NoMemory();
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(texts); i++)
    if (!(self->texts[i] = PyBytes_AsString(PyTuple_GET_ITEM(texts, i)))) return false;
  self->extension.table.state_names = self->texts;
  self->extension.texts = self->texts + self->extension.table.state_count;
  return true;
}

static bool take_programs(om2rt_extension *e, PyObject *programs) {
  for (Py_ssize_t i = 0; i < PROGRAM_COUNT; i++) {
    PyObject *program = PyTuple_GetItem(programs, i);
    if (!program || !(e->programs[i] = (const void *)PyBytes_AsString(program))) return false;
  }
  return true;
}

static bool set_up(ExtensionObject *self, PyObject *arguments) {
  om2rt_extension *e = &self->extension;
  om2rt_model *m = &e->table;
  PyObject *inner, *programs, *texts, *tables[2], *pattern[3];
  Py_ssize_t sizes[5], presets_size;
  if (!PyArg_ParseTuple(arguments, "Oyy(nnnnn)p(SSSI)O!O!y#(O!O!)", &inner, &m->name,
                        &m->fingerprint, &sizes[0], &sizes[1], &sizes[2], &sizes[3], &sizes[4],
                        &m->inputs_need_event, &pattern[0], &pattern[1], &pattern[2],
                        &m->sparsity.colour_count, &PyTuple_Type, &programs, &PyTuple_Type, &texts,
                        &e->presets, &presets_size, &PyTuple_Type, &tables[0], &PyTuple_Type,
                        &tables[1]))
    return false;
  self->owned = Py_NewRef(arguments);
  m->context_size = (size_t)sizes[0], e->head = (size_t)sizes[1];
  m->nominal_offset = (size_t)sizes[2];
  m->state_count = (size_t)sizes[3], m->indicator_count = (size_t)sizes[4];
  m->sparsity.column_start = (const void *)PyBytes_AS_STRING(pattern[0]);
  m->sparsity.rows = (const void *)PyBytes_AS_STRING(pattern[1]);
  m->sparsity.colour = (const void *)PyBytes_AS_STRING(pattern[2]);
  e->presets_size = (size_t)presets_size;
  const om2rt_model *model = model_of(inner);
  if (!model || !take_programs(e, programs) || !take_texts(self, texts) || !take_tables(e, tables))
    return false;
  om2rt_extension_complete(e, model);
  self->code.model = m;
  return true;
}

static PyObject *extension_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  (void)keywords;
  ExtensionObject *self = (ExtensionObject *)type->tp_alloc(type, 0);
  if (self && !set_up(self, arguments)) Py_CLEAR(self);
  return (PyObject *)self;
}

static void extension_dealloc(PyObject *object) {
  ExtensionObject *self = (ExtensionObject *)object;
  for (om2rt_lookup **table = self->extension.tables; table && *table; table++)
    om2rt_lookup_free(*table);
  PyMem_Free(self->extension.tables);
  PyMem_Free(self->texts);
  Py_XDECREF(self->owned);
  Py_TYPE(object)->tp_free(object);
}

static PyObject *measure(PyObject *unused, PyObject *module) {
  (void)unused;
  const om2rt_model *m = model_of(module);
  if (!m) return NULL;
  const uint32_t *starts = m->sparsity.column_start;
  return Py_BuildValue("(nny#y#)", (Py_ssize_t)m->context_size, (Py_ssize_t)m->indicator_count,
                       starts, (Py_ssize_t)(starts ? (m->state_count + 1) * sizeof *starts : 0),
                       m->sparsity.rows,
                       (Py_ssize_t)(starts ? starts[m->state_count] * sizeof *starts : 0));
}

static PyObject *look_up(PyObject *unused, PyObject *arguments) {
  (void)unused;
  PyObject *points;
  const char *bytes;
  Py_ssize_t size;
  int has_two, way[OM2RT_WAY_SIZE] = {0};
  if (!PyArg_ParseTuple(arguments, "Sp(iii)y#", &points, &has_two, &way[OM2RT_METHOD],
                        &way[OM2RT_BEYOND_1], &way[OM2RT_BEYOND_2], &bytes, &size))
    return NULL;
  om2rt_lookup *table = make_table(points, has_two ? 2 : 1);
  const Py_ssize_t count = size / (Py_ssize_t)(2 * sizeof(double));
  PyObject *values = table ? PyBytes_FromStringAndSize(NULL, count * 8) : NULL;
  const double *inputs = (const void *)bytes;
  for (Py_ssize_t i = 0; values && i < count; i++)
    ((double *)PyBytes_AS_STRING(values))[i] =
        om2rt_lookup_at(table, way, inputs[2 * i], inputs[2 * i + 1]);
  om2rt_lookup_free(table);
  return values;
}

static PyMethodDef methods[] = {{"measure", measure, METH_O | METH_STATIC, NULL},
                                {"look_up", look_up, METH_VARARGS | METH_STATIC, NULL},
                                {0}};

PyTypeObject ExtensionType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "om2rt._core.Extension",
    .tp_basicsize = sizeof(ExtensionObject),
    .tp_base = &ModuleType,
    .tp_new = extension_new,
    .tp_dealloc = extension_dealloc,
    .tp_methods = methods,
};
