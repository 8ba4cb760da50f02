/* Slicing, joining and rearranging arrays of any element type. */
#ifndef OM2RT_SUPPORT_ARRAY_SHAPE_H
#define OM2RT_SUPPORT_ARRAY_SHAPE_H

#include "support/array.h"

enum { OM2RT_SCALAR_SUBSCRIPT = 'S', OM2RT_VECTOR_SUBSCRIPT = 'A', OM2RT_COLON = 'W' };

typedef struct om2rt_subscript {
  int kind;
  om2rt_integer value;           /* the scalar, or the length of the vector */
  const om2rt_integer *elements; /* of the vector */
} om2rt_subscript;

/* The subscripts of a slice. Those that are left out at the end are colons. */
typedef struct om2rt_index_spec {
  int count;
  om2rt_subscript subscripts[OM2RT_MAX_DIMS];
} om2rt_index_spec;

/* A scalar is read at once, so it need not outlive the call. */
OM2RT_INLINE om2rt_subscript om2rt_subscript_of(om2rt_integer count, const void *values, int kind) {
  if (kind == OM2RT_SCALAR_SUBSCRIPT)
    return (om2rt_subscript){kind, *(const om2rt_integer *)values, NULL};
  return (om2rt_subscript){kind, count, values};
}

static inline void om2rt_set_subscripts(om2rt_work *w, om2rt_index_spec *spec, int count,
                                        const om2rt_subscript *subscripts) {
  if (OM2RT_RARELY(count > OM2RT_MAX_DIMS)) om2rt_bad_rank(w, OM2RT_MAX_DIMS, count);
  spec->count = count;
  memcpy(spec->subscripts, subscripts, (size_t)count * sizeof *subscripts);
}

om2rt_array om2rt_slice(om2rt_work *w, om2rt_array a, const om2rt_index_spec *spec);
void om2rt_assign_slice(om2rt_work *w, om2rt_array source, om2rt_array target,
                        const om2rt_index_spec *spec);
/* a[i], of an array with several dimensions */
om2rt_array om2rt_row(om2rt_work *w, om2rt_array a, om2rt_integer i);

/* {parts[0], parts[1], ...} */
om2rt_array om2rt_stack(om2rt_work *w, int count, const om2rt_array *parts);
om2rt_array om2rt_cat(om2rt_work *w, om2rt_integer dimension, int count, const om2rt_array *parts);
/* Appends `extra` dimensions of size 1. The result shares its elements with `a`. */
om2rt_array om2rt_promote(om2rt_work *w, om2rt_array a, om2rt_integer extra);
om2rt_array om2rt_sizes(om2rt_work *w, om2rt_array a);

/* Swaps the first two dimensions. */
om2rt_array om2rt_transpose(om2rt_work *w, om2rt_array a);
om2rt_array om2rt_symmetric(om2rt_work *w, om2rt_array a);
om2rt_array om2rt_diagonal(om2rt_work *w, om2rt_array v);

#endif
