/* The operations on arrays that belong to one element type. */
#include "support/array_math.h"

#include <math.h>

#define REAL(array) ((const om2rt_real *)(array).data)[i]
#define INTEGER(array) ((const om2rt_integer *)(array).data)[i]
#define BOOLEAN(array) ((const om2rt_boolean *)(array).data)[i]

/* Returns an array of the shape of `a`, whose element `i` is `value`. */
#define RETURN_EACH(type, value)                                                                   \
  om2rt_array result = om2rt_like(w, a, sizeof(type));                                             \
  for (size_t i = 0, count = om2rt_count(a); i < count; i++) ((type *)result.data)[i] = (value);   \
  return result

om2rt_array om2rt_real_divide(om2rt_work *w, om2rt_array a, om2rt_array b) {
  if (!om2rt_same_shape(a, b)) om2rt_bad_shapes(w, "a division", a, b);
  RETURN_EACH(om2rt_real, REAL(a) / REAL(b));
}

om2rt_array om2rt_real_divide_by(om2rt_work *w, om2rt_array a, om2rt_real s) {
  RETURN_EACH(om2rt_real, REAL(a) / s);
}

om2rt_array om2rt_real_divide_into(om2rt_work *w, om2rt_real s, om2rt_array a) {
  RETURN_EACH(om2rt_real, s / REAL(a));
}

om2rt_array om2rt_real_raise(om2rt_work *w, om2rt_array a, om2rt_real s) {
  RETURN_EACH(om2rt_real, s == 2 ? REAL(a) * REAL(a) : pow(REAL(a), s));
}

om2rt_array om2rt_real_divide_checked(om2rt_work *w, om2rt_array a, om2rt_real s,
                                      const char *text) {
  if (s == 0) om2rt_throw(w, -1, "division by zero: %s is 0.", text);
  return om2rt_real_divide_by(w, a, s);
}

om2rt_array om2rt_boolean_and(om2rt_work *w, om2rt_array a, om2rt_array b) {
  if (!om2rt_same_shape(a, b)) om2rt_bad_shapes(w, "an `and`", a, b);
  RETURN_EACH(om2rt_boolean, BOOLEAN(a) && BOOLEAN(b));
}

om2rt_array om2rt_boolean_or(om2rt_work *w, om2rt_array a, om2rt_array b) {
  if (!om2rt_same_shape(a, b)) om2rt_bad_shapes(w, "an `or`", a, b);
  RETURN_EACH(om2rt_boolean, BOOLEAN(a) || BOOLEAN(b));
}

om2rt_array om2rt_boolean_not(om2rt_work *w, om2rt_array a) {
  RETURN_EACH(om2rt_boolean, !BOOLEAN(a));
}

om2rt_boolean om2rt_boolean_min(om2rt_array a) {
  for (size_t i = 0, count = om2rt_count(a); i < count; i++)
    if (!BOOLEAN(a)) return 0;
  return 1;
}

om2rt_boolean om2rt_boolean_max(om2rt_array a) {
  for (size_t i = 0, count = om2rt_count(a); i < count; i++)
    if (BOOLEAN(a)) return 1;
  return 0;
}

/* The shape of a range that takes `steps` steps, which is empty if they are negative. The
 * one is added before rounding down, as in omc, so that 3.9999999999999996 steps count as 4. */
static om2rt_array range_shape(om2rt_work *w, double steps) {
  if (steps + 1 > OM2RT_MAX_ELEMENTS) om2rt_bad_size(w, INT64_MAX);
  return (om2rt_array){.ndims = 1, .dims = {steps < 0 ? 0 : (int32_t)(steps + 1)}};
}

om2rt_array om2rt_real_range(om2rt_work *w, om2rt_real start, om2rt_real step, om2rt_real stop) {
  double steps = (stop - start) / step;
  if (step == 0 || isnan(steps))
    om2rt_throw(w, -1, "the range %g:%g:%g has no end.", start, step, stop);
  om2rt_array a = range_shape(w, steps);
  RETURN_EACH(om2rt_real, start + (double)i * step);
}

om2rt_array om2rt_integer_range(om2rt_work *w, om2rt_integer start, om2rt_integer step,
                                om2rt_integer stop) {
  if (step == 0)
    om2rt_throw(w, -1, "the range %lld:0:%lld has no end.", (long long)start, (long long)stop);
  /* Unsigned arithmetic cannot overflow, however far apart the ends are. */
  uint64_t first = (uint64_t)start, last = (uint64_t)stop, stride = (uint64_t)step;
  uint64_t steps = step > 0 ? (last - first) / stride : (first - last) / -stride;
  om2rt_array a = range_shape(w, (step > 0 ? start > stop : start < stop) ? -1 : (double)steps);
  RETURN_EACH(om2rt_integer, (om2rt_integer)(first + i * stride));
}

om2rt_array om2rt_boolean_range(om2rt_work *w, om2rt_boolean start, om2rt_boolean stop) {
  om2rt_array a = range_shape(w, !!stop - !!start);
  RETURN_EACH(om2rt_boolean, start || i);
}

om2rt_array om2rt_integers_to_reals(om2rt_work *w, om2rt_array a) {
  RETURN_EACH(om2rt_real, (om2rt_real)INTEGER(a));
}

om2rt_array om2rt_reals_to_integers(om2rt_work *w, om2rt_array a) {
  RETURN_EACH(om2rt_integer, (om2rt_integer)REAL(a));
}
