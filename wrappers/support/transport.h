/* spatialDistribution(), with a profile of bounded size in the context. `x` is how far the contents
 * have moved, in lengths of the pipe, and `positive` says that they move from end 0 to end 1. */
#ifndef OM2RT_SUPPORT_TRANSPORT_H
#define OM2RT_SUPPORT_TRANSPORT_H

#include "support/delay_track.h"

#define OM2RT_TRANSPORT_SIZE 139320 /* bytes; the translator reads this line */

typedef struct om2rt_transport {
  double origin;    /* x at the first store */
  double moved;     /* x - origin when the last point entered */
  double next_jump; /* the place of the jump that leaves next */
  uint32_t has_origin, has_next_jump;
  uint32_t reversed; /* whether end 1 is the inlet */
  uint32_t hint;     /* where the latest look-up ended */
  om2rt_track track; /* from the outlet to the inlet; a place moves with the contents */
} om2rt_transport;   /* all zeros is the default profile, which is zero throughout */

/* Sets the profile to `n` points from 0 to 1. It holds for the x of the first store. */
om2rt_status om2rt_transport_start(om2rt_work *w, int site, om2rt_transport *p, size_t n,
                                   const double *points, const double *values);
/* The value at `end` 0 or 1. It changes nothing. Between events it stays on the near side of the
 * first jump that om2rt_transport_pass has not passed. */
double om2rt_transported(const om2rt_work *w, const om2rt_transport *p, int end, double in0,
                         double in1, double x, int positive);
/* Lets in what has entered. A second, different value at one x is a jump. */
om2rt_status om2rt_transport_store(om2rt_work *w, int site, om2rt_transport *p, double in0,
                                   double in1, double x, int positive);
/* At the end of an event, after om2rt_transport_store: passes the jumps that have left. */
void om2rt_transport_pass(om2rt_transport *p, double x, int positive);
/* An event indicator: how far the next jump is from the outlet, or 1 if there is none. */
double om2rt_transport_margin(const om2rt_transport *p, double x);

#endif
