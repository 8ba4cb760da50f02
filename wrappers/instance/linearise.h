/* The model at points beside the current one, for linearising and trimming. */
#ifndef OM2RT_LINEARISE_H
#define OM2RT_LINEARISE_H

#include "om2rt/instance.h"

/* Real variables to be moved, which are inputs or tunable parameters, and others to be read. */
typedef struct om2rt_ports {
  const om2rt_place *inputs, *outputs;
  size_t input_count, output_count;
} om2rt_ports;

/* A point is the states and then the inputs. Its answer is the derivatives and then the outputs,
 * or NaN where the model has no value, with the cause in the instance's message. No event is
 * handled, and no later result changes. */
om2rt_status om2rt_sim_evaluate(om2rt_instance *sim, const om2rt_ports *ports, size_t count,
                                const double *points, double *answers);

#endif
