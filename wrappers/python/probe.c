/* What the analysis of a model asks of an instance: the cost of each step, and the linear part. */
#include "core.h"

#include "../instance/linearise.h"
#include "../instance/system.h"

typedef struct step_record {
  int64_t nanoseconds, events;
} step_record;

/* A step as a rig takes it, with the outputs after it. The model may have no value for those. */
static om2rt_status time_step(om2rt_instance *sim, step_record *record) {
  const om2rt_statistics *statistics = om2rt_instance_statistics(sim);
  const uint64_t events = statistics->events;
  const int64_t began = om2rt_clock();
  const om2rt_status status = om2rt_instance_step(sim);
  if (status != OM2RT_FAILED) om2rt_instance_compute(sim, OM2RT_STAGE_OUTPUTS);
  *record = (step_record){om2rt_clock() - began, (int64_t)(statistics->events - events)};
  return status;
}

PyObject *instance_timed_steps(PyObject *object, PyObject *arguments) {
  InstanceObject *self = (InstanceObject *)object;
  Py_ssize_t count, done = 0;
  Py_buffer view;
  if (!check_idle(self) || !PyArg_ParseTuple(arguments, "nw*", &count, &view)) return NULL;
  PyObject *result = NULL;
  if (count > view.len / (Py_ssize_t)sizeof(step_record)) {
    PyErr_SetString(PyExc_ValueError, "the buffer is too small");
  } else {
    long_call call;
    om2rt_status status = OM2RT_OK;
    begin_long_call(&call, self, NULL);
    while (status == OM2RT_OK && done < count &&
           (call.watch.countdown-- > 0 || !call.watch.poll(&call.watch)))
      status = time_step(self->sim, (step_record *)view.buf + done++);
    result = end_long_call(&call, status);
  }
  PyBuffer_Release(&view);
  if (result) Py_SETREF(result, PyLong_FromSsize_t(done));
  return result;
}

PyObject *instance_jacobian(PyObject *object, PyObject *arguments) {
  InstanceObject *self = (InstanceObject *)object;
  Py_buffer view;
  if (!check_idle(self) || !PyArg_ParseTuple(arguments, "w*", &view)) return NULL;
  const size_t n = self->settings.model->state_count;
  PyObject *result = NULL;
  if ((size_t)view.len != n * n * sizeof(double)) {
    PyErr_SetString(PyExc_ValueError, "the buffer does not have the size of the matrix");
  } else {
    long_call call;
    begin_long_call(&call, self, NULL);
    result = end_long_call(&call, om2rt_instance_jacobian(self->sim, view.buf));
  }
  PyBuffer_Release(&view);
  return result;
}

bool copy_places(PyObject *slots, om2rt_place *places) {
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(slots); i++) {
    PyObject *slot = PyTuple_GET_ITEM(slots, i);
    if (!Py_IS_TYPE(slot, &SlotType)) return PyErr_Format(PyExc_TypeError, "expected a Slot");
    places[i] = ((SlotObject *)slot)->place;
  }
  return true;
}

PyObject *instance_evaluate(PyObject *object, PyObject *arguments) {
  InstanceObject *self = (InstanceObject *)object;
  PyObject *inputs, *outputs, *result = NULL;
  Py_ssize_t count;
  Py_buffer points, answers;
  if (!check_idle(self) || !PyArg_ParseTuple(arguments, "O!O!ny*w*", &PyTuple_Type, &inputs,
                                             &PyTuple_Type, &outputs, &count, &points, &answers))
    return NULL;
  const size_t n = self->settings.model->state_count, column = (size_t)count * sizeof(double);
  const size_t m = (size_t)PyTuple_GET_SIZE(inputs), p = (size_t)PyTuple_GET_SIZE(outputs);
  om2rt_place *places = PyMem_Calloc(m + p + 1, sizeof *places);
  if (!places) {
    PyErr_NoMemory();
  } else if ((size_t)points.len != (n + m) * column || (size_t)answers.len != (n + p) * column) {
    PyErr_SetString(PyExc_ValueError, "the buffers do not have a row for each point");
  } else if (copy_places(inputs, places) && copy_places(outputs, places + m)) {
    const om2rt_ports ports = {places, places + m, m, p};
    long_call call;
    begin_long_call(&call, self, NULL);
    result = end_long_call(
        &call, om2rt_sim_evaluate(self->sim, &ports, (size_t)count, points.buf, answers.buf));
  }
  PyMem_Free(places);
  PyBuffer_Release(&points);
  PyBuffer_Release(&answers);
  if (result) Py_SETREF(result, text_of(om2rt_instance_message(self->sim)));
  return result;
}

PyObject *instance_states(PyObject *object, PyObject *unused) {
  (void)unused;
  InstanceObject *self = (InstanceObject *)object;
  if (!check_idle(self)) return NULL;
  const om2rt_model *model = self->settings.model;
  const Py_ssize_t size = (Py_ssize_t)(model->state_count * sizeof(double));
  return Py_BuildValue("(y#y#)", (const char *)om2rt_instance_states(self->sim), size,
                       om2rt_instance_context(self->sim) + model->nominal_offset, size);
}
