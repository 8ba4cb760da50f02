/* What a built model offers to an instance. A model knows no solver.
 *
 * A module exports one symbol, om2rt_module, which returns its constant table. All that changes
 * lives in three blocks that the caller supplies:
 *
 *   context    the model's values. It holds no pointer, so a copy of it is a snapshot.
 *   workspace  scratch memory and external objects. It is not part of a snapshot.
 *   report     the last failure, the warnings and the counters.
 *
 * The continuous states and the time belong to the caller, who passes them to each operation.
 * Built modules are a stored format: fields are only ever appended, and a caller checks
 * `table_size` before it uses one that the first version lacks.
 */
#ifndef OM2RT_MODEL_H
#define OM2RT_MODEL_H

#include <stddef.h>
#include <stdint.h>

#define OM2RT_MODEL_VERSION 1
#define OM2RT_ALIGNMENT 64     /* of the context and the workspace, in bytes */
#define OM2RT_MESSAGE_SIZE 768 /* longer messages are cut */
#define OM2RT_NOTE_COUNT 16    /* notes kept until someone collects them */

typedef double om2rt_real;
typedef int64_t om2rt_integer; /* enumerations too, counted from 1 */
typedef int32_t om2rt_boolean;
/* A string is `string_size` bytes of UTF-8 with a terminating zero. */

typedef enum om2rt_status {
  OM2RT_OK = 0,
  OM2RT_RETRY = 1,      /* no value at this point; a nearer one may have one */
  OM2RT_TERMINATED = 2, /* the model called terminate(): a normal end */
  OM2RT_FAILED = -1     /* the run cannot go on */
} om2rt_status;

typedef struct om2rt_note {
  int32_t is_warning; /* otherwise text that the model printed */
  char text[OM2RT_MESSAGE_SIZE];
} om2rt_note;

typedef struct om2rt_report {
  /* The cause of the latest status other than OM2RT_OK, with the time and the source line. */
  char message[OM2RT_MESSAGE_SIZE];
  /* The model appends. The caller collects and sets both counts to zero. */
  om2rt_note notes[OM2RT_NOTE_COUNT];
  uint32_t note_count;
  uint32_t notes_lost;
  uint64_t event_iterations; /* passes over the discrete equations */
  uint64_t loop_fallbacks;   /* algebraic loops that needed the careful solver */
  /* Set by the caller: the most passes that one event may take, or zero for 100. */
  uint32_t max_event_iterations;
} om2rt_report;

/* Why `event` is called; zero is a state event, a time event or a written value. */
enum { OM2RT_EVENT_TERMINAL = 1 /* the end of a run: terminal() is true */ };

/* The model's private view of the three blocks. It lies at the start of the workspace. */
typedef struct om2rt_work om2rt_work;

/* Which derivatives depend on which states, by column. Columns of one colour share no row. */
typedef struct om2rt_sparsity {
  const uint32_t *column_start; /* (state_count + 1) */
  const uint32_t *rows;
  const uint32_t *colour; /* (state_count), from 0 */
  uint32_t colour_count;
} om2rt_sparsity;

/* Tables that a config adds, for the blocks of OM2RT.Tables. `data` counts from 2 among those with
 * so many inputs. `way` has the method, the extrapolation of each input, and the order of the
 * derivative by each input. With a first order of -1, `value` gets the value and both slopes.
 * It returns zero if there is no such table. */
typedef struct om2rt_lender {
  int (*look_up)(const struct om2rt_lender *self, int inputs, int data, const int *way, double u1,
                 double u2, double *value);
} om2rt_lender;

/* What an instance asks of a model that keeps its state outside the context, as an FMU does. */
typedef struct om2rt_foreign {
  uint32_t table_size; /* sizeof(om2rt_foreign); fields are only ever appended */
  /* Tells the instance's step and tolerance, between `attach` and `initialize`. */
  void (*configure)(om2rt_work *w, double step, double tolerance);
  /* NULL unless the model has a solver of its own, and so no states. Takes it to `*t` with the
   * inputs held, or to an event before that, and then lowers `*t`. */
  om2rt_status (*step)(om2rt_work *w, double *t);
  /* `save` fills as many bytes as the latest `state_size` returned. If the state cannot be saved,
   * it is `restore` that fails. */
  size_t (*state_size)(om2rt_work *w);
  void (*save)(om2rt_work *w, void *state);
  om2rt_status (*restore)(om2rt_work *w, const void *state, size_t size);
  /* Exchanges the states of two initialised instances. */
  void (*exchange)(om2rt_work *w, om2rt_work *other);
} om2rt_foreign;

