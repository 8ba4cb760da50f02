/* An FMU for tests, in FMI 2 or 3: a bouncing ball, a lag, a counter, and an echo for each type.
 * It refuses every call that the standard forbids in its mode, and can be told to misbehave. */
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if VERSION == 2
#include "fmi2Functions.h"
#define FMI(name) fmi2##name
#else
#include "fmi3Functions.h"
#define FMI(name) fmi3##name
#endif
typedef FMI(Status) status;

/* Value references. The echoes of FMI 3's further types follow ECHOES, each input first. */
enum { TIME, H, DER_H, V, DER_V, Z, DER_Z, G, E, GAIN, TWICE, U, HELD, Y, TROUBLE_AT, FINISH };
enum { RESOURCE = FINISH + 1, PROCESS, SPREAD, COUNT, ECHO, TICKS, BOUNCES, TROUBLE, GEAR, MODE };
enum { ON = MODE + 1, LIT, LABEL, SAID, N, W, Q, DER_Q, ECHOES = 40, END = 80, MOST = 5 };
enum { NONE, ERROR, CRASH, EXIT, WARN, HANG, DISCARD };
enum { NEW = 1, CONFIGURING = 2, STARTING = 4, EVENT = 8, FLOWING = 16, STEPPING = 32, OVER = 64 };

typedef struct state {
  int mode;
  double r[END], w[MOST], q[MOST], event_time, shortest, longest;
  uint64_t bits[END];
  char label[100];
  size_t blob_size;
  unsigned char blob[50];
  bool has_warned;
} state;

typedef struct probe {
  state s;
  bool cosimulates, has_event_mode, returns_early;
  void *environment;
#if VERSION == 2
  fmi2CallbackLogger log;
#else
  fmi3LogMessageCallback log;
#endif
} probe;

#ifdef ONLY_ONCE
static probe only;
#endif

static status say(probe *p, status kind, const char *text) {
#if VERSION == 2
  p->log(p->environment, "probe", kind, "all", "%s", text);
#else
  p->log(p->environment, kind, "all", text);
#endif
  return kind;
}

#define BEGIN(modes)                                                                               \
  probe *p = instance;                                                                             \
  state *s = &p->s;                                                                                \
  if (!(s->mode & (modes))) return say(p, FMI(Error), "This call is illegal in this mode")
#define RUNNING (EVENT | FLOWING | STEPPING)

static probe *create(const char *folder, bool cosimulates) {
  char path[4096];
#ifdef ONLY_ONCE
  probe *p = &only;
#else
  probe *p = malloc(sizeof *p);
#endif
  *p = (probe){.s = {NEW, .label = "none", .shortest = INFINITY}, .cosimulates = cosimulates};
  double *r = p->s.r;
  r[H] = r[GAIN] = r[GEAR] = 1, r[G] = 9.81, r[E] = 0.5, r[TROUBLE_AT] = r[FINISH] = 1e9;
  r[PROCESS] = getpid(), r[N] = VERSION == 3 ? 2 : 0;
  for (int i = 0; i < MOST; i++) p->s.w[i] = i + 1, p->s.q[i] = 1;
  snprintf(path, sizeof path, "%snumber.txt", folder);
  FILE *file = fopen(path, "r");
  if (!file || fscanf(file, "%lf", &r[RESOURCE]) != 1) r[RESOURCE] = -1;
  if (file) fclose(file);
  return p;
}

void FMI(FreeInstance)(void *instance) {
#ifndef ONLY_ONCE
  free(instance);
#endif
}

static status misbehave(probe *p) {
  const int kind = p->s.r[TIME] >= p->s.r[TROUBLE_AT] ? (int)p->s.r[TROUBLE] : NONE;
  if (kind == CRASH) raise(SIGSEGV);
  if (kind == EXIT) exit(7);
  while (kind == HANG) pause();
  if (kind == ERROR) return p->s.mode = OVER, say(p, FMI(Error), "The pump ran 100% dry");
  if (kind == DISCARD) return say(p, FMI(Discard), "No solution here");
  if (kind != WARN || p->s.has_warned) return FMI(OK);
  p->s.has_warned = true;
  say(p, FMI(OK), "Just so you know");
  return say(p, FMI(Warning), "The oil is hot");
}

