/* CSV files, as spreadsheets and loggers write them.
 *
 * A spreadsheet saves with the delimiter and the decimal sign of its language, whatever the model
 * expects. So another delimiter is taken if the first row of numbers can only be read with that.
 */
#include <string.h>

#include "support/table_source.h"
#include "support/table_words.h"

typedef struct reader {
  const char *at;
  size_t line;
  char delimiter;
  int row_ended;
} reader;

/* The first numbers of the file that tell what a comma in a number is. */
typedef struct decimals {
  struct sighting {
    om2rt_word word;
    size_t line;
  } point, comma, unclear; /* such as 1.5, 1,5 and 1,500 */
} decimals;

static int is_blank(const reader *r, char c) {
  return c == ' ' || (c == '\t' && r->delimiter != c);
}

static om2rt_word trimmed(const reader *r, om2rt_word word) {
  while (word.at < word.end && is_blank(r, *word.at)) word.at++;
  while (word.at < word.end && is_blank(r, word.end[-1])) word.end--;
  return word;
}

static int ends_cell(const reader *r, char c) {
  return !c || c == '\n' || c == r->delimiter || (c == '\t' && r->delimiter == ' ');
}

/* The next cell, without its quotes. Blanks as the delimiter may be repeated. */
static om2rt_word next_cell(reader *r) {
  while (is_blank(r, *r->at)) r->at++;
  om2rt_word cell = {r->at, r->at};
  const char *close = *r->at == '"' ? strchr(r->at + 1, '"') : NULL;
  while (close && close[1] == '"') close = strchr(close + 2, '"');
  if (close) {
    /* A stray quote is part of its cell, and must not swallow the rows up to the next one. */
    const char *after = close + 1;
    while (is_blank(r, *after) && !ends_cell(r, *after)) after++;
    if (!ends_cell(r, *after)) close = NULL;
  }
  if (close) {
    cell = (om2rt_word){r->at + 1, close};
    for (; r->at < close; r->at++) r->line += *r->at == '\n';
  }
  while (!ends_cell(r, *r->at)) r->at++;
  if (!close) cell.end = r->at;
  while (is_blank(r, *r->at)) r->at++;

  r->row_ended = !*r->at || *r->at == '\n';
  r->line += *r->at == '\n';
  if (*r->at && (r->row_ended || r->delimiter != ' ')) r->at++;
  return trimmed(r, cell);
}

/* A spreadsheet's errors, such as #N/A and #DIV/0!, also start with #. */
static int is_comment(const char *at) {
  if (*at++ != '#') return 0;
  size_t length = strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
  int is_error = length > 1 && (at[length] == '!' || at[length] == '?' ||
                                !strncmp(at, "N/A", length) || !strncmp(at, "NV", length));
  return !is_error;
}

/* Moves past a row. Returns its cells up to the last that is not empty, or 0 for a comment. */
static size_t skip_row(reader *r) {
  if (is_comment(r->at + strspn(r->at, " \t"))) {
    r->at += strcspn(r->at, "\n");
    if (*r->at) r->at++, r->line++;
    return 0;
  }
  size_t count = 0, filled = 0;
  do {
    om2rt_word cell = next_cell(r);
    count++;
    if (cell.at < cell.end) filled = count;
  } while (!r->row_ended);
  return filled;
}

/* Moves to the next row that has something in it, and returns what skip_row does for that. */
static size_t find_row(reader *r) {
  while (*r->at) {
    reader after = *r;
    size_t filled = skip_row(&after);
    if (filled) return filled;
    *r = after;
  }
  return 0;
}

/* How well the first row reads: not at all, as several numbers, or as nothing but numbers. */
static int fitness(reader r, const om2rt_table_source *source) {
  size_t filled = find_row(&r), numbers = 0, words = 0;
  for (size_t k = 0; k < filled; k++) {
    double value;
    om2rt_word cell = next_cell(&r);
    if (om2rt_word_number(cell, &value))
      numbers++;
    else if (om2rt_table_uses(source, 0, k))
      words++;
  }
  return filled < 2 || !numbers ? 0 : words ? 1 : 2;
}

static void skip_header(reader *r, const om2rt_table_source *source) {
  int is_marked = strncmp(r->at, "sep=", 4) == 0 && r->at[4] && r->at[5] == '\n';
  if (is_marked) r->delimiter = r->at[4];
  /* A quoted title may have line breaks, and the count may or may not include them. */
  while (r->line <= (size_t)source->header_lines && *r->at) skip_row(r);
  /* Nor need it include that mark of the delimiter, which Excel does not show. */
  if (is_marked && fitness(*r, source) == 0) skip_row(r);
}

static reader start_reading(const om2rt_table_source *source, const char *text) {
  const char delimiters[] = {*source->delimiter, ';', '\t', ',', '|', ' '};
  reader best = {0};
  int best_fitness = -1;
  for (size_t k = 0; k < sizeof delimiters; k++) {
    reader r = {.at = text, .line = 1, .delimiter = delimiters[k]};
    skip_header(&r, source);
    int fit = fitness(r, source);
    if (fit > best_fitness) best = r, best_fitness = fit;
  }
  return best;
}

