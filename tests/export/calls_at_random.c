/* Makes calls of FMI 3 in a seeded random order, with any values. None may crash or leak. */
#include <stdio.h>
#include <stdlib.h>

#include "fmi3Functions.h"

static int told;

static void logger(fmi3InstanceEnvironment environment, fmi3Status status, fmi3String category,
                   fmi3String message) {
  told += status >= fmi3Discard && *category && *message && !environment;
}

static fmi3Status call(fmi3Instance c, double *t, fmi3FMUState *state) {
  const fmi3ValueReference of = rand() % 40, by = rand() % 40;
  const size_t size = rand() % 4 ? 1 : rand() % 5;
  double reals[8] = {rand() % 7 - 1.5, 1, 2, 3}, seed[8] = {1, 2};
  fmi3Int32 integers[8] = {rand() % 5};
  fmi3Boolean flags[8] = {rand() % 2};
  fmi3String strings[8] = {"one", "", "three", "4"};
  static fmi3Byte bytes[1 << 16];
  size_t count;
  switch (rand() % 32) {
  case 0:
    return rand() % 8 ? fmi3OK : fmi3Reset(c);
  case 1:
    return rand() % 8 ? fmi3OK : fmi3Terminate(c);
  case 2:
    return fmi3EnterInitializationMode(c, 0, 0, rand() % 2, 0, 0);
  case 3:
    return fmi3ExitInitializationMode(c);
  case 4:
    return fmi3EnterEventMode(c);
  case 5:
    return fmi3UpdateDiscreteStates(c, flags, flags, flags, flags, flags, reals);
  case 6:
    return fmi3EnterStepMode(c);
  case 7:
    return fmi3EnterContinuousTimeMode(c);
  case 8:
    return fmi3GetFloat64(c, &(fmi3ValueReference){0}, 1, t, 1);
  case 9:
    return fmi3GetFloat64(c, &of, 1, reals, size);
  case 10:
    return fmi3SetFloat64(c, &of, 1, reals, size);
  case 11:
    return fmi3GetInt32(c, &of, 1, integers, size);
  case 12:
    return fmi3SetInt32(c, &of, 1, integers, size);
  case 13:
    return fmi3SetBoolean(c, &of, 1, flags, size);
  case 14:
    return fmi3GetString(c, &of, 1, strings, size);
  case 15:
    return fmi3SetString(c, &of, 1, strings, size);
  case 16:
    return fmi3GetFMUState(c, state);
  case 17:
    return fmi3SetFMUState(c, *state);
  case 18:
    return fmi3SerializeFMUState(c, *state, bytes, sizeof bytes);
  case 19:
    fmi3FreeFMUState(c, state);
    return fmi3DeserializeFMUState(c, bytes, sizeof bytes, state);
  case 20:
    return fmi3GetDirectionalDerivative(c, &of, 1, &by, 1, seed, size, reals, 1);
  case 21:
    return fmi3SetTime(c, *t += 0.1);
  case 22:
    return fmi3SetContinuousStates(c, reals, 3);
  case 23:
    return fmi3GetContinuousStateDerivatives(c, reals, 3);
  case 24:
    return fmi3GetContinuousStates(c, reals, 3);
  case 25:
    return fmi3GetNominalsOfContinuousStates(c, reals, 3);
  case 26:
    return fmi3GetNumberOfEventIndicators(c, &count) || fmi3GetEventIndicators(c, reals, count)
               ? fmi3Error
               : fmi3OK;
  case 27:
    return fmi3CompletedIntegratorStep(c, 1, flags, flags);
  default:
    return fmi3DoStep(c, *t, 0.013 * (rand() % 20), 1, flags, flags, flags, t);
  }
}

int main(int count, char **words) {
  int accepted = 0;
  for (int seed = 0; count == 2 && seed < 60; seed++) {
    srand(seed);
    fmi3Instance c = seed % 3
                         ? fmi3InstantiateCoSimulation("a", words[1], NULL, 0, 1, seed % 2,
                                                       seed % 4 / 2, NULL, 0, NULL, logger, NULL)
                         : fmi3InstantiateModelExchange("a", words[1], NULL, 0, 1, NULL, logger);
    fmi3FMUState state = NULL;
    double t = 0;
    for (int i = 0; c && i < 3000; i++) {
      told = 0;
      const fmi3Status status = call(c, &t, &state);
      if (status != fmi3OK && !told) return printf("call %d of seed %d failed silently\n", i, seed);
      accepted += status == fmi3OK;
    }
    fmi3FreeFMUState(c, &state);
    fmi3FreeInstance(c);
  }
  printf("%d\n", accepted);
  return 0;
}
