/* What a module offers to the host. Built models, the built-in modules and yours all go through it.
 *
 * A library exports one symbol, om2rt_module_entry, which returns its constant om2rt_module_type.
 * A config may use a type many times, so all that changes belongs in om2rt_module_data.
 *
 *   open  start output  output step  output step  ...  output  stop  close
 *
 * A reset calls `start` again, with or without a `stop` before it. A rewind copies an earlier
 * `state` back, and may also follow a `stop`. No two calls for one module overlap, but they come
 * from different threads. `output`, `step` and `tune` run against the clock: they should not
 * allocate, lock or wait.
 *
 * Fields are only ever appended to the type and the data, so a library keeps working with later
 * hosts.
 */
#ifndef OM2RT_MODULE_H
#define OM2RT_MODULE_H

#include "om2rt/instance.h"

#define OM2RT_MODULE_VERSION 1

/* An input, an output or a parameter. Its value is a double whatever its type: a whole number for
 * an Integer, and 0 or 1 for a Boolean. Only a parameter can be a String. */
typedef struct om2rt_signal {
  const char *name;
  const char *unit;        /* as Modelica spells it, or NULL */
  const char *description; /* or NULL */
  om2rt_type type;
  double start;
  double min, max; /* there are no bounds if these are equal */
  /* For an output: the inputs that it follows at once, with spaces between them, or "*" for all.
   * NULL if it depends only on the state and the time. */
  const char *through;
} om2rt_signal;

/* One use of a type. It and its arrays stay at one address. */
typedef struct om2rt_module_data {
  const char *name; /* in the config */
  double time;
  double step;
  const double *inputs;
  double *outputs; /* written by `output`, and by no other operation */
  const double *parameters;
  const char *const *texts; /* by parameter: the value of a String, and "" for the others */
  void *state;              /* `state_size` bytes, zeroed before `start`; it may hold no pointer */
  void *handle;             /* yours, from `open` to `close`, and in no snapshot */
  /* Before you return OM2RT_FAILED or OM2RT_TERMINATED, put the cause here. */
  char message[OM2RT_MESSAGE_SIZE];
  /* Shows a line to the user. It does not block. */
  void (*log)(struct om2rt_module_data *d, const char *text);
} om2rt_module_data;

enum {
  /* It talks to the world outside the rig. `output` should read, and `step` should write. `output`
   * is then called only once for each step, and once more after `start`. Its outputs are recorded,
   * and a replay feeds them back without opening the module. A rewind leaves it as it is. */
  OM2RT_MODULE_EXTERNAL = 1
};

/* Any operation may be NULL. They return OM2RT_OK or OM2RT_FAILED. `output` and `step` may also
 * return OM2RT_TERMINATED, which ends the run normally. */
typedef struct om2rt_module_type {
  uint32_t version;    /* OM2RT_MODULE_VERSION */
  uint32_t table_size; /* sizeof(om2rt_module_type) */
  const char *name;
  const char *description;
  uint32_t flags;
  const om2rt_signal *inputs, *outputs, *parameters;
  size_t input_count, output_count, parameter_count;
  size_t state_size;

  /* Take and give back files, devices and memory. `close` follows only an `open` that succeeded. */
  om2rt_status (*open)(om2rt_module_data *d);
  void (*close)(om2rt_module_data *d);

  /* Sets the state for the start time. */
  om2rt_status (*start)(om2rt_module_data *d);
  /* Computes the outputs at `time`. Only the inputs that an output names in `through` are sure to
   * be current. It may be called several times at one instant, so it should leave the state alone.
   */
  om2rt_status (*output)(om2rt_module_data *d);
  /* Takes the state from `time` to `time + step`. All inputs are current. */
  om2rt_status (*step)(om2rt_module_data *d);
  /* A parameter has a new value. After OM2RT_FAILED it gets its old one back, and the run goes on.
   */
  om2rt_status (*tune)(om2rt_module_data *d, size_t parameter);
  /* The run is over, for whatever reason. Inputs that have a safe value now hold it. */
  void (*stop)(om2rt_module_data *d);

  /* Makes the module a clock: returns OM2RT_OK when the next step is due, or OM2RT_RETRY after
   * `seconds` without that. */
  om2rt_status (*wait)(om2rt_module_data *d, double seconds);
} om2rt_module_type;

#ifdef __cplusplus
extern "C"
#endif
#ifdef __GNUC__
    __attribute__((visibility("default")))
#endif
    const om2rt_module_type *om2rt_module_entry(void);

#endif
