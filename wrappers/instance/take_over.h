/* Changing the solver of a running model. */
#ifndef OM2RT_TAKE_OVER_H
#define OM2RT_TAKE_OVER_H

#include "om2rt/instance.h"

/* Makes a started instance go on from where another one is. The two must have the same model, start
 * time and step. */
om2rt_status om2rt_sim_take_over(om2rt_instance *sim, const om2rt_instance *from);

#endif
