/* A module of your own: a PI controller of speed, with a limit on its output. */
#include <math.h>
#include <stdio.h>

#include "om2rt/module.h"

enum { DEMAND, SPEED, ENABLED };
enum { GAIN, TIME, LIMIT };

static const om2rt_signal inputs[] = {
    [DEMAND] = {.name = "demand", .unit = "rad/s", .description = "Demanded speed"},
    [SPEED] = {.name = "speed", .unit = "rad/s", .description = "Measured speed"},
    [ENABLED] = {.name = "enabled",
                 .description = "Off gives 0 V",
                 .type = OM2RT_BOOLEAN,
                 .start = 1},
};
static const om2rt_signal outputs[] = {
    {.name = "voltage", .unit = "V", .description = "Voltage for the motor", .through = "*"},
};
static const om2rt_signal parameters[] = {
    [GAIN] = {.name = "gain", .unit = "V.s/rad", .description = "Proportional gain", .start = 0.2},
    [TIME] = {.name = "Ti", .unit = "s", .description = "Integral time", .start = 0.03},
    [LIMIT] = {.name = "limit", .unit = "V", .description = "Supply", .start = 24, .max = 48},
};

typedef struct state {
  double integral;
} state;

static double error_of(const om2rt_module_data *d) { return d->inputs[DEMAND] - d->inputs[SPEED]; }

static double unlimited(const om2rt_module_data *d) {
  return d->parameters[GAIN] * error_of(d) + ((const state *)d->state)->integral;
}

static om2rt_status check(om2rt_module_data *d) {
  if (d->parameters[TIME] > 0) return OM2RT_OK;
  snprintf(d->message, sizeof d->message, "Ti must be more than zero.");
  return OM2RT_FAILED;
}

static om2rt_status tune(om2rt_module_data *d, size_t parameter) {
  return parameter == TIME ? check(d) : OM2RT_OK;
}

static om2rt_status output(om2rt_module_data *d) {
  const double limit = d->inputs[ENABLED] ? d->parameters[LIMIT] : 0;
  d->outputs[0] = fmax(-limit, fmin(limit, unlimited(d)));
  return OM2RT_OK;
}

/* What the limit cuts off is taken out of the integral, so that it does not wind up. */
static om2rt_status step(om2rt_module_data *d) {
  const double change = d->parameters[GAIN] * error_of(d) + d->outputs[0] - unlimited(d);
  ((state *)d->state)->integral += d->step / d->parameters[TIME] * change;
  return OM2RT_OK;
}

static const om2rt_module_type type = {
    .version = OM2RT_MODULE_VERSION,
    .table_size = sizeof type,
    .name = "PI",
    .description = "A PI controller of speed",
    .inputs = inputs,
    .input_count = sizeof inputs / sizeof *inputs,
    .outputs = outputs,
    .output_count = sizeof outputs / sizeof *outputs,
    .parameters = parameters,
    .parameter_count = sizeof parameters / sizeof *parameters,
    .state_size = sizeof(state),
    .start = check,
    .output = output,
    .step = step,
    .tune = tune,
};

const om2rt_module_type *om2rt_module_entry(void) { return &type; }
