/* A run whose rows lie at given times, such as those of a measurement. */
#ifndef OM2RT_OUTPUT_TIMES_H
#define OM2RT_OUTPUT_TIMES_H

#include "om2rt/instance.h"

/* Later runs put their rows at these times instead of at each interval, until they are NULL again.
 * They rise by more than rounding, from the start time to the stop time. */
void om2rt_sim_set_output_times(om2rt_instance *sim, const double *times);

#endif
