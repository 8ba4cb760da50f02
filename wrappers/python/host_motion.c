/* Orders to a motion platform. They do not go through the host's thread, which may be stuck. */
#include "host.h"

#include <sched.h>

#include "../modules/motion.h"

PyObject *host_motion(PyObject *object, PyObject *arguments) {
  Py_ssize_t index;
  int order;
  if (!PyArg_ParseTuple(arguments, "ni", &index, &order)) return NULL;
  const host_module *module = host_module_at((HostObject *)object, index);
  if (!module) return NULL;
  if (!module->opened || module->type.open != motion_type.open) Py_RETURN_NONE;
  motion *m = module->data.handle;
  PyThreadState *thread = order == MOTION_AWAIT_END ? PyEval_SaveThread() : NULL;
  const char *refusal = motion_obey(m, (motion_order)order);
  if (thread) PyEval_RestoreThread(thread);
  motion_view view;
  while (!motion_look(m, &view)) sched_yield();
  const motion_cause cause = atomic_load(&m->switches).cause;
  return Py_BuildValue("(zy#sNL)", refusal, (const char *)&view, (Py_ssize_t)sizeof view,
                       motion_explain(cause), PyBool_FromLong(cause >= MOTION_STOP_GIVEN),
                       (long long)m->thread_id);
}

PyObject *hexapod_is_stiff_call(PyObject *unused, PyObject *bytes) {
  (void)unused;
  hexapod_sizes sizes;
  if (!PyBytes_Check(bytes) || PyBytes_GET_SIZE(bytes) != sizeof sizes)
    return PyErr_Format(PyExc_ValueError, "not the sizes of a hexapod");
  memcpy(&sizes, PyBytes_AS_STRING(bytes), sizeof sizes);
  return PyBool_FromLong(hexapod_is_stiff(&sizes));
}