static void note_decimal(decimals *seen, om2rt_word cell, size_t line) {
  size_t length = (size_t)(cell.end - cell.at);
  const char *comma = memchr(cell.at, ',', length), *digits = cell.at + strspn(cell.at, "+-");
  if (!comma && !memchr(cell.at, '.', length)) return;
  int may_group = comma && comma > digits && comma - digits <= 3 && *digits != '0' &&
                  cell.end - comma == 4 && strspn(comma + 1, "0123456789") == 3;
  struct sighting *kind = may_group ? &seen->unclear : comma ? &seen->comma : &seen->point;
  if (!kind->line) *kind = (struct sighting){cell, line};
}

static int check_decimals(om2rt_table_source *source, const decimals *seen, char delimiter) {
  struct sighting comma = seen->comma.line ? seen->comma : seen->unclear;
  if (comma.line && seen->point.line)
    return om2rt_table_fail(source, comma.line,
                            "\"%.*s\" has a comma, but \"%.*s\" in line %zu has a point. Save the "
                            "file with one decimal sign, and without thousands separators.",
                            OM2RT_SHOWN(comma.word), OM2RT_SHOWN(seen->point.word),
                            seen->point.line);
  if (comma.line && !seen->comma.line && delimiter != ';')
    return om2rt_table_fail(source, comma.line,
                            "the comma in \"%.*s\" may be a decimal sign or mark thousands. Save "
                            "the file with decimal points, and without thousands separators.",
                            OM2RT_SHOWN(comma.word));
  return 1;
}

/* The line of the first row from here on that has numbers wherever the table needs one. */
static size_t first_numeric_line(const om2rt_table_source *source, reader r) {
  for (; find_row(&r); skip_row(&r))
    if (fitness(r, source) == 2) return r.line;
  return 0;
}

static int refuse_cell(om2rt_table_source *source, reader row, size_t i, size_t j,
                       om2rt_word cell) {
  size_t numeric = i == 0 ? first_numeric_line(source, row) : 0;
  double value;
  reader first = row;
  if (numeric && !om2rt_word_number(next_cell(&first), &value))
    return om2rt_table_fail(
        source, row.line,
        "\"%.*s\" is not a number. Correct it, or if the table starts in line %zu, set "
        "nHeaderLines = %zu.",
        OM2RT_SHOWN(cell), numeric, numeric - 1);
  if (cell.at == cell.end)
    return om2rt_table_fail(source, row.line, "column %zu is empty. Give a number there.", j + 1);
  return om2rt_table_fail(source, row.line,
                          "\"%.*s\" in column %zu is not a number. Write numbers as in -2.5e3, "
                          "without units or thousands separators%s.",
                          OM2RT_SHOWN(cell), j + 1,
                          i == 0 ? ", and check delimiter and nHeaderLines" : "");
}

static int read_row(om2rt_table_source *source, reader *r, size_t i, decimals *seen) {
  size_t filled = find_row(r);
  reader row = *r;
  source->lines[i] = (uint32_t)row.line;
  /* A longer row has a delimiter where none was meant, which shifts the cells after it. */
  if (filled > source->columns)
    return om2rt_table_fail(source, row.line,
                            "it has %zu columns, but line %zu has %zu. Give all rows the same "
                            "columns, and put text with a delimiter in quotes.",
                            filled, (size_t)source->lines[0], source->columns);
  r->row_ended = 0;
  for (size_t j = 0; j < source->columns || !r->row_ended; j++) {
    om2rt_word cell = r->row_ended ? (om2rt_word){r->at, r->at} : next_cell(r);
    if (!om2rt_table_uses(source, i, j) || j >= source->columns) continue;
    if (!om2rt_word_number(cell, &source->owned[i * source->columns + j]))
      return refuse_cell(source, row, i, j, cell);
    note_decimal(seen, cell, row.line);
  }
  return 1;
}

/* The cells of a row, the empty ones at its end included. */
static size_t cell_count(reader r) {
  size_t count = 0;
  do next_cell(&r), count++;
  while (!r.row_ended);
  return count;
}

int om2rt_table_parse_csv(om2rt_table_source *source, const char *text) {
  if (strlen(source->delimiter) != 1 || strchr("\"\n.+-0123456789", *source->delimiter))
    return om2rt_table_fail(source, 0,
                            "\"%.20s\" cannot be the delimiter. Give one character, such as \",\", "
                            "\";\" or \"\\t\".",
                            source->delimiter);
  if (source->header_lines < 0)
    return om2rt_table_fail(source, 0, "nHeaderLines is %d. Give 0 or more.", source->header_lines);

  reader r = start_reading(source, text);
  size_t rows = 0, columns = 0;
  if (!find_row(&r))
    return om2rt_table_fail(source, 0,
                            "it has no rows after %d header lines. Check the file, and "
                            "nHeaderLines.",
                            source->header_lines);
  size_t room = cell_count(r), filled;
  for (reader ahead = r; *ahead.at;) {
    if (!(filled = skip_row(&ahead))) continue;
    rows++;
    if (filled > columns && filled <= room) columns = filled;
  }
  if (!om2rt_table_reserve(source, rows, columns) || !om2rt_table_reserve_lines(source)) return 0;

  decimals seen = {0};
  for (size_t i = 0; i < rows; i++)
    if (!read_row(source, &r, i, &seen)) return 0;
  return check_decimals(source, &seen, r.delimiter);
}
