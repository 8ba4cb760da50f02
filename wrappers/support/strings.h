/* Modelica's strings. They never change, new ones lie in the arena, and NULL reads as "". */
#ifndef OM2RT_SUPPORT_STRINGS_H
#define OM2RT_SUPPORT_STRINGS_H

#include "support/work.h"

om2rt_string om2rt_string_copy(om2rt_work *w, const char *text);
om2rt_string om2rt_string_append(om2rt_work *w, om2rt_string a, om2rt_string b);
/* -1, 0 or 1 */
int om2rt_string_compare(om2rt_string a, om2rt_string b);
om2rt_integer om2rt_string_length(om2rt_string text);

/* String(value, significantDigits, minimumLength, leftJustified) */
om2rt_string om2rt_real_string(om2rt_work *w, om2rt_real value, om2rt_integer digits,
                               om2rt_integer length, om2rt_boolean left);
om2rt_string om2rt_integer_string(om2rt_work *w, om2rt_integer value, om2rt_integer length,
                                  om2rt_boolean left);
om2rt_string om2rt_padded_string(om2rt_work *w, om2rt_string text, om2rt_integer length,
                                 om2rt_boolean left);
om2rt_string om2rt_enumeration_string(om2rt_work *w, om2rt_integer value, const char *const *names,
                                      size_t count, om2rt_integer length, om2rt_boolean left);

/* String(value, format = "-8.3f") */
om2rt_string om2rt_real_formatted(om2rt_work *w, om2rt_real value, om2rt_string format);
om2rt_string om2rt_integer_formatted(om2rt_work *w, om2rt_integer value, om2rt_string format);

/* loadResource(). The module keeps its copy of modelica://A/b as resources/modelica:/A/b. */
om2rt_string om2rt_uri_to_filename(om2rt_work *w, om2rt_string uri);

#endif
