/* FMI 3.0. The importer supplies the standard's headers. */
#include "export/escape.h"
#include "fmi3Functions.h"

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

typedef const fmi3ValueReference references_in[];

static fmi3Status as_fmi(om2rt_fmu_status status) { return (fmi3Status)status; }

static void log_to_importer(om2rt_fmu *fmu, om2rt_fmu_status status, const char *category,
                            const char *text) {
  char room[ESCAPED_SIZE];
  ((fmi3LogMessageCallback)fmu->callback)(fmu->environment, as_fmi(status), category,
                                          escaped(text, "#", room));
}

static om2rt_fmu draft_of(fmi3Boolean logging, fmi3InstanceEnvironment environment,
                          fmi3LogMessageCallback logger) {
  return (om2rt_fmu){.prints = logging,
                     .log = log_to_importer,
                     .callback = (void (*)(void))logger,
                     .environment = environment};
}

const char *fmi3GetVersion(void) { return fmi3Version; }

fmi3Instance fmi3InstantiateModelExchange(fmi3String name, fmi3String token, fmi3String resources,
                                          fmi3Boolean visible, fmi3Boolean logging,
                                          fmi3InstanceEnvironment environment,
                                          fmi3LogMessageCallback logger) {
  return om2rt_fmu_create(draft_of(logging, environment, logger), name, token, resources);
}

fmi3Instance fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String resources,
                                         fmi3Boolean visible, fmi3Boolean logging,
                                         fmi3Boolean uses_event_mode, fmi3Boolean may_return_early,
                                         references_in intermediate, size_t intermediate_count,
                                         fmi3InstanceEnvironment environment,
                                         fmi3LogMessageCallback logger,
                                         fmi3IntermediateUpdateCallback update) {
  om2rt_fmu draft = draft_of(logging, environment, logger);
  draft.steps_itself = true;
  draft.uses_event_mode = uses_event_mode;
  draft.may_return_early = may_return_early;
  return om2rt_fmu_create(draft, name, token, resources);
}

fmi3Instance fmi3InstantiateScheduledExecution(
    fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
    fmi3Boolean logging, fmi3InstanceEnvironment environment, fmi3LogMessageCallback logger,
    fmi3ClockUpdateCallback update, fmi3LockPreemptionCallback lock,
    fmi3UnlockPreemptionCallback unlock) {
  om2rt_fmu draft = draft_of(logging, environment, logger);
  om2rt_fmu_unsupported(&draft, __func__);
  return NULL;
}

void fmi3FreeInstance(fmi3Instance c) { om2rt_fmu_free(c); }

fmi3Status fmi3SetDebugLogging(fmi3Instance c, fmi3Boolean on, size_t count,
                               const fmi3String categories[]) {
  return as_fmi(om2rt_fmu_set_logging(c, on, count, categories));
}

fmi3Status fmi3EnterInitializationMode(fmi3Instance c, fmi3Boolean has_tolerance,
                                       fmi3Float64 tolerance, fmi3Float64 start,
                                       fmi3Boolean has_stop, fmi3Float64 stop) {
  om2rt_fmu *fmu = c;
  if (om2rt_fmu_plan(fmu, __func__, has_tolerance, tolerance, start, has_stop, stop) != FMU_OK)
    return fmi3Error;
  fmu->now.mode = INITIALISING;
  return fmi3OK;
}

fmi3Status fmi3ExitInitializationMode(fmi3Instance c) {
  return as_fmi(om2rt_fmu_exit_initialisation(c, __func__));
}

fmi3Status fmi3EnterEventMode(fmi3Instance c) { return as_fmi(om2rt_fmu_enter_event(c, __func__)); }

fmi3Status fmi3UpdateDiscreteStates(fmi3Instance c, fmi3Boolean *again, fmi3Boolean *ended,
                                    fmi3Boolean *nominals_changed, fmi3Boolean *states_changed,
                                    fmi3Boolean *has_next_event, fmi3Float64 *next_event) {
  om2rt_fmu_news news;
  const om2rt_fmu_status status = om2rt_fmu_update(c, __func__, &news);
  *again = fmi3False;
  *ended = news.ended;
  *nominals_changed = news.nominals_changed;
  *states_changed = news.states_changed;
  *has_next_event = news.has_next_event;
  *next_event = news.next_event;
  return as_fmi(status);
}

fmi3Status fmi3Terminate(fmi3Instance c) { return as_fmi(om2rt_fmu_terminate(c, __func__)); }

fmi3Status fmi3Reset(fmi3Instance c) { return as_fmi(om2rt_fmu_reset(c)); }

#define ACCESSORS(Type, format)                                                                    \
  fmi3Status fmi3Get##Type(fmi3Instance c, references_in references, size_t count,                 \
                           fmi3##Type values[], size_t size) {                                     \
    return as_fmi(om2rt_fmu_get(c, __func__, format, references, count, values, size));            \
  }                                                                                                \
  fmi3Status fmi3Set##Type(fmi3Instance c, references_in references, size_t count,                 \
                           const fmi3##Type values[], size_t size) {                               \
    return as_fmi(om2rt_fmu_set(c, __func__, format, references, count, values, size));            \
  }

