/* Reading and writing variables. A write of plain values to known inputs is done here. Any other
 * goes to the subclass, which checks it and comes back through `_start` or `_write`. */
#include "core.h"

#include <math.h>

/* What a known name stands for. A scalar has no dimension. */
typedef struct selection {
  PyObject *const *slots;
  Py_ssize_t count;
  PyObject *shape, *make_array; /* NULL for a scalar */
  PyObject *entry;
} selection;

static bool look_up(const InstanceObject *self, PyObject *name, selection *found) {
  PyObject *entry = PyUnicode_CheckExact(name) ? PyDict_GetItemWithError(self->slots, name) : NULL;
  if (!entry) return false;
  if (Py_IS_TYPE(entry, &SlotType)) {
    *found = (selection){.slots = &found->entry, .count = 1, .entry = entry};
  } else {
    PyObject *slots = PyTuple_GET_ITEM(entry, 0);
    *found = (selection){PySequence_Fast_ITEMS(slots), PyTuple_GET_SIZE(slots),
                         PyTuple_GET_ITEM(entry, 1), PyTuple_GET_ITEM(entry, 2), entry};
  }
  return true;
}

static const om2rt_place *place_of(PyObject *slot) { return &((SlotObject *)slot)->place; }

/* Reading */

static PyObject *read_scalar(InstanceObject *self, const om2rt_place *place) {
  om2rt_value value;
  if (om2rt_instance_read(self->sim, place, &value) != OM2RT_OK)
    return finish_call(self, OM2RT_FAILED);
  PyObject *result = place->type == OM2RT_REAL      ? PyFloat_FromDouble(value.real)
                     : place->type == OM2RT_INTEGER ? PyLong_FromLongLong(value.integer)
                     : place->type == OM2RT_BOOLEAN ? PyBool_FromLong(value.boolean)
                                                    : text_of(value.string);
  if (result && !tell_notes(self)) Py_CLEAR(result);
  return result;
}

static bool fill_array(InstanceObject *self, const selection *found, char *cell) {
  om2rt_status status = OM2RT_OK;
  for (Py_ssize_t i = 0; i < found->count; i++) {
    const om2rt_place *place = place_of(found->slots[i]);
    om2rt_value value;
    if ((status = om2rt_instance_read(self->sim, place, &value)) != OM2RT_OK) break;
    if (place->type == OM2RT_BOOLEAN)
      *cell++ = value.boolean != 0;
    else
      cell = (char *)memcpy(cell, &value, sizeof value.real) + sizeof value.real;
  }
  PyObject *done = finish_call(self, status);
  Py_XDECREF(done);
  return done != NULL;
}

static PyObject *read_array(InstanceObject *self, const selection *found) {
  Py_INCREF(found->entry);
  PyObject *array = PyObject_CallNoArgs(found->make_array);
  Py_buffer view;
  bool ok = array && PyObject_GetBuffer(array, &view, PyBUF_CONTIG) == 0;
  if (ok) {
    ok = check_idle(self) && fill_array(self, found, view.buf);
    PyBuffer_Release(&view);
  }
  Py_DECREF(found->entry);
  if (!ok) Py_CLEAR(array);
  return array;
}

PyObject *instance_get(PyObject *object, PyObject *name) {
  InstanceObject *self = (InstanceObject *)object;
  selection found;
  if (!check_idle(self)) return NULL;
  if (!look_up(self, name, &found)) return PyObject_CallMethod(object, "_get", "(O)", name);
  return found.shape ? read_array(self, &found) : read_scalar(self, place_of(found.entry));
}

PyObject *instance_read(PyObject *object, PyObject *slot) {
  InstanceObject *self = (InstanceObject *)object;
  if (!Py_IS_TYPE(slot, &SlotType)) return PyErr_Format(PyExc_TypeError, "expected a Slot");
  return check_idle(self) ? read_scalar(self, place_of(slot)) : NULL;
}

