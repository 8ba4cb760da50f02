/* Arrays as external functions see them. */
#include "support/array_external.h"

#include <limits.h>

#include "support/strings.h"

om2rt_array om2rt_pack_integers(om2rt_work *w, om2rt_array a) {
  om2rt_array packed = om2rt_like(w, a, sizeof(int));
  for (size_t i = 0, count = om2rt_count(a); i < count; i++) {
    om2rt_integer value = ((const om2rt_integer *)a.data)[i];
    if (value < INT_MIN || value > INT_MAX)
      om2rt_throw(w, -1, "the Integer %lld is too large for an external function, which takes int.",
                  (long long)value);
    ((int *)packed.data)[i] = (int)value;
  }
  return packed;
}

om2rt_array om2rt_unpack_integers(om2rt_work *w, om2rt_array packed) {
  om2rt_array a = om2rt_like(w, packed, sizeof(om2rt_integer));
  for (size_t i = 0, count = om2rt_count(a); i < count; i++)
    ((om2rt_integer *)a.data)[i] = ((const int *)packed.data)[i];
  return a;
}

void om2rt_unpack_integers_in_place(om2rt_array a) {
  for (size_t i = om2rt_count(a); i-- > 0;) {
    int value;
    memcpy(&value, (char *)a.data + i * sizeof value, sizeof value);
    ((om2rt_integer *)a.data)[i] = value;
  }
}

const char **om2rt_c_strings(om2rt_array a) {
  om2rt_string *strings = a.data;
  for (size_t i = 0, count = om2rt_count(a); i < count; i++) om2rt_string_element(&strings[i]);
  return strings;
}

void om2rt_keep_strings(om2rt_work *w, om2rt_array a, const char *const *strings) {
  for (size_t i = 0, count = om2rt_count(a); i < count; i++)
    ((om2rt_string *)a.data)[i] = om2rt_string_copy(w, strings[i]);
}

static om2rt_array reorder(om2rt_work *w, om2rt_array a, int to_columns) {
  size_t size = (size_t)a.element_size, count = om2rt_count(a);
  om2rt_array result = om2rt_like(w, a, size);
  for (size_t by_rows = 0; by_rows < count; by_rows++) {
    size_t by_columns = 0, rest = by_rows;
    for (int d = a.ndims - 1; d >= 0; d--) {
      by_columns = by_columns * (size_t)a.dims[d] + rest % (size_t)a.dims[d];
      rest /= (size_t)a.dims[d];
    }
    memcpy((char *)result.data + size * (to_columns ? by_columns : by_rows),
           (char *)a.data + size * (to_columns ? by_rows : by_columns), size);
  }
  return result;
}

om2rt_array om2rt_to_column_major(om2rt_work *w, om2rt_array a) {
  return a.ndims == 1 ? om2rt_clone(w, a) : reorder(w, a, 1);
}

om2rt_array om2rt_from_column_major(om2rt_work *w, om2rt_array a) {
  return a.ndims == 1 ? om2rt_clone(w, a) : reorder(w, a, 0);
}
