/* The standard library's text format: "#1", and for each matrix a line such as
 *
 *   double name(2,3)   # a comment
 *
 * followed by its numbers, row after row, with line breaks anywhere.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/builtin.h"
#include "support/table_source.h"
#include "support/table_words.h"

#define BLANKS " \t\f\v"
#define SEPARATORS BLANKS ",;"

typedef struct reader {
  const char *at;
  size_t line;
} reader;

/* The next word after separators and comments. It is empty at the end of the text. */
static om2rt_word next_word(reader *r) {
  for (r->at += strspn(r->at, SEPARATORS); *r->at == '#' || *r->at == '\n';) {
    r->at += strcspn(r->at, "\n");
    if (*r->at) r->at++, r->line++;
    r->at += strspn(r->at, SEPARATORS);
  }
  om2rt_word word = {r->at, r->at + strcspn(r->at, SEPARATORS "#\n")};
  r->at = word.end;
  return word;
}

static int is_type(om2rt_word word) {
  return om2rt_word_is(word, "double") || om2rt_word_is(word, "float");
}

static int take(reader *r, char sign) {
  r->at += strspn(r->at, BLANKS);
  if (*r->at != sign) return 0;
  r->at++;
  return 1;
}

static int take_count(reader *r, size_t *count) {
  r->at += strspn(r->at, BLANKS);
  size_t digits = strspn(r->at, "0123456789");
  *count = (size_t)strtoull(r->at, NULL, 10);
  r->at += digits;
  return digits > 0;
}

/* Moves past the name of the wanted matrix. */
static int find_matrix(om2rt_table_source *source, reader *r) {
  for (om2rt_word word; *(word = next_word(r)).at; r->at += strcspn(r->at, "\n")) {
    if (!is_type(word)) continue;
    const char *name = r->at + strspn(r->at, BLANKS);
    size_t length = strcspn(name, BLANKS ",()\n");
    r->at = name + length;
    if (length == strlen(source->name) && memcmp(name, source->name, length) == 0) return 1;
    om2rt_table_saw(source, name, length);
  }
  if (*source->others) return om2rt_table_missing(source);
  return om2rt_table_fail(source, 0,
                          "it has no line such as \"double %.80s(rows,columns)\". Add one above "
                          "the numbers, or if it is a CSV file, end its name in .csv.",
                          source->name);
}

/* Rows beyond the declared size are left out, as in other tools. But if the lines do not fit the
 * size either, the numbers would land in the wrong columns. */
static int check_rest(om2rt_table_source *source, reader *r, int row_a_line) {
  size_t last_line = r->line;
  om2rt_word word = next_word(r);
  double value;
  if (r->line > last_line && !om2rt_word_number(word, &value)) return 1;
  if (!*word.at) return 1;
  if (r->line == last_line || !row_a_line)
    return om2rt_table_fail(source, r->line,
                            "\"%.*s\" is more than the %zu by %zu numbers of %.80s. Correct the "
                            "size. Note that a comma separates numbers, and # starts a comment.",
                            OM2RT_SHOWN(word), source->rows, source->columns, source->name);
  om2rt_builtin_note(source->w, 1,
                     "table file \"%.300s\", line %zu: %.80s is declared with %zu rows, so this "
                     "row and those after it are left out.",
                     source->file, r->line, source->name, source->rows);
  return 1;
}

int om2rt_table_parse_text(om2rt_table_source *source, const char *text) {
  reader r = {text, 1};
  size_t rows, columns;
  if (!find_matrix(source, &r)) return 0;
  if (!(take(&r, '(') && take_count(&r, &rows) && take(&r, ',') && take_count(&r, &columns) &&
        take(&r, ')')))
    return om2rt_table_fail(source, r.line,
                            "the size is missing. Write \"double %.80s(6,2)\" for "
                            "6 rows and 2 columns.",
                            source->name);
  if (!om2rt_table_reserve(source, rows, columns) || !om2rt_table_reserve_lines(source)) return 0;

  int row_a_line = 1;
  for (size_t k = 0; k < rows * columns; k++) {
    size_t previous = r.line;
    om2rt_word word = next_word(&r);
    if (!*word.at || is_type(word))
      return om2rt_table_fail(source, previous,
                              "%.80s ends after %zu numbers, but its size of %zu by %zu needs %zu. "
                              "Correct the size, or add the rest.",
                              source->name, k, rows, columns, rows * columns);
    if (!om2rt_word_number(word, source->owned + k))
      return om2rt_table_fail(source, r.line,
                              "\"%.*s\" is not a number. Write numbers as in -2.5e3, and start "
                              "comments with #.",
                              OM2RT_SHOWN(word));
    if (k % columns == 0) source->lines[k / columns] = (uint32_t)r.line;
    if ((k % columns == 0) != (r.line > previous)) row_a_line = 0;
  }
  return check_rest(source, &r, row_a_line);
}
