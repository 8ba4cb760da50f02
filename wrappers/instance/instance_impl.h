/* The inside of an instance, shared by the files of this folder. */
#ifndef OM2RT_INSTANCE_IMPL_H
#define OM2RT_INSTANCE_IMPL_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "om2rt/instance.h"

#ifdef __GNUC__
#define OM2RT_SIM_PRINTF __attribute__((format(printf, 2, 3), cold))
#define OM2RT_SIM_COLD __attribute__((cold))
#define OM2RT_SIM_INLINE inline __attribute__((always_inline))
#define OM2RT_SIM_APART __attribute__((noinline))
#define OM2RT_SIM_RARELY(condition) __builtin_expect(!!(condition), 0)
#else
#define OM2RT_SIM_PRINTF
#define OM2RT_SIM_COLD
#define OM2RT_SIM_INLINE inline
#define OM2RT_SIM_APART
#define OM2RT_SIM_RARELY(condition) (condition)
#endif

#define OM2RT_TEXT_SIZE (OM2RT_MESSAGE_SIZE + 512)
#define OM2RT_HASH_SEED UINT64_C(0xcbf29ce484222325)

typedef enum om2rt_sim_phase {
  OM2RT_UNSTARTED,
  OM2RT_RUNNING,
  OM2RT_ENDED, /* by terminate() */
  OM2RT_BROKEN
} om2rt_sim_phase;

/* Events counted since some time, to notice when they come without end. */
typedef struct om2rt_sim_burst {
  uint64_t count;
  double since;
} om2rt_sim_burst;

/* How far the run has come. It holds no pointer. */
typedef struct om2rt_sim_progress {
  int64_t index; /* of the latest grid point */
  double time;   /* as reported */
  double t;      /* as the model sees it: later by a rounding error if an event was */
  double next_event;
  double next_row;    /* of any input table */
  double rows_passed; /* the tables' rows up to this time are behind */
  om2rt_sim_phase phase;
  bool evaluated;   /* dx and g belong to the current point */
  bool restart_due; /* the solver's history does not lead here; never while `evaluated` */
  bool written;     /* a value was written at this point; never while `evaluated` */
  bool told_newton_cut;
  uint32_t events_in_step;
  uint32_t harmful_events; /* time events in a row that have changed the motion */
  om2rt_sim_burst state_events, time_events;
  uint64_t tuning; /* a hash of the parameters written; equal ones mean equal external objects */
  om2rt_statistics statistics;
} om2rt_sim_progress;

struct om2rt_instance {
  om2rt_settings settings;
  om2rt_model model; /* copies, which save the hot path a load */
  om2rt_solver solver;
  om2rt_work *work; /* NULL unless the model is attached */
  om2rt_sim_progress now;
  om2rt_stage stored; /* what the context holds for the current point */
  /* A fixed step that ends before this time meets nothing that is scheduled. Whatever could make
   * that untrue, or ends the run, sets it to minus infinity. */
  double calm_until;
  bool by_euler; /* also set if there is no state to integrate */

  /* The current point and the next. A fixed step swaps the two. */
  double *x, *dx, *g;
  double *x1, *dx1, *g1;
  double *x0;                 /* where the latest variable step began */
  double *x_noted, *dx_noted; /* scratch, from before a time event */
  double *x_probe, *g_probe;  /* scratch, for points inside a step */

  om2rt_problem problem;
  om2rt_span span;
  void *solver_memory;
  size_t solver_size;
  bool solver_created;

  char *context;
  void *workspace;
  size_t workspace_size;
  char *context_before; /* these two undo a failed write */
  double *x_before;
  size_t *cursors; /* (table_count): each table's first row that is not yet behind */

  om2rt_watch *watch; /* these two are NULL outside the calls that take them */
  om2rt_run *run;
  const double *output_times; /* or NULL, for a row at each interval */
  int64_t output_index;
  double next_output; /* infinity outside a run */

  /* While `holds`, the instance pauses in front of an event at or after `hold_from`. */
  bool holds, is_held;
  double hold_from;

  char message[OM2RT_TEXT_SIZE];
  char ending[OM2RT_TEXT_SIZE]; /* why the phase is OM2RT_ENDED or OM2RT_BROKEN */
  om2rt_report report;
};