ACCESSORS(Float64, IN_DOUBLES)
ACCESSORS(Int32, IN_INT32S)
ACCESSORS(Int64, IN_INT64S)
ACCESSORS(Boolean, IN_BOOLS)
ACCESSORS(String, IN_STRINGS)
ACCESSORS(Float32, IN_NOTHING_KNOWN)
ACCESSORS(Int8, IN_NOTHING_KNOWN)
ACCESSORS(UInt8, IN_NOTHING_KNOWN)
ACCESSORS(Int16, IN_NOTHING_KNOWN)
ACCESSORS(UInt16, IN_NOTHING_KNOWN)
ACCESSORS(UInt32, IN_NOTHING_KNOWN)
ACCESSORS(UInt64, IN_NOTHING_KNOWN)

fmi3Status fmi3GetBinary(fmi3Instance c, references_in references, size_t count, size_t sizes[],
                         fmi3Binary values[], size_t size) {
  return as_fmi(om2rt_fmu_check(c, __func__, IN_NOTHING_KNOWN, references, count, 0));
}

fmi3Status fmi3SetBinary(fmi3Instance c, references_in references, size_t count,
                         const size_t sizes[], const fmi3Binary values[], size_t size) {
  return as_fmi(om2rt_fmu_check(c, __func__, IN_NOTHING_KNOWN, references, count, 0));
}

fmi3Status fmi3GetClock(fmi3Instance c, references_in references, size_t count,
                        fmi3Clock values[]) {
  return as_fmi(om2rt_fmu_check(c, __func__, IN_NOTHING_KNOWN, references, count, 0));
}

fmi3Status fmi3SetClock(fmi3Instance c, references_in references, size_t count,
                        const fmi3Clock values[]) {
  return as_fmi(om2rt_fmu_check(c, __func__, IN_NOTHING_KNOWN, references, count, 0));
}

fmi3Status fmi3GetFMUState(fmi3Instance c, fmi3FMUState *state) {
  return as_fmi(om2rt_fmu_save(c, state));
}

fmi3Status fmi3SetFMUState(fmi3Instance c, fmi3FMUState state) {
  return as_fmi(om2rt_fmu_restore(c, state));
}

fmi3Status fmi3FreeFMUState(fmi3Instance c, fmi3FMUState *state) {
  return as_fmi(om2rt_fmu_free_state(state));
}

fmi3Status fmi3SerializedFMUStateSize(fmi3Instance c, fmi3FMUState state, size_t *size) {
  return as_fmi(om2rt_fmu_state_size(c, __func__, size));
}

fmi3Status fmi3SerializeFMUState(fmi3Instance c, fmi3FMUState state, fmi3Byte bytes[],
                                 size_t size) {
  return as_fmi(om2rt_fmu_serialise(c, __func__, state, bytes, size));
}

fmi3Status fmi3DeserializeFMUState(fmi3Instance c, const fmi3Byte bytes[], size_t size,
                                   fmi3FMUState *state) {
  return as_fmi(om2rt_fmu_deserialise(c, __func__, bytes, size, state));
}

fmi3Status fmi3GetDirectionalDerivative(fmi3Instance c, references_in unknowns,
                                        size_t unknown_count, references_in knowns,
                                        size_t known_count, const fmi3Float64 seed[],
                                        size_t seed_size, fmi3Float64 sensitivity[],
                                        size_t sensitivity_size) {
  const om2rt_fmu_list of = {unknowns, unknown_count, sensitivity_size},
                       by = {knowns, known_count, seed_size};
  return as_fmi(om2rt_fmu_differentiate(c, __func__, of, by, seed, sensitivity));
}

/* Model exchange */

fmi3Status fmi3EnterContinuousTimeMode(fmi3Instance c) {
  return as_fmi(om2rt_fmu_leave_event(c, __func__, CONTINUOUS));
}

fmi3Status fmi3CompletedIntegratorStep(fmi3Instance c, fmi3Boolean never_back,
                                       fmi3Boolean *event_due, fmi3Boolean *ended) {
  int due = 0;
  const om2rt_fmu_status status = om2rt_fmu_complete_step(c, __func__, &due);
  *event_due = due;
  *ended = fmi3False;
  return as_fmi(status);
}

fmi3Status fmi3SetTime(fmi3Instance c, fmi3Float64 t) {
  return as_fmi(om2rt_fmu_set_time(c, __func__, t));
}

fmi3Status fmi3SetContinuousStates(fmi3Instance c, const fmi3Float64 x[], size_t count) {
  return as_fmi(om2rt_fmu_set_states(c, __func__, x, count));
}