static double next_tick(const state *s) { return fmin(0.25 * (s->r[TICKS] + 1), s->r[FINISH]); }

/* Returns whether the run is to end. */
static bool update(state *s) {
  double *r = s->r;
  if (r[H] <= 0 && r[V] < 0) r[V] *= -r[E], r[H] = 1e-300, r[BOUNCES]++;
  if (r[BOUNCES] >= 8) r[V] = r[G] = 0; /* It lies still. */
  while (r[TIME] >= 0.25 * (r[TICKS] + 1)) r[TICKS]++;
  s->event_time = r[TIME];
  return r[TIME] >= r[FINISH];
}

/* Values */

static double value_of(const state *s, unsigned reference) {
  const double *r = s->r;
  switch (reference) {
  case DER_H:
    return r[V];
  case DER_V:
    return -r[G];
  case DER_Z:
    return r[U] - r[Z];
  case TWICE:
    return 2 * r[GAIN];
  case Y:
    return r[GAIN] * r[U] + r[HELD];
  case SPREAD:
    return fmax(s->longest - s->shortest, 0);
  case ECHO:
    return r[COUNT] + 100 * r[GEAR] + 1000 * r[MODE];
  case LIT:
    return r[ON];
  default:
    return r[reference];
  }
}

static int modes_to_set(const probe *p, unsigned reference) {
  const int discrete = STARTING | (p->cosimulates && !p->has_event_mode ? STEPPING : EVENT);
  if (reference == N) return CONFIGURING;
  if (reference == U) return STARTING | RUNNING;
  if (reference == E || reference == GAIN || reference == W) return NEW | discrete;
  if (reference == H || reference == V || reference == Z || reference == G ||
      reference == TROUBLE_AT || reference == FINISH || reference == TROUBLE)
    return NEW | STARTING;
  if (reference == HELD || reference == COUNT || reference == GEAR || reference == MODE ||
      reference == ON || reference == LABEL || (reference >= ECHOES && reference % 2 == 0))
    return discrete;
  return 0;
}

#if VERSION == 2
#define COUNTED
#define CHECK_COUNT(used) return FMI(OK)
#else
#define COUNTED , size_t count
#define CHECK_COUNT(used) return used == count ? FMI(OK) : say(p, FMI(Error), "The count is wrong")
#endif
#define IS_ARRAY(reference) ((reference) >= W && (reference) <= DER_Q)

#define ACCESSORS(name, type)                                                                      \
  status FMI(Get##name)(void *instance, const unsigned *at, size_t n, type *values COUNTED) {      \
    BEGIN(~0);                                                                                     \
    size_t used = 0;                                                                               \
    for (const unsigned *end = at + n; at < end; at++) {                                           \
      for (int i = 0; IS_ARRAY(*at) && i < s->r[N]; i++)                                           \
        values[used++] = (type)(*at == W ? s->w[i] : *at == Q ? s->q[i] : -s->w[i] * s->q[i]);     \
      if (*at >= ECHOES) memcpy(&values[used++], &s->bits[*at & ~1u], sizeof(type));               \
      if (*at < W) values[used++] = (type)value_of(s, *at);                                        \
    }                                                                                              \
    CHECK_COUNT(used);                                                                             \
  }                                                                                                \
  status FMI(Set##name)(void *instance, const unsigned *at, size_t n,                              \
                        const type *values COUNTED) {                                              \
    BEGIN(~0);                                                                                     \
    size_t used = 0;                                                                               \
    for (const unsigned *end = at + n; at < end; at++) {                                           \
      if (!(s->mode & modes_to_set(p, *at))) return say(p, FMI(Error), "It cannot be set now");    \
      for (int i = 0; *at == W && i < s->r[N]; i++) s->w[i] = (double)values[used++];              \
      if (*at >= ECHOES) memcpy(&s->bits[*at], &values[used++], sizeof(type));                     \
      if (*at < W) s->r[*at] = (double)values[used++];                                             \
    }                                                                                              \
    CHECK_COUNT(used);                                                                             \
  }

