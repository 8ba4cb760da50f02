/* Finding the states that are too fast for an explicit step. */
#ifndef OM2RT_FAST_STATES_H
#define OM2RT_FAST_STATES_H

#include "om2rt/solver.h"

/* Sets `fast[i]` for each state with a time constant below ten steps `h`, of its own or in a loop
 * with others. It clears none, and returns how many it has added. `weight` has the reciprocals of
 * the states' sizes, and `scratch` room for 4 n numbers. */
size_t om2rt_mark_fast_states(const om2rt_problem *p, const double *jacobian, double h,
                              const double *weight, uint8_t *fast, double *scratch);

#endif
