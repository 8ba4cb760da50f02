/* A ring of co-simulation FMUs in OMSimulator: omsimulator FMU COUNT STEP STEPS.
 * Its last line has the seconds that the steps take, and each FMU's output after them. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "OMSimulator/OMSimulator.h"

static void check(oms_status_enu_t status) {
  if (status > oms_status_warning) exit(1);
}

static const char *name_of(char *name, int number, const char *variable) {
  sprintf(name, "ring.s.m%d%s", number, variable);
  return name;
}

int main(int count_of_words, char **words) {
  if (count_of_words != 5) return 2;
  const int count = atoi(words[2]);
  const double step = atof(words[3]), stop = step * atoi(words[4]);
  char a[64], b[64];
  check(oms_newModel("ring"));
  check(oms_addSystem("ring.s", oms_system_wc));
  for (int i = 0; i < count; i++) {
    check(oms_addSubModel(name_of(a, i, ""), words[1]));
    check(oms_setReal(name_of(a, i, ".drive"), i + 1));
  }
  for (int i = 0; i < count; i++)
    check(oms_addConnection(name_of(a, i, ".y"), name_of(b, (i + 1) % count, ".u"), false));
  check(oms_setResultFile("ring", "", 1));
  check(oms_setStopTime("ring", stop));
  check(oms_setFixedStepSize("ring.s", step));
  check(oms_instantiate("ring"));
  check(oms_initialize("ring"));

  const clock_t began = clock();
  check(oms_stepUntil("ring", stop));
  printf("\n%.9f", (double)(clock() - began) / CLOCKS_PER_SEC);
  for (int i = 0; i < count; i++) {
    double value;
    check(oms_getReal(name_of(a, i, ".y"), &value));
    printf(" %.17g", value);
  }
  printf("\n");
  fflush(stdout);
  _Exit(0); /* without its parting words */
}
