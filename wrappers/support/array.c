/* The parts of making and copying arrays that are not worth inlining, and their errors. */
#include "support/array.h"

#include <stdio.h>

#define SHAPE_TEXT_SIZE (OM2RT_MAX_DIMS * sizeof "2147483647, ")
#define BLOCK_HEADER 16 /* keeps the arena's alignment */

void om2rt_bad_subscript(om2rt_work *w, om2rt_integer subscript, int dimension,
                         om2rt_integer size) {
  om2rt_throw(w, -1, "the subscript %lld is out of range: dimension %d of the array has size %lld.",
              (long long)subscript, dimension, (long long)size);
}

void om2rt_bad_rank(om2rt_work *w, int ndims, om2rt_integer wanted) {
  if (ndims == 0) om2rt_throw(w, -1, "an array is used before it has a value.");
  if (ndims == OM2RT_MAX_DIMS && wanted > ndims)
    om2rt_throw(w, -1, "an array can have at most %d dimensions, not %lld.", OM2RT_MAX_DIMS,
                (long long)wanted);
  om2rt_throw(w, -1, "an array with %d dimension%s is used as if it had %lld.", ndims,
              ndims == 1 ? "" : "s", (long long)wanted);
}

void om2rt_bad_size(om2rt_work *w, om2rt_integer size) {
  if (size < 0) om2rt_throw(w, -1, "an array cannot have the negative size %lld.", (long long)size);
  om2rt_throw(w, -1, "an array is too large: it can have at most %d elements.",
              (int)OM2RT_MAX_ELEMENTS);
}

static const char *shape_text(om2rt_array a, char *text) {
  int used = 0;
  *text = '\0';
  for (int d = 0; d < a.ndims; d++)
    used += snprintf(text + used, SHAPE_TEXT_SIZE - (size_t)used, "%s%d", d ? ", " : "",
                     (int)a.dims[d]);
  return text;
}

void om2rt_bad_shapes(om2rt_work *w, const char *operation, om2rt_array a, om2rt_array b) {
  char first[SHAPE_TEXT_SIZE], second[SHAPE_TEXT_SIZE];
  om2rt_throw(w, -1, "the array sizes [%s] and [%s] do not match in %s.", shape_text(a, first),
              shape_text(b, second), operation);
}

om2rt_array om2rt_fill(om2rt_array a, const void *value) {
  size_t size = (size_t)a.element_size, bytes = om2rt_bytes(a);
  if (size == 8) /* the usual size, as a constant */
    for (size_t at = 0; at < bytes; at += 8) memcpy((char *)a.data + at, value, 8);
  else
    for (size_t at = 0; at < bytes; at += size) memcpy((char *)a.data + at, value, size);
  return a;
}

om2rt_array om2rt_records(om2rt_work *w, om2rt_construct_record *construct, size_t element_size,
                          int ndims, const om2rt_integer *dims) {
  om2rt_array a = om2rt_zeros(w, element_size, ndims, dims);
  for (size_t i = 0, count = om2rt_count(a); i < count; i++)
    construct(w, (char *)a.data + i * element_size);
  return a;
}

void *om2rt_block(om2rt_work *w, size_t bytes) {
  size_t *header = om2rt_allocate(w, BLOCK_HEADER);
  *header = bytes;
  return om2rt_allocate(w, bytes);
}

om2rt_array om2rt_vector_on_block(om2rt_work *w, om2rt_integer count, void *block) {
  size_t size = count > 0 ? *(size_t *)((char *)block - BLOCK_HEADER) / (size_t)count : 0;
  return om2rt_view(w, block, size, 1, &count);
}

om2rt_array om2rt_resized(om2rt_work *w, om2rt_array source, om2rt_array target) {
  if (target.ndims != 0 && !target.flexible) om2rt_bad_shapes(w, "an assignment", target, source);
  om2rt_array resized = om2rt_like(w, source, (size_t)source.element_size);
  memset(resized.data, 0, om2rt_bytes(resized));
  resized.flexible = target.flexible;
  return resized;
}

void om2rt_assign_records(om2rt_work *w, om2rt_array source, om2rt_array *target,
                          om2rt_copy_record *copy) {
  if (target->ndims == 0 || !om2rt_same_shape(source, *target))
    *target = om2rt_resized(w, source, *target);
  size_t size = (size_t)source.element_size;
  for (size_t i = 0, count = om2rt_count(source); i < count; i++)
    copy(w, (char *)source.data + i * size, (char *)target->data + i * size);
}

om2rt_array om2rt_clone_records(om2rt_work *w, om2rt_array a, om2rt_copy_record *copy) {
  om2rt_array clone = {0};
  om2rt_assign_records(w, a, &clone, copy);
  return clone;
}
