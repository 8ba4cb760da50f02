/* Many runs of one instance, each with other start values, in one call without the GIL. */
#include "core.h"

#include <math.h>

#include "../instance/output_times.h"
#include "../instance/system.h"

enum { STRIDE = 256 };                  /* steps between looks at the clock and at `cancel` */
static const size_t FULL = 1 << 20;     /* bytes of rows after which no further run begins */
static const size_t LARGEST = 1u << 30; /* bytes of rows in one run */

typedef enum outcome { QUIET, REMARKED, FAILED } outcome;

typedef struct pile {
  char *bytes;
  size_t used, capacity;
} pile;

typedef struct batch {
  om2rt_run run;
  om2rt_watch watch;
  om2rt_instance *sim;
  om2rt_report *report;
  om2rt_write *writes; /* those that all runs share, and then the varied ones */
  size_t shared_count, varied_count;
  om2rt_place *columns;
  size_t column_count;
  int keeps_all; /* otherwise only each run's last row */
  double timeout;
  const volatile char *cancel;

  /* The run at hand. */
  size_t first_byte;
  int64_t began;
  bool is_too_large;
  char warning[OM2RT_MESSAGE_SIZE];

  pile rows;     /* doubles: the time, and then the columns */
  pile verdicts; /* two int64 for each run: its outcome, and how many rows it has */
  pile texts;    /* for each run that is not QUIET, with a terminating zero */
} batch;

/* Returns the place of `size` more bytes, or NULL. */
static void *extend(pile *p, size_t size) {
  if (p->used + size > p->capacity) {
    const size_t capacity = 2 * (p->used + size);
    char *bytes = PyMem_RawRealloc(p->bytes, capacity);
    if (!bytes) return NULL;
    p->bytes = bytes, p->capacity = capacity;
  }
  p->used += size;
  return p->bytes + p->used - size;
}

static bool append(pile *p, const void *bytes, size_t size) {
  void *place = extend(p, size);
  return place && memcpy(place, bytes, size);
}

static double number_at(const om2rt_place *place, const char *context, const double *x) {
  om2rt_value value;
  if (place->type == OM2RT_BOOLEAN) {
    memcpy(&value.boolean, context + place->offset, sizeof value.boolean);
    return (value.boolean != 0) != (place->negated != 0);
  }
  if (place->stage == OM2RT_STAGE_STATE)
    value.real = x[place->offset];
  else
    memcpy(&value, context + place->offset, sizeof value.real);
  const double number = place->type == OM2RT_REAL ? value.real : (double)value.integer;
  return place->negated ? 0 - number : number;
}

static int keep_row(om2rt_run *run, double time, const char *context, const double *x) {
  batch *b = (batch *)run;
  if (!b->keeps_all) b->rows.used = b->first_byte;
  double *row = b->rows.used - b->first_byte < LARGEST
                    ? extend(&b->rows, (b->column_count + 1) * sizeof *row)
                    : NULL;
  if (!row) return b->is_too_large = true;
  row[0] = time;
  for (size_t i = 0; i < b->column_count; i++) row[i + 1] = number_at(&b->columns[i], context, x);
  return 0;
}

/* Keeps the first warning of a run. What the model prints is dropped. */
static void collect_notes(batch *b) {
  for (uint32_t i = 0; i < b->report->note_count && !b->warning[0]; i++)
    if (b->report->notes[i].is_warning)
      memcpy(b->warning, b->report->notes[i].text, sizeof b->warning);
  b->report->note_count = b->report->notes_lost = 0;
}

static int look_up_from_run(om2rt_watch *watch) {
  batch *b = (batch *)((char *)watch - offsetof(batch, watch));
  watch->countdown = STRIDE;
  collect_notes(b);
  return *b->cancel || (b->began && 1e-9 * (double)(om2rt_clock() - b->began) > b->timeout);
}

static om2rt_status run_one(batch *b, const double *values) {
  for (size_t i = 0; i < b->varied_count; i++) {
    om2rt_write *write = &b->writes[b->shared_count + i];
    if (write->place.type == OM2RT_REAL) write->value.real = values[i];
    if (write->place.type == OM2RT_INTEGER) write->value.integer = (om2rt_integer)values[i];
    if (write->place.type == OM2RT_BOOLEAN) write->value.boolean = values[i] != 0;
  }
  b->first_byte = b->rows.used;
  b->began = isfinite(b->timeout) ? om2rt_clock() : 0;
  b->is_too_large = false;
  b->warning[0] = 0;
  b->watch.countdown = STRIDE;
  om2rt_status status = om2rt_instance_start(b->sim, b->writes, b->shared_count + b->varied_count);
  if (status != OM2RT_FAILED) status = om2rt_instance_run(b->sim, &b->run, &b->watch);
  collect_notes(b);
  return status;
}

