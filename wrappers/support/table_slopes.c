/* Slopes of splines, after
 *
 *   H. Akima, A new method of interpolation and smooth curve fitting based on local procedures,
 * 1970 F. N. Fritsch and J. Butland, A method for constructing local monotone piecewise cubic
 *     interpolants, 1984
 *   M. Steffen, A simple method for monotonic interpolation in one dimension, 1990
 *
 * The modified Akima method is the one known as makima.
 */
#include "support/table_slopes.h"

#include "support/table_axis.h"

void om2rt_secants(const double *x, const double *y, size_t stride, size_t count, double *secants) {
  double *first = secants + 2, *last = secants + count;
  for (size_t i = 0; i + 1 < count; i++)
    first[i] = (y[(i + 1) * stride] - y[i * stride]) / (x[i + 1] - x[i]);
  double start_bend = count > 2 ? first[1] - first[0] : 0;
  double end_bend = count > 2 ? last[0] - last[-1] : 0;
  for (int k = 1; k <= 2; k++) {
    first[-k] = first[0] - k * start_bend;
    last[k] = last[0] + k * end_bend;
  }
}

static double unrest(const double *pair, int modified) {
  return fabs(pair[1] - pair[0]) + (modified ? fabs(pair[1] + pair[0]) / 2 : 0);
}

double om2rt_akima_share(const double *around, int modified) {
  double before = unrest(around, modified), after = unrest(around + 2, modified);
  return before + after > 0 ? before / (before + after) : 0.5;
}

double om2rt_spline_slope(int smoothness, const double *x, const double *secants, size_t count,
                          size_t i) {
  double before = secants[i + 1], after = secants[i + 2];
  if (smoothness == OM2RT_AKIMA || smoothness == OM2RT_MODIFIED_AKIMA) {
    double share = om2rt_akima_share(secants + i, smoothness == OM2RT_MODIFIED_AKIMA);
    return (1 - share) * before + share * after;
  }

  /* The monotone methods start and end along the secant, and are level at an extremum. */
  if (i == 0) return after;
  if (i == count - 1) return before;
  if (!((before > 0 && after > 0) || (before < 0 && after < 0))) return 0;
  double share = (x[i] - x[i - 1]) / (x[i + 1] - x[i - 1]); /* of the interval before */
  if (smoothness == OM2RT_FRITSCH_BUTLAND) return 3 / ((2 - share) / before + (1 + share) / after);
  double parabola = (1 - share) * before + share * after;
  return copysign(fmin(fabs(parabola), 2 * fmin(fabs(before), fabs(after))), after);
}
