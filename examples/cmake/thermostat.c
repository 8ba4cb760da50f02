/* A program that links a module and steps it: a two-point thermostat on the oven, for an hour. */
#include <stdio.h>
#include <stdlib.h>

#include "om2rt/instance.h"
#include "places.h"

int main(void) {
  const double step = 0.1, goal = 453.15, band = 2;
  const om2rt_place *temperature = om2rt_place_of("T");
  om2rt_write heating = {*om2rt_place_of("power"), {.real = 2000}};

  const om2rt_settings settings = om2rt_default_settings(om2rt_module(), &om2rt_rk4, step);
  void *memory = malloc(om2rt_instance_size(&settings));
  om2rt_instance *oven = om2rt_instance_create(memory, &settings);
  if (!oven) return EXIT_FAILURE;

  double low = goal, high = goal;
  om2rt_status status = om2rt_instance_start(oven, &heating, 1);
  while (status == OM2RT_OK && om2rt_instance_time(oven) < 3600) {
    om2rt_value now;
    if ((status = om2rt_instance_read(oven, temperature, &now)) != OM2RT_OK) break;
    if (now.real > goal + band) heating.value.real = 0;
    if (now.real < goal - band) heating.value.real = 2000;
    if (om2rt_instance_time(oven) > 600) {
      low = now.real < low ? now.real : low;
      high = now.real > high ? now.real : high;
    }
    status = om2rt_instance_write(oven, &heating, 1);
    if (status == OM2RT_OK) status = om2rt_instance_step(oven);
  }

  if (status == OM2RT_OK)
    printf("Once warm, the oven stays between %.2f and %.2f K.\n", low, high);
  else
    fprintf(stderr, "%s\n", om2rt_instance_message(oven));
  om2rt_instance_destroy(oven);
  free(memory);
  return status == OM2RT_OK && high - low < 2.1 * band ? EXIT_SUCCESS : EXIT_FAILURE;
}
