/* A model with a config's formulas around it, as a model of its own. om2rt/_extension compiles
 * them.
 *
 * Its context is that of the inner model, and then registers. Its states and its indicators follow
 * those of the inner model, so one solver integrates both and one search locates their events.
 */
#ifndef OM2RT_EXTENSION_H
#define OM2RT_EXTENSION_H

#include <stdbool.h>

#include "../support/lookup.h"
#include "om2rt/model.h"

/* r is the context, taken as reals. A truth is 0 or 1. There is no jump, so the work is bounded.
 * om2rt/_extension/graph.py has the same list. */
typedef enum om2rt_operation {
  OP_END,
  /* r[to] is computed from r[a], r[b] and r[c]. */
  OP_COPY,
  OP_NEGATE,
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_POWER,
  OP_MIN,
  OP_MAX,
  OP_ATAN2,
  OP_LESS,
  OP_AT_MOST,
  OP_EQUAL,
  OP_AND,
  OP_OR,
  OP_NOT,
  OP_SELECT,
  OP_LOOK_UP,   /* r[c] is 1024 * table + 64 * method + 8 * extrapolation + that of u2 */
  OP_TREAD_LOW, /* the ends of the step around r[a], with r[b] as above */
  OP_TREAD_HIGH,
  OP_TIMER, /* whether the time has reached r[a]; if not, that is a time event */
  OP_TIME,
  /* r[to] is computed from r[a] and the number b, or is read from the place b. */
  OP_FUNCTION,
  OP_STATE,
  OP_GET_REAL,
  OP_GET_INTEGER,
  OP_GET_BOOLEAN,
  /* r[a] goes to the place b. With c, that is a parameter which an action sets. */
  OP_PUT_REAL,
  OP_PUT_INTEGER,
  OP_PUT_BOOLEAN,
  OP_PUT_STATE,
  OP_PUT_RATE,
  /* Indicator `to` is negative if r[c] holds, and r[b] is no longer whether r[a] is above zero, or
   * at least zero. */
  OP_GUARD_ABOVE,
  OP_GUARD_AT_LEAST,
  /* With the text b: fail unless r[a] is finite; or if r[a] holds, say it, or end the run. */
  OP_CHECK,
  OP_SAY,
  OP_STOP,
  OP_FIRED, /* if r[a] holds, the event needs another pass */
  /* The inner model's operations of these names. */
  OP_OUTPUTS,
  OP_VARIABLES
} om2rt_operation;

typedef struct om2rt_instruction {
  uint32_t operation_and_to; /* the operation is the lowest byte */
  uint32_t a, b, c;
} om2rt_instruction;

/* Between events a program leaves out what only changes at events: its registers still hold. */
typedef enum om2rt_program {
  PROGRAM_EARLY, /* what the inner model is given before its first initialisation */
  PROGRAM_START, /* start values */
  PROGRAM_BIND,  /* parameters that are formulas */
  PROGRAM_LIVE,  /* at an event: relations, all that follows from them, and the inputs */
  PROGRAM_ACT,
  PROGRAM_JUDGE, /* requirements, once an event has settled */
  PROGRAM_DRIVE, /* the inner model's inputs; all that follow include those that they need */
  PROGRAM_RATES,
  PROGRAM_GUARDS,
  PROGRAM_MONITOR,
  PROGRAM_OUTPUTS,
  PROGRAM_VARIABLES,
  PROGRAM_COUNT
} om2rt_program;

/* The first two registers after the inner model's context. */
typedef struct om2rt_extension_head {
  double next_event;
  uint64_t tuning; /* a hash of the parameters that actions have set */
} om2rt_extension_head;

/* Constant once it is complete, and shared by all its instances. */
typedef struct om2rt_extension {
  om2rt_model table;
  om2rt_lender lender;
  const om2rt_model *inner_table;
  om2rt_model inner; /* a copy, in which the fields that an older module lacks are zero */
  size_t head;       /* in the context */
  const om2rt_instruction *programs[PROGRAM_COUNT];
  const char *const *texts;
  /* What goes over the defaults: an offset and a size, as two uint32_t, and then so many bytes. */
  const char *presets;
  size_t presets_size;
  om2rt_lookup **tables; /* those with one input come first */
  size_t table_counts[2];
} om2rt_extension;

/* Fills in the rest of `table`, whose names, sizes, sparsity and `inputs_need_event` the caller has
 * set. */
void om2rt_extension_complete(om2rt_extension *e, const om2rt_model *inner);

/* The inner model of formulas that stand alone. */
extern const om2rt_model om2rt_empty_model;

/* The rest is for this folder. */

typedef struct extension_work {
  const om2rt_extension *e;
  om2rt_work *inner;
  char *context;
  om2rt_extension_head *head;
  om2rt_report *report;
  void *inner_workspace;
  size_t inner_workspace_size;
  char *spares[2]; /* each has room for the inner model's context */
  char *mirror;    /* if set, it too gets what is put into the inner model's context */
  uint64_t tuning; /* that of the head, when the inner model's external objects were made */
  bool changed;    /* a program has given the inner model another value */
  bool fired;
  double step, tolerance; /* the instance's, if the inner model asks for them */
  double now;             /* of the latest program, for the messages of `retune` */
  const char *ending;
  char inner_ending[OM2RT_MESSAGE_SIZE];
} extension_work;

/* Where a program runs. What it has no use for may be NULL. */
typedef struct extension_point {
  double t;
  const double *x;
  double *new_x, *dx, *g;
} extension_point;

/* Returns OM2RT_OK or OM2RT_RETRY. */
om2rt_status om2rt_extension_run(extension_work *w, om2rt_program program, extension_point at);
void om2rt_extension_note(om2rt_report *report, bool is_warning, double t, const char *text);

#endif
