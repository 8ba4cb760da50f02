/* An instance behind the structs of a stand-alone model's header. It uses only its own block. */
#ifndef OM2RT_EXPORT_STANDALONE_H
#define OM2RT_EXPORT_STANDALONE_H

#include "om2rt/instance.h"

/* A scalar in one of the structs. Booleans are C's bool there, and Strings are pointers. */
typedef struct om2rt_field {
  size_t at;
  om2rt_place place;
  om2rt_write standard; /* where it goes before the start, and its value if it is not set */
  int literals;         /* of an enumeration */
  int is_tunable;
} om2rt_field;

typedef struct om2rt_fields {
  const om2rt_field *items;
  size_t count;
} om2rt_fields;

/* What om2rt writes for each model. */
typedef struct om2rt_standalone_table {
  const om2rt_solver *solver;
  double start, step, tolerance;
  om2rt_fields parameters, inputs, outputs;
  void (*use_resources)(const char *folder); /* NULL if the model reads no file */
} om2rt_standalone_table;

typedef struct om2rt_standalone om2rt_standalone;

void om2rt_standalone_defaults(om2rt_fields fields, void *values);
om2rt_standalone *om2rt_standalone_create(const om2rt_standalone_table *table, void *memory,
                                          size_t size);
void om2rt_standalone_destroy(om2rt_standalone *self);
void om2rt_standalone_resources(om2rt_standalone *self, const char *folder);
/* Any of the structs may be NULL. */
om2rt_status om2rt_standalone_start(om2rt_standalone *self, const void *parameters,
                                    const void *inputs, void *outputs);
om2rt_status om2rt_standalone_step(om2rt_standalone *self, const void *inputs, void *outputs);
om2rt_status om2rt_standalone_tune(om2rt_standalone *self, const void *parameters);
double om2rt_standalone_time(const om2rt_standalone *self);
const char *om2rt_standalone_message(const om2rt_standalone *self);
const char *om2rt_standalone_note(om2rt_standalone *self);

#endif
