/* What external C functions may call, as in the Modelica specification, section 12.9.6.
 *
 * Call these only while the model is calling you, and from the same thread.
 */
#ifndef MODELICA_UTILITIES_H
#define MODELICA_UTILITIES_H

#include <stdarg.h>
#include <stddef.h>

#if !defined __GNUC__ && !defined __attribute__
#define __attribute__(hints)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Messages and warnings reach the user once the step is done. Formats are those of printf. */
void ModelicaMessage(const char *string);
void ModelicaFormatMessage(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ModelicaVFormatMessage(const char *format, va_list arguments);

void ModelicaWarning(const char *string);
void ModelicaFormatWarning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ModelicaVFormatWarning(const char *format, va_list arguments);

/* An error acts like a failed assertion. It does not return, so free what you hold first. */
void ModelicaError(const char *string) __attribute__((noreturn));
void ModelicaFormatError(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
void ModelicaVFormatError(const char *format, va_list arguments) __attribute__((noreturn));

/* Room for a String result of `length` characters and its terminator. Do not free it, and do not
 * keep it after you return. A lack of room is an error, or gives NULL "WithErrorReturn". */
char *ModelicaAllocateString(size_t length);
char *ModelicaAllocateStringWithErrorReturn(size_t length);
char *ModelicaDuplicateString(const char *string);
char *ModelicaDuplicateStringWithErrorReturn(const char *string);

#ifdef __cplusplus
}
#endif

#endif
