/* The functions of ModelicaUtilities.h. Only a module with external C links this file. */
#include "support/utilities.h"

#include <string.h>

#include "support/ModelicaUtilities.h"

static __thread om2rt_work *caller;

void om2rt_enter_external(om2rt_work *w) { caller = w; }

/* The libraries that a model names call these too, so the module exports them. */
#define EXPORTED __attribute__((visibility("default")))

/* A thread that the external code started has no instance, and so nowhere to report to. */
static void note(int is_warning, const char *format, va_list arguments) {
  if (caller) om2rt_vnote(caller, is_warning, format, arguments);
}

EXPORTED void ModelicaVFormatMessage(const char *format, va_list arguments) {
  note(0, format, arguments);
}

EXPORTED void ModelicaFormatMessage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  note(0, format, arguments);
  va_end(arguments);
}

EXPORTED void ModelicaMessage(const char *string) { ModelicaFormatMessage("%s", string); }

EXPORTED void ModelicaVFormatWarning(const char *format, va_list arguments) {
  note(1, format, arguments);
}

EXPORTED void ModelicaFormatWarning(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  note(1, format, arguments);
  va_end(arguments);
}

EXPORTED void ModelicaWarning(const char *string) { ModelicaFormatWarning("%s", string); }

EXPORTED void ModelicaVFormatError(const char *format, va_list arguments) {
  om2rt_vthrow(caller, -1, format, arguments);
}

EXPORTED void ModelicaFormatError(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  om2rt_vthrow(caller, -1, format, arguments);
}

EXPORTED void ModelicaError(const char *string) { om2rt_throw(caller, -1, "%s", string); }

EXPORTED char *ModelicaAllocateStringWithErrorReturn(size_t length) {
  if (!caller) return NULL;
  om2rt_allocate(caller, 0); /* aligns, so that what is left can all be had */
  if (length >= caller->arena_size - caller->arena_used) return NULL;
  return memset(om2rt_allocate(caller, length + 1), 0, length + 1);
}

EXPORTED char *ModelicaAllocateString(size_t length) {
  char *string = ModelicaAllocateStringWithErrorReturn(length);
  if (!string) om2rt_arena_exhausted(caller, length);
  return string;
}

EXPORTED char *ModelicaDuplicateStringWithErrorReturn(const char *string) {
  char *copy = ModelicaAllocateStringWithErrorReturn(strlen(string));
  return copy ? strcpy(copy, string) : NULL;
}

EXPORTED char *ModelicaDuplicateString(const char *string) {
  return strcpy(ModelicaAllocateString(strlen(string)), string);
}
