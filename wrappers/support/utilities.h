/* The link from users' external C, which calls ModelicaUtilities.h, back to its instance. */
#ifndef OM2RT_SUPPORT_UTILITIES_H
#define OM2RT_SUPPORT_UTILITIES_H

#include "support/work.h"

/* Call this before each external function. It holds for the calling thread. */
void om2rt_enter_external(om2rt_work *w);

#endif
