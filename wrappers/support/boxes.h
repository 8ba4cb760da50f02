/* Values that pass through a function argument, where one C type has to stand for all.
 *
 * An Integer or Boolean is the box itself, cast; a String is its own box; the box of a Real or an
 * array points to it. That of a record or a function points to a row of boxes, with the fields
 * from index 1. So a constant box can be a static initialiser.
 */
#ifndef OM2RT_SUPPORT_BOXES_H
#define OM2RT_SUPPORT_BOXES_H

#include "support/array.h"

OM2RT_INLINE om2rt_box om2rt_box_copy(om2rt_work *w, const void *value, size_t size) {
  return memcpy(om2rt_allocate(w, size), value, size);
}

OM2RT_INLINE om2rt_box om2rt_box_real(om2rt_work *w, om2rt_real value) {
  return om2rt_box_copy(w, &value, sizeof value);
}

OM2RT_INLINE om2rt_box om2rt_box_array(om2rt_work *w, om2rt_array a) {
  return om2rt_box_copy(w, &a, sizeof a);
}

OM2RT_INLINE om2rt_box om2rt_box_row(om2rt_work *w, size_t count, const om2rt_box *row) {
  return om2rt_box_copy(w, row, count * sizeof *row);
}

#endif
