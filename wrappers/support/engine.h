/* The engine: the operations of om2rt_model, made from the routines that the translator emits. */
#ifndef OM2RT_SUPPORT_ENGINE_H
#define OM2RT_SUPPORT_ENGINE_H

#include "support/loops.h"

#define OM2RT_TRY(call)                                                                            \
  do {                                                                                             \
    if (OM2RT_RARELY((call) != OM2RT_OK)) return OM2RT_RETRY;                                      \
  } while (0)

#define OM2RT_ROUNDED(size) (((size_t)(size) + 63) / 64 * 64)
#define OM2RT_WORKSPACE_SIZE(context, indicators, objects, spills, loop)                           \
  (OM2RT_ROUNDED(sizeof(om2rt_work)) + OM2RT_ROUNDED((context) + 8 * (indicators)) +               \
   OM2RT_ROUNDED(8 * (2 * (objects) + (spills) + OM2RT_LOOP_SCRATCH((size_t)(loop)))))

/* A table whose last element is only there because C has no empty arrays. */
#define OM2RT_LIST(table) {table, sizeof table / sizeof *table - 1}
#define OM2RT_LIST_OF(type)                                                                        \
  struct {                                                                                         \
    const type *items;                                                                             \
    size_t count;                                                                                  \
  }

typedef om2rt_status om2rt_routine(om2rt_work *w, double t, const double *x);

/* Offsets are in bytes from the start of the context. */
typedef struct om2rt_real_default {
  size_t offset;
  om2rt_real value;
} om2rt_real_default;

typedef struct om2rt_integer_default {
  size_t offset;
  om2rt_integer value;
} om2rt_integer_default, om2rt_boolean_default;

typedef struct om2rt_string_default {
  size_t offset;
  om2rt_string value;
} om2rt_string_default;

/* Some variables, and their values before the present pass. */
typedef struct om2rt_span_pair {
  size_t now, before, size;
} om2rt_span_pair;
typedef OM2RT_LIST_OF(om2rt_span_pair) om2rt_span_pairs;

/* A variable that the derivatives are computed from. */
typedef struct om2rt_suspect {
  int site;
  size_t offset;
} om2rt_suspect;

/* A discrete variable, for the message of an event that does not end. */
typedef struct om2rt_named_span {
  om2rt_span_pair span;
  const char *name;
} om2rt_named_span;

typedef struct om2rt_clock {
  int on_event;
  om2rt_routine *interval;
} om2rt_clock;

/* It ticks at `shift + i * factor` ticks of its base. Both are fractions. */
typedef struct om2rt_sub_clock {
  size_t base;
  int64_t shift[2], factor[2];
  om2rt_routine *tick;
} om2rt_sub_clock;

typedef struct om2rt_state_set {
  size_t state_count, candidate_count;
  size_t matrix; /* among the integers: by state and candidate, whether the one is the other */
  const uint32_t *states;
} om2rt_state_set;

typedef struct om2rt_equations {
  size_t context_size, string_size, state_count;
  size_t indicator_count, slack_count; /* the first `slack_count` indicators have a slack */
  size_t sample_count, timer_count, object_count, spill_count, scratch_count;
  int has_homotopy;
  struct {
    size_t initial, terminal, iterate, lambda, longest_step, next_event, real, slack, timer,
        selection, drift, state_nominal, sample, sample_start, sample_interval, sample_next,
        clock_fired, clock_interval, clock_state, tick_count, tick_interval, tick_last, integer,
        integer_pre, random_state;
  } at;

  const om2rt_site *sites;
  const char *const *state_names;
  OM2RT_LIST_OF(om2rt_real_default) real_defaults;
  OM2RT_LIST_OF(om2rt_integer_default) integer_defaults, boolean_defaults;
  OM2RT_LIST_OF(om2rt_string_default) string_defaults;
  om2rt_span_pairs all;      /* every variable */
  om2rt_span_pairs left;     /* continuous ones, whose pre() is the limit from the left */
  om2rt_span_pairs compared; /* the event iteration goes on while these change */
  om2rt_span_pairs copied;   /* the rest of those whose pre() is read */
  OM2RT_LIST_OF(om2rt_suspect) suspects;
  OM2RT_LIST_OF(om2rt_named_span) discrete;
  OM2RT_LIST_OF(om2rt_clock) clocks;
  OM2RT_LIST_OF(om2rt_sub_clock) sub_clocks;
  OM2RT_LIST_OF(om2rt_state_set) state_sets;

  /* Any routine may be NULL. These run at the start, in this order. */
  om2rt_routine *bind;            /* bound parameters and attributes */
  om2rt_routine *seed;            /* gives variables their start values */
  om2rt_routine *first_histories; /* the profiles of spatialDistribution */
  om2rt_routine *simplified;      /* the initial equations with lambda at 0 */
  om2rt_routine *initial;
  om2rt_routine *consistent; /* checks the initial equations that were too many */
  om2rt_routine *first_guesses, *first_relations, *first_survey;
  /* After a parameter has changed, with `bind` first. */
  om2rt_routine *rebind;  /* the initial equations that have only parameters */
  om2rt_routine *wake;    /* makes the time tables look for their next event again */
  om2rt_routine *prepare; /* all that depends only on parameters */
  /* At an event, in this order. */
  om2rt_routine *before; /* left limits, and relations without hysteresis */
  om2rt_routine *pass;   /* the discrete equations, once */
  om2rt_routine *settle; /* all that holds until the next event */
  om2rt_routine *pass_jumps;
  om2rt_routine *plan; /* the times of timers, and the longest step */
  om2rt_routine *assertions;
  /* At each accepted point. */
  om2rt_routine *record; /* extends the histories */
  om2rt_routine *survey; /* the candidates and constraints of the state sets, and the drift */
  om2rt_routine *follow; /* loops and external calls that nothing else runs */
  /* For a reader. */
  om2rt_routine *outputs, *variables;

  om2rt_status (*indicators)(om2rt_work *w, double t, const double *x, double *g);
  void (*destroy)(om2rt_work *w, size_t index, void *object);
} om2rt_equations;

om2rt_work *om2rt_engine_attach(const om2rt_equations *equations, void *workspace, size_t size,
                                void *context, om2rt_report *report);
void om2rt_engine_detach(om2rt_work *w);
void om2rt_engine_borrow_tables(om2rt_work *w, const om2rt_lender *lender);
om2rt_status om2rt_engine_initialize(om2rt_work *w, double t, double *x);
om2rt_status om2rt_engine_retune(om2rt_work *w);
om2rt_status om2rt_engine_outputs(om2rt_work *w, double t, const double *x);
om2rt_status om2rt_engine_variables(om2rt_work *w, double t, const double *x);
om2rt_status om2rt_engine_accept(om2rt_work *w, double t, const double *x, int *event_due);
om2rt_status om2rt_engine_event(om2rt_work *w, double t, double *x, unsigned reason);
double om2rt_engine_next_event(const om2rt_work *w);
double om2rt_engine_longest_step(const om2rt_work *w);

/* Says where a derivative that is not finite comes from. */
OM2RT_COLD om2rt_status om2rt_explain(om2rt_work *w, double t, const double *x, const double *dx);

#endif
