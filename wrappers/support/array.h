/* Arrays of any element type: making, copying and subscripting them.
 *
 * An array is passed by value and shares its elements with its copies. These lie in row-major
 * order, in the arena or in someone else's storage. Subscripts and dimensions count from 1.
 */
#ifndef OM2RT_SUPPORT_ARRAY_H
#define OM2RT_SUPPORT_ARRAY_H

#include <string.h>

#include "support/work.h"

#define OM2RT_MAX_DIMS 6
#define OM2RT_MAX_ELEMENTS INT32_MAX

typedef struct om2rt_array {
  void *data;
  int32_t ndims;        /* 0 until the array is made */
  int32_t flexible;     /* declared with [:], so an assignment may resize it */
  int32_t element_size; /* may be 0 if there are no elements */
  int32_t dims[OM2RT_MAX_DIMS];
} om2rt_array;

typedef void om2rt_construct_record(om2rt_work *w, void *record);
typedef void om2rt_copy_record(om2rt_work *w, void *source, void *target);

OM2RT_THROWS void om2rt_bad_subscript(om2rt_work *w, om2rt_integer subscript, int dimension,
                                      om2rt_integer size);
OM2RT_THROWS void om2rt_bad_rank(om2rt_work *w, int ndims, om2rt_integer wanted);
OM2RT_THROWS void om2rt_bad_size(om2rt_work *w, om2rt_integer size);
OM2RT_THROWS void om2rt_bad_shapes(om2rt_work *w, const char *operation, om2rt_array a,
                                   om2rt_array b);

/* Sizes */

OM2RT_INLINE size_t om2rt_count(om2rt_array a) {
  if (a.ndims == 1) return (size_t)a.dims[0];
  size_t count = a.ndims > 0;
  for (int d = 0; d < a.ndims && d < OM2RT_MAX_DIMS; d++) count *= (size_t)a.dims[d];
  return count;
}

OM2RT_INLINE size_t om2rt_bytes(om2rt_array a) { return om2rt_count(a) * (size_t)a.element_size; }

/* An empty literal has one dimension whatever its type, so it is 0 in all the others. */
OM2RT_INLINE om2rt_integer om2rt_size(om2rt_work *w, om2rt_array a, om2rt_integer dimension) {
  if (dimension >= 1 && dimension <= a.ndims) return a.dims[dimension - 1];
  if (dimension < 1 || om2rt_count(a) > 0) om2rt_bad_rank(w, a.ndims, dimension);
  return 0;
}

OM2RT_INLINE int om2rt_same_shape(om2rt_array a, om2rt_array b) {
  if (a.ndims != b.ndims) return om2rt_count(a) == 0 && om2rt_count(b) == 0;
  for (int d = 0; d < a.ndims; d++)
    if (a.dims[d] != b.dims[d]) return 0;
  return 1;
}

/* Making arrays */

/* An array on elements that exist already. */
OM2RT_INLINE om2rt_array om2rt_view(om2rt_work *w, const void *data, size_t element_size, int ndims,
                                    const om2rt_integer *dims) {
  om2rt_array a = {.data = (void *)data, .ndims = ndims, .element_size = (int32_t)element_size};
  if (OM2RT_RARELY(ndims > OM2RT_MAX_DIMS)) om2rt_bad_rank(w, OM2RT_MAX_DIMS, ndims);
  om2rt_integer count = 1; /* leaves out zeros, so that no product of sizes can overflow */
  for (int d = 0; d < ndims; d++) {
    if (OM2RT_RARELY(dims[d] < 0 || dims[d] > OM2RT_MAX_ELEMENTS)) om2rt_bad_size(w, dims[d]);
    if (dims[d] > 0) count *= dims[d];
    if (OM2RT_RARELY(count > OM2RT_MAX_ELEMENTS)) om2rt_bad_size(w, count);
    a.dims[d] = (int32_t)dims[d];
  }
  return a;
}

/* An array of the shape of `a`, whose elements the caller has to set. */
OM2RT_INLINE om2rt_array om2rt_like(om2rt_work *w, om2rt_array a, size_t element_size) {
  uint64_t bytes = (uint64_t)om2rt_count(a) * element_size;
  a.data = om2rt_allocate(w, bytes == (size_t)bytes ? (size_t)bytes : SIZE_MAX);
  a.flexible = 0;
  a.element_size = (int32_t)element_size;
  return a;
}

OM2RT_INLINE om2rt_array om2rt_unset(om2rt_work *w, size_t element_size, int ndims,
                                     const om2rt_integer *dims) {
  return om2rt_like(w, om2rt_view(w, NULL, element_size, ndims, dims), element_size);
}

static inline om2rt_array om2rt_zeros(om2rt_work *w, size_t element_size, int ndims,
                                      const om2rt_integer *dims) {
  om2rt_array a = om2rt_unset(w, element_size, ndims, dims);
  memset(a.data, 0, om2rt_bytes(a));
  return a;
}

