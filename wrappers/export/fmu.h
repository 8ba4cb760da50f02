/* An instance as FMI sees it. fmi2.c and fmi3.c only spell these calls as their standard does. */
#ifndef OM2RT_EXPORT_FMU_H
#define OM2RT_EXPORT_FMU_H

#include "instance/until.h"

/* What om2rt writes for each FMU */

/* Where a value is read: an om2rt_stage, or one of these. */
enum { FROM_DERIVATIVES = OM2RT_STAGE_VARIABLES + 1, FROM_INDICATORS, FROM_TIME };

typedef enum om2rt_fmu_role {
  AS_RESULT,
  AS_START, /* a start value, or a parameter that shapes only the start */
  AS_TUNABLE,
  AS_DISCRETE_INPUT,
  AS_INPUT
} om2rt_fmu_role;

/* One scalar. */
typedef struct om2rt_fmu_row {
  uint32_t offset; /* in the context, or else an index */
  uint32_t given;  /* among the givens, unless it is a result */
  uint8_t type, source, negated, role;
} om2rt_fmu_row;

/* A value that can be set before the start. */
typedef struct om2rt_fmu_given {
  om2rt_write standard;
  uint32_t text;     /* a String's number among the String givens */
  uint32_t literals; /* of an enumeration */
} om2rt_fmu_given;

typedef struct om2rt_fmu_table {
  const char *token;
  const om2rt_solver *(*solver)(void);
  void (*use_resources)(const char *folder); /* NULL if the model reads no file */
  double step, tolerance;
  bool is_protected; /* then it shows neither its states nor its memory */
  const om2rt_fmu_row *rows;
  const uint32_t *first_rows; /* (reference_count + 1), by value reference */
  uint32_t reference_count;
  const om2rt_fmu_given *givens;
  uint32_t given_count, text_count;
} om2rt_fmu_table;

extern const om2rt_fmu_table om2rt_fmu_contents;

/* plugin.c. It returns NULL if the file cannot be loaded. */
const om2rt_solver *om2rt_carried_solver(const char *file, const char *name);

/* An instance */

/* The numbers are those of both standards. */
typedef enum om2rt_fmu_status { FMU_OK, FMU_WARNING, FMU_DISCARD, FMU_ERROR } om2rt_fmu_status;

typedef enum om2rt_fmu_mode {
  INSTANTIATED = 1,
  INITIALISING = 2,
  AT_EVENT = 4,
  CONTINUOUS = 8,
  STEPPING = 16,
  TERMINATED = 32,
  BROKEN = 64
} om2rt_fmu_mode;

enum { UNDER_WAY = AT_EVENT | CONTINUOUS | STEPPING, READABLE = ~INSTANTIATED };

/* How a caller's array holds values. */
typedef enum om2rt_fmu_format {
  IN_DOUBLES,
  IN_INT32S,
  IN_INT64S,
  IN_INT_BOOLEANS,
  IN_BOOLS,
  IN_STRINGS,
  IN_NOTHING_KNOWN /* a type that no variable has */
} om2rt_fmu_format;

#define FMU_ANY_COUNT SIZE_MAX

/* All that a saved state needs beside the givens and the instance. It holds no pointer. */
typedef struct om2rt_fmu_progress {
  om2rt_fmu_mode mode;
  double start, stop, tolerance;
  double latest_event; /* the model never sees an earlier time that differs only by rounding */
  bool started;        /* the instance has started, from the givens as they are */
  bool event_open;     /* an event is due here, or a written value has yet to take effect */
  bool retune_due;
  bool states_jumped; /* since the importer was last told */
} om2rt_fmu_progress;

typedef struct om2rt_fmu om2rt_fmu;
typedef void om2rt_fmu_logger(om2rt_fmu *fmu, om2rt_fmu_status status, const char *category,
                              const char *text);

struct om2rt_fmu {
  om2rt_instance *sim;
  const om2rt_solver *solver;
  om2rt_fmu_progress now;
  bool has_derivatives, has_indicators; /* of model exchange, at the current point */
  bool steps_itself;                    /* co-simulation */
  bool uses_event_mode, may_return_early;
  bool prints, warns;
  bool on_trial; /* the open event was run for a reader, and `before_trial` undoes it */