status FMI(GetString)(void *instance, const unsigned *at, size_t n, const char **values COUNTED) {
  BEGIN(~0);
  for (size_t i = 0; i < n; i++) values[i] = s->label;
  CHECK_COUNT(n);
}

status FMI(SetString)(void *instance, const unsigned *at, size_t n,
                      const char *const *values COUNTED) {
  BEGIN(modes_to_set(instance, *at));
  snprintf(s->label, sizeof s->label, "%s", values[0]);
  CHECK_COUNT(n);
}

/* Modes */

static status change_mode(void *instance, int from, int to) {
  BEGIN(from);
  s->mode = to;
  return FMI(OK);
}

status FMI(EnterEventMode)(void *instance) {
  return change_mode(instance, ((probe *)instance)->has_event_mode ? STEPPING : FLOWING, EVENT);
}

status FMI(ExitInitializationMode)(void *instance) {
  BEGIN(STARTING);
  s->mode = p->cosimulates && !p->has_event_mode ? STEPPING : EVENT;
  return misbehave(p);
}

status FMI(EnterContinuousTimeMode)(void *instance) {
  return change_mode(instance, EVENT, FLOWING);
}

status FMI(Terminate)(void *instance) { return change_mode(instance, RUNNING, OVER); }

/* Model exchange */

status FMI(SetTime)(void *instance, double time) {
  BEGIN(EVENT | FLOWING);
  if (time < s->event_time) return say(p, FMI(Error), "The time is before the latest event");
  s->r[TIME] = time;
  return FMI(OK);
}

status FMI(SetContinuousStates)(void *instance, const double *x, size_t n) {
  BEGIN(FLOWING);
  if (n != 3 + s->r[N]) return say(p, FMI(Error), "The count is wrong");
  s->r[H] = x[0], s->r[V] = x[1], s->r[Z] = x[2];
  memcpy(s->q, x + 3, (n - 3) * sizeof *x);
  return FMI(OK);
}

status FMI(GetContinuousStates)(void *instance, double *x, size_t n) {
  BEGIN(RUNNING);
  x[0] = s->r[H], x[1] = s->r[V], x[2] = s->r[Z];
  memcpy(x + 3, s->q, (n - 3) * sizeof *x);
  return FMI(OK);
}

status FMI(GetNominalsOfContinuousStates)(void *instance, double *nominal, size_t n) {
  for (size_t i = 0; i < n; i++) nominal[i] = 1;
  return FMI(OK);
}

