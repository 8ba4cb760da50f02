/* What the test programs share. Their arguments are
 *
 *   MODULE SOLVER PLUGIN STEP STEPS PARAMETER INPUT
 *
 * PLUGIN is "-" for a built-in solver. The last two are offsets of reals in the context, or -1. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instance/system.h"
#include "om2rt/instance.h"

typedef struct job {
  om2rt_settings settings;
  long steps, parameter, input;
} job;

typedef struct subject {
  void *block, *snapshot;
  om2rt_instance *sim;
} subject;

static void require(int condition, const char *message) {
  if (condition) return;
  fprintf(stderr, "%s\n", message);
  _Exit(1);
}

static om2rt_function *load(const char *path, const char *name) {
  void *library = om2rt_library_open(path);
  if (!library) require(0, om2rt_library_error());
  return om2rt_library_function(library, name);
}

static job read_job(int count, char **words) {
  require(count == 8, "wrong arguments");
  const om2rt_solver *(*find)(const char *) = om2rt_builtin_solver;
  if (strcmp(words[3], "-") != 0)
    find = (const om2rt_solver *(*)(const char *))load(words[3], "om2rt_plugin_solver");
  const om2rt_model *model = ((const om2rt_model *(*)(void))load(words[1], "om2rt_module"))();
  job j = {om2rt_default_settings(model, find(words[2]), atof(words[4])), atol(words[5]),
           atol(words[6]), atol(words[7])};
  j.settings.arena_size = 1 << 16;
  return j;
}

static void check(const subject *s, om2rt_status status) {
  require(status == OM2RT_OK, om2rt_instance_message(s->sim));
}

static void start(const job *j, const subject *s, double parameter) {
  const om2rt_write write = {{.offset = (size_t)j->parameter, .is_parameter = 1}, {parameter}};
  check(s, om2rt_instance_start(s->sim, &write, j->parameter >= 0));
}

/* The block is neither aligned nor cleared, and differs between instances. */
static subject create(const job *j, int number) {
  const size_t size = om2rt_instance_size(&j->settings), shift = (size_t)number % 64;
  subject s = {.block = memset(malloc(size + shift), 0xa5 + number, size + shift)};
  s.sim = om2rt_instance_create((char *)s.block + shift, &j->settings);
  require(s.sim != NULL, "the settings were refused");
  s.snapshot = malloc(om2rt_instance_snapshot_size(s.sim));
  return s;
}

static inline void destroy(const subject *s) {
  om2rt_instance_destroy(s->sim);
  free(s->block);
  free(s->snapshot);
}

static void restore(const subject *s) {
  check(s, om2rt_instance_restore(s->sim, s->snapshot, om2rt_instance_snapshot_size(s->sim)));
}

/* Step i as a rig takes it: now and then an input changes, or all variables are read. */
static void step(const job *j, const subject *s, long i) {
  if (j->input >= 0 && i % 97 == 0) {
    const om2rt_write write = {{.offset = (size_t)j->input}, {0.1 * (double)(i % 5)}};
    check(s, om2rt_instance_write(s->sim, &write, 1));
  }
  check(s, om2rt_instance_step(s->sim));
  if (i % 11 == 0) check(s, om2rt_instance_compute(s->sim, OM2RT_STAGE_VARIABLES));
}
