/* The external functions of Foreign.mo. */
#ifndef FOREIGN_H
#define FOREIGN_H

#include <stdlib.h>

#include "ModelicaUtilities.h"

static int stores;

static void *storeNew(double gain) {
  if (gain < 0) ModelicaFormatError("a gain of %g is negative", gain);
  double *store = malloc(sizeof *store);
  *store = gain;
  stores++;
  return store;
}

static void storeFree(void *store) {
  free(store);
  stores--;
}

static double storeGain(void *store) { return *(double *)store; }

/* It allocates, so that a test of the promises can be seen to fail. */
static int storeCensus(void) {
  void *volatile waste = malloc(1);
  free(waste);
  return stores;
}

#endif
