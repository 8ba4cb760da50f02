/* The calls in which FMI 2 and FMI 3 differ, and what becomes of an FMU's messages and failures. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "fmu_impl.h"

enum { DEFAULT_EVENT_ITERATIONS = 100 };

/* Messages */

bool fmu_fail(fmu *f, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(f->report->message, sizeof f->report->message, format, arguments);
  va_end(arguments);
  return false;
}

void fmu_note(fmu *f, bool is_warning, const char *text) {
  om2rt_report *report = f->report;
  if (report->note_count >= OM2RT_NOTE_COUNT) {
    report->notes_lost++;
    return;
  }
  om2rt_note *note = &report->notes[report->note_count++];
  note->is_warning = is_warning;
  snprintf(note->text, sizeof note->text, "%s", text);
}

/* A complaint becomes part of the failure's message. If none follows, it is told as a warning. */
void fmu_log(void *environment, fmi_status status, const char *category, const char *text) {
  fmu *f = environment;
  (void)category;
  if (!f || !f->report || !text) return;
  if (status <= FMI_WARNING) {
    fmu_note(f, status == FMI_WARNING, text);
    return;
  }
  size_t used = strlen(f->said);
  snprintf(f->said + used, sizeof f->said - used, "%s%s", used ? " " : "", text);
  for (used = strlen(f->said); used && isspace((unsigned char)f->said[used - 1]);)
    f->said[--used] = 0;
}

static void log_formatted(void *environment, const char *name, fmi_status status,
                          const char *category, const char *format, ...) {
  char text[OM2RT_MESSAGE_SIZE];
  (void)name;
  if (!format) return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fmu_log(environment, status, category, text);
}

bool fmu_take_trouble(fmu *f, fmi_function function, fmi_status status) {
  char name[FMI_NAME_SIZE];
  const size_t length = strlen(f->said);
  fmu_fail(f, "The FMU %.100s failed in %s at time %.9g%s%.500s%s%s", f->table->name,
           fmi_name(function, f->version, name), f->now.time,
           length ? ": " : ", and logged no reason (it may have printed one)", f->said,
           length && strchr(".!?", f->said[length - 1]) ? "" : ".",
           f->flags & FMU_NEEDS_TOOL && !f->initialised
               ? " It needs the tool that made it: check that this is installed."
               : "");
  f->said[0] = 0;
  if (status >= FMI_ERROR) {
    f->worst = status == FMI_ERROR ? FMI_ERROR : FMI_FATAL;
    memcpy(f->failure, f->report->message, sizeof f->failure);
  }
  return false;
}

bool fmu_lacks(fmu *f, fmi_function function) {
  char name[FMI_NAME_SIZE];
  return fmu_fail(f, "The library of the FMU %.100s has no function %s. Export the FMU again.",
                  f->table->name, fmi_name(function, f->version, name));
}

/* Making an instance */