/* Plain values. These return false, with no exception set, for anything else. */

static bool take_integer(om2rt_integer number, om2rt_write *write) {
  if (write->place.type == OM2RT_REAL)
    write->value.real = (double)number;
  else
    write->value.integer = number;
  return write->place.type == OM2RT_REAL ||
         (write->place.type == OM2RT_INTEGER && number != INT64_MIN);
}

static bool take_real(double number, om2rt_write *write) {
  write->value.real = number;
  return write->place.type == OM2RT_REAL && isfinite(number);
}

static bool take_truth(bool truth, om2rt_write *write) {
  write->value.boolean = truth;
  return write->place.type == OM2RT_BOOLEAN;
}

static bool take_object(PyObject *object, om2rt_write *write) {
  if (PyFloat_Check(object)) return take_real(PyFloat_AS_DOUBLE(object), write);
  if (PyBool_Check(object)) return take_truth(object == Py_True, write);
  if (!PyLong_CheckExact(object)) return false;
  int overflow;
  const om2rt_integer number = PyLong_AsLongLongAndOverflow(object, &overflow);
  return !overflow && take_integer(number, write);
}

static bool take_cell(const Py_buffer *view, Py_ssize_t index, om2rt_write *write) {
  union {
    double real;
    float single;
    int64_t integer;
    unsigned char truth;
  } cell;
  if ((size_t)view->itemsize > sizeof cell || view->format[1]) return false;
  memcpy(&cell, (const char *)view->buf + index * view->itemsize, (size_t)view->itemsize);
  switch (view->format[0]) {
  case 'd':
    return take_real(cell.real, write);
  case 'f':
    return take_real(cell.single, write);
  case 'l':
  case 'q':
    return view->itemsize == sizeof cell.integer && take_integer(cell.integer, write);
  case '?':
    return take_truth(cell.truth, write);
  default:
    return false;
  }
}

/* A NumPy array or scalar. A masked array would lose its mask, so subclasses do not count. */
static bool take_buffer(PyObject *object, const selection *found, om2rt_write *writes) {
  Py_buffer view;
  if (PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_HEAPTYPE)) return false;
  if (PyObject_GetBuffer(object, &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0) {
    PyErr_Clear();
    return false;
  }
  bool ok = view.ndim == (found->shape ? PyTuple_GET_SIZE(found->shape) : 0);
  for (int i = 0; ok && i < view.ndim; i++)
    ok = view.shape[i] == PyLong_AsSsize_t(PyTuple_GET_ITEM(found->shape, i));
  for (Py_ssize_t i = 0; ok && i < found->count; i++) ok = take_cell(&view, i, &writes[i]);
  PyBuffer_Release(&view);
  return ok;
}

static bool take_value(PyObject *value, const selection *found, om2rt_write *writes) {
  if (!found->shape && take_object(value, writes)) return true;
  if (!PyList_CheckExact(value) && !PyTuple_CheckExact(value))
    return take_buffer(value, found, writes);
  bool ok = found->shape && PyTuple_GET_SIZE(found->shape) == 1 &&
            PySequence_Fast_GET_SIZE(value) == found->count;
  for (Py_ssize_t i = 0; ok && i < found->count; i++)
    ok = take_object(PySequence_Fast_GET_ITEM(value, i), &writes[i]);
  return ok;
}

static bool reserve(InstanceObject *self, size_t count) {
  if (count <= self->write_capacity) return true;
  om2rt_write *writes = PyMem_Realloc(self->writes, 2 * count * sizeof *writes);
  if (!writes) return false;
  self->writes = writes;
  self->write_capacity = 2 * count;
  return true;
}

