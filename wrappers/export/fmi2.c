/* FMI 2.0. The importer supplies the standard's headers. */
#include <ctype.h>
#include <stdlib.h>

#include "export/escape.h"
#include "fmi2Functions.h"

static fmi2Status as_fmi(om2rt_fmu_status status) { return (fmi2Status)status; }

/* Both have 32 bits, but a bare target may call ours a long. */
static const uint32_t *as_ours(const fmi2ValueReference *references) {
  return (const void *)references;
}

static void log_to_importer(om2rt_fmu *fmu, om2rt_fmu_status status, const char *category,
                            const char *text) {
  char room[ESCAPED_SIZE];
  ((fmi2CallbackLogger)fmu->callback)(fmu->environment, fmu->name, as_fmi(status), category,
                                      escaped(text, "#%", room));
}

/* The path in file:/a, file:///a or file://host/a, or NULL. The caller frees it. */
static char *path_of(const char *uri) {
  if (!uri) return NULL;
  const bool is_uri = !strncmp(uri, "file:", 5);
  if (is_uri) uri = strncmp(uri + 5, "//", 2) ? uri + 5 : strchr(uri + 7, '/');
  if (uri && is_uri && uri[0] == '/' && isalpha((unsigned char)uri[1]) && uri[2] == ':') uri++;
  char *path = uri ? malloc(strlen(uri) + 1) : NULL, *next = path;
  if (!path) return NULL;
  for (; *uri; uri++) {
    if (is_uri && *uri == '%' && isxdigit((unsigned char)uri[1]) &&
        isxdigit((unsigned char)uri[2])) {
      const char digits[] = {uri[1], uri[2], 0};
      *next++ = (char)strtol(digits, NULL, 16);
      uri += 2;
    } else {
      *next++ = *uri;
    }
  }
  *next = 0;
  return path;
}

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }

const char *fmi2GetVersion(void) { return fmi2Version; }

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *functions, fmi2Boolean visible,
                              fmi2Boolean logging) {
  (void)visible;
  const om2rt_fmu draft = {.steps_itself = type == fmi2CoSimulation,
                           .prints = logging,
                           .log = log_to_importer,
                           .callback = functions ? (void (*)(void))functions->logger : NULL,
                           .environment = functions ? functions->componentEnvironment : NULL};
  char *path = path_of(resources);
  om2rt_fmu *fmu = om2rt_fmu_create(draft, name, guid, path);
  free(path);
  return fmu;
}

void fmi2FreeInstance(fmi2Component c) { om2rt_fmu_free(c); }

fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t count,
                               const fmi2String categories[]) {
  return as_fmi(om2rt_fmu_set_logging(c, on, count, categories));
}

fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance,
                               fmi2Real start, fmi2Boolean has_stop, fmi2Real stop) {
  return as_fmi(om2rt_fmu_plan(c, __func__, has_tolerance, tolerance, start, has_stop, stop));
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c) {
  om2rt_fmu *fmu = c;
  if (!is_in(fmu, __func__, INSTANTIATED)) return fmi2Error;
  fmu->now.mode = INITIALISING;
  return fmi2OK;
}

fmi2Status fmi2ExitInitializationMode(fmi2Component c) {
  return as_fmi(om2rt_fmu_exit_initialisation(c, __func__));
}

fmi2Status fmi2Terminate(fmi2Component c) { return as_fmi(om2rt_fmu_terminate(c, __func__)); }

fmi2Status fmi2Reset(fmi2Component c) { return as_fmi(om2rt_fmu_reset(c)); }

#define ACCESSORS(Type, format)                                                                    \
  fmi2Status fmi2Get##Type(fmi2Component c, const fmi2ValueReference references[], size_t count,   \
                           fmi2##Type values[]) {                                                  \
    return as_fmi(                                                                                 \
        om2rt_fmu_get(c, __func__, format, as_ours(references), count, values, FMU_ANY_COUNT));    \
  }                                                                                                \
  fmi2Status fmi2Set##Type(fmi2Component c, const fmi2ValueReference references[], size_t count,   \
                           const fmi2##Type values[]) {                                            \
    return as_fmi(                                                                                 \
        om2rt_fmu_set(c, __func__, format, as_ours(references), count, values, FMU_ANY_COUNT));    \
  }

ACCESSORS(Real, IN_DOUBLES)
ACCESSORS(Integer, IN_INT32S)
ACCESSORS(Boolean, IN_INT_BOOLEANS)
ACCESSORS(String, IN_STRINGS)

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *state) {
  return as_fmi(om2rt_fmu_save(c, state));
}

fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate state) {
  return as_fmi(om2rt_fmu_restore(c, state));
}

fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *state) {
  (void)c;
  return as_fmi(om2rt_fmu_free_state(state));
}

fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate state, size_t *size) {
  (void)state;
  return as_fmi(om2rt_fmu_state_size(c, __func__, size));
}

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate state, fmi2Byte bytes[],
                                 size_t size) {
  return as_fmi(om2rt_fmu_serialise(c, __func__, state, bytes, size));
}

fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t size,
                                   fmi2FMUstate *state) {
  return as_fmi(om2rt_fmu_deserialise(c, __func__, bytes, size, state));
}

