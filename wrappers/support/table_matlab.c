/* MAT files of level 4, and of level 5, which MATLAB writes with -v6 and, compressed, with -v7.
 *
 * A name with dots, such as s.tab, is a field of a structure.
 */
#include <stdlib.h>
#include <string.h>

#include "support/builtin_system.h"
#include "support/table_source.h"

/* The types of level 5's elements, and the classes of its arrays. */
enum { INT8 = 1, UINT8, INT16, UINT16, INT32, UINT32, SINGLE, DOUBLE = 9, INT64 = 12, UINT64 };
enum { MATRIX = 14, COMPRESSED };
enum { STRUCTURE = 2, FIRST_NUMERIC = 6, LAST_NUMERIC = 15, OPAQUE = 17, COMPLEX_FLAG = 0x800 };
enum { HEADER_SIZE = 128, PREVIEW_SIZE = 1024, MOST_RATIO = 1100 };

/* A search of one variable ends in 1, in 0 with the problem noted, or in this. */
enum { ELSEWHERE = -1 };

typedef struct data {
  const unsigned char *at;
  size_t size;
  int big_endian;
  unsigned type;
} data;

/* The start of an array of level 5, and the elements that follow. */
typedef struct array {
  unsigned kind;
  int is_complex, is_matrix;
  size_t rows, columns;
  data name, rest;
} array;

static int damaged(om2rt_table_source *source) {
  return om2rt_table_fail(source, 0,
                          "it is damaged, cut short or not a MAT file. Save it again "
                          "with -v7.");
}

static int unusable(om2rt_table_source *source) {
  return om2rt_table_fail(source, 0,
                          "%.80s is not a full, real matrix of numbers. Save it as one, for "
                          "example with double(), full() or table2array().",
                          source->name);
}

static uint64_t bits(data d, size_t offset, size_t width) {
  uint64_t word = 0;
  for (size_t k = 0; k < width; k++)
    word = word << 8 | d.at[offset + (d.big_endian ? k : width - 1 - k)];
  return word;
}

static void skip(data *d, size_t count) {
  if (count > d->size) count = d->size;
  d->at += count;
  d->size -= count;
}

static size_t width_of(unsigned type) {
  static const unsigned char widths[] = {0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8};
  return type < sizeof widths ? widths[type] : 0;
}

static double number(data d, size_t index) {
  size_t width = width_of(d.type);
  union {
    uint64_t word;
    double real;
  } wide = {bits(d, index * width, width)};
  union {
    uint32_t word;
    float real;
  } narrow = {(uint32_t)wide.word};
  switch (d.type) {
  case DOUBLE:
    return wide.real;
  case SINGLE:
    return narrow.real;
  case INT8:
    return (int8_t)wide.word;
  case INT16:
    return (int16_t)wide.word;
  case INT32:
    return (int32_t)wide.word;
  case INT64:
    return (double)(int64_t)wide.word;
  default:
    return (double)wide.word;
  }
}

/* Both counts are below 2^32. The numbers are stored by columns. */
static int take_numbers(om2rt_table_source *source, data d, size_t rows, size_t columns) {
  size_t width = width_of(d.type);
  if (!width || (uint64_t)rows * columns > d.size / width) return damaged(source);
  if (!om2rt_table_reserve(source, rows, columns)) return 0;
  for (size_t k = 0; k < rows * columns; k++)
    source->owned[k % rows * columns + k / rows] = number(d, k);
  return 1;
}

/* Whether a name, which may be padded with zeros, is the first `length` characters of `wanted`. */
static int is_named(om2rt_table_source *source, data name, const char *wanted, size_t length) {
  const unsigned char *zero = memchr(name.at, 0, name.size);
  if (zero) name.size = (size_t)(zero - name.at);
  if (name.size == length && memcmp(name.at, wanted, length) == 0) return 1;
  if (name.size) om2rt_table_saw(source, (const char *)name.at, name.size);
  return 0;
}