/* Appends to the instance's list of `*count` writes. */
static bool gather(InstanceObject *self, PyObject *name, PyObject *value, size_t *count) {
  selection found;
  if (!look_up(self, name, &found) || !reserve(self, *count + (size_t)found.count)) return false;
  om2rt_write *writes = self->writes + *count;
  for (Py_ssize_t i = 0; i < found.count; i++) {
    if (!((SlotObject *)found.slots[i])->quick) return false;
    writes[i].place = *place_of(found.slots[i]);
  }
  *count += (size_t)found.count;
  return take_value(value, &found, writes);
}

/* Writing */

/* Before the first step the subclass keeps a list of the writes. It also explains a failure. */
static bool write_gathered(InstanceObject *self, size_t count) {
  return om2rt_instance_has_moved(self->sim) &&
         om2rt_instance_write(self->sim, self->writes, count) != OM2RT_FAILED;
}

int instance_set(PyObject *object, PyObject *name, PyObject *value) {
  InstanceObject *self = (InstanceObject *)object;
  if (!check_idle(self)) return -1;
  if (!value) {
    PyErr_SetString(Error, "A variable cannot be deleted. Use reset() to undo what was written.");
    return -1;
  }
  size_t count = 0;
  if (gather(self, name, value, &count) && write_gathered(self, count))
    return tell_notes(self) ? 0 : -1;
  PyObject *result = PyObject_CallMethod(object, "_set", "OO", name, value);
  Py_XDECREF(result);
  return result ? 0 : -1;
}

PyObject *instance_update(PyObject *object, PyObject *values) {
  InstanceObject *self = (InstanceObject *)object;
  if (!check_idle(self)) return NULL;
  size_t count = 0;
  bool plain = PyDict_CheckExact(values);
  PyObject *name, *value;
  for (Py_ssize_t at = 0; plain && PyDict_Next(values, &at, &name, &value);)
    plain = gather(self, name, value, &count);
  if (plain && write_gathered(self, count)) return finish_call(self, OM2RT_OK);
  return PyObject_CallMethod(object, "_assign", "(O)", values);
}

bool take_pair(const InstanceObject *self, PyObject *pair, om2rt_write *write) {
  SlotObject *slot;
  PyObject *value;
  if (!PyArg_ParseTuple(pair, "O!O", &SlotType, &slot, &value)) return false;
  write->place = slot->place;
  if (slot->place.type == OM2RT_STRING && PyBytes_Check(value) &&
      (size_t)PyBytes_GET_SIZE(value) < self->settings.model->string_size) {
    write->value.string = PyBytes_AS_STRING(value);
    return true;
  }
  return take_object(value, write) || PyErr_Format(PyExc_TypeError, "%R does not fit", value);
}

/* Fills the instance's list of writes from a tuple of pairs, each a slot and a checked value. */
static bool take_pairs(InstanceObject *self, PyObject *pairs) {
  if (!check_idle(self)) return false;
  if (!PyTuple_Check(pairs)) return PyErr_Format(PyExc_TypeError, "expected a tuple");
  if (!reserve(self, (size_t)PyTuple_GET_SIZE(pairs))) return PyErr_NoMemory();
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(pairs); i++)
    if (!take_pair(self, PyTuple_GET_ITEM(pairs, i), &self->writes[i])) return false;
  return true;
}

PyObject *instance_start(PyObject *object, PyObject *pairs) {
  InstanceObject *self = (InstanceObject *)object;
  if (!take_pairs(self, pairs)) return NULL;
  const size_t count = (size_t)PyTuple_GET_SIZE(pairs);
  long_call call;
  begin_long_call(&call, self, NULL);
  return end_long_call(&call, om2rt_instance_start(self->sim, self->writes, count));
}

PyObject *instance_write(PyObject *object, PyObject *pairs) {
  InstanceObject *self = (InstanceObject *)object;
  if (!take_pairs(self, pairs)) return NULL;
  const size_t count = (size_t)PyTuple_GET_SIZE(pairs);
  return finish_call(self, om2rt_instance_write(self->sim, self->writes, count));
}
