/* The operations of emitted code that C lacks. None of them can fail. */
#ifndef OM2RT_SUPPORT_MATHS_H
#define OM2RT_SUPPORT_MATHS_H

#include <float.h>
#include <math.h>

#include "support/trigonometry.h"

/* Unlike fmax and fmin, these are one instruction. */
OM2RT_INLINE double om2rt_larger(double a, double b) { return a > b ? a : b; }
OM2RT_INLINE double om2rt_smaller(double a, double b) { return a < b ? a : b; }

OM2RT_INLINE om2rt_integer om2rt_sign(double x) { return (x > 0) - (x < 0); }
OM2RT_INLINE double om2rt_ratio(double a, double b) { return a == 0 ? 0 : a / b; }

OM2RT_INLINE double om2rt_semi_linear(double x, double above, double below) {
  return x * (x >= 0 ? above : below);
}

OM2RT_INLINE double om2rt_blend(double actual, double simplified, double share) {
  return simplified * (1 - share) + actual * share;
}

/* pow, which also takes odd roots of negative numbers, as omc does. */
static inline double om2rt_power(double base, double exponent) {
  if (exponent == 1) return base;
  if (exponent == 2) return base * base;
  if (!(base < 0) || exponent == floor(exponent)) return pow(base, exponent);
  const double whole = round(exponent), root = round(1 / (exponent - whole));
  if (fabs(exponent - whole) < 1e-10) return pow(base, whole);
  if (fabs(1 / (exponent - whole) - root) > 1e-10 || fmod(root, 2) == 0) return NAN;
  return -pow(-base, exponent - whole) * pow(base, whole);
}

/* A conversion that is defined for every real. */
OM2RT_INLINE om2rt_integer om2rt_whole(double x) {
  return fabs(x) < 0x1p63 ? (om2rt_integer)x : x > 0 ? INT64_MAX : INT64_MIN;
}

OM2RT_INLINE size_t om2rt_within(om2rt_integer index, size_t count) {
  return (uint64_t)index < count ? (size_t)index : 0;
}

/* Whether a relation holds during an event, given whether it did. It does if the distance is
 * positive, and it changes only beyond the band. */
OM2RT_INLINE om2rt_boolean om2rt_hysteresis(double distance, double band, om2rt_boolean held) {
  return held ? distance + band >= 0 : distance - band > 0;
}

OM2RT_INLINE om2rt_boolean om2rt_relation(double above, double below, double nominal,
                                          om2rt_boolean held, int or_equal) {
  if (above == below) return or_equal;
  return om2rt_hysteresis(above - below, 1e-10 * (fabs(below) + nominal), held);
}

OM2RT_INLINE int om2rt_are_finite(const double *values, size_t count) {
  if (count > 16) {
    int64_t bad = 0;
    for (size_t i = 0; i < count; i++) bad |= !(fabs(values[i]) <= DBL_MAX);
    return !bad;
  }
  double sum = values[0];
  for (size_t i = 1; i < count; i++) sum += values[i];
  return sum - sum == 0;
}

#endif
