/* Arithmetic, logic, ranges and conversions on arrays. */
#ifndef OM2RT_SUPPORT_ARRAY_MATH_H
#define OM2RT_SUPPORT_ARRAY_MATH_H

#include <float.h>

#include "support/array.h"

/* om2rt_real_sum(), om2rt_integer_sum() and so on */
#define OM2RT_NUMBER om2rt_real
#define OM2RT_NUMBER_MAX DBL_MAX
#define OM2RT_NAMED(name) om2rt_real_##name
#include "support/array_math_impl.h"

#define OM2RT_NUMBER om2rt_integer
#define OM2RT_NUMBER_MAX INT64_MAX
#define OM2RT_NAMED(name) om2rt_integer_##name
#include "support/array_math_impl.h"

/* a ./ b, a / s, s ./ a and a .^ s. As in C, a division by zero gives no error. */
om2rt_array om2rt_real_divide(om2rt_work *w, om2rt_array a, om2rt_array b);
om2rt_array om2rt_real_divide_by(om2rt_work *w, om2rt_array a, om2rt_real s);
om2rt_array om2rt_real_divide_into(om2rt_work *w, om2rt_real s, om2rt_array a);
om2rt_array om2rt_real_raise(om2rt_work *w, om2rt_array a, om2rt_real s);
/* a / s, where a zero is an error that quotes the divisor's Modelica text. */
om2rt_array om2rt_real_divide_checked(om2rt_work *w, om2rt_array a, om2rt_real s, const char *text);

om2rt_array om2rt_boolean_and(om2rt_work *w, om2rt_array a, om2rt_array b);
om2rt_array om2rt_boolean_or(om2rt_work *w, om2rt_array a, om2rt_array b);
om2rt_array om2rt_boolean_not(om2rt_work *w, om2rt_array a);
om2rt_boolean om2rt_boolean_min(om2rt_array a);
om2rt_boolean om2rt_boolean_max(om2rt_array a);

om2rt_array om2rt_real_range(om2rt_work *w, om2rt_real start, om2rt_real step, om2rt_real stop);
om2rt_array om2rt_integer_range(om2rt_work *w, om2rt_integer start, om2rt_integer step,
                                om2rt_integer stop);
om2rt_array om2rt_boolean_range(om2rt_work *w, om2rt_boolean start, om2rt_boolean stop);

om2rt_array om2rt_integers_to_reals(om2rt_work *w, om2rt_array a);
om2rt_array om2rt_reals_to_integers(om2rt_work *w, om2rt_array a);

#endif
