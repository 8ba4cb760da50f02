/* A module that notes the time from each tick to the next, and writes those to a file as floats. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "om2rt/module.h"

enum { FILE_NAME };
enum { MOST_LAPS = 4000000 };

static const om2rt_signal parameters[] = {[FILE_NAME] = {.name = "file", .type = OM2RT_STRING}};

typedef struct laps {
  struct timespec last;
  size_t ticks;
  float seconds[MOST_LAPS];
} laps;

static om2rt_status open_laps(om2rt_module_data *d) {
  laps *own = d->handle = malloc(sizeof *own);
  if (!own) {
    snprintf(d->message, sizeof d->message, "There is no memory for the times.");
    return OM2RT_FAILED;
  }
  /* Not zeros, so that each page is touched now and none in a lap. */
  memset(own, 1, sizeof *own);
  own->ticks = 0;
  return OM2RT_OK;
}

static om2rt_status step(om2rt_module_data *d) {
  laps *own = d->handle;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (own->ticks > MOST_LAPS) {
    snprintf(d->message, sizeof d->message, "Only %d steps can be timed.", MOST_LAPS);
    return OM2RT_FAILED;
  }
  if (own->ticks) {
    own->seconds[own->ticks - 1] =
        (float)((double)(now.tv_sec - own->last.tv_sec) + 1e-9 * (now.tv_nsec - own->last.tv_nsec));
  }
  own->last = now;
  own->ticks++;
  return OM2RT_OK;
}

static void close_laps(om2rt_module_data *d) {
  laps *own = d->handle;
  FILE *file = own->ticks ? fopen(d->texts[FILE_NAME], "wb") : NULL;
  if (file) {
    fwrite(own->seconds, sizeof *own->seconds, own->ticks - 1, file);
    fclose(file);
  }
  free(own);
}

static const om2rt_module_type type = {
    .version = OM2RT_MODULE_VERSION,
    .table_size = sizeof type,
    .name = "LapTimer",
    .parameters = parameters,
    .parameter_count = sizeof parameters / sizeof *parameters,
    .open = open_laps,
    .close = close_laps,
    .step = step,
};

const om2rt_module_type *om2rt_module_entry(void) { return &type; }