fmi3Status fmi3GetContinuousStateDerivatives(fmi3Instance c, fmi3Float64 dx[], size_t count) {
  return as_fmi(om2rt_fmu_get_derivatives(c, __func__, dx, count));
}

fmi3Status fmi3GetEventIndicators(fmi3Instance c, fmi3Float64 g[], size_t count) {
  return as_fmi(om2rt_fmu_get_indicators(c, __func__, g, count));
}

fmi3Status fmi3GetContinuousStates(fmi3Instance c, fmi3Float64 x[], size_t count) {
  return as_fmi(om2rt_fmu_get_states(c, __func__, false, x, count));
}

fmi3Status fmi3GetNominalsOfContinuousStates(fmi3Instance c, fmi3Float64 x[], size_t count) {
  return as_fmi(om2rt_fmu_get_states(c, __func__, true, x, count));
}

fmi3Status fmi3GetNumberOfEventIndicators(fmi3Instance c, size_t *count) {
  if (!takes_vector(c, ~0u)) return as_fmi(om2rt_fmu_refuse_mode(c, __func__, true));
  *count = om2rt_module()->indicator_count;
  return fmi3OK;
}

fmi3Status fmi3GetNumberOfContinuousStates(fmi3Instance c, size_t *count) {
  if (!takes_vector(c, ~0u)) return as_fmi(om2rt_fmu_refuse_mode(c, __func__, true));
  *count = om2rt_module()->state_count;
  return fmi3OK;
}

/* Co-simulation */

fmi3Status fmi3EnterStepMode(fmi3Instance c) {
  return as_fmi(om2rt_fmu_leave_event(c, __func__, STEPPING));
}

fmi3Status fmi3DoStep(fmi3Instance c, fmi3Float64 from, fmi3Float64 length, fmi3Boolean never_back,
                      fmi3Boolean *at_event, fmi3Boolean *ended, fmi3Boolean *early,
                      fmi3Float64 *time) {
  om2rt_fmu_arrival arrival;
  const om2rt_fmu_status status = om2rt_fmu_step(c, __func__, from, length, &arrival);
  *at_event = arrival.at_event;
  *ended = arrival.ended;
  *early = arrival.early;
  *time = arrival.time;
  return as_fmi(status);
}

/* What the description does not offer */

#define REFUSED(function, ...)                                                                     \
  fmi3Status function(__VA_ARGS__) { return as_fmi(om2rt_fmu_unsupported(c, __func__)); }

/* clang-format off */
REFUSED(fmi3EnterConfigurationMode, fmi3Instance c)
REFUSED(fmi3ExitConfigurationMode, fmi3Instance c)
REFUSED(fmi3EvaluateDiscreteStates, fmi3Instance c)
REFUSED(fmi3ActivateModelPartition, fmi3Instance c, fmi3ValueReference clock, fmi3Float64 t)
REFUSED(fmi3GetNumberOfVariableDependencies, fmi3Instance c, fmi3ValueReference of, size_t *n)
REFUSED(fmi3GetVariableDependencies, fmi3Instance c, fmi3ValueReference of, size_t elements[],
        fmi3ValueReference on[], size_t their_elements[], fmi3DependencyKind kinds[], size_t n)
REFUSED(fmi3GetAdjointDerivative, fmi3Instance c, references_in of, size_t m, references_in by,
        size_t n, const fmi3Float64 seed[], size_t seeds, fmi3Float64 result[], size_t results)
REFUSED(fmi3GetOutputDerivatives, fmi3Instance c, references_in of, size_t n,
        const fmi3Int32 orders[], fmi3Float64 values[], size_t size)
REFUSED(fmi3GetIntervalDecimal, fmi3Instance c, references_in of, size_t n, fmi3Float64 values[],
        fmi3IntervalQualifier qualifiers[])
REFUSED(fmi3GetIntervalFraction, fmi3Instance c, references_in of, size_t n, fmi3UInt64 above[],
        fmi3UInt64 below[], fmi3IntervalQualifier qualifiers[])
REFUSED(fmi3GetShiftDecimal, fmi3Instance c, references_in of, size_t n, fmi3Float64 values[])
REFUSED(fmi3GetShiftFraction, fmi3Instance c, references_in of, size_t n, fmi3UInt64 above[],
        fmi3UInt64 below[])
REFUSED(fmi3SetIntervalDecimal, fmi3Instance c, references_in of, size_t n,
        const fmi3Float64 values[])
REFUSED(fmi3SetIntervalFraction, fmi3Instance c, references_in of, size_t n,
        const fmi3UInt64 above[], const fmi3UInt64 below[])
REFUSED(fmi3SetShiftDecimal, fmi3Instance c, references_in of, size_t n, const fmi3Float64 values[])
REFUSED(fmi3SetShiftFraction, fmi3Instance c, references_in of, size_t n, const fmi3UInt64 above[],
        const fmi3UInt64 below[])
/* clang-format on */