#if VERSION == 2
status fmi2GetDerivatives(void *instance, double *dx, size_t n) {
#else
status fmi3GetContinuousStateDerivatives(void *instance, double *dx, size_t n) {
#endif
  BEGIN(RUNNING);
  dx[0] = value_of(s, DER_H), dx[1] = value_of(s, DER_V), dx[2] = value_of(s, DER_Z);
  for (size_t i = 3; i < n; i++) dx[i] = -s->w[i - 3] * s->q[i - 3];
  return misbehave(p);
}

status FMI(GetEventIndicators)(void *instance, double *z, size_t n) {
  BEGIN(RUNNING);
  z[0] = s->r[H];
  return FMI(OK);
}

status FMI(CompletedIntegratorStep)(void *instance, FMI(Boolean) is_final, FMI(Boolean) * event,
                                    FMI(Boolean) * end) {
  BEGIN(FLOWING);
  *event = *end = false;
  return FMI(OK);
}

/* Co-simulation, by the exact solution */

/* Goes to `end` or to the first event, and returns whether it is at one. */
static bool flow(state *s, double end) {
  double *r = s->r;
  const double impact = r[TIME] + (r[V] + sqrt(r[V] * r[V] + 2 * r[G] * r[H])) / r[G];
  const double event = fmin(impact, next_tick(s)), t = fmin(event, end), h = t - r[TIME];
  r[H] = t == impact ? 0 : r[H] + h * r[V] - r[G] * h * h / 2;
  r[V] -= r[G] * h;
  r[Z] = r[U] + (r[Z] - r[U]) * exp(-h);
  for (int i = 0; i < MOST; i++) s->q[i] *= exp(-s->w[i] * h);
  r[TIME] = t;
  return t == event;
}

static status step(void *instance, double from, double size, bool *event, bool *end) {
  BEGIN(STEPPING);
  if (fabs(from - s->r[TIME]) > 1e-12 || !(size > 0)) return say(p, FMI(Error), "A bad step");
  s->shortest = fmin(s->shortest, size), s->longest = fmax(s->longest, size);
  *event = *end = false;
  while (!*end && !*event && flow(s, from + size)) {
    *event = p->has_event_mode && (p->returns_early || s->r[TIME] == from + size);
    if (!*event) *end = update(s);
  }
  return misbehave(p);
}

/* Its state */

#if VERSION == 2
#define STATE(before, after) fmi2##before##FMUstate##after
#else
#define STATE(before, after) fmi3##before##FMUState##after
#define fmi3DeSerializeFMUState fmi3DeserializeFMUState
#endif

status STATE(Get, )(void *instance, void **saved) {
  *saved = memcpy(malloc(sizeof(state)), &((probe *)instance)->s, sizeof(state));
  return FMI(OK);
}

status STATE(Set, )(void *instance, void *saved) {
  ((probe *)instance)->s = *(state *)saved;
  return FMI(OK);
}

status STATE(Free, )(void *instance, void **saved) {
  free(*saved);
  *saved = NULL;
  return FMI(OK);
}

status STATE(Serialized, Size)(void *instance, void *saved, size_t *size) {
  *size = sizeof(state);
  return FMI(OK);
}

status STATE(Serialize, )(void *instance, void *saved, FMI(Byte) * bytes, size_t size) {
  memcpy(bytes, saved, size);
  return FMI(OK);
}

status STATE(DeSerialize, )(void *instance, const FMI(Byte) * bytes, size_t size, void **saved) {
  *saved = memcpy(malloc(size), bytes, size);
  return FMI(OK);
}

#if VERSION == 2

ACCESSORS(Real, double)
ACCESSORS(Integer, int)
ACCESSORS(Boolean, int)

/* Other importers insist on all functions, though they call none of these that fail. */
#define UNUSED(name, ...)                                                                          \
  status fmi2##name(void *instance, ##__VA_ARGS__) { return fmi2Error; }
UNUSED(SetDebugLogging, int on, size_t n, const char *const *categories)
UNUSED(Reset)
UNUSED(CancelStep)
UNUSED(GetStatus, fmi2StatusKind kind, status *value)
UNUSED(GetIntegerStatus, fmi2StatusKind kind, int *value)
UNUSED(GetStringStatus, fmi2StatusKind kind, const char **value)
UNUSED(SetRealInputDerivatives, const unsigned *at, size_t n, const int *order, const double *u)
UNUSED(GetRealOutputDerivatives, const unsigned *at, size_t n, const int *order, double *y)
UNUSED(GetDirectionalDerivative, const unsigned *y, size_t m, const unsigned *u, size_t n,
       const double *du, double *dy)
const char *fmi2GetVersion(void) { return fmi2Version; }
const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }

void *fmi2Instantiate(const char *name, fmi2Type type, const char *token, const char *uri,
                      const fmi2CallbackFunctions *callbacks, int visible, int logs) {
  char folder[4000], *to = folder;
  if (strcmp(token, "{probe}") || strncmp(uri, "file:///", 8) || strchr(uri, ' ')) return NULL;
  for (uri += 7; *uri; uri++, to++)
    if ((*to = *uri) == '%' && sscanf(uri + 1, "%2hhx", (unsigned char *)to) == 1) uri += 2;
  strcpy(to, "/");
  probe *p = create(folder, type == fmi2CoSimulation);
  p->log = callbacks->logger, p->environment = callbacks->componentEnvironment;
  return p;
}

status fmi2SetupExperiment(void *instance, int has_tolerance, double tolerance, double start,
                           int has_stop, double stop) {
  BEGIN(NEW);
  s->r[TIME] = start, s->r[TICKS] = floor(start / 0.25);
  return fmi2OK;
}

status fmi2EnterInitializationMode(void *instance) { return change_mode(instance, NEW, STARTING); }

status fmi2NewDiscreteStates(void *instance, fmi2EventInfo *info) {
  BEGIN(EVENT);
  const bool ends = update(s);
  *info = (fmi2EventInfo){false, ends, false, true, true, next_tick(s)};
  return fmi2OK;
}

