/* The inside of a table. */
#ifndef OM2RT_SUPPORT_LOOKUP_IMPL_H
#define OM2RT_SUPPORT_LOOKUP_IMPL_H

#include "lookup.h"
#include "surface.h"

/* Points, and the slope of each method at each of them. All arrays have `count` elements. */
typedef struct om2rt_lookup_curve {
  size_t count;
  double *x, *y;
  double *spline, *monotone;
  double *closed;          /* of the periodic spline; `spline` itself unless the ends agree */
  double *across, *twists; /* in a grid: the slopes along u1, and those of their own spline */
} om2rt_lookup_curve;

/* With two inputs, it has a curve over u2 for each key, which is a value of u1. */
struct om2rt_lookup {
  int has_two_inputs;
  int is_grid; /* all curves have the same points of u2 */
  size_t count;
  double *keys; /* the start of the one block that holds all numbers */
  om2rt_lookup_curve *curves;
  om2rt_surface surface; /* in place of the keys and curves, if it has rows */
};

#endif
