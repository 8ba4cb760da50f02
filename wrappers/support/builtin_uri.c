/* URIs that omc could not resolve, because they depend on a parameter. */
#include <ctype.h>
#include <stdlib.h>

#include "support/builtin_system.h"
#include "support/strings.h"

static om2rt_string library_file(om2rt_work *w, om2rt_string uri, const char *rest) {
  char copy[OM2RT_PATH_SIZE];
  if (!om2rt_find_resource(om2rt_string_append(w, "/modelica:/", rest), copy))
    om2rt_throw(w, -1,
                "the module has no copy of \"%.300s\". Check the name, and build the model with "
                "this value, or else give a path.",
                uri);
  return om2rt_string_copy(w, copy);
}

static om2rt_string unescaped(om2rt_work *w, const char *text) {
  char *result = om2rt_allocate(w, (size_t)om2rt_string_length(text) + 1), *next = result;
  while (*text) {
    if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
      *next++ = (char)strtol((const char[]){text[1], text[2], 0}, NULL, 16);
      text += 3;
    } else {
      *next++ = *text++;
    }
  }
  *next = 0;
  return result;
}

static int has_scheme(const char *uri, const char *scheme) {
  while (*scheme && tolower((unsigned char)*uri) == *scheme) uri++, scheme++;
  return !*scheme;
}

om2rt_string om2rt_uri_to_filename(om2rt_work *w, om2rt_string uri) {
  static const char library[] = "modelica://", file[] = "file://";
  if (!uri) return "";
  if (has_scheme(uri, library)) return library_file(w, uri, uri + sizeof library - 1);
  return has_scheme(uri, file) ? unescaped(w, uri + sizeof file - 1) : uri;
}