typedef struct om2rt_model {
  uint32_t version;    /* OM2RT_MODEL_VERSION */
  uint32_t table_size; /* sizeof(om2rt_model) when the module was built */
  const char *name;
  const char *fingerprint; /* the same as in the description; equal ones mean equal contexts */

  size_t context_size;
  size_t workspace_size; /* the least that `attach` accepts */
  int32_t uses_arena;    /* if set, workspace beyond that holds run-time arrays and strings */
  size_t string_size;
  size_t state_count;
  size_t indicator_count;
  size_t nominal_offset; /* in the context: (state_count) positive reals, set by `initialize` */
  const char *const *state_names;
  om2rt_sparsity sparsity;

  /* Binds the three blocks and fills the context with the model's defaults. */
  om2rt_work *(*attach)(void *workspace, size_t workspace_size, void *context,
                        om2rt_report *report);
  /* Destroys the external objects. The blocks may then be freed or attached again. */
  void (*detach)(om2rt_work *w);

  /* Solves the initial equations for the parameters, start values and inputs in the context,
   * and handles the events that are due at the start. Call it once after `attach`. */
  om2rt_status (*initialize)(om2rt_work *w, double t, double *x);
  /* Updates all that is bound to parameters after some were written. Call `event` next. */
  om2rt_status (*retune)(om2rt_work *w);

  /* Between events. These may update the starting guesses of algebraic loops and nothing else
   * that lasts. They return OM2RT_OK, with finite derivatives, or OM2RT_RETRY.
   *
   * An indicator is positive or zero after `initialize` and `event`. It turns negative when an
   * event is due, or when an assertion no longer holds: `event` then reports it. Most are
   * distances, but some only jump between 1 and -1. */
  om2rt_status (*derivatives)(om2rt_work *w, double t, const double *x, double *dx);
  om2rt_status (*indicators)(om2rt_work *w, double t, const double *x, double *g);
  /* Both at once, for little more than the price of the derivatives. */
  om2rt_status (*monitor)(om2rt_work *w, double t, const double *x, double *dx, double *g);

  /* Store the outputs, or all variables, at their offsets in the context. Neither changes a
   * later result. The stored values last until the next operation that is not one of these. */
  om2rt_status (*outputs)(om2rt_work *w, double t, const double *x);
  om2rt_status (*variables)(om2rt_work *w, double t, const double *x);

  /* Tells the model that the trajectory has reached this point for good, so that it can extend
   * its delay histories and check its choice of states. It sets `*event_due` if `event` must
   * be called here. A negative n asks for it only to remove a relative drift from constraints of
   * about 2^n, which a caller may leave while that is within its tolerance. NULL if the model has
   * no such needs. */
  om2rt_status (*accept)(om2rt_work *w, double t, const double *x, int *event_due);
  /* Iterates the discrete equations until they settle, with the time events due at or before
   * `t`. It may change `x`. It is harmless when nothing is due, and is also how a written input,
   * state or parameter takes effect. */
  om2rt_status (*event)(om2rt_work *w, double t, double *x, unsigned reason);
  /* The next time event after the latest `initialize` or `event`, or infinity. Events that
   * differ only by rounding count as one, at the latest of their times. */
  double (*next_event)(const om2rt_work *w);
  /* The longest step that the model can bear, such as its shortest delay, or infinity. It is
   * advice for variable-step solvers, and holds until the next event. */
  double (*longest_step)(const om2rt_work *w);
  /* Whether the discrete equations, or what depends on them, can see real inputs jump. If zero,
   * writing a real input needs no call of `event`. */
  int32_t inputs_need_event;

  /* The first version ends here. */

  /* If set, it is called in place of `attach`, with the table that the caller was given. It is for
   * tables that are made at run time, which share their code and must find their own data. */
  om2rt_work *(*attach_as)(const struct om2rt_model *self, void *workspace, size_t workspace_size,
                           void *context, om2rt_report *report);
  /* Follows `attach`. The lender must outlive the model's use. It may be NULL. */
  void (*borrow_tables)(om2rt_work *w, const om2rt_lender *lender);
  const om2rt_foreign *foreign; /* NULL for a model that om2rt has translated */
  /* Has " avx2=1 " and the like for each instruction set that the code may use. It may be NULL. */
  const char *instructions;
} om2rt_model;

const om2rt_model *om2rt_module(void);

#endif
