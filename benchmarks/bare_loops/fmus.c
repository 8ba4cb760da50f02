/* A ring of co-simulation FMUs with no master: fmus LIBRARY GUID URI COUNT STEP STEPS INPUT OUTPUT.
 * It prints the seconds that the steps take. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "fmi2FunctionTypes.h"

#define FUNCTION(name) name##TYPE *name = (name##TYPE *)dlsym(library, #name)

enum { MOST = 1000 };

static void ignore(fmi2ComponentEnvironment environment, fmi2String name, fmi2Status status,
                   fmi2String category, fmi2String message, ...) {
  (void)environment, (void)name, (void)status, (void)category, (void)message;
}

int main(int count_of_words, char **words) {
  void *library = count_of_words == 9 ? dlopen(words[1], RTLD_NOW) : NULL;
  if (!library) return 2;
  FUNCTION(fmi2Instantiate);
  FUNCTION(fmi2SetupExperiment);
  FUNCTION(fmi2EnterInitializationMode);
  FUNCTION(fmi2ExitInitializationMode);
  FUNCTION(fmi2SetReal);
  FUNCTION(fmi2GetReal);
  FUNCTION(fmi2DoStep);
  const int count = atoi(words[4]), steps = atoi(words[6]);
  const double step = atof(words[5]);
  const fmi2ValueReference input = (unsigned)atoi(words[7]), output = (unsigned)atoi(words[8]);
  const fmi2CallbackFunctions callbacks = {ignore, calloc, free, NULL, NULL};
  fmi2Component fmus[MOST];
  if (count > MOST) return 2;
  for (int i = 0; i < count; i++) {
    fmus[i] = fmi2Instantiate("fmu", fmi2CoSimulation, words[2], words[3], &callbacks, 0, 0);
    if (!fmus[i] || fmi2SetupExperiment(fmus[i], 0, 0, 0, 0, 0) ||
        fmi2EnterInitializationMode(fmus[i]) || fmi2ExitInitializationMode(fmus[i]))
      return 1;
  }

  const clock_t began = clock();
  for (int n = 0; n < steps; n++) {
    for (int i = 0; i < count; i++) {
      double value;
      if (fmi2GetReal(fmus[i], &output, 1, &value) ||
          fmi2SetReal(fmus[(i + 1) % count], &input, 1, &value))
        return 1;
    }
    for (int i = 0; i < count; i++)
      if (fmi2DoStep(fmus[i], n * step, step, 1)) return 1;
  }
  printf("%.9f\n", (double)(clock() - began) / CLOCKS_PER_SEC);
  return 0;
}
