/* A vehicle from a bad dream: seeded jumps of any size, square waves, and faults on demand. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "om2rt/module.h"

enum { SEED, FAULT };
enum { NONE, NOT_A_NUMBER, INFINITE, FAILS, HANGS };

static const om2rt_signal outputs[] = {{.name = "f[1]"}, {.name = "f[2]"}, {.name = "f[3]"},
                                       {.name = "w[1]"}, {.name = "w[2]"}, {.name = "w[3]"}};
static const om2rt_signal parameters[] = {{.name = "seed", .type = OM2RT_INTEGER},
                                          {.name = "fault", .type = OM2RT_INTEGER}};

static double uniform(double seed, double channel, double count) {
  const double x = 43758.5453 * sin(12.9898 * seed + 78.233 * channel + 3.7719 * count);
  return x - floor(x);
}

static om2rt_status output(om2rt_module_data *d) {
  const double seed = d->parameters[SEED], fault = d->parameters[FAULT];
  for (int i = 0; i < 6; i++) {
    const double count = floor(d->time * pow(300, uniform(seed, i, floor(d->time))));
    const double size = uniform(seed, 6 + i, count), sign = fmod(count, 2) ? 1 : -1;
    d->outputs[i] = sign * (size > 0.7 ? 1.7e308 : 100 * size);
  }
  if (fault == NOT_A_NUMBER) d->outputs[(int)seed % 6] = NAN;
  if (fault == INFINITE) d->outputs[(int)seed % 6] = -INFINITY;
  return OM2RT_OK;
}

/* It hangs for as long as the file "hang" is in the working folder. */
static om2rt_status step(om2rt_module_data *d) {
  while (d->parameters[FAULT] == HANGS && !access("hang", F_OK)) usleep(5000);
  if (d->parameters[FAULT] != FAILS) return OM2RT_OK;
  snprintf(d->message, sizeof d->message, "It was told to fail.");
  return OM2RT_FAILED;
}

const om2rt_module_type *om2rt_module_entry(void) {
  static const om2rt_module_type type = {.version = OM2RT_MODULE_VERSION,
                                         .table_size = sizeof type,
                                         .name = "Shaker",
                                         .outputs = outputs,
                                         .output_count = 6,
                                         .parameters = parameters,
                                         .parameter_count = 2,
                                         .output = output,
                                         .step = step};
  return &type;
}
