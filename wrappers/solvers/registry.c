/* The built-in solvers by name. A program that names its solver directly links only that one. */
#include "om2rt/solver.h"

#include <string.h>

const om2rt_solver *om2rt_builtin_solver(const char *name) {
  static const om2rt_solver *const solvers[] = {
      &om2rt_euler, &om2rt_rk2,        &om2rt_rk4,
      &om2rt_ab2,   &om2rt_am2,        &om2rt_am3,
      &om2rt_am4,   &om2rt_rosenbrock, &om2rt_implicit_euler,
      &om2rt_mixed, &om2rt_dassl};
  for (size_t i = 0; i < sizeof solvers / sizeof *solvers; i++)
    if (strcmp(solvers[i]->name, name) == 0) return solvers[i];
  return NULL;
}