/* Fills x with the states at a time inside the latest step. */
typedef void om2rt_sim_path(om2rt_instance *sim, double t, double *x);

/* failures.c. `refuse` only sets the message; `fail` also ends the run. */
om2rt_status om2rt_sim_refuse(om2rt_instance *sim, const char *format, ...) OM2RT_SIM_PRINTF;
om2rt_status om2rt_sim_fail(om2rt_instance *sim, const char *format, ...) OM2RT_SIM_PRINTF;
void om2rt_sim_warn(om2rt_instance *sim, const char *format, ...) OM2RT_SIM_PRINTF;
om2rt_status om2rt_sim_refuse_stopped(om2rt_instance *sim) OM2RT_SIM_COLD;
om2rt_status om2rt_sim_take_status(om2rt_instance *sim, om2rt_status from_model);

/* instance.c */
uint64_t om2rt_sim_hash(uint64_t hash, const void *bytes, size_t size);

/* values.c */
void om2rt_sim_store(om2rt_instance *sim, const om2rt_write *write);
om2rt_status om2rt_sim_compute(om2rt_instance *sim, om2rt_stage stage, double t, const double *x);
om2rt_status om2rt_sim_adopt_context(om2rt_instance *sim, const void *context, bool retune);

/* tables.c */
void om2rt_sim_seek_rows(om2rt_instance *sim, double passed);
bool om2rt_sim_rows_jump(const om2rt_instance *sim, double horizon, double *latest);
void om2rt_sim_apply_tables(om2rt_instance *sim, double t);

/* locate.c */
double om2rt_sim_locate(om2rt_instance *sim, om2rt_sim_path *path, double end);

/* harmless.c */
bool om2rt_sim_note_motion(om2rt_instance *sim);
bool om2rt_sim_has_same_motion(om2rt_instance *sim);

/* events.c */
om2rt_status om2rt_sim_arrive(om2rt_instance *sim, double target, bool crossed);
om2rt_status om2rt_sim_settle(om2rt_instance *sim, double target, bool due);
om2rt_status om2rt_sim_rows_inside(om2rt_instance *sim, om2rt_sim_path *path, double end);

static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }

static inline bool has_fixed_step(const om2rt_instance *sim) {
  return sim->solver.flags & OM2RT_SOLVER_FIXED_STEP;
}

static inline bool steps_itself(const om2rt_instance *sim) {
  return sim->model.foreign && sim->model.foreign->step;
}

static inline void enter_phase(om2rt_instance *sim, om2rt_sim_phase phase) {
  sim->now.phase = phase;
  sim->calm_until = -INFINITY;
}

static inline void mark_written(om2rt_instance *sim) {
  sim->now.evaluated = false;
  sim->now.restart_due = sim->now.written = true;
  sim->stored = OM2RT_STAGE_STATE;
}

/* Times that differ by no more than this differ only by rounding. */
static inline double slack_at(const om2rt_instance *sim, double t) {
  return 8 * DBL_EPSILON * greater(fabs(t), fabs(sim->settings.start));
}

/* The next time that no step may pass. */
static inline double next_cut(const om2rt_instance *sim) {
  return lesser(sim->now.next_event, sim->now.next_row);
}

/* Precedes each call of the model at a new time. */
static inline void drive_inputs(om2rt_instance *sim, double t) {
  if (OM2RT_SIM_RARELY(sim->settings.table_count)) om2rt_sim_apply_tables(sim, t);
}

static inline om2rt_status indicators_at(om2rt_instance *sim, double t, const double *x,
                                         double *g) {
  if (!sim->model.indicator_count) return OM2RT_OK;
  drive_inputs(sim, t);
  return sim->model.indicators(sim->work, t, x, g);
}

static inline bool any_crossed(const om2rt_instance *sim, const double *g) {
  for (size_t i = 0; i < sim->model.indicator_count; i++)
    if (OM2RT_SIM_RARELY(g[i] < 0)) return true;
  return false;
}

static inline void swap(double **a, double **b) {
  double *first = *a;
  *a = *b;
  *b = first;
}

static inline void copy_states(const om2rt_instance *sim, double *to, const double *from) {
  memcpy(to, from, sim->model.state_count * sizeof *to);
}

#endif
