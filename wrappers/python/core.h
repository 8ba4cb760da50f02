/* The extension om2rt._core, which gives Python the instance and the host. om2rt/_core.pyi
 * describes it. */
#ifndef OM2RT_CORE_H
#define OM2RT_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>

#include "om2rt/instance.h"

/* A model or a solver, with the library that it lives in. */
typedef struct CodeObject {
  PyObject ob_base;
  void *library; /* NULL for a solver that is built in */
  const om2rt_model *model;
  const om2rt_solver *solver;
} CodeObject;

typedef struct SlotObject {
  PyObject ob_base;
  om2rt_place place;
  bool quick; /* an input that takes any value of its type */
} SlotObject;

typedef struct InstanceObject {
  PyObject ob_base;
  om2rt_instance *sim;
  om2rt_report *report;
  om2rt_settings settings;
  bool idle; /* set up, and in no call that has let go of the GIL */
  void *block;
  om2rt_table *tables;
  om2rt_write *writes; /* scratch, which grows */
  size_t write_capacity;
  /* By name, for what was used so far: a Slot, or for an array a tuple of its slots, its shape and
   * a function that makes an empty NumPy array for it. */
  PyObject *slots;
  PyObject *owned; /* the code and the tables that `sim` points into */
} InstanceObject;

/* A call that runs without the GIL, and takes it now and then to serve Python. */
typedef struct long_call {
  om2rt_watch watch;
  InstanceObject *self;
  PyObject *progress; /* or NULL */
  PyThreadState *thread;
  int64_t stride;
  double polled, served; /* on the clock */
} long_call;

extern PyTypeObject ModuleType, SolverType, SlotType, InstanceType, ExtensionType;
extern PyObject *Error;

/* Here false and NULL mean that an exception is set. */

/* instance.c */
bool refuse_busy(const InstanceObject *self);
bool deliver_notes(InstanceObject *self);
PyObject *finish_call(InstanceObject *self, om2rt_status status);
PyObject *text_of(const char *text);

static inline bool check_idle(const InstanceObject *self) {
  return self->idle || refuse_busy(self);
}

static inline bool tell_notes(InstanceObject *self) {
  return !self->report->note_count || deliver_notes(self);
}

/* values.c */
PyObject *instance_get(PyObject *self, PyObject *name);
int instance_set(PyObject *self, PyObject *name, PyObject *value);
PyObject *instance_update(PyObject *self, PyObject *values);
PyObject *instance_read(PyObject *self, PyObject *slot);
PyObject *instance_start(PyObject *self, PyObject *pairs);
PyObject *instance_write(PyObject *self, PyObject *pairs);
/* From a slot and a checked value, which a string goes on pointing into. */
bool take_pair(const InstanceObject *self, PyObject *pair, om2rt_write *write);

/* probe.c */
PyObject *instance_timed_steps(PyObject *self, PyObject *arguments);
PyObject *instance_jacobian(PyObject *self, PyObject *arguments);
PyObject *instance_evaluate(PyObject *self, PyObject *arguments);
PyObject *instance_states(PyObject *self, PyObject *unused);
bool copy_places(PyObject *slots, om2rt_place *places);

/* batch.c */
PyObject *instance_batch(PyObject *self, PyObject *arguments);

/* lines.c */
PyObject *core_lines(PyObject *module, PyObject *arguments);

/* long_call.c */
void begin_long_call(long_call *call, InstanceObject *self, PyObject *progress);
PyObject *end_long_call(long_call *call, om2rt_status status);
PyObject *instance_run(PyObject *self, PyObject *arguments);

#endif
