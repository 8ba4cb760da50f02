/* The inside of an FMU's instance. Functions that return a bool give false after a failure, whose
 * message is then in the report. */
#ifndef OM2RT_FMU_IMPL_H
#define OM2RT_FMU_IMPL_H

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fmu.h"
#include "library.h"

enum { FMU_KEPT_STATES = 1024 }; /* of an FMU that cannot serialise them */

/* How far the FMU has come. It is part of a snapshot. */
typedef struct fmu_progress {
  double start, time, next_event;
  int64_t steps;      /* of constant size */
  bool event_pending; /* it has asked for event mode */
  bool ending;        /* it has asked to end the run */
} fmu_progress;

/* The callbacks of FMI 2, which must last as long as the instance. */
typedef struct fmi2_callbacks {
  void (*log)(void *, const char *, fmi_status, const char *, const char *, ...);
  void *(*allocate)(size_t, size_t);
  void (*free)(void *);
  fmi_any *step_finished;
  void *environment;
} fmi2_callbacks;

struct fmu {
  const fmu_table *table;
  uint32_t version, flags;
  size_t state_count, indicator_count;
  char *context; /* these two are those of the current request */
  om2rt_report *report;

  fmi_library library;
  fmi2_callbacks callbacks;
  char *resources; /* some FMUs keep the pointer */
  void *instance;
  void *omc_thread; /* what omc's runtime keeps for the instance */
  bool initialised;
  fmi_status worst; /* after FMI_ERROR only a restore is legal, and after FMI_FATAL nothing */
  char said[OM2RT_MESSAGE_SIZE];     /* its complaints during the current request */
  char failure[OM2RT_MESSAGE_SIZE];  /* the message for `worst` */
  char farewell[OM2RT_MESSAGE_SIZE]; /* why it ends the run, if that is known */
  bool told_overflow;

  fmu_progress now;
  char *passed;       /* the inputs and tunable parameters that it has, laid out as the context */
  signed char *sides; /* of zero, for each indicator at the latest event */
  double *x;          /* the states that it has */
  bool is_placed;     /* it has `now.time` and `x` */
  bool is_stale; /* omc's has computed derivatives, and wrongly takes all else to be up to date */
  double *z;     /* scratch for indicators */
  void *scratch; /* for the values of the largest run, as the FMU has them */

  size_t state_capacity; /* the size of a snapshot, which only grows */
  uint64_t identity, kept_count;
  void **kept; /* (FMU_KEPT_STATES), a ring */
};

/* calls.c: the functions of FMI, the same for both versions. */
bool fmu_fail(fmu *f, const char *format, ...) __attribute__((format(printf, 2, 3), cold));
void fmu_note(fmu *f, bool is_warning, const char *text);
void fmu_log(void *environment, fmi_status status, const char *category, const char *text);
bool fmu_take_trouble(fmu *f, fmi_function function, fmi_status status) __attribute__((cold));
bool fmu_lacks(fmu *f, fmi_function function) __attribute__((cold));
bool fmu_instantiate(fmu *f);
bool fmu_enter_initialisation(fmu *f, double tolerance);
/* Iterates in event mode until the discrete states have settled. */
bool fmu_update_discrete(fmu *f, bool *nominals_changed);
bool fmu_complete_step(fmu *f);
/* Sets `*reached` only if the FMU stops before the end of the step. */
bool fmu_do_step(fmu *f, double step, double *reached);

static inline bool fmu_check(fmu *f, fmi_function function, fmi_status status) {
  return status <= FMI_WARNING || fmu_take_trouble(f, function, status);
}

static inline bool fmu_has(fmu *f, fmi_function function) {
  return f->library.functions[function] || fmu_lacks(f, function);
}

/* A function with these types of parameters. */
#define FMI_AS(f, function, types) ((fmi_status(*) types)(f)->library.functions[function])
/* Calls one, with the instance first, and tells whether that went well. */
#define FMI_CALL(f, function, types, ...)                                                          \
  (fmu_has(f, function) &&                                                                         \
   fmu_check(f, function, FMI_AS(f, function, types)((f)->instance, __VA_ARGS__)))

static inline bool fmu_command(fmu *f, fmi_function function) {
  return fmu_has(f, function) && fmu_check(f, function, FMI_AS(f, function, (void *))(f->instance));
}

/* values.c */
size_t fmu_scratch_size(const fmu_table *table);
bool fmu_fetch(fmu *f, fmu_group group);
/* Sets those variables of a group that are not FMU_UNSET. */
bool fmu_pass_given(fmu *f, fmu_group group);
/* Sets the inputs or tunable parameters that the FMU does not have yet. */
bool fmu_pass_changes(fmu *f, fmu_group group);
/* Refuses values that the FMU's types cannot hold, before any is set. */
bool fmu_check_values(fmu *f, fmu_group group);
bool fmu_is_any_given(const fmu *f, fmu_group group);

static inline bool fmu_has_changed(const fmu *f, fmu_group group) {
  const uint32_t *offset = f->table->head.offset + group;
  return offset[1] > offset[0] &&
         memcmp(f->context + offset[0], f->passed + offset[0], offset[1] - offset[0]);
}

/* exchange.c and cosimulation.c. `begin` follows the end of initialisation mode. */
bool fmu_begin_exchange(fmu *f, double *x);
bool fmu_move(fmu *f, double t, const double *x);
bool fmu_move_for_reading(fmu *f, double t, const double *x);
bool fmu_evaluate(fmu *f, const fmu_request *request, const fmu_blocks *blocks);
bool fmu_accept(fmu *f, double t, const double *x);
bool fmu_exchange_event(fmu *f, double t, double *x, bool tuned);
bool fmu_begin_cosimulation(fmu *f);
bool fmu_cosimulation_event(fmu *f, bool is_due, bool tuned);
bool fmu_step(fmu *f, double step, double *t);

/* openmodelica.c. These do nothing for the FMUs of other tools. */
void fmu_take_turn(fmu *f);
void fmu_end_turn(const fmu *f);
void fmu_listen_to_omc(const fmu *f); /* before it is instantiated */
void fmu_adopt_omc_key(fmu *f);       /* after that */

/* state.c */
size_t fmu_measure(fmu *f);
void fmu_save(fmu *f, char *state, size_t size);
bool fmu_restore(fmu *f, const char *state, size_t size);
void fmu_free_states(fmu *f);

#endif
