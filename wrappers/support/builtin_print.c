/* Modelica.Utilities.Streams.print. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "support/builtin.h"

void om2rt_builtin_note(om2rt_work *w, int is_warning, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  om2rt_vnote(w, is_warning, format, arguments);
  va_end(arguments);
}

void om2rt_print_line(om2rt_work *w, const char *text, const char *file) {
  if (!*file) {
    om2rt_builtin_note(w, 0, "%s", text);
    return;
  }
  FILE *stream = fopen(file, "a");
  if (stream) {
    int written = fprintf(stream, "%s\n", text) >= 0;
    if (fclose(stream) == 0 && written) return;
  }
  om2rt_throw(w, -1, "cannot print to \"%.300s\": %s. Give a file that can be written.", file,
              strerror(errno));
}
