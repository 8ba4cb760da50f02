/* Finds the numbers of a table, and words what is wrong with them. */
#include "support/table_source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/builtin.h"

/* A model may bring tables in a C function of this name. */
extern int usertab(char *name, int dimensions, int size[], int *by_columns, double **cells)
    __attribute__((weak, visibility("hidden")));

static int is_given(const char *text) {
  return text[strspn(text, " ")] && strcmp(text, "NoName") != 0;
}

static int has_suffix(const char *file, const char *suffix) {
  size_t length = strlen(file), count = strlen(suffix);
  if (length < count) return 0;
  for (const char *at = file + length - count; *at; at++, suffix++)
    if ((*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *suffix) return 0;
  return 1;
}

int om2rt_table_fail(om2rt_table_source *source, size_t line, const char *format, ...) {
  size_t used = (size_t)(line ? sprintf(source->problem, ", line %zu: ", line)
                              : sprintf(source->problem, ": "));
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(source->problem + used, sizeof source->problem - used, format, arguments);
  va_end(arguments);
  return 0;
}

void om2rt_table_release(om2rt_table_source *source) {
  free(source->owned);
  free(source->lines);
}

void om2rt_table_refuse(om2rt_table_source *source) {
  om2rt_table_release(source);
  om2rt_work *w = source->w;
  size_t length = strlen(source->file), cut = length > 200 ? length - 200 : 0;
  if (is_given(source->file))
    om2rt_throw(w, -1, "table file \"%s%s\"%s", cut ? "..." : "", source->file + cut,
                source->problem);
  if (is_given(source->name)) om2rt_throw(w, -1, "table \"%.80s\"%s", source->name, source->problem);
  om2rt_throw(w, -1, "table%s", source->problem);
}

void *om2rt_table_allocate(om2rt_table_source *source, size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) om2rt_table_fail(source, 0, "there is not enough memory. Use a smaller table.");
  return memory;
}

int om2rt_table_reserve(om2rt_table_source *source, size_t rows, size_t columns) {
  if (rows > OM2RT_TABLE_MOST_CELLS / (columns ? columns : 1))
    return om2rt_table_fail(source, 0,
                            "%zu rows of %zu columns are more than the limit of %zu numbers. Use "
                            "a smaller table.",
                            rows, columns, OM2RT_TABLE_MOST_CELLS);
  source->cells = source->owned = om2rt_table_allocate(source, rows * columns, sizeof(double));
  source->rows = rows;
  source->columns = columns;
  return source->owned != NULL;
}

/* Drops a byte order mark, narrows UTF-16, and ends all lines alike. */
static void tidy_text(char *text, size_t size) {
  const unsigned char *bytes = (const unsigned char *)text;
  int little = size >= 2 && bytes[0] == 0xFF && bytes[1] == 0xFE;
  int wide = little || (size >= 2 && bytes[0] == 0xFE && bytes[1] == 0xFF);
  size_t at = wide ? 2 : strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0, step = wide ? 2 : 1;
  for (unsigned previous = 0, code; at + step <= size; at += step, previous = code) {
    code = wide ? bytes[at + !little] | (unsigned)bytes[at + little] << 8 : bytes[at];
    if (code == '\n' && previous == '\r') continue;
    *text++ = code == '\r' ? '\n' : code == 0 || (wide && code > 127) ? '?' : (char)code;
  }
  *text = 0;
}

static int load_file(om2rt_table_source *source) {
  int is_csv = has_suffix(source->file, ".csv");
  if (!is_csv && !is_given(source->name))
    return om2rt_table_fail(source, 0, "the table has no name. Set tableName.");
  if (source->verbose) om2rt_builtin_note(source->w, 0, "Reading a table from %s", source->file);

  size_t size;
  char *content = om2rt_table_read_file(source, &size);
  if (!content) return 0;
  int done;
  if (has_suffix(source->file, ".mat")) {
    done = om2rt_table_parse_matlab(source, (const unsigned char *)content, size);
  } else {
    tidy_text(content, size);
    done = (is_csv ? om2rt_table_parse_csv : om2rt_table_parse_text)(source, content);
  }
  free(content);
  return done;
}

static int load_compiled(om2rt_table_source *source, int dimensions) {
  int size[2] = {0, 0}, by_columns = 0;
  double *cells = NULL;
  if (!usertab || usertab((char *)source->name, dimensions, size, &by_columns, &cells) != 0 ||
      !cells || size[0] < 0 || size[1] < 0)
    return om2rt_table_fail(source, 0,
                            "it has no file, and no C function usertab supplies it. Set fileName.");
  size_t rows = (size_t)size[0], columns = (size_t)size[1];
  if (!om2rt_table_reserve(source, rows, columns)) return 0;
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++)
      source->owned[i * columns + j] = cells[by_columns ? j * rows + i : i * columns + j];
  return 1;
}

void om2rt_table_load(om2rt_table_source *source) {
  int done = is_given(source->file)   ? load_file(source)
             : is_given(source->name) ? load_compiled(source, source->dimensions)
                                      : 1;
  size_t least_rows = source->dimensions == 2 ? 2 : 1;
  if (done && (source->rows < least_rows || source->columns < 2))
    done = om2rt_table_fail(source, 0, "the size is %zu by %zu. Give at least %zu by 2 numbers.",
                            source->rows, source->columns, least_rows);
  if (!done) om2rt_table_refuse(source);
}
