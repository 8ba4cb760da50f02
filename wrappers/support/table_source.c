/* Finds the numbers of a table, and words what is wrong with them. */
#include "support/table_source.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/builtin.h"
#include "support/builtin_system.h"
#include "support/table_words.h"

/* A model may bring tables in a C function of this name. */
typedef int table_function(char *name, int dimensions, int size[], int *by_columns, double **cells);
#if defined __GNUC__ && defined __ELF__
extern table_function usertab __attribute__((weak, visibility("hidden")));
#else
static table_function *const usertab = NULL;
#endif

static int is_given(const char *text) {
  return text[strspn(text, " ")] && strcmp(text, "NoName") != 0;
}

static int has_suffix(const char *file, const char *suffix) {
  const char *end = file + strlen(file);
  size_t count = strlen(suffix);
  return strlen(file) >= count && om2rt_word_is((om2rt_word){end - count, end}, suffix);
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
  if (is_given(source->name))
    om2rt_throw(w, -1, "table \"%.80s\"%s", source->name, source->problem);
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

int om2rt_table_reserve_lines(om2rt_table_source *source) {
  size_t rows = source->columns ? source->rows : 0;
  return (source->lines = om2rt_table_allocate(source, rows, sizeof *source->lines)) != NULL;
}

int om2rt_table_uses(const om2rt_table_source *source, size_t i, size_t j) {
  if (source->dimensions == 2) return i + j > 0;
  /* Most tables use their columns in order. */
  if (j == 0 || (j <= source->output_count && (size_t)source->outputs[j - 1] == j + 1)) return 1;
  for (size_t k = 0; k < source->output_count; k++)
    if ((size_t)source->outputs[k] == j + 1) return 1;
  return 0;
}

void om2rt_table_saw(om2rt_table_source *source, const char *name, size_t length) {
  size_t used = strlen(source->others), room = sizeof source->others - used;
  int wanted = snprintf(source->others + used, room, "%s%.*s", used ? ", " : "",
                        length < 64 ? (int)length : 64, name);
  if ((size_t)wanted >= room) strcpy(source->others + sizeof source->others - 4, "...");
}

int om2rt_table_missing(om2rt_table_source *source) {
  return om2rt_table_fail(source, 0, "it has no matrix \"%.80s\"%s%s. Check tableName.",
                          source->name, *source->others ? ", only " : "", source->others);
}

static int refuse_file(om2rt_table_source *source, int error) {
  if (error == EFBIG)
    return om2rt_table_fail(source, 0, "it is larger than the limit of %zu MB. Use a smaller file.",
                            OM2RT_TABLE_MOST_BYTES >> 20);
  const char *advice = strstr(source->file, "://")
                           ? "Pass a URI through Modelica.Utilities.Files.loadResource."
                       : *source->file != '/' && error == ENOENT
                           ? "A relative name starts at the working directory. With "
                             "loadResource(\"modelica://...\") the file goes into the module."
                           : "Check fileName.";
  return om2rt_table_fail(source, 0, "%s. %s",
                          error == EINVAL ? "it is not a regular file" : strerror(error), advice);
}

static int parse(om2rt_table_source *source, char *content, size_t size) {
  int is_csv = has_suffix(source->file, ".csv");
  if (size == 0) return om2rt_table_fail(source, 0, "the file is empty. Save the table again.");
  if (!strncmp(content, "PK\3\4", 4) || !strncmp(content, "\xD0\xCF\x11\xE0", 4))
    return om2rt_table_fail(source, 0, "it is a workbook or an archive. Save the sheet as CSV.");
  if (!is_csv && !is_given(source->name))
    return om2rt_table_fail(source, 0, "the table has no name. Set tableName.");
  /* Some tools save the text format as .mat. */
  if (has_suffix(source->file, ".mat") ? strncmp(content, "#1", 2) != 0
                                       : !is_csv && strncmp(content, "MATLAB ", 7) == 0)
    return om2rt_table_parse_matlab(source, (const unsigned char *)content, size);
  om2rt_tidy_text(content, size);
  return (is_csv ? om2rt_table_parse_csv : om2rt_table_parse_text)(source, content);
}

static int load_file(om2rt_table_source *source) {
  char copy[OM2RT_PATH_SIZE], *content;
  const char *path = om2rt_find_resource(source->file, copy) ? copy : source->file;
  size_t size;
  int error = om2rt_read_whole_file(path, OM2RT_TABLE_MOST_BYTES, &content, &size);
  if (error) return refuse_file(source, error);
  if (source->verbose)
    om2rt_builtin_note(source->w, 0, "Reading a table from %s%s",
                       path == copy ? "the module's copy of " : "", source->file);
  int done = parse(source, content, size);
  free(content);
  return done;
}

static int load_compiled(om2rt_table_source *source) {
  int size[2] = {0, 0}, by_columns = 0;
  double *cells = NULL;
  if (!usertab ||
      usertab((char *)source->name, source->dimensions, size, &by_columns, &cells) != 0 || !cells ||
      size[0] < 0 || size[1] < 0)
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
             : is_given(source->name) ? load_compiled(source)
                                      : 1;
  size_t least_rows = source->dimensions == 2 ? 2 : 1;
  if (done && (source->rows < least_rows || source->columns < 2))
    done = om2rt_table_fail(source, 0, "the size is %zu by %zu. Give at least %zu by 2 numbers.",
                            source->rows, source->columns, least_rows);
  if (!done) om2rt_table_refuse(source);
}
