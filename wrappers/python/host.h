/* om2rt._core.Host, which gives Python the host. om2rt/_core.pyi describes it. */
#ifndef OM2RT_PYTHON_HOST_H
#define OM2RT_PYTHON_HOST_H

#include "core.h"

#include "../modules/modules.h"

typedef struct HostObject {
  PyObject ob_base;
  host *host; /* NULL once it is closed */
  size_t value_count;
  bool is_open;
  /* All that the host points into: Python's objects, and capsules of memory and libraries. */
  PyObject *owned;
} HostObject;

typedef struct TapObject {
  PyObject ob_base;
  host_tap *tap;
} TapObject;

extern PyTypeObject HostType, TapType;

/* host.c. False and NULL mean that an exception is set. */
bool host_is_usable(const HostObject *self);
bool host_keep(HostObject *self, PyObject *object);
/* Zeroed memory that lasts as long as the host. */
void *host_allocate(HostObject *self, size_t count, size_t size);
host_module *host_module_at(const HostObject *self, Py_ssize_t index);
/* From a tuple of (module or -1, index, value). The caller frees them with `free`. */
host_item *host_take_items(const HostObject *self, PyObject *tuples);

/* host_modules.c */
PyObject *host_add(PyObject *self, PyObject *arguments);
PyObject *host_bind_model(PyObject *self, PyObject *arguments);
PyObject *host_set_start_values(PyObject *self, PyObject *arguments);
PyObject *host_next_request(PyObject *self, PyObject *arguments);
PyObject *host_answer(PyObject *self, PyObject *arguments);
PyObject *describe_library(PyObject *unused, PyObject *path);

/* host_motion.c */
PyObject *host_motion(PyObject *self, PyObject *arguments);
PyObject *hexapod_is_stiff_call(PyObject *unused, PyObject *bytes);

/* host_commands.c */
PyObject *host_command_call(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *host_status(PyObject *self, PyObject *unused);
PyObject *host_timing(PyObject *self, PyObject *unused);
PyObject *host_notes(PyObject *self, PyObject *unused);
PyObject *host_sprung(PyObject *self, PyObject *index);

#endif
