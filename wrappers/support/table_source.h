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
  int dimensions; /* 0 for time, 1, or 2 for a grid, whose first cell means nothing */

  double *owned;   /* `cells`, if they were allocated */
  uint32_t *lines; /* (rows) where each row starts in a text file, or NULL */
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

/* The readers. Text has a zero after its end and none before, and only \n between lines. */
int om2rt_table_parse_text(om2rt_table_source *source, const char *text);
int om2rt_table_parse_csv(om2rt_table_source *source, const char *text);
int om2rt_table_parse_matlab(om2rt_table_source *source, const unsigned char *bytes, size_t size);
/* Whether all from `at` to `end` is a number, with a point or a comma, in any locale. */
int om2rt_table_number(const char *at, const char *end, double *value);

/* What depends on the operating system. */

/* The file, or else the module's copy of it, with a zero after its end. The caller frees it. */
char *om2rt_table_read_file(om2rt_table_source *source, size_t *size);
/* Unpacks a zlib stream until `*size` bytes are full, and sets `*size` to how many it gave. */
int om2rt_table_inflate(om2rt_table_source *source, const unsigned char *packed,
                        size_t packed_size, unsigned char *bytes, size_t *size);

#endif
