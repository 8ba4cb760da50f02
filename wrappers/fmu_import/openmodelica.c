/* Where omc's FMUs depart from FMI.
 *
 * All instances of one share a pool of memory, so only one may work at a time. They print their
 * messages, and take terminate() for a failure. Their runtime does both through variables that
 * point to functions, which are pointed here. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "fmu_impl.h"

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static fmu *working;
static pthread_key_t key; /* under which the runtime finds where to jump after an error, or 0 */

void fmu_take_turn(fmu *f) {
  if (!(f->flags & FMU_OF_OMC)) return;
  pthread_mutex_lock(&turn);
  working = f;
  if (f->omc_thread) pthread_setspecific(key, f->omc_thread);
}

void fmu_end_turn(const fmu *f) {
  if (f->flags & FMU_OF_OMC) pthread_mutex_unlock(&turn);
}

typedef struct place {
  const char *file;
  int numbers[5];
} place;

static void on_terminate(place where, const char *format, ...) {
  (void)where;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(working->farewell, sizeof working->farewell, format, arguments);
  va_end(arguments);
  working->now.ending = true;
}

/* Older versions of omc pass no place. On x86-64 that moves none of the other arguments. */
static void on_message(int type, int stream, place where, int indents, const char *message) {
  enum { WARNING = 2 };
  char text[OM2RT_MESSAGE_SIZE];
  (void)stream, (void)where, (void)indents;
  snprintf(text, sizeof text, "%s", message);
  for (char *at = text; (at = strchr(at, '\n'));) *at = ' ';
  fmu_log(working, type < WARNING ? FMI_OK : type == WARNING ? FMI_WARNING : FMI_ERROR, "", text);
}

/* A variable in another library than the FMU's own may serve other FMUs too, and is left alone. */
static void *own_variable(const fmu *f, const char *name) {
  if (!(f->flags & FMU_OF_OMC)) return NULL;
  void *variable = dlsym(f->library.handle, name);
  void *function = dlsym(f->library.handle, "fmi2FreeInstance");
  Dl_info first, second;
  const bool is_own = variable && function && dladdr(variable, &first) &&
                      dladdr(function, &second) && first.dli_fbase == second.dli_fbase;
  return is_own ? variable : NULL;
}

static void point(const fmu *f, const char *name, fmi_any *function) {
  fmi_any **variable = own_variable(f, name);
  if (variable) *variable = function;
}

void fmu_listen_to_omc(const fmu *f) {
  point(f, "omc_terminate", (fmi_any *)on_terminate);
#ifdef __x86_64__
  point(f, "messageFunction", (fmi_any *)on_message);
#else
  (void)on_message;
#endif
}

/* Each new instance replaces the key, of which a process has only 1,024. It has a value only for
 * that instance, and only in the thread that made it. */
void fmu_adopt_omc_key(fmu *f) {
  const pthread_key_t *latest = own_variable(f, "mmc_thread_data_key");
  if (!latest || !*latest) return;
  if (key && key != *latest) pthread_key_delete(key);
  key = *latest;
  if (f->instance) f->omc_thread = pthread_getspecific(key);
}
