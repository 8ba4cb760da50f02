/* Slicing, joining and rearranging arrays of any element type. */
#include "support/array_shape.h"

/* A copy of one element is the usual case, and needs no call. */
OM2RT_INLINE void copy_bytes(char *target, const char *source, size_t bytes) {
  if (bytes == 8)
    memcpy(target, source, 8);
  else
    memcpy(target, source, bytes);
}

/* The bytes from one subscript of dimension `d`, counted from 0, to the next. */
static size_t stride_of(const om2rt_array *a, int d) {
  size_t stride = (size_t)a->element_size;
  while (++d < a->ndims) stride *= (size_t)a->dims[d];
  return stride;
}

static void widen(const om2rt_array *a, om2rt_integer *dims) {
  for (int d = 0; d < a->ndims; d++) dims[d] = a->dims[d];
}

/* Slices */

/* The shape that `spec` selects from `a`, without elements. */
static om2rt_array selection(om2rt_work *w, const om2rt_array *a, const om2rt_index_spec *spec) {
  if (spec->count > a->ndims) om2rt_bad_rank(w, a->ndims, spec->count);
  om2rt_integer dims[OM2RT_MAX_DIMS] = {1};
  int ndims = 0;
  for (int d = 0; d < a->ndims; d++) {
    if (d >= spec->count || spec->subscripts[d].kind == OM2RT_COLON)
      dims[ndims++] = a->dims[d];
    else if (spec->subscripts[d].kind == OM2RT_VECTOR_SUBSCRIPT)
      dims[ndims++] = spec->subscripts[d].value;
  }
  return om2rt_view(w, NULL, (size_t)a->element_size, ndims ? ndims : 1, dims);
}

/* A walk over the selected elements of an array, which copies them to or from a packed array. */
typedef struct walk {
  om2rt_work *w;
  const om2rt_array *array;
  const om2rt_subscript *subscripts;
  int depth; /* beyond this there are only colons, so the elements are adjacent */
  int assigning;
  char *packed;
} walk;

static void visit(walk *k, int d, char *start) {
  const om2rt_subscript *s = &k->subscripts[d];
  size_t stride = stride_of(k->array, d);
  om2rt_integer size = k->array->dims[d];
  om2rt_integer count = s->kind == OM2RT_COLON              ? size
                        : s->kind == OM2RT_VECTOR_SUBSCRIPT ? s->value
                                                            : 1;
  for (om2rt_integer i = 0; i < count; i++) {
    om2rt_integer subscript = s->kind == OM2RT_COLON              ? i + 1
                              : s->kind == OM2RT_VECTOR_SUBSCRIPT ? s->elements[i]
                                                                  : s->value;
    char *at = start + stride * om2rt_offset(k->w, subscript, d + 1, size);
    if (d + 1 < k->depth) {
      visit(k, d + 1, at);
    } else {
      copy_bytes(k->assigning ? at : k->packed, k->assigning ? k->packed : at, stride);
      k->packed += stride;
    }
  }
}

static void transfer(om2rt_work *w, const om2rt_array *a, const om2rt_index_spec *spec,
                     om2rt_array packed, int assigning) {
  if (om2rt_count(packed) == 0) return;
  walk k = {w, a, spec->subscripts, spec->count, assigning, packed.data};
  while (k.depth > 1 && spec->subscripts[k.depth - 1].kind == OM2RT_COLON) k.depth--;
  visit(&k, 0, a->data);
}

om2rt_array om2rt_slice(om2rt_work *w, om2rt_array a, const om2rt_index_spec *spec) {
  om2rt_array slice = om2rt_like(w, selection(w, &a, spec), (size_t)a.element_size);
  transfer(w, &a, spec, slice, 0);
  return slice;
}

static int overlaps(const void *data, size_t bytes, om2rt_array a) {
  uintptr_t first = (uintptr_t)data, second = (uintptr_t)a.data;
  return first < second + om2rt_bytes(a) && second < first + bytes;
}

void om2rt_assign_slice(om2rt_work *w, om2rt_array source, om2rt_array target,
                        const om2rt_index_spec *spec) {
  om2rt_array selected = selection(w, &target, spec);
  if (!om2rt_same_shape(selected, source))
    om2rt_bad_shapes(w, "an assignment to a slice", selected, source);

  /* In a[p] := a and p[p] := q, all is read before anything is written. */
  size_t mark = w->arena_used;
  om2rt_index_spec kept = *spec;
  if (overlaps(source.data, om2rt_bytes(source), target)) source = om2rt_clone(w, source);
  for (om2rt_subscript *s = kept.subscripts; s < kept.subscripts + kept.count; s++)
    if (s->kind == OM2RT_VECTOR_SUBSCRIPT &&
        overlaps(s->elements, (size_t)s->value * sizeof *s->elements, target))
      s->elements = om2rt_vector(w, sizeof *s->elements, s->value, s->elements).data;
  transfer(w, &target, &kept, source, 1);
  w->arena_used = mark;
}

om2rt_array om2rt_row(om2rt_work *w, om2rt_array a, om2rt_integer i) {
  return om2rt_slice(w, a, &(om2rt_index_spec){1, {{OM2RT_SCALAR_SUBSCRIPT, i, NULL}}});
}

