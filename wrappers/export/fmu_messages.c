/* What an FMU tells its importer's logger. Errors are always told: they explain a status. */
#include <stdarg.h>
#include <stdio.h>

#include "export/fmu.h"

static const char *const categories[] = {"logEvents", "logStatusWarning", "logStatusDiscard",
                                         "logStatusError"}; /* by status */

static void say(om2rt_fmu *fmu, om2rt_fmu_status status, const char *text) {
  if (fmu->callback && (status == FMU_OK ? fmu->prints : status != FMU_WARNING || fmu->warns))
    fmu->log(fmu, status, categories[status], text);
}

om2rt_fmu_status om2rt_fmu_set_logging(om2rt_fmu *fmu, bool on, size_t count,
                                       const char *const *names) {
  if (!fmu) return FMU_ERROR;
  if (!count) fmu->prints = fmu->warns = on;
  for (size_t i = 0; i < count; i++) {
    int status = FMU_OK;
    while (status <= FMU_ERROR && (!names[i] || strcmp(names[i], categories[status]))) status++;
    if (status > FMU_ERROR)
      return om2rt_fmu_refuse(fmu,
                              "There is no log category %.100s. modelDescription.xml lists them.",
                              names[i] ? names[i] : "NULL");
    if (status == FMU_OK) fmu->prints = on;
    if (status == FMU_WARNING) fmu->warns = on;
  }
  return FMU_OK;
}

om2rt_fmu_status om2rt_fmu_refuse(om2rt_fmu *fmu, const char *format, ...) {
  char text[OM2RT_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (fmu) say(fmu, FMU_ERROR, text);
  return FMU_ERROR;
}

static const char *mode_in_words(om2rt_fmu_mode mode) {
  switch (mode) {
  case INSTANTIATED:
    return "before initialisation mode is entered";
  case INITIALISING:
    return "in initialisation mode";
  case AT_EVENT:
    return "in event mode";
  case CONTINUOUS:
    return "in continuous-time mode";
  case STEPPING:
    return "in step mode";
  case TERMINATED:
    return "after the run has been terminated";
  default:
    return "after an error. Reset the FMU, or restore a state";
  }
}

om2rt_fmu_status om2rt_fmu_refuse_mode(om2rt_fmu *fmu, const char *call, bool wrong_interface) {
  if (!fmu) return FMU_ERROR;
  if (!wrong_interface)
    return om2rt_fmu_refuse(fmu, "%s cannot be called %s.", call, mode_in_words(fmu->now.mode));
  return om2rt_fmu_refuse(fmu, "%s cannot be called on an instance for %s.", call,
                          fmu->steps_itself ? "co-simulation" : "model exchange");
}

om2rt_fmu_status om2rt_fmu_unsupported(om2rt_fmu *fmu, const char *call) {
  return om2rt_fmu_refuse(fmu, "This FMU does not offer %s. See its modelDescription.xml.", call);
}

om2rt_fmu_status om2rt_fmu_without_value(om2rt_fmu *fmu, const char *cause) {
  const om2rt_fmu_status status = fmu->now.mode == CONTINUOUS ? FMU_DISCARD : FMU_ERROR;
  say(fmu, status, cause);
  return status;
}

om2rt_fmu_status om2rt_fmu_conclude(om2rt_fmu *fmu, om2rt_status status) {
  om2rt_report *report = &fmu->sim->report;
  for (uint32_t i = 0; i < report->note_count; i++)
    say(fmu, report->notes[i].is_warning ? FMU_WARNING : FMU_OK, report->notes[i].text);
  if (report->notes_lost) say(fmu, FMU_WARNING, "More messages came in this call than are kept.");
  report->note_count = report->notes_lost = 0;
  if (status == OM2RT_TERMINATED) say(fmu, FMU_OK, fmu->sim->ending);
  if (status != OM2RT_FAILED) return FMU_OK;
  fmu->now.mode = BROKEN;
  say(fmu, FMU_ERROR, fmu->sim->message);
  return FMU_ERROR;
}