static int parse_level_4(om2rt_table_source *source, data file) {
  static const unsigned types[] = {DOUBLE, SINGLE, INT32, INT16, UINT16, UINT8};
  while (file.size > 0) {
    if (file.size < 20) return damaged(source);
    /* The decimal digits of the first word: byte order, 0, type, and 0 for a full matrix. */
    file.big_endian = 0;
    file.big_endian = bits(file, 0, 4) >= 1000;
    uint64_t code = bits(file, 0, 4) - (file.big_endian ? 1000 : 0);
    size_t rows = bits(file, 4, 4), columns = bits(file, 8, 4), name_size = bits(file, 16, 4);
    size_t parts = bits(file, 12, 4) ? 2 : 1;
    skip(&file, 20);
    if (code >= 60 || name_size == 0 || name_size > file.size) return damaged(source);
    data name = {file.at, name_size, 0, 0};
    skip(&file, name_size);
    file.type = types[code / 10];
    size_t each = parts * width_of(file.type);
    if ((uint64_t)rows * columns > file.size / each) return damaged(source);
    if (is_named(source, name, source->name, strlen(source->name)))
      return code % 10 || parts > 1 ? unusable(source) : take_numbers(source, file, rows, columns);
    skip(&file, rows * columns * each);
  }
  return om2rt_table_missing(source);
}

/* Takes one element off the front. Up to four bytes may lie inside the tag. */
static int next_element(data *from, data *element) {
  if (from->size < 8) return 0;
  size_t tag = bits(*from, 0, 4), head = tag >> 16 ? 4 : 8;
  size_t size = head == 4 ? tag >> 16 : bits(*from, 4, 4);
  if (size > (head == 4 ? 4 : from->size - 8)) return 0;
  *element = (data){from->at + head, size, from->big_endian, tag & 0xFFFF};
  skip(from, element->type == COMPRESSED ? head + size : (head + size + 7) / 8 * 8);
  return 1;
}

static int open_array(data element, array *a) {
  data flags, sizes = {0};
  if (!next_element(&element, &flags) || flags.size < 4) return 0;
  a->kind = bits(flags, 0, 4) & 0xFF;
  a->is_complex = (bits(flags, 0, 4) & COMPLEX_FLAG) != 0;
  /* Objects, such as MATLAB's tables and strings, have no size here. */
  if (a->kind != OPAQUE && (!next_element(&element, &sizes) || sizes.size < 8)) return 0;
  a->is_matrix = sizes.size == 8;
  a->rows = a->is_matrix ? bits(sizes, 0, 4) : 0;
  a->columns = a->is_matrix ? bits(sizes, 4, 4) : 0;
  if (!next_element(&element, &a->name)) return 0;
  a->rest = element;
  return 1;
}

/* Replaces a structure by its field of the name that is `length` characters at `wanted`. */
static int enter_field(om2rt_table_source *source, array *a, const char *wanted, size_t length) {
  data width, names, field;
  if (a->kind != STRUCTURE || a->rows != 1 || a->columns != 1)
    return om2rt_table_fail(source, 0, "%.*s is not a single structure. Check tableName.",
                            (int)(wanted - 1 - source->name), source->name);
  if (!next_element(&a->rest, &width) || width.size != 4 || !next_element(&a->rest, &names))
    return damaged(source);
  *source->others = 0;
  for (size_t each = bits(width, 0, 4); each > 0 && names.size >= each; skip(&names, each)) {
    if (!next_element(&a->rest, &field)) return damaged(source);
    if (!is_named(source, (data){names.at, each, 0, 0}, wanted, length)) continue;
    return field.size == 0 ? unusable(source) : open_array(field, a) || damaged(source);
  }
  return om2rt_table_missing(source);
}

static int is_wanted(om2rt_table_source *source, const array *a) {
  return is_named(source, a->name, source->name, strcspn(source->name, "."));
}