/* A vector with a copy of `count` elements, at least one. */
static inline om2rt_array om2rt_vector(om2rt_work *w, size_t element_size, om2rt_integer count,
                                       const void *elements) {
  om2rt_array a = om2rt_unset(w, element_size, 1, &count);
  memcpy(a.data, elements, (size_t)count * element_size);
  return a;
}

OM2RT_INLINE om2rt_array om2rt_flexible(om2rt_work *w, int ndims) {
  if (OM2RT_RARELY(ndims > OM2RT_MAX_DIMS)) om2rt_bad_rank(w, OM2RT_MAX_DIMS, ndims);
  return (om2rt_array){.ndims = ndims, .flexible = 1};
}

/* Sets every element to `*value`, and returns `a`. */
om2rt_array om2rt_fill(om2rt_array a, const void *value);
om2rt_array om2rt_records(om2rt_work *w, om2rt_construct_record *construct, size_t element_size,
                          int ndims, const om2rt_integer *dims);

/* vector() comes in two steps: a block is filled, and then becomes a vector of `count` elements.
 * The block remembers its size, and may be NULL for no elements. */
void *om2rt_block(om2rt_work *w, size_t bytes);
om2rt_array om2rt_vector_on_block(om2rt_work *w, om2rt_integer count, void *block);

/* Copying */

/* Unlike memcpy, it accepts the NULL of an empty array. */
OM2RT_INLINE void om2rt_copy_bytes(void *target, const void *source, size_t bytes) {
  if (bytes) memcpy(target, source, bytes);
}

static inline om2rt_array om2rt_clone(om2rt_work *w, om2rt_array a) {
  om2rt_array clone = om2rt_like(w, a, (size_t)a.element_size);
  om2rt_copy_bytes(clone.data, a.data, om2rt_bytes(a));
  return clone;
}

/* Gives `target` the shape of `source` and zeroed elements, if it is flexible or not yet made. */
om2rt_array om2rt_resized(om2rt_work *w, om2rt_array source, om2rt_array target);

static inline void om2rt_assign(om2rt_work *w, om2rt_array source, om2rt_array *target) {
  if (target->ndims == 0 || !om2rt_same_shape(source, *target))
    *target = om2rt_resized(w, source, *target);
  size_t bytes = om2rt_bytes(source);
  if (bytes) memmove(target->data, source.data, bytes);
}

void om2rt_assign_records(om2rt_work *w, om2rt_array source, om2rt_array *target,
                          om2rt_copy_record *copy);
om2rt_array om2rt_clone_records(om2rt_work *w, om2rt_array a, om2rt_copy_record *copy);

/* Elements. The caller repeats their size, which makes it a constant. */

OM2RT_INLINE size_t om2rt_offset(om2rt_work *w, om2rt_integer subscript, int dimension,
                                 om2rt_integer size) {
  if (OM2RT_RARELY((uint64_t)subscript - 1 >= (uint64_t)size))
    om2rt_bad_subscript(w, subscript, dimension, size);
  return (size_t)subscript - 1;
}

OM2RT_INLINE void om2rt_require_rank(om2rt_work *w, om2rt_array a, int ndims) {
  if (OM2RT_RARELY(a.ndims != ndims)) om2rt_bad_rank(w, a.ndims, ndims);
}

OM2RT_INLINE void *om2rt_at1(om2rt_work *w, om2rt_array a, size_t size, om2rt_integer i) {
  om2rt_require_rank(w, a, 1);
  return (char *)a.data + size * om2rt_offset(w, i, 1, a.dims[0]);
}

OM2RT_INLINE void *om2rt_at2(om2rt_work *w, om2rt_array a, size_t size, om2rt_integer i,
                             om2rt_integer j) {
  om2rt_require_rank(w, a, 2);
  size_t row = om2rt_offset(w, i, 1, a.dims[0]);
  return (char *)a.data + size * (row * (size_t)a.dims[1] + om2rt_offset(w, j, 2, a.dims[1]));
}

static inline void *om2rt_at(om2rt_work *w, om2rt_array a, size_t size, int ndims,
                             const om2rt_integer *subscripts) {
  om2rt_require_rank(w, a, ndims);
  size_t offset = 0;
  for (int d = 0; d < ndims; d++)
    offset = offset * (size_t)a.dims[d] + om2rt_offset(w, subscripts[d], d + 1, a.dims[d]);
  return (char *)a.data + size * offset;
}

/* The element at a position in row-major order, counted from 1. */
OM2RT_INLINE void *om2rt_at_flat(om2rt_work *w, om2rt_array a, size_t size, om2rt_integer i) {
  return (char *)a.data + size * om2rt_offset(w, i, 1, (om2rt_integer)om2rt_count(a));
}

/* A String element that was never set becomes "". */
OM2RT_INLINE om2rt_string *om2rt_string_element(void *element) {
  om2rt_string *string = element;
  if (!*string) *string = "";
  return string;
}

#endif
