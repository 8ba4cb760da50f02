#ifndef VEILED
#define VEILED
#include <assert.h>
#include <stdlib.h>

static void *veiled_open(const char *text) {
  double *veiled_factor = malloc(sizeof *veiled_factor);
  assert(veiled_factor != NULL);
  *veiled_factor = strtod(text, NULL);
  return veiled_factor;
}

static void veiled_close(void *dial) { free(dial); }

static double veiled_scale(void *dial, double x) { return *(double *)dial * x; }
#endif