/* FMI 2 wants a URI, and FMI 3 a path that ends in a slash. */
static char *resources_of(const fmu *f) {
  char *folder = realpath(f->table->folder, NULL);
  char *location = folder ? malloc(3 * strlen(folder) + 32) : NULL, *to = location;
  if (location && f->version == 3) {
    sprintf(location, "%s/fmu/resources/", folder);
  } else if (location) {
    to += sprintf(to, "file://");
    for (const unsigned char *at = (unsigned char *)folder; *at; at++)
      to += sprintf(to, (*at < 128 && isalnum(*at)) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    sprintf(to, "/fmu/resources");
  }
  free(folder);
  return location;
}

static void *call_instantiate(fmu *f, fmi_any *function, const char *resources) {
  typedef void *instantiate2(const char *, int, const char *, const char *, const fmi2_callbacks *,
                             int, int);
  typedef void logger(void *, fmi_status, const char *, const char *);
  typedef void *exchange3(const char *, const char *, const char *, bool, bool, void *, logger *);
  typedef void *cosimulation3(const char *, const char *, const char *, bool, bool, bool, bool,
                              const uint32_t *, size_t, void *, logger *, fmi_any *);
  const char *name = f->table->identifier, *token = f->table->token;
  const bool cosimulates = f->flags & FMU_COSIMULATION;
  if (f->version == 2) {
    f->callbacks = (fmi2_callbacks){log_formatted, calloc, free, NULL, f};
    return ((instantiate2 *)function)(name, cosimulates, token, resources, &f->callbacks, 0, 0);
  }
  if (!cosimulates)
    return ((exchange3 *)function)(name, token, resources, false, false, f, fmu_log);
  const bool events = f->flags & FMU_EVENT_MODE, early = events && !(f->flags & FMU_CONSTANT_STEP);
  return ((cosimulation3 *)function)(name, token, resources, false, false, events, early, NULL, 0,
                                     f, fmu_log, NULL);
}

static bool ask_for_warnings(fmu *f) {
  const size_t count = f->table->head.category_count;
  const char **categories = f->table->categories;
  if (!count || !f->library.functions[FMI_SET_LOGGING]) return true;
  if (f->version == 2)
    return FMI_CALL(f, FMI_SET_LOGGING, (void *, int, size_t, const char **), 1, count, categories);
  return FMI_CALL(f, FMI_SET_LOGGING, (void *, bool, size_t, const char **), 1, count, categories);
}

bool fmu_instantiate(fmu *f) {
  const char *reason = fmi_open(&f->library, f->table);
  if (reason)
    return fmu_fail(f,
                    "The library of the FMU %.100s cannot be loaded: %.400s. Install what it "
                    "needs, or export the FMU again for this machine.",
                    f->table->name, reason);
  fmu_listen_to_omc(f);
  const fmi_function function =
      f->flags & FMU_COSIMULATION ? FMI_INSTANTIATE_COSIMULATION : FMI_INSTANTIATE;
  if (!fmu_has(f, function) || !fmu_has(f, FMI_FREE_INSTANCE)) return false;
  if (!(f->resources = resources_of(f)))
    return fmu_fail(f, "The module's folder is gone. Load the FMU again.");
  f->instance = call_instantiate(f, f->library.functions[function], f->resources);
  if (!f->instance && f->flags & FMU_EVENT_MODE) {
    /* Some declare an event mode that they do not have. Every FMU must work without it. */
    f->flags &= ~(uint32_t)FMU_EVENT_MODE;
    f->said[0] = 0;
    f->instance = call_instantiate(f, f->library.functions[function], f->resources);
  }
  fmu_adopt_omc_key(f);
  return f->instance ? ask_for_warnings(f) : fmu_take_trouble(f, function, FMI_ERROR);
}

/* A run may go on for as long as its user likes, so the FMU is told of no stop time. */
bool fmu_enter_initialisation(fmu *f, double tolerance) {
  const double t = f->now.start;
  if (f->version == 3)
    return FMI_CALL(f, FMI_ENTER_INITIALISATION, (void *, bool, double, double, bool, double), true,
                    tolerance, t, false, t);
  return FMI_CALL(f, FMI_SET_UP_EXPERIMENT, (void *, int, double, double, int, double), 1,
                  tolerance, t, 0, t) &&
         fmu_command(f, FMI_ENTER_INITIALISATION);
}

/* Events and steps */

typedef struct event_info {
  int again, terminate, nominals_changed, states_changed, has_next;
  double next;
} event_info;

static bool update_once(fmu *f, event_info *info) {
  if (f->version == 2) return FMI_CALL(f, FMI_UPDATE_DISCRETE, (void *, event_info *), info);
  bool is[5] = {false};
  double next = 0;
  if (!FMI_CALL(f, FMI_UPDATE_DISCRETE, (void *, bool *, bool *, bool *, bool *, bool *, double *),
                is, is + 1, is + 2, is + 3, is + 4, &next))
    return false;
  *info = (event_info){is[0], is[1], is[2], is[3], is[4], next};
  return true;
}

bool fmu_update_discrete(fmu *f, bool *nominals_changed) {
  const uint32_t cap = f->report->max_event_iterations;
  f->now.event_pending = false;
  for (uint32_t pass = 0; pass < (cap ? cap : DEFAULT_EVENT_ITERATIONS); pass++) {
    event_info info = {0};
    f->report->event_iterations++;
    if (!update_once(f, &info)) return false;
    *nominals_changed |= info.nominals_changed != 0;
    f->now.ending |= info.terminate != 0;
    f->now.next_event = info.has_next && info.next > f->now.time ? info.next : INFINITY;
    if (!info.again || f->now.ending) return true;
  }
  return fmu_fail(f,
                  "The event of the FMU %.100s at time %.9g does not settle. If it needs more "
                  "passes, raise the cap on event iterations.",
                  f->table->name, f->now.time);
}

bool fmu_complete_step(fmu *f) {
  const bool is_final = !(f->flags & FMU_HAS_STATE);
  int event2 = 0, end2 = 0;
  bool event3 = false, end3 = false;
  const bool ok = f->version == 2 ? FMI_CALL(f, FMI_COMPLETED_STEP, (void *, int, int *, int *),
                                             is_final, &event2, &end2)
                                  : FMI_CALL(f, FMI_COMPLETED_STEP, (void *, bool, bool *, bool *),
                                             is_final, &event3, &end3);
  f->now.event_pending |= event2 || event3;
  f->now.ending |= end2 || end3;
  return ok;
}

/* In FMI 2, an FMU ends a run by discarding a step. */
static bool has_ended_step(fmu *f, double *reached) {
  enum { LAST_SUCCESSFUL_TIME = 2, TERMINATED = 3 };
  fmi_status (*get_boolean)(void *, int, int *) =
      FMI_AS(f, FMI_GET_BOOLEAN_STATUS, (void *, int, int *));
  fmi_status (*get_real)(void *, int, double *) =
      FMI_AS(f, FMI_GET_REAL_STATUS, (void *, int, double *));
  int ended = 0;
  double last = NAN;
  if (get_boolean) get_boolean(f->instance, TERMINATED, &ended);
  if (ended && get_real) get_real(f->instance, LAST_SUCCESSFUL_TIME, &last);
  if (isfinite(last)) *reached = last;
  return ended;
}

bool fmu_do_step(fmu *f, double step, double *reached) {
  const bool is_final = !(f->flags & FMU_HAS_STATE);
  if (!fmu_has(f, FMI_DO_STEP)) return false;
  fmi_status status;
  if (f->version == 2) {
    typedef fmi_status do_step(void *, double, double, int);
    status =
        ((do_step *)f->library.functions[FMI_DO_STEP])(f->instance, f->now.time, step, is_final);
    f->now.ending |= status == FMI_DISCARD && has_ended_step(f, reached);
  } else {
    typedef fmi_status do_step(void *, double, double, bool, bool *, bool *, bool *, double *);
    bool event = false, early = false;
    double last = NAN;
    status = ((do_step *)f->library.functions[FMI_DO_STEP])(
        f->instance, f->now.time, step, is_final, &event, &f->now.ending, &early, &last);
    f->now.event_pending = event && f->flags & FMU_EVENT_MODE;
    if ((early || f->now.ending) && isfinite(last)) *reached = last;
  }
  return (status == FMI_DISCARD && f->now.ending) || fmu_check(f, FMI_DO_STEP, status);
}