/* Notes how a run has ended. Returns false if there is no memory for that. */
static bool conclude(batch *b, om2rt_status status) {
  char own[2 * OM2RT_MESSAGE_SIZE];
  const char *text = own, *ending = om2rt_instance_termination(b->sim);
  const double time = om2rt_instance_time(b->sim);
  if (b->is_too_large)
    snprintf(own, sizeof own, "At time %.9g the rows outgrew the free memory or 1 GiB.", time);
  else if (status == OM2RT_FAILED)
    text = om2rt_instance_message(b->sim);
  else if (status == OM2RT_RETRY)
    snprintf(own, sizeof own, "The timeout of %g s ended the run at time %.9g.", b->timeout, time);
  else if (ending)
    snprintf(own, sizeof own, "The model ended the run at time %.9g: %.700s", time, ending);
  else
    text = b->warning;

  /* Even a run that could not start has a row. */
  const size_t width = b->column_count + 1;
  for (size_t i = b->rows.used == b->first_byte ? 0 : width; i < width; i++)
    if (!append(&b->rows, &(double){NAN}, sizeof(double))) return false;

  const bool failed = status == OM2RT_FAILED || status == OM2RT_RETRY;
  const int64_t verdict[2] = {failed    ? FAILED
                              : text[0] ? REMARKED
                                        : QUIET,
                              (int64_t)((b->rows.used - b->first_byte) / (width * sizeof(double)))};
  return append(&b->verdicts, verdict, sizeof verdict) &&
         (verdict[0] == QUIET || append(&b->texts, text, strlen(text) + 1));
}

static bool take_lists(batch *b, InstanceObject *self, PyObject *shared, PyObject *varied,
                       PyObject *columns) {
  b->shared_count = (size_t)PyTuple_GET_SIZE(shared);
  b->varied_count = (size_t)PyTuple_GET_SIZE(varied);
  b->column_count = (size_t)PyTuple_GET_SIZE(columns);
  b->writes = PyMem_Calloc(b->shared_count + b->varied_count + 1, sizeof *b->writes);
  b->columns = PyMem_Calloc(Py_MAX(b->column_count, b->varied_count) + 1, sizeof *b->columns);
  if (!b->writes || !b->columns) return PyErr_NoMemory();
  for (size_t i = 0; i < b->shared_count; i++)
    if (!take_pair(self, PyTuple_GET_ITEM(shared, i), &b->writes[i])) return false;
  if (!copy_places(varied, b->columns)) return false;
  for (size_t i = 0; i < b->varied_count; i++) b->writes[b->shared_count + i].place = b->columns[i];
  if (!copy_places(columns, b->columns)) return false;
  for (size_t i = 0; i < b->column_count; i++)
    b->run.stage = Py_MAX(b->run.stage, b->columns[i].stage);
  return true;
}

static PyObject *run_all(batch *b, InstanceObject *self, const double *values, size_t count,
                         const double *times) {
  bool has_memory = true;
  self->idle = false;
  PyThreadState *thread = PyEval_SaveThread();
  om2rt_sim_set_output_times(b->sim, times);
  for (size_t k = 0; has_memory && k < count && b->rows.used < FULL && !*b->cancel; k++)
    has_memory = conclude(b, run_one(b, values + k * b->varied_count));
  om2rt_sim_set_output_times(b->sim, NULL);
  PyEval_RestoreThread(thread);
  self->idle = true;
  if (!has_memory) return PyErr_NoMemory();
  return Py_BuildValue("(NNN)", PyBytes_FromStringAndSize(b->rows.bytes, (Py_ssize_t)b->rows.used),
                       PyBytes_FromStringAndSize(b->verdicts.bytes, (Py_ssize_t)b->verdicts.used),
                       PyBytes_FromStringAndSize(b->texts.bytes, (Py_ssize_t)b->texts.used));
}

PyObject *instance_batch(PyObject *object, PyObject *arguments) {
  InstanceObject *self = (InstanceObject *)object;
  batch b = {.run.row = keep_row,
             .watch.poll = look_up_from_run,
             .sim = self->sim,
             .report = self->report};
  PyObject *shared, *varied, *columns, *result = NULL;
  Py_ssize_t count;
  Py_buffer values, times, cancel;
  if (!check_idle(self) ||
      !PyArg_ParseTuple(arguments, "O!O!ny*ddy*O!pdy*", &PyTuple_Type, &shared, &PyTuple_Type,
                        &varied, &count, &values, &b.run.stop, &b.run.interval, &times,
                        &PyTuple_Type, &columns, &b.keeps_all, &b.timeout, &cancel))
    return NULL;
  b.cancel = cancel.buf;
  if (values.len != count * PyTuple_GET_SIZE(varied) * (Py_ssize_t)sizeof(double) || !cancel.len)
    PyErr_SetString(PyExc_ValueError, "a buffer has the wrong size");
  else if (take_lists(&b, self, shared, varied, columns))
    result = run_all(&b, self, values.buf, (size_t)count, times.len ? times.buf : NULL);

  PyBuffer_Release(&values), PyBuffer_Release(&times), PyBuffer_Release(&cancel);
  PyMem_Free(b.writes), PyMem_Free(b.columns);
  PyMem_RawFree(b.rows.bytes), PyMem_RawFree(b.verdicts.bytes), PyMem_RawFree(b.texts.bytes);
  return result;
}