  void *block;
  void *before_trial;
  size_t snapshot_size;
  /* The givens: their values, whether each was set, and the Strings' bytes, in one block. */
  om2rt_value *values;
  bool *is_set;
  char *texts;
  size_t givens_size;
  om2rt_write *writes; /* scratch, (given_count) */

  char *name, *resources;
  om2rt_fmu_logger *log;
  void (*callback)(void);
  void *environment;
};

/* fmu.c. `call` is the name of the standard's function. `create` takes the logger from `draft`. */
om2rt_fmu *om2rt_fmu_create(om2rt_fmu draft, const char *name, const char *token,
                            const char *resources);
void om2rt_fmu_free(om2rt_fmu *fmu);
om2rt_fmu_status om2rt_fmu_reset(om2rt_fmu *fmu);
om2rt_fmu_status om2rt_fmu_set_logging(om2rt_fmu *fmu, bool on, size_t count,
                                       const char *const *categories);
om2rt_fmu_status om2rt_fmu_plan(om2rt_fmu *fmu, const char *call, bool has_tolerance,
                                double tolerance, double start, bool has_stop, double stop);
om2rt_fmu_status om2rt_fmu_exit_initialisation(om2rt_fmu *fmu, const char *call);
om2rt_fmu_status om2rt_fmu_terminate(om2rt_fmu *fmu, const char *call);
om2rt_fmu_status om2rt_fmu_start(om2rt_fmu *fmu);

/* The folder is noted for a thread, which other instances may have used meanwhile. */
static inline void om2rt_fmu_find_files(const om2rt_fmu *fmu) {
  if (om2rt_fmu_contents.use_resources) om2rt_fmu_contents.use_resources(fmu->resources);
}

/* fmu_messages.c. A refusal leaves the FMU as it was. */
om2rt_fmu_status om2rt_fmu_refuse(om2rt_fmu *fmu, const char *format, ...) OM2RT_SIM_PRINTF;
om2rt_fmu_status om2rt_fmu_refuse_mode(om2rt_fmu *fmu, const char *call, bool wrong_interface);
om2rt_fmu_status om2rt_fmu_unsupported(om2rt_fmu *fmu, const char *call);
om2rt_fmu_status om2rt_fmu_without_value(om2rt_fmu *fmu, const char *cause);
/* Passes on what the model has said. A failure ends the run. */
om2rt_fmu_status om2rt_fmu_conclude(om2rt_fmu *fmu, om2rt_status status);

/* fmu_values.c */
om2rt_fmu_status om2rt_fmu_get(om2rt_fmu *fmu, const char *call, om2rt_fmu_format format,
                               const uint32_t *references, size_t count, void *values, size_t size);
om2rt_fmu_status om2rt_fmu_set(om2rt_fmu *fmu, const char *call, om2rt_fmu_format format,
                               const uint32_t *references, size_t count, const void *values,
                               size_t size);
om2rt_fmu_status om2rt_fmu_check(om2rt_fmu *fmu, const char *call, om2rt_fmu_format format,
                                 const uint32_t *references, size_t count, size_t size);
om2rt_fmu_status om2rt_fmu_read(om2rt_fmu *fmu, const om2rt_fmu_row *row, om2rt_value *value);
om2rt_place om2rt_fmu_place(const om2rt_fmu_row *row);

/* fmu_events.c */
typedef struct om2rt_fmu_news {
  bool ended, states_changed, nominals_changed, has_next_event;
  double next_event;
} om2rt_fmu_news;

om2rt_fmu_status om2rt_fmu_enter_event(om2rt_fmu *fmu, const char *call);
om2rt_fmu_status om2rt_fmu_update(om2rt_fmu *fmu, const char *call, om2rt_fmu_news *news);
om2rt_fmu_status om2rt_fmu_leave_event(om2rt_fmu *fmu, const char *call, om2rt_fmu_mode mode);
/* Makes the instance fit all that was set, so that it can be read. */
om2rt_fmu_status om2rt_fmu_catch_up(om2rt_fmu *fmu);
om2rt_fmu_status om2rt_fmu_close_event(om2rt_fmu *fmu);
void om2rt_fmu_undo_trial(om2rt_fmu *fmu);