static int search_plain(om2rt_table_source *source, data element) {
  array a;
  data numbers;
  if (element.type != MATRIX || element.size == 0) return ELSEWHERE;
  if (!open_array(element, &a)) return damaged(source);
  if (!is_wanted(source, &a)) return ELSEWHERE;
  for (const char *dot = strchr(source->name, '.'); dot; dot = strchr(dot + 1, '.'))
    if (!enter_field(source, &a, dot + 1, strcspn(dot + 1, "."))) return 0;
  if (a.kind == STRUCTURE)
    return om2rt_table_fail(source, 0, "%.80s is a structure. Add a dot and a field to tableName.",
                            source->name);
  if (a.kind < FIRST_NUMERIC || a.kind > LAST_NUMERIC || a.is_complex || !a.is_matrix)
    return unusable(source);
  if (!next_element(&a.rest, &numbers)) return damaged(source);
  return take_numbers(source, numbers, a.rows, a.columns);
}

/* Unpacks only the start of a variable, unless it is the wanted one. */
static int search_packed(om2rt_table_source *source, data packed) {
  unsigned char start[PREVIEW_SIZE];
  data preview = {start, sizeof start, packed.big_endian, 0}, element;
  om2rt_inflated result = om2rt_inflate(packed.at, packed.size, start, &preview.size);
  if (result == OM2RT_INFLATE_NO_ZLIB)
    return om2rt_table_fail(source, 0,
                            "it is compressed, and libz.so.1 cannot be loaded. Install "
                            "zlib, or save the file with -v6.");
  if (result == OM2RT_INFLATE_DAMAGED || preview.size < 8) return damaged(source);
  uint64_t size = 8 + bits(preview, 4, 4);
  array a;
  skip(&preview, 8);
  if (!open_array(preview, &a)) return damaged(source);
  if (!is_wanted(source, &a)) return ELSEWHERE;

  if (size / MOST_RATIO > packed.size) return damaged(source);
  if (size > OM2RT_TABLE_MOST_BYTES)
    return om2rt_table_fail(source, 0,
                            "%.80s unpacks to more than the limit of %zu MB. Use a "
                            "smaller table.",
                            source->name, OM2RT_TABLE_MOST_BYTES >> 20);
  unsigned char *bytes = om2rt_table_allocate(source, size + 8, 1);
  if (!bytes) return 0;
  data all = {bytes, size + 8, packed.big_endian, 0};
  result = om2rt_inflate(packed.at, packed.size, bytes, &all.size);
  int found = result == OM2RT_INFLATED_ALL && next_element(&all, &element)
                  ? search_plain(source, element)
                  : damaged(source);
  free(bytes);
  return found;
}

int om2rt_table_parse_matlab(om2rt_table_source *source, const unsigned char *bytes, size_t size) {
  data file = {bytes, size, 0, 0}, element;
  if (size >= 4 && memchr(bytes, 0, 4)) return parse_level_4(source, file);
  if (bytes[0] == '#' || bytes[0] == ' ')
    return om2rt_table_fail(source, 0,
                            "it is text, as from Octave's plain `save` or from -ascii. "
                            "Save it again with -v7.");
  if (size < HEADER_SIZE ||
      (memcmp(bytes + 126, "IM", 2) != 0 && memcmp(bytes + 126, "MI", 2) != 0))
    return damaged(source);
  file.big_endian = bytes[126] == 'M';
  if (bits(file, 124, 2) != 0x100)
    return om2rt_table_fail(source, 0,
                            "it is a MAT file of version 7.3, which om2rt does not "
                            "read. Save it again with -v7.");
  for (skip(&file, HEADER_SIZE); file.size > 0;) {
    if (!next_element(&file, &element)) return damaged(source);
    int found = (element.type == COMPRESSED ? search_packed : search_plain)(source, element);
    if (found != ELSEWHERE) return found;
  }
  return om2rt_table_missing(source);
}
