/* Sine, cosine and arc tangent, at about half the cost of the C library's. */
#ifndef OM2RT_SUPPORT_TRIGONOMETRY_H
#define OM2RT_SUPPORT_TRIGONOMETRY_H

#include <math.h>

#include "support/work.h"

#ifdef __GNUC__
typedef double om2rt_pair __attribute__((vector_size(16)));

/* The sine and the cosine together, each within 3e-16 of its size or 1e-30. Since it is const, the
 * compiler calls it once for both. */
static __attribute__((const, noinline, unused)) om2rt_pair om2rt_sin_cos(double x) {
  double r = x;
  int quarter = 0;
  if (!(fabs(x) <= 0.785)) {
    if (OM2RT_RARELY(!(fabs(x) < 1e6))) return (om2rt_pair){sin(x), cos(x)};
    /* Pi / 2 in three parts, of which the first two are short enough for exact products. */
    const double turns = (x * 0x1.45f306dc9c883p-1 + 0x1.8p52) - 0x1.8p52;
    r = x - turns * 0x1.921fb54400000p+0 - turns * 0x1.0b4611a600000p-34 -
        turns * 0x1.3198a2e037073p-69;
    quarter = (int)turns & 3;
  }
  /* Both Taylor series side by side, grouped for a short chain of operations. */
  static const om2rt_pair term[] = {
      {-1 / 6., -1 / 2.},
      {1 / 120., 1 / 24.},
      {-1 / 5040., -1 / 720.},
      {1 / 362880., 1 / 40320.},
      {-1 / 39916800., -1 / 3628800.},
      {1 / 6227020800., 1 / 479001600.},
      {-1 / 1307674368000., -1 / 87178291200.},
      {1 / 355687428096000., 1 / 20922789888000.},
  };
  const double z = r * r, z2 = z * z;
  const om2rt_pair low = (term[0] + term[1] * z) + (term[2] + term[3] * z) * z2;
  const om2rt_pair high = (term[4] + term[5] * z) + (term[6] + term[7] * z) * z2;
  const om2rt_pair first = {r, 1}, both = first + (first * z) * (low + high * (z2 * z2));
  if (quarter == 0) return both;
  if (quarter == 2) return -both;
  const om2rt_pair turned = {both[1], -both[0]};
  return quarter == 1 ? turned : -turned;
}

#define om2rt_sin(x) (om2rt_sin_cos(x)[0])
#define om2rt_cos(x) (om2rt_sin_cos(x)[1])
#else
#define om2rt_sin(x) sin(x)
#define om2rt_cos(x) cos(x)
#endif

/* Within 1e-15 of its size. The terms are Chebyshev's fit up to the tangent of pi / 8. */
static inline double om2rt_atan(double x) {
  static const double term[] = {-0x1.5555555555546p-2, 0x1.9999999990a20p-3,  -0x1.2492491dcf6e7p-3,
                                0x1.c71c6dcf1e479p-4,  -0x1.745c7f2dc5c2dp-4, 0x1.3b0688e46275ap-4,
                                -0x1.105e007ccd67cp-4, 0x1.d5e885b7ee229p-5,  -0x1.6f3c3017cb4e7p-5,
                                0x1.74a2d785d5a9fp-6};
  double t = x, base = 0;
  const double size = fabs(x);
  if (size > 0.4143) {
    const double sign = copysign(1, x);
    if (size > 2.4143)
      t = -1 / x, base = sign * 0x1.921fb54442d18p+0;
    else
      t = (x - sign) / (size + 1), base = sign * 0x1.921fb54442d18p-1;
  }
  const double z = t * t, z2 = z * z, z4 = z2 * z2;
  const double low = (term[0] + term[1] * z) + (term[2] + term[3] * z) * z2;
  const double middle = (term[4] + term[5] * z) + (term[6] + term[7] * z) * z2;
  return (base + t) + (t * z) * (low + (middle + (term[8] + term[9] * z) * z4) * z4);
}

/* The constraints of a mechanism are angles near zero, which have a short way. Modelica has no
 * negative zero, so one must not turn pi into -pi. */
static inline double om2rt_atan2(double y, double x) {
  if (!(fabs(y) < 0x1p-10 * x)) return atan2(y + 0.0, x + 0.0);
  const double slope = y / x, square = slope * slope;
  return slope + slope * square * (square * (1 / 5.) - 1 / 3.);
}

#endif