/* fmu_motion.c */
typedef struct om2rt_fmu_arrival {
  bool at_event, ended, early;
  double time;
} om2rt_fmu_arrival;

om2rt_fmu_status om2rt_fmu_step(om2rt_fmu *fmu, const char *call, double from, double length,
                                om2rt_fmu_arrival *arrival);
om2rt_fmu_status om2rt_fmu_evaluate(om2rt_fmu *fmu);
om2rt_fmu_status om2rt_fmu_evaluate_indicators(om2rt_fmu *fmu);
om2rt_fmu_status om2rt_fmu_get_states(om2rt_fmu *fmu, const char *call, bool nominals, double *x,
                                      size_t count);
om2rt_fmu_status om2rt_fmu_refuse_vector(om2rt_fmu *fmu, const char *call, unsigned modes,
                                         size_t count, size_t wanted);

/* fmu_state.c */
om2rt_fmu_status om2rt_fmu_save(om2rt_fmu *fmu, void **state);
om2rt_fmu_status om2rt_fmu_restore(om2rt_fmu *fmu, const void *state);
om2rt_fmu_status om2rt_fmu_free_state(void **state);
om2rt_fmu_status om2rt_fmu_state_size(om2rt_fmu *fmu, const char *call, size_t *size);
om2rt_fmu_status om2rt_fmu_serialise(om2rt_fmu *fmu, const char *call, const void *state,
                                     void *bytes, size_t size);
om2rt_fmu_status om2rt_fmu_deserialise(om2rt_fmu *fmu, const char *call, const void *bytes,
                                       size_t size, void **state);

/* fmu_partials.c */
typedef struct om2rt_fmu_list {
  const uint32_t *references;
  size_t count, size;
} om2rt_fmu_list;

om2rt_fmu_status om2rt_fmu_differentiate(om2rt_fmu *fmu, const char *call, om2rt_fmu_list unknowns,
                                         om2rt_fmu_list knowns, const double *seed,
                                         double *sensitivity);

/* Loops over the scalars of some value references that have been checked. */
#define FOR_ROWS(row, references, count)                                                           \
  for (size_t at_ = 0; at_ < (count); at_++)                                                       \
    for (const om2rt_fmu_row *row = first_row((references)[at_]),                                  \
                             *end_ = first_row((references)[at_] + 1);                             \
         row < end_; row++)

static inline const om2rt_fmu_row *first_row(uint32_t reference) {
  return om2rt_fmu_contents.rows + om2rt_fmu_contents.first_rows[reference];
}

static inline bool is_in(om2rt_fmu *fmu, const char *call, unsigned modes) {
  if (fmu && fmu->now.mode & modes) return true;
  om2rt_fmu_refuse_mode(fmu, call, false);
  return false;
}

static inline void forget_results(om2rt_fmu *fmu) {
  fmu->has_derivatives = fmu->has_indicators = false;
  fmu->sim->stored = OM2RT_STAGE_STATE;
}

/* To FMI an indicator of zero has crossed already, and to om2rt it has not. */
static inline double shown_indicator(double g) { return g + 1e-100; }

/* The calls that an integrator makes in every step */

static inline bool takes_vector(const om2rt_fmu *fmu, unsigned modes) {
  return fmu && fmu->now.mode & modes && !fmu->steps_itself;
}

static inline om2rt_fmu_status om2rt_fmu_set_time(om2rt_fmu *fmu, const char *call, double t) {
  if (OM2RT_SIM_RARELY(!fmu || fmu->now.mode != CONTINUOUS)) {
    /* Importers repeat the time in other modes. */
    const unsigned modes = INSTANTIATED | INITIALISING | AT_EVENT;
    if (!takes_vector(fmu, modes)) return om2rt_fmu_refuse_vector(fmu, call, modes, 0, 0);
    if (fmu->now.mode != AT_EVENT || fabs(t - fmu->sim->now.t) <= 1e-11 * fabs(t)) return FMU_OK;
    om2rt_fmu_undo_trial(fmu);
  }
  if (OM2RT_SIM_RARELY(!isfinite(t))) return om2rt_fmu_refuse(fmu, "%s was given %g.", call, t);
  const double event = fmu->now.latest_event;
  if (OM2RT_SIM_RARELY(t < event) && event - t <= 1e-11 * fabs(event)) t = event;
  fmu->sim->now.time = fmu->sim->now.t = t;
  forget_results(fmu);
  return FMU_OK;
}

