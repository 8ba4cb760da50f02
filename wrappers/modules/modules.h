/* The modules that are built into the host. om2rt/_rig lays out their `setup` and their parameters.
 */
#ifndef OM2RT_MODULES_H
#define OM2RT_MODULES_H

#include "../host/host.h"

extern const om2rt_module_type source_type, table_type, udp_in_type, udp_out_type, can_type;
extern const host_inside udp_out_inside;

/* A built model, whose `handle` is this. */
typedef struct model_module {
  om2rt_instance *sim;
  const om2rt_place *variables; /* what `read` and `write` index */
  const om2rt_place *outputs;
  const double *bounds; /* for each input, the least and the greatest value that fits its type */
  /* The inputs, and then the other values that `start` is given. */
  om2rt_write *writes;
  size_t start_count;
  om2rt_write *scratch; /* one for each variable */
} model_module;

extern const om2rt_module_type model_type;
extern const host_inside model_inside;

/* A module that another thread computes, whose `handle` is this. That thread waits for `asked`,
 * reads the request, fills in the answer and posts `answered`. */
typedef struct bridge {
  sem_t asked, answered;
  bool restarts, stops; /* the request */
  double time, step;
  double *given; /* the inputs, and then the parameters */
  double *outputs;
  om2rt_status status;
  char message[OM2RT_MESSAGE_SIZE];

  bool pending, unread, restart_due; /* the host's own */
  double owed;                       /* time of the steps that were missed */
} bridge;

extern const om2rt_module_type bridge_type, junction_type;

static inline host_module *module_of(om2rt_module_data *d) { return (host_module *)d; }

#endif
