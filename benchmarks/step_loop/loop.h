/* A program that drives a model from C and times it. See main.c for its arguments. */
#ifndef LOOP_H
#define LOOP_H

#include <stddef.h>

typedef struct job {
  const char *library, *guid, *resources;
  size_t states, indicators, steps;
  double start, h;
  /* (steps + 1, states). If there is a path, the loop evaluates along it and does not integrate. */
  const double *path;
  /* (steps + 1, states), or NULL: receives the derivatives along a path, or else the states. */
  double *trace;
  int completes; /* whether to call fmi2CompletedIntegratorStep */
  int locates;   /* whether to find state events inside the step */
} job;

/* Each makes one run from a fresh instance and returns the seconds that its steps took. */
double run_fmu(const job *j);
double run_module(const job *j);

double now(void);
void *symbol(const char *library, const char *name);
void *zeros(size_t bytes);
void require(int condition, const char *what);

#endif
