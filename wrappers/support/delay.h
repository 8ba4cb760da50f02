/* delay(), with a history of bounded size in the context. */
#ifndef OM2RT_SUPPORT_DELAY_H
#define OM2RT_SUPPORT_DELAY_H

#include "support/delay_track.h"

#define OM2RT_DELAY_SIZE 139304 /* bytes; the translator reads this line */

typedef struct om2rt_delay {
  double next_jump; /* when the first jump not yet passed was stored */
  double passed;    /* when the last one passed was stored */
  uint16_t has_next_jump, has_passed;
  uint32_t hint;     /* where the latest look-up ended */
  om2rt_track track; /* places are times */
} om2rt_delay;       /* all zeros is an empty history */

/* The delayed value at w->time, where `now` is the present one. It changes nothing. With an empty
 * history it is `now`. In the phase OM2RT_EVENT it sees every jump that is due; otherwise it stays
 * on the near side of the first jump that om2rt_delay_pass has not passed. */
double om2rt_delayed(const om2rt_work *w, const om2rt_delay *d, double now, double delay);
/* Extends the history to w->time. A second, different value at one time is a jump. */
om2rt_status om2rt_delay_store(om2rt_work *w, int site, om2rt_delay *d, double now, double delay,
                               double longest);
/* At the end of an event, after om2rt_delay_store: passes the jumps that are due. */
void om2rt_delay_pass(const om2rt_work *w, om2rt_delay *d, double delay);
/* When the first jump not yet passed was stored, or infinity. It is due at that time + delay. */
double om2rt_delay_next_jump(const om2rt_delay *d);

#endif