fmi2Status fmi2GetDirectionalDerivative(fmi2Component c, const fmi2ValueReference unknowns[],
                                        size_t unknown_count, const fmi2ValueReference knowns[],
                                        size_t known_count, const fmi2Real seed[],
                                        fmi2Real sensitivity[]) {
  const om2rt_fmu_list of = {as_ours(unknowns), unknown_count, FMU_ANY_COUNT},
                       by = {as_ours(knowns), known_count, FMU_ANY_COUNT};
  return as_fmi(om2rt_fmu_differentiate(c, __func__, of, by, seed, sensitivity));
}

/* Model exchange */

fmi2Status fmi2EnterEventMode(fmi2Component c) {
  return as_fmi(om2rt_fmu_enter_event(c, __func__));
}

fmi2Status fmi2NewDiscreteStates(fmi2Component c, fmi2EventInfo *info) {
  om2rt_fmu_news news;
  const om2rt_fmu_status status = om2rt_fmu_update(c, __func__, &news);
  *info = (fmi2EventInfo){fmi2False,           news.ended,          news.nominals_changed,
                          news.states_changed, news.has_next_event, news.next_event};
  return as_fmi(status);
}

fmi2Status fmi2EnterContinuousTimeMode(fmi2Component c) {
  return as_fmi(om2rt_fmu_leave_event(c, __func__, CONTINUOUS));
}

fmi2Status fmi2CompletedIntegratorStep(fmi2Component c, fmi2Boolean never_back,
                                       fmi2Boolean *event_due, fmi2Boolean *ended) {
  (void)never_back;
  *ended = fmi2False;
  return as_fmi(om2rt_fmu_complete_step(c, __func__, event_due));
}

fmi2Status fmi2SetTime(fmi2Component c, fmi2Real t) {
  return as_fmi(om2rt_fmu_set_time(c, __func__, t));
}

fmi2Status fmi2SetContinuousStates(fmi2Component c, const fmi2Real x[], size_t count) {
  return as_fmi(om2rt_fmu_set_states(c, __func__, x, count));
}

fmi2Status fmi2GetDerivatives(fmi2Component c, fmi2Real dx[], size_t count) {
  return as_fmi(om2rt_fmu_get_derivatives(c, __func__, dx, count));
}

fmi2Status fmi2GetEventIndicators(fmi2Component c, fmi2Real g[], size_t count) {
  return as_fmi(om2rt_fmu_get_indicators(c, __func__, g, count));
}

fmi2Status fmi2GetContinuousStates(fmi2Component c, fmi2Real x[], size_t count) {
  return as_fmi(om2rt_fmu_get_states(c, __func__, false, x, count));
}

fmi2Status fmi2GetNominalsOfContinuousStates(fmi2Component c, fmi2Real x[], size_t count) {
  return as_fmi(om2rt_fmu_get_states(c, __func__, true, x, count));
}

/* Co-simulation */

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real from, fmi2Real length, fmi2Boolean never_back) {
  (void)never_back;
  om2rt_fmu_arrival arrival;
  const om2rt_fmu_status status = om2rt_fmu_step(c, __func__, from, length, &arrival);
  return status == FMU_OK && arrival.ended ? fmi2Discard : as_fmi(status);
}

fmi2Status fmi2GetRealStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Real *value) {
  om2rt_fmu *fmu = c;
  if (!is_in(fmu, __func__, STEPPING | TERMINATED | BROKEN)) return fmi2Error;
  if (kind != fmi2LastSuccessfulTime) return fmi2Discard;
  *value = fmu->sim->now.time;
  return fmi2OK;
}

fmi2Status fmi2GetBooleanStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Boolean *value) {
  om2rt_fmu *fmu = c;
  if (!is_in(fmu, __func__, STEPPING | TERMINATED | BROKEN)) return fmi2Error;
  if (kind != fmi2Terminated) return fmi2Discard;
  *value = fmu->sim->now.phase == OM2RT_ENDED;
  return fmi2OK;
}

/* What the description does not offer. A step never runs in the background. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

fmi2Status fmi2GetStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Status *value) {
  return fmi2Discard;
}

fmi2Status fmi2GetIntegerStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Integer *value) {
  return fmi2Discard;
}

fmi2Status fmi2GetStringStatus(fmi2Component c, const fmi2StatusKind kind, fmi2String *value) {
  return fmi2Discard;
}

fmi2Status fmi2CancelStep(fmi2Component c) { return as_fmi(om2rt_fmu_unsupported(c, __func__)); }

fmi2Status fmi2SetRealInputDerivatives(fmi2Component c, const fmi2ValueReference references[],
                                       size_t count, const fmi2Integer orders[],
                                       const fmi2Real values[]) {
  return as_fmi(om2rt_fmu_unsupported(c, __func__));
}

fmi2Status fmi2GetRealOutputDerivatives(fmi2Component c, const fmi2ValueReference references[],
                                        size_t count, const fmi2Integer orders[],
                                        fmi2Real values[]) {
  return as_fmi(om2rt_fmu_unsupported(c, __func__));
}