static inline om2rt_fmu_status om2rt_fmu_set_states(om2rt_fmu *fmu, const char *call,
                                                    const double *x, size_t count) {
  const unsigned modes = CONTINUOUS | AT_EVENT;
  if (OM2RT_SIM_RARELY(!takes_vector(fmu, modes) || count != fmu->sim->model.state_count))
    return om2rt_fmu_refuse_vector(fmu, call, modes, count, om2rt_module()->state_count);
  if (OM2RT_SIM_RARELY(fmu->on_trial)) om2rt_fmu_undo_trial(fmu);
  double *states = fmu->sim->x;
  for (size_t i = 0; i < count; i++) states[i] = x[i];
  forget_results(fmu);
  return FMU_OK;
}

static inline om2rt_fmu_status om2rt_fmu_get_derivatives(om2rt_fmu *fmu, const char *call,
                                                         double *dx, size_t count) {
  if (OM2RT_SIM_RARELY(!takes_vector(fmu, READABLE) || count != fmu->sim->model.state_count))
    return om2rt_fmu_refuse_vector(fmu, call, READABLE, count, om2rt_module()->state_count);
  om2rt_fmu_status status = fmu->now.mode == CONTINUOUS ? FMU_OK : om2rt_fmu_catch_up(fmu);
  if (status == FMU_OK && !fmu->has_derivatives) status = om2rt_fmu_evaluate(fmu);
  const double *known = fmu->sim->dx;
  for (size_t i = 0; status == FMU_OK && i < count; i++) dx[i] = known[i];
  return status;
}

static inline om2rt_fmu_status om2rt_fmu_get_indicators(om2rt_fmu *fmu, const char *call, double *g,
                                                        size_t count) {
  if (OM2RT_SIM_RARELY(!takes_vector(fmu, READABLE) || count != fmu->sim->model.indicator_count))
    return om2rt_fmu_refuse_vector(fmu, call, READABLE, count, om2rt_module()->indicator_count);
  om2rt_fmu_status status = fmu->now.mode == CONTINUOUS ? FMU_OK : om2rt_fmu_catch_up(fmu);
  if (status == FMU_OK && !fmu->has_indicators) status = om2rt_fmu_evaluate_indicators(fmu);
  const double *known = fmu->sim->g;
  for (size_t i = 0; status == FMU_OK && i < count; i++) g[i] = shown_indicator(known[i]);
  return status;
}

static inline om2rt_fmu_status om2rt_fmu_complete_step(om2rt_fmu *fmu, const char *call,
                                                       int *event_due) {
  if (OM2RT_SIM_RARELY(!takes_vector(fmu, CONTINUOUS)))
    return om2rt_fmu_refuse_vector(fmu, call, CONTINUOUS, 0, 0);
  om2rt_instance *sim = fmu->sim;
  *event_due = 0;
  om2rt_status status = OM2RT_OK;
  if (OM2RT_SIM_RARELY(sim->model.accept)) {
    sim->stored = OM2RT_STAGE_STATE;
    status = sim->model.accept(sim->work, sim->now.t, sim->x, event_due);
    /* An event restarts the importer's solver, so a drift within its tolerance is left. */
    *event_due = *event_due < 0 ? ldexp(1, *event_due) >= 4 * fmu->now.tolerance : *event_due != 0;
  }
  if (!OM2RT_SIM_RARELY(status != OM2RT_OK || sim->report.note_count)) return FMU_OK;
  /* Just beyond a switch the old equations may have no value. */
  if (status != OM2RT_OK && om2rt_fmu_evaluate_indicators(fmu) == FMU_OK &&
      any_crossed(sim, sim->g))
    status = OM2RT_OK, *event_due = 1;
  return om2rt_fmu_conclude(fmu, om2rt_sim_take_status(sim, status));
}

#endif
