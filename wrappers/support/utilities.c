/* The functions of ModelicaUtilities.h. Only a module with external C links this file. */
#include "support/utilities.h"

#include <string.h>

#include "support/ModelicaUtilities.h"

/* The instance that this thread is calling external code for, and its module's services. */
typedef struct services {
  void (*fail)(om2rt_work *w, int site, const char *format, va_list arguments);
  void (*note)(om2rt_work *w, int is_warning, const char *format, va_list arguments);
  char *(*new_string)(om2rt_work *w, size_t length, int may_fail);
} services;

typedef struct caller_link {
  om2rt_work *w;
  const services *of_module;
} caller_link;

/* A shared library that two modules use is loaded once, and calls the functions below in the
 * first of them for both. So all modules share one `caller`: the loader merges "unique" symbols,
 * which C has no syntax for. The number in its name is the version of the two types above. */
#if defined __GLIBC__ && !defined OM2RT_EXPORTED
extern __thread caller_link caller __asm__("om2rt_caller_1") __attribute__((visibility("default")));
__asm__(".pushsection .tbss, \"awT\", %nobits\n"
        ".globl om2rt_caller_1\n"
        ".type om2rt_caller_1, %gnu_unique_object\n"
        ".size om2rt_caller_1, 16\n"
        ".balign 16\n"
        "om2rt_caller_1: .zero 16\n"
        ".popsection");
#else
static OM2RT_PER_THREAD caller_link caller;
#endif

static char *new_string(om2rt_work *w, size_t length, int may_fail) {
  om2rt_allocate(w, 0); /* aligns, so that what is left can all be had */
  if (length < w->arena_size - w->arena_used)
    return memset(om2rt_allocate(w, length + 1), 0, length + 1);
  if (!may_fail) om2rt_arena_exhausted(w, length);
  return NULL;
}

void om2rt_enter_external(om2rt_work *w) {
  static const services ours = {om2rt_vthrow, om2rt_vnote, new_string};
  caller = (caller_link){w, &ours};
}

/* Shared libraries call these too, but nothing in the host may replace them. */
#if defined __ELF__
#define EXPORTED __attribute__((visibility("protected")))
#else
#define EXPORTED
#endif

/* A thread that the external code started has no instance, and so nowhere to report to. */
static void note(int is_warning, const char *format, va_list arguments) {
  if (caller.w) caller.of_module->note(caller.w, is_warning, format, arguments);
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
  caller.of_module->fail(caller.w, -1, format, arguments);
  __builtin_unreachable();
}

EXPORTED void ModelicaFormatError(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ModelicaVFormatError(format, arguments);
}

EXPORTED void ModelicaError(const char *string) { ModelicaFormatError("%s", string); }

EXPORTED char *ModelicaAllocateStringWithErrorReturn(size_t length) {
  return caller.w ? caller.of_module->new_string(caller.w, length, 1) : NULL;
}

EXPORTED char *ModelicaAllocateString(size_t length) {
  return caller.of_module->new_string(caller.w, length, 0);
}

EXPORTED char *ModelicaDuplicateStringWithErrorReturn(const char *string) {
  char *copy = ModelicaAllocateStringWithErrorReturn(strlen(string));
  return copy ? strcpy(copy, string) : NULL;
}

EXPORTED char *ModelicaDuplicateString(const char *string) {
  return strcpy(ModelicaAllocateString(strlen(string)), string);
}
