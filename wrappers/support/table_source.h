/* Where the numbers of a table come from: the model, a file, or the C function `usertab`.
 *
 * Functions that return int give 1 for success. On failure they leave the reason in the source,
 * and the constructor frees what it holds before it throws.
 */
#ifndef OM2RT_SUPPORT_TABLE_SOURCE_H
#define OM2RT_SUPPORT_TABLE_SOURCE_H

#include "support/work.h"

#define OM2RT_TABLE_MOST_BYTES ((size_t)1 << 30) /* of a file, or of one unpacked variable */
#define OM2RT_TABLE_MOST_CELLS ((size_t)50000000)

typedef struct om2rt_table_source {
  /* From the constructor's arguments. The matrix is replaced if the table lies elsewhere. */
  om2rt_work *w;
  const char *file, *name, *delimiter;
  int header_lines, verbose;
  const double *cells;
  size_t rows, columns;
  const int *outputs; /* the columns in use besides the first, unless it is a grid */
  size_t output_count;
  int dimensions; /* 0 for time, 1, or 2 for a grid, whose first cell means nothing */

  double *owned;    /* `cells`, if they were allocated */
  uint32_t *lines;  /* (rows) where each row starts in a text file, or NULL */
  char others[120]; /* the names that the file has instead of the wanted one */
  char problem[400];
} om2rt_table_source;

/* Fills in the matrix, which then has at least one row and two columns, or throws. */
void om2rt_table_load(om2rt_table_source *source);
void om2rt_table_release(om2rt_table_source *source);
/* Releases the source and throws its problem. */
OM2RT_THROWS void om2rt_table_refuse(om2rt_table_source *source);
/* Notes a problem and returns 0. `line` is 0 if there is none to name. */
int om2rt_table_fail(om2rt_table_source *source, size_t line, const char *format, ...)
    OM2RT_PRINTF(3);
/* Zeroed memory, or NULL with the problem noted. */
void *om2rt_table_allocate(om2rt_table_source *source, size_t count, size_t size);
/* Allocates `owned` as the matrix. */
int om2rt_table_reserve(om2rt_table_source *source, size_t rows, size_t columns);
int om2rt_table_reserve_lines(om2rt_table_source *source);
/* Whether the cell in row i and column j, both from 0, has an effect. */
int om2rt_table_uses(const om2rt_table_source *source, size_t i, size_t j);
/* Notes the name of another matrix in the file, which om2rt_table_missing lists as it fails. */
void om2rt_table_saw(om2rt_table_source *source, const char *name, size_t length);
int om2rt_table_missing(om2rt_table_source *source);

/* The readers. Text has been through om2rt_tidy_text. */
int om2rt_table_parse_text(om2rt_table_source *source, const char *text);
int om2rt_table_parse_csv(om2rt_table_source *source, const char *text);
int om2rt_table_parse_matlab(om2rt_table_source *source, const unsigned char *bytes, size_t size);

#endif
