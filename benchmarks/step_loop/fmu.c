/* Euler's method on an FMI 2 model-exchange FMU, with no call that it can do without. */
#include "loop.h"

#include <fmi2FunctionTypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ITERATIONS 1000

/* clang-format off */
#define FUNCTIONS(X) \
  X(Instantiate) X(FreeInstance) X(SetupExperiment) \
  X(EnterInitializationMode) X(ExitInitializationMode) X(EnterEventMode) \
  X(NewDiscreteStates) X(EnterContinuousTimeMode) X(CompletedIntegratorStep) \
  X(SetTime) X(SetContinuousStates) X(GetContinuousStates) \
  X(GetDerivatives) X(GetEventIndicators)
/* clang-format on */
#define DECLARE(name) fmi2##name##TYPE *name;
#define LOAD(name) f.name = (fmi2##name##TYPE *)symbol(j->library, "fmi2" #name);

typedef struct fmu {
  FUNCTIONS(DECLARE)
  const job *j;
  fmi2Component c;
  double t, next_event;
  double *x, *dx, *x0, *g, *g0;
} fmu;

static void logger(fmi2ComponentEnvironment environment, fmi2String instance, fmi2Status status,
                   fmi2String category, fmi2String message, ...) {
  (void)environment, (void)instance, (void)category;
  if (status < fmi2Discard) return;
  va_list values;
  va_start(values, message);
  vfprintf(stderr, message, values);
  fputc('\n', stderr);
  va_end(values);
}

static inline void check(fmi2Status status) {
  if (status > fmi2Warning) require(0, "an FMI call failed");
}

/* From event mode back to continuous time. */
static void settle(fmu *f) {
  fmi2EventInfo info = {.newDiscreteStatesNeeded = fmi2True};
  for (int i = 0; info.newDiscreteStatesNeeded; i++) {
    require(i < MOST_ITERATIONS, "an event does not settle");
    check(f->NewDiscreteStates(f->c, &info));
    require(!info.terminateSimulation, "the model has terminated");
  }
  f->next_event = info.nextEventTimeDefined ? info.nextEventTime : INFINITY;
  check(f->EnterContinuousTimeMode(f->c));
  check(f->GetContinuousStates(f->c, f->x, f->j->states));
  if (f->j->indicators) check(f->GetEventIndicators(f->c, f->g0, f->j->indicators));
  check(f->GetDerivatives(f->c, f->dx, f->j->states));
}

static inline void set(fmu *f, double t, const double *x) {
  check(f->SetTime(f->c, f->t = t));
  check(f->SetContinuousStates(f->c, x, f->j->states));
}

static inline int has_crossed(fmu *f) {
  if (!f->j->indicators) return 0;
  check(f->GetEventIndicators(f->c, f->g, f->j->indicators));
  for (size_t i = 0; i < f->j->indicators; i++)
    if ((f->g[i] > 0) != (f->g0[i] > 0)) return 1;
  return 0;
}

/* After the time and the states were set: evaluates the model once, and handles what is due. */
static inline void arrive(fmu *f) {
  check(f->GetDerivatives(f->c, f->dx, f->j->states));
  const int crossed = has_crossed(f);
  fmi2Boolean wants_event = fmi2False, wants_end = fmi2False;
  if (f->j->completes) check(f->CompletedIntegratorStep(f->c, fmi2True, &wants_event, &wants_end));
  if (crossed || wants_event || f->t >= f->next_event) {
    check(f->EnterEventMode(f->c));
    settle(f);
  }
}

static int has_crossed_at(fmu *f, double t0, double t) {
  for (size_t i = 0; i < f->j->states; i++) f->x[i] = f->x0[i] + (t - t0) * f->dx[i];
  set(f, t, f->x);
  return has_crossed(f);
}

/* Moves along the Euler step to `t1` or to its first state event, by bisection. */
static void move_to_crossing(fmu *f, double t1) {
  const double t0 = f->t;
  memcpy(f->x0, f->x, f->j->states * sizeof *f->x);
  if (!has_crossed_at(f, t0, t1)) return;
  double before = t0;
  for (int i = 0; i < 40; i++) {
    const double middle = (before + t1) / 2;
    *(has_crossed_at(f, t0, middle) ? &t1 : &before) = middle;
  }
  has_crossed_at(f, t0, t1);
}

/* Time events split the step. State events take effect at its end, unless they are located. */
static inline void euler_step(fmu *f, double end) {
  for (int parts = 0; f->t < end; parts++) {
    if (parts == MOST_ITERATIONS) require(0, "too many events in one step");
    const double t1 = f->next_event < end ? f->next_event : end, h = t1 - f->t;
    if (f->j->locates) {
      move_to_crossing(f, t1);
    } else {
      for (size_t i = 0; i < f->j->states; i++) f->x[i] += h * f->dx[i];
      set(f, t1, f->x);
    }
    arrive(f);
  }
}

double run_fmu(const job *j) {
  static const fmi2CallbackFunctions callbacks = {logger, calloc, free, NULL, NULL};
  const size_t n = j->states;
  fmu f = {.j = j, .t = j->start};
  FUNCTIONS(LOAD)
  f.x = zeros((3 * n + 2 * j->indicators) * sizeof(double));
  f.dx = f.x + n;
  f.x0 = f.dx + n;
  f.g = f.x0 + n;
  f.g0 = f.g + j->indicators;

  f.c = f.Instantiate("m", fmi2ModelExchange, j->guid, j->resources, &callbacks, 0, 0);
  require(f.c != NULL, "the FMU cannot be instantiated");
  check(f.SetupExperiment(f.c, fmi2False, 0, j->start, fmi2False, 0));
  check(f.EnterInitializationMode(f.c));
  check(f.ExitInitializationMode(f.c));
  settle(&f);

  const double *traced = j->path ? f.dx : f.x;
  if (j->trace) memcpy(j->trace, traced, n * sizeof *traced);
  const double started = now();
  for (size_t i = 1; i <= j->steps; i++) {
    const double t = j->start + (double)i * j->h;
    if (j->path) {
      set(&f, t, j->path + i * n);
      arrive(&f);
    } else {
      euler_step(&f, t);
    }
    if (j->trace) memcpy(j->trace + i * n, traced, n * sizeof *traced);
  }
  const double seconds = now() - started;

  f.FreeInstance(f.c);
  free(f.x);
  return seconds;
}
