/* Modelica's strings. */
#include "support/strings.h"

#include <stdio.h>
#include <string.h>

/* Widths and precisions have at most three digits; with far more, printf would use the heap. */
#define MAX_DIGITS 3
#define MAX_PRECISION 999
#define MAX_FLAGS 8
#define DIRECTIVE_SIZE (MAX_FLAGS + 2 * MAX_DIGITS + sizeof "%.lld")

static const char *or_empty(om2rt_string text) { return text ? text : ""; }

om2rt_string om2rt_string_copy(om2rt_work *w, const char *text) {
  size_t size = strlen(or_empty(text)) + 1;
  return memcpy(om2rt_allocate(w, size), or_empty(text), size);
}

om2rt_string om2rt_string_append(om2rt_work *w, om2rt_string a, om2rt_string b) {
  size_t first = strlen(or_empty(a)), second = strlen(or_empty(b));
  if (!first || !second) return first ? a : or_empty(b);
  char *joined = om2rt_allocate(w, first + second + 1);
  memcpy(joined, a, first);
  memcpy(joined + first, b, second + 1);
  return joined;
}

int om2rt_string_compare(om2rt_string a, om2rt_string b) {
  int order = strcmp(or_empty(a), or_empty(b));
  return (order > 0) - (order < 0);
}

om2rt_integer om2rt_string_length(om2rt_string text) {
  return (om2rt_integer)strlen(or_empty(text));
}

/* Prints straight into the free end of the arena, and then claims what it used. */
static om2rt_string print(om2rt_work *w, const char *directive, ...) {
  char *text = om2rt_allocate(w, 0);
  va_list arguments;
  va_start(arguments, directive);
  int length = vsnprintf(text, w->arena_size - w->arena_used, directive, arguments);
  va_end(arguments);
  return om2rt_allocate(w, (size_t)length + 1);
}

om2rt_string om2rt_padded_string(om2rt_work *w, om2rt_string text, om2rt_integer length,
                                 om2rt_boolean left) {
  om2rt_integer used = om2rt_string_length(text);
  if (used >= length) return or_empty(text);
  size_t size = length < INT32_MAX ? (size_t)length : INT32_MAX;
  char *padded = memset(om2rt_allocate(w, size + 1), ' ', size);
  memcpy(left ? padded : padded + size - used, or_empty(text), (size_t)used);
  padded[size] = '\0';
  return padded;
}

om2rt_string om2rt_real_string(om2rt_work *w, om2rt_real value, om2rt_integer digits,
                               om2rt_integer length, om2rt_boolean left) {
  int precision = digits < 0 ? -1 : digits > MAX_PRECISION ? MAX_PRECISION : (int)digits;
  return om2rt_padded_string(w, print(w, "%.*g", precision, value), length, left);
}

om2rt_string om2rt_integer_string(om2rt_work *w, om2rt_integer value, om2rt_integer length,
                                  om2rt_boolean left) {
  return om2rt_padded_string(w, print(w, "%lld", (long long)value), length, left);
}

om2rt_string om2rt_enumeration_string(om2rt_work *w, om2rt_integer value, const char *const *names,
                                      size_t count, om2rt_integer length, om2rt_boolean left) {
  if (value < 1 || (uint64_t)value > count)
    om2rt_throw(w, -1, "%lld is not a value of the enumeration (%s, ...), which has %zu.",
                (long long)value, names[0], count);
  return om2rt_padded_string(w, names[value - 1], length, left);
}

static const char *skip(const char *text, const char *characters, size_t most) {
  size_t count = strspn(text, characters);
  return text + (count < most ? count : most);
}

/* Checks that `format` is [flags][width][.precision] and one of `conversions`, which it returns.
 * Only then does it write printf's directive. */
static char translate(om2rt_work *w, om2rt_string format, const char *conversions,
                      char *directive) {
  const char *end = skip(skip(format, "#0- +", MAX_FLAGS), "0123456789", MAX_DIGITS);
  if (*end == '.') end = skip(end + 1, "0123456789", MAX_DIGITS);
  if (!*end || end[1] || !strchr(conversions, *end))
    om2rt_throw(
        w, -1,
        "String() cannot use the format \"%.60s\". Write [flags][width][.precision] and one "
        "of the letters %s, as in \"8.3f\", with no %% and with numbers up to %d.",
        format, conversions, MAX_PRECISION);
  snprintf(directive, DIRECTIVE_SIZE, "%%%.*s%s%c", (int)(end - format), format,
           strchr("diouxX", *end) ? "ll" : "", *end);
  return *end;
}

om2rt_string om2rt_real_formatted(om2rt_work *w, om2rt_real value, om2rt_string format) {
  char directive[DIRECTIVE_SIZE];
  translate(w, or_empty(format), "feEgG", directive);
  return print(w, directive, value);
}

om2rt_string om2rt_integer_formatted(om2rt_work *w, om2rt_integer value, om2rt_string format) {
  char directive[DIRECTIVE_SIZE];
  char conversion = translate(w, or_empty(format), "diouxXcfeEgG", directive);
  if (conversion == 'c') return print(w, directive, (int)(unsigned char)value);
  if (strchr("di", conversion)) return print(w, directive, (long long)value);
  if (strchr("ouxX", conversion)) return print(w, directive, (unsigned long long)value);
  return print(w, directive, (double)value);
}