/* Joining */

om2rt_array om2rt_stack(om2rt_work *w, int count, const om2rt_array *parts) {
  om2rt_integer dims[OM2RT_MAX_DIMS + 1] = {count};
  widen(parts, dims + 1);
  om2rt_array stack = om2rt_unset(w, (size_t)parts->element_size, parts->ndims + 1, dims);
  size_t bytes = om2rt_bytes(*parts);
  for (int i = 0; i < count; i++) {
    if (!om2rt_same_shape(*parts, parts[i]))
      om2rt_bad_shapes(w, "an array constructor", *parts, parts[i]);
    if (bytes) memcpy((char *)stack.data + (size_t)i * bytes, parts[i].data, bytes);
  }
  return stack;
}

om2rt_array om2rt_cat(om2rt_work *w, om2rt_integer dimension, int count, const om2rt_array *parts) {
  /* An empty literal knows neither its rank nor its element size, so the fullest part leads. */
  const om2rt_array *lead = parts;
  for (const om2rt_array *part = parts; part < parts + count; part++)
    if (part->ndims > lead->ndims || part->element_size > lead->element_size) lead = part;
  if (dimension < 1 || dimension > lead->ndims) om2rt_bad_rank(w, lead->ndims, dimension);

  int along = (int)dimension - 1;
  om2rt_integer dims[OM2RT_MAX_DIMS];
  widen(lead, dims);
  dims[along] = 0;
  for (const om2rt_array *part = parts; part < parts + count; part++) {
    if (part->ndims < lead->ndims && om2rt_count(*part) == 0) continue;
    int fits = part->ndims == lead->ndims;
    for (int d = 0; fits && d < lead->ndims; d++) fits = d == along || part->dims[d] == dims[d];
    if (!fits) om2rt_bad_shapes(w, "a concatenation", *lead, *part);
    dims[along] += part->dims[along];
  }

  om2rt_array joined = om2rt_unset(w, (size_t)lead->element_size, lead->ndims, dims);
  size_t stride = stride_of(&joined, along);
  char *at = joined.data, *end = at + om2rt_bytes(joined);
  for (size_t round = 0; at < end; round++)
    for (const om2rt_array *part = parts; part < parts + count; part++) {
      size_t bytes = part->ndims == lead->ndims ? stride * (size_t)part->dims[along] : 0;
      if (bytes) copy_bytes(at, (char *)part->data + round * bytes, bytes);
      at += bytes;
    }
  return joined;
}

om2rt_array om2rt_promote(om2rt_work *w, om2rt_array a, om2rt_integer extra) {
  if (extra < 0) om2rt_bad_rank(w, a.ndims, a.ndims + extra);
  if (extra > OM2RT_MAX_DIMS - a.ndims) om2rt_bad_rank(w, OM2RT_MAX_DIMS, a.ndims + extra);
  while (extra-- > 0) a.dims[a.ndims++] = 1;
  a.flexible = 0;
  return a;
}

om2rt_array om2rt_sizes(om2rt_work *w, om2rt_array a) {
  om2rt_array sizes = om2rt_unset(w, sizeof(om2rt_integer), 1, (om2rt_integer[]){a.ndims});
  widen(&a, sizes.data);
  return sizes;
}

/* Matrices */

om2rt_array om2rt_transpose(om2rt_work *w, om2rt_array a) {
  if (a.ndims < 2) om2rt_bad_rank(w, a.ndims, 2);
  om2rt_array t = om2rt_like(w, a, (size_t)a.element_size);
  t.dims[0] = a.dims[1];
  t.dims[1] = a.dims[0];
  size_t rows = (size_t)a.dims[0], columns = (size_t)a.dims[1], size = stride_of(&a, 1);
  for (size_t i = 0; size && i < rows; i++)
    for (size_t j = 0; j < columns; j++)
      copy_bytes((char *)t.data + (j * rows + i) * size, (char *)a.data + (i * columns + j) * size,
                 size);
  return t;
}

om2rt_array om2rt_symmetric(om2rt_work *w, om2rt_array a) {
  om2rt_require_rank(w, a, 2);
  if (a.dims[0] != a.dims[1])
    om2rt_throw(w, -1, "symmetric() needs a square matrix, not one of size [%d, %d].",
                (int)a.dims[0], (int)a.dims[1]);
  om2rt_array s = om2rt_clone(w, a);
  size_t n = (size_t)a.dims[0], size = (size_t)a.element_size;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < i; j++)
      copy_bytes((char *)s.data + (i * n + j) * size, (char *)a.data + (j * n + i) * size, size);
  return s;
}

om2rt_array om2rt_diagonal(om2rt_work *w, om2rt_array v) {
  om2rt_require_rank(w, v, 1);
  size_t n = (size_t)v.dims[0], size = (size_t)v.element_size;
  om2rt_array matrix = om2rt_zeros(w, size, 2, (om2rt_integer[]){v.dims[0], v.dims[0]});
  for (size_t i = 0; i < n; i++)
    copy_bytes((char *)matrix.data + i * (n + 1) * size, (char *)v.data + i * size, size);
  return matrix;
}
