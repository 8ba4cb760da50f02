/* What a model says with assert() and terminate(), outside functions. Evaluation goes on. */
#ifndef OM2RT_SUPPORT_REPORT_H
#define OM2RT_SUPPORT_REPORT_H

#include "support/work.h"

typedef int om2rt_verdict;
enum {
  OM2RT_WARN = 0,
  OM2RT_REJECT = 1,
  OM2RT_TERMINATE = 2,
  /* Added for a statement that holds between events. A solver may try a point that it never
   * reaches, so this only turns an indicator negative, and is reported at the event. */
  OM2RT_WATCHED = 4
};

/* `warned` is the flag that keeps a warning from being repeated, and NULL for the others. */
OM2RT_COLD void om2rt_announce(om2rt_work *w, om2rt_verdict verdict, int site,
                               unsigned char *warned, const char *format, ...) OM2RT_PRINTF(5);

#endif
