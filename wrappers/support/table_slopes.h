/* The slopes that cubic Hermite splines take at the points of a table. */
#ifndef OM2RT_SUPPORT_TABLE_SLOPES_H
#define OM2RT_SUPPORT_TABLE_SLOPES_H

#include <stddef.h>

/* Fills `secants` (count + 3) for count >= 2 points. Those around point i are [i] to [i + 3]: two
 * more at each end continue the table as a parabola. The values are `stride` apart. */
void om2rt_secants(const double *x, const double *y, size_t stride, size_t count, double *secants);
/* The share, from 0 to 1, that the secant after a point has in Akima's slope. The rest is that of
 * the secant before it. `around` is the four secants around the point. */
double om2rt_akima_share(const double *around, int modified);
/* The slope at point i for one of the four smooth kinds of interpolation. */
double om2rt_spline_slope(int smoothness, const double *x, const double *secants, size_t count,
                          size_t i);

#endif
