/* A model under a solver: the time, the states, the events and all else that changes.
 *
 * An instance lives in one block of memory that the caller supplies:
 *
 *   om2rt_settings settings = om2rt_default_settings(om2rt_module(), &om2rt_rk4, 1e-3);
 *   om2rt_instance *sim = om2rt_instance_create(malloc(om2rt_instance_size(&settings)), &settings);
 *   if (om2rt_instance_start(sim, NULL, 0) == OM2RT_FAILED ||
 *       om2rt_instance_advance(sim, 1000, NULL) == OM2RT_FAILED)
 *     puts(om2rt_instance_message(sim));
 *
 * Once it has started, nothing here allocates, locks or calls the system. Instances share nothing,
 * and each is for one thread at a time.
 */
#ifndef OM2RT_INSTANCE_H
#define OM2RT_INSTANCE_H

#include "om2rt/model.h"
#include "om2rt/solver.h"

typedef struct om2rt_instance om2rt_instance;

typedef enum om2rt_type { OM2RT_REAL, OM2RT_INTEGER, OM2RT_BOOLEAN, OM2RT_STRING } om2rt_type;

/* What makes a stored value current. Each stage includes those before it. */
typedef enum om2rt_stage {
  OM2RT_STAGE_HELD,
  OM2RT_STAGE_STATE,
  OM2RT_STAGE_OUTPUTS,
  OM2RT_STAGE_VARIABLES
} om2rt_stage;

/* Where a variable is, from the module's description. */
typedef struct om2rt_place {
  size_t offset; /* in the context; at OM2RT_STAGE_STATE, the index of the state */
  om2rt_type type;
  om2rt_stage stage;
  int negated;
  int is_parameter;
} om2rt_place;

typedef union om2rt_value {
  om2rt_real real;
  om2rt_integer integer;
  om2rt_boolean boolean;
  const char *string; /* shorter than the model's `string_size` */
} om2rt_value;

typedef struct om2rt_write {
  om2rt_place place;
  om2rt_value value;
} om2rt_write;

/* An input over time. Reals are linear between rows, and jump where a time is repeated. Integers
 * and Booleans are held. Outside the table its first and last values hold. */
typedef struct om2rt_table {
  om2rt_place place;
  size_t rows;         /* at least one */
  const double *times; /* never decreasing */
  const double *values;
} om2rt_table;

typedef struct om2rt_settings {
  const om2rt_model *model;
  const om2rt_solver *solver;
  double start;
  double step; /* the grid: step i ends at start + i * step under every solver */
  double tolerance;
  /* State events that a fixed-step solver locates in one step; later ones wait for its end. Under
   * the others, a hundred times as many within a tenth of a step are taken for chattering. */
  uint32_t max_events;
  uint32_t max_event_iterations; /* passes over the discrete equations in one event; zero is 100 */
  om2rt_solver_options options;  /* its list of states must outlive the instance */
  size_t arena_size;             /* added to the workspace of a model that uses an arena */
  const om2rt_table *tables;     /* they must outlive the instance */
  size_t table_count;
} om2rt_settings;

typedef struct om2rt_statistics {
  om2rt_effort effort;
  uint64_t events;
  uint64_t events_cut;   /* handled late, because a step already had `max_events` */
  uint64_t steps_halved; /* fixed steps tried again because the model had no value */
} om2rt_statistics;

/* Lets the caller look in on a long call, every so many steps, and when the model has left notes.
 * `poll` sets `countdown` anew, and returns non-zero to pause. The call then returns OM2RT_RETRY,
 * perhaps between two points of the grid, and the instance can go on from there. */
typedef struct om2rt_watch {
  int64_t countdown;
  int (*poll)(struct om2rt_watch *watch);
} om2rt_watch;

/* A run to a stop time, with a row at each start + i * interval, at the stop time, and on both
 * sides of each event. `row` returns non-zero to abandon the run. */
