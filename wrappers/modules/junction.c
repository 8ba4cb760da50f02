/* Hands each input on as an output. The outermost connectors of an SSP system are such a module. */
#include "modules.h"

static om2rt_status output(om2rt_module_data *d) {
  memcpy(d->outputs, d->inputs, module_of(d)->type.input_count * sizeof *d->inputs);
  return OM2RT_OK;
}

const om2rt_module_type junction_type = {.version = OM2RT_MODULE_VERSION,
                                         .table_size = sizeof junction_type,
                                         .name = "junction",
                                         .output = output};