status fmi2DoStep(void *instance, double from, double size, int is_final) {
  bool event, end;
  const status result = step(instance, from, size, &event, &end);
  return result == fmi2OK && end ? fmi2Discard : result;
}

status fmi2GetBooleanStatus(void *instance, const fmi2StatusKind kind, int *value) {
  BEGIN(STEPPING);
  *value = kind == fmi2Terminated && s->r[TIME] >= s->r[FINISH];
  return fmi2OK;
}

status fmi2GetRealStatus(void *instance, const fmi2StatusKind kind, double *value) {
  BEGIN(STEPPING);
  *value = s->r[TIME];
  return kind == fmi2LastSuccessfulTime ? fmi2OK : fmi2Discard;
}

#else

ACCESSORS(Float64, double)
ACCESSORS(Float32, float)
ACCESSORS(Int8, int8_t)
ACCESSORS(UInt8, uint8_t)
ACCESSORS(Int16, int16_t)
ACCESSORS(UInt16, uint16_t)
ACCESSORS(Int32, int32_t)
ACCESSORS(UInt32, uint32_t)
ACCESSORS(Int64, int64_t)
ACCESSORS(UInt64, uint64_t)
ACCESSORS(Boolean, bool)

status fmi3GetBinary(void *instance, const unsigned *at, size_t n, size_t *sizes,
                     fmi3Binary *values, size_t count) {
  BEGIN(~0);
  for (size_t i = 0; i < n; i++) values[i] = s->blob, sizes[i] = s->blob_size;
  CHECK_COUNT(n);
}

status fmi3SetBinary(void *instance, const unsigned *at, size_t n, const size_t *sizes,
                     const fmi3Binary *values, size_t count) {
  BEGIN(modes_to_set(instance, *at));
  s->blob_size = sizes[0] < sizeof s->blob ? sizes[0] : sizeof s->blob;
  memcpy(s->blob, values[0], s->blob_size);
  CHECK_COUNT(n);
}

void *fmi3InstantiateModelExchange(const char *name, const char *token, const char *folder,
                                   bool visible, bool logs, void *environment,
                                   fmi3LogMessageCallback log) {
  if (strcmp(token, "{probe}")) return log(environment, fmi3Error, "", "A wrong token"), NULL;
  probe *p = create(folder, false);
  p->log = log, p->environment = environment;
  return p;
}

void *fmi3InstantiateCoSimulation(const char *name, const char *token, const char *folder,
                                  bool visible, bool logs, bool has_event_mode, bool returns_early,
                                  const unsigned *wanted, size_t count, void *environment,
                                  fmi3LogMessageCallback log, fmi3IntermediateUpdateCallback peek) {
  probe *p = fmi3InstantiateModelExchange(name, token, folder, visible, logs, environment, log);
  if (p) p->cosimulates = true, p->has_event_mode = has_event_mode;
  if (p) p->returns_early = returns_early;
  return p;
}

status fmi3EnterConfigurationMode(void *instance) {
  return change_mode(instance, NEW, CONFIGURING);
}

status fmi3ExitConfigurationMode(void *instance) { return change_mode(instance, CONFIGURING, NEW); }

status fmi3EnterStepMode(void *instance) { return change_mode(instance, EVENT, STEPPING); }

status fmi3EnterInitializationMode(void *instance, bool has_tolerance, double tolerance,
                                   double start, bool has_stop, double stop) {
  BEGIN(NEW);
  s->r[TIME] = start, s->r[TICKS] = floor(start / 0.25), s->mode = STARTING;
  return fmi3OK;
}

status fmi3UpdateDiscreteStates(void *instance, bool *again, bool *end, bool *nominals,
                                bool *states, bool *has_next, double *next) {
  BEGIN(EVENT);
  *end = update(s), *next = next_tick(s);
  *again = *nominals = false, *states = *has_next = true;
  return fmi3OK;
}

status fmi3DoStep(void *instance, double from, double size, bool is_final, bool *event, bool *end,
                  bool *early, double *reached) {
  const status result = step(instance, from, size, event, end);
  *reached = ((probe *)instance)->s.r[TIME];
  *early = *reached < from + size;
  return result;
}

#endif