typedef struct om2rt_run {
  double stop;
  double interval;
  om2rt_stage stage; /* what is current in the context at each row */
  int (*row)(struct om2rt_run *run, double time, const char *context, const double *x);
} om2rt_run;

om2rt_settings om2rt_default_settings(const om2rt_model *model, const om2rt_solver *solver,
                                      double step);
/* NULL if an instance can be made with these settings, or else the reason. */
const char *om2rt_check_settings(const om2rt_settings *settings);

/* The block needs no alignment and no clearing, and must not move. `create` returns NULL if the
 * block is NULL or the settings are refused. After `destroy` the block may be freed. A solver may
 * borrow from the heap to plan its memory; if there is none, these return SIZE_MAX and NULL. */
size_t om2rt_instance_size(const om2rt_settings *settings);
om2rt_instance *om2rt_instance_create(void *block, const om2rt_settings *settings);
void om2rt_instance_destroy(om2rt_instance *sim);

/* Initialises from the model's defaults and these parameters, inputs and start values, whose
 * places are at OM2RT_STAGE_HELD. Calling it again is a reset. External objects and opaque
 * solvers allocate here. */
om2rt_status om2rt_instance_start(om2rt_instance *sim, const om2rt_write *values, size_t count);

/* Goes on by some steps of the grid; `watch` may be NULL. After OM2RT_TERMINATED or OM2RT_FAILED
 * the values can still be read, but only `start` and `restore` make the instance move again. The
 * exception is a failure right at a written value, which another write can mend. */
om2rt_status om2rt_instance_step(om2rt_instance *sim);
om2rt_status om2rt_instance_advance(om2rt_instance *sim, int64_t steps, om2rt_watch *watch);
/* Takes an instance that has just started to the end, where terminal() is true. */
om2rt_status om2rt_instance_run(om2rt_instance *sim, om2rt_run *run, om2rt_watch *watch);

/* Makes the values of a stage current in the context, as reading one of them does. */
om2rt_status om2rt_instance_compute(om2rt_instance *sim, om2rt_stage stage);
/* A string that is read lasts until the next call. A failed read does not end the run. */
om2rt_status om2rt_instance_read(om2rt_instance *sim, const om2rt_place *place, om2rt_value *value);
/* Writes inputs, states and tunable parameters at one instant, and handles the events that they
 * cause. After OM2RT_FAILED the instance is as it was. */
om2rt_status om2rt_instance_write(om2rt_instance *sim, const om2rt_write *values, size_t count);

/* Fills (state_count, state_count) reals, by rows, with how each derivative changes with each state
 * at the current point. It changes no later result. */
om2rt_status om2rt_instance_jacobian(om2rt_instance *sim, double *matrix);

/* A snapshot suits any started instance of the same module and settings. It is not a stored
 * format. `restore` refuses one that does not suit, and then changes nothing. */
size_t om2rt_instance_snapshot_size(const om2rt_instance *sim);
void om2rt_instance_snapshot(const om2rt_instance *sim, void *snapshot);
om2rt_status om2rt_instance_restore(om2rt_instance *sim, const void *snapshot, size_t size);

double om2rt_instance_time(const om2rt_instance *sim);
/* Whether time has passed since the start. */
int om2rt_instance_has_moved(const om2rt_instance *sim);
/* The continuous states. They last until the next call. */
const double *om2rt_instance_states(const om2rt_instance *sim);
/* The cause of the latest OM2RT_FAILED. */
const char *om2rt_instance_message(const om2rt_instance *sim);
/* What the model said in terminate(), or NULL if it has not called that. */
const char *om2rt_instance_termination(const om2rt_instance *sim);
/* These stay at one address. The caller collects the report's notes. */
const om2rt_statistics *om2rt_instance_statistics(const om2rt_instance *sim);
om2rt_report *om2rt_instance_report(om2rt_instance *sim);
const char *om2rt_instance_context(const om2rt_instance *sim);

#endif
