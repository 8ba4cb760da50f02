/* Modelica's operations on numbers that C lacks. */
#ifndef OM2RT_SUPPORT_SCALARS_H
#define OM2RT_SUPPORT_SCALARS_H

#include <math.h>

#include "support/work.h"

typedef struct om2rt_quotient {
  om2rt_integer quot;
} om2rt_quotient;

/* The caller reports a zero divisor. These two only avoid the processor's trap, for -1 too. */
OM2RT_INLINE om2rt_quotient om2rt_integer_div(om2rt_integer x, om2rt_integer y) {
  if (OM2RT_RARELY(y == 0 || y == -1))
    return (om2rt_quotient){y ? (om2rt_integer)(0 - (uint64_t)x) : 0};
  return (om2rt_quotient){x / y};
}

OM2RT_INLINE om2rt_integer om2rt_integer_mod(om2rt_integer x, om2rt_integer y) {
  if (OM2RT_RARELY(y == 0 || y == -1)) return 0;
  om2rt_integer rest = x % y;
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

OM2RT_INLINE om2rt_integer om2rt_integer_abs(om2rt_integer x) {
  return x < 0 ? (om2rt_integer)(0 - (uint64_t)x) : x;
}

OM2RT_INLINE om2rt_real om2rt_real_mod(om2rt_real x, om2rt_real y) { return x - floor(x / y) * y; }

OM2RT_INLINE om2rt_integer om2rt_lesser(om2rt_integer x, om2rt_integer y) { return x < y ? x : y; }
OM2RT_INLINE om2rt_integer om2rt_greater(om2rt_integer x, om2rt_integer y) { return x > y ? x : y; }

/* Whether `x` lies between two ends, which may come in either order. */
OM2RT_INLINE int om2rt_integer_between(om2rt_integer x, om2rt_integer a, om2rt_integer b) {
  return a <= b ? a <= x && x <= b : b <= x && x <= a;
}

OM2RT_INLINE int om2rt_real_between(om2rt_real x, om2rt_real a, om2rt_real b) {
  return a <= b ? a <= x && x <= b : b <= x && x <= a;
}

static inline om2rt_real om2rt_whole_power(om2rt_work *w, om2rt_real base, om2rt_integer exponent) {
  if (OM2RT_RARELY(exponent < 0 && base == 0))
    om2rt_throw(w, -1, "0^(%lld) is not defined.", (long long)exponent);
  om2rt_real power = 1;
  for (uint64_t bits = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent; bits; bits >>= 1) {
    if (bits & 1) power *= base;
    if (bits > 1) base *= base;
  }
  return exponent < 0 ? 1 / power : power;
}

#endif
