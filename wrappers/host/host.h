/* The host, which steps wired modules on a clock. This interface is private to om2rt.
 *
 * Every signal is a double in one array of values. At each tick the host
 *
 *   exchanges   runs a list of operations that copy values and compute outputs,
 *   serves      carries out a command if one is waiting, and exchanges again,
 *   records     hands a row to each tap, and
 *   steps       takes each module that is due on to its next tick, here or on a worker.
 *
 * A step sees only its module's own inputs, and the host collects it at the module's next tick. So
 * the results do not depend on the threads. Other threads reach a running host only through
 * `host_submit`, the taps' rings and the atomic fields.
 */
#ifndef OM2RT_HOST_H
#define OM2RT_HOST_H

#include <pthread.h>
#include <semaphore.h>

#include "histogram.h"
#include "om2rt/module.h"
#include "ring.h"

enum { HOST_TRAPS = 32, HOST_NOTE_SIZE = 1024, HOST_MESSAGE_SIZE = 2 * OM2RT_MESSAGE_SIZE };

typedef struct host host;
typedef struct host_module host_module;

/* A value to read or write. Without a module it is in the array of values. With one it is a
 * parameter, or a variable if the module has an `inside`. */
typedef struct host_item {
  host_module *module;
  size_t index;
  double value;
} host_item;

/* What om2rt's own modules offer beyond their type. Any operation may be NULL. */
typedef struct host_inside {
  om2rt_status (*read)(host_module *m, size_t index, double *value);
  om2rt_status (*write)(host_module *m, const host_item *items, size_t count);
  /* Inputs have changed since `output`. */
  om2rt_status (*accept)(host_module *m);
  size_t (*snapshot_size)(host_module *m);
  void (*save)(host_module *m, void *snapshot);
  om2rt_status (*restore)(host_module *m, const void *snapshot, size_t size);
  /* Goes on under another instance. */
  om2rt_status (*swap)(host_module *m, om2rt_instance *sim);
  /* Sends its first packet again, for a peer that may have started later. */
  void (*repeat)(host_module *m);
} host_inside;

typedef struct host_worker {
  host *host;
  pthread_t thread;
  bool started;
  _Atomic int64_t id; /* the system's */
  sem_t jobs;
  host_ring queue; /* of host_module pointers; NULL ends the thread */
} host_worker;

struct host_module {
  om2rt_module_data data; /* first, so that an operation can get from it to the module */
  om2rt_module_type type;
  host_inside inside;
  host *host;
  double *inputs, *parameters;
  const double *setup;      /* what a built-in module was configured with */
  int64_t period, substeps; /* ticks in a step, and steps in a tick; one of them is 1 */
  double *slopes;           /* NULL, or for each input its change in a tick, and then scratch */
  host_worker *worker;      /* or NULL */

  bool is_remote; /* another thread computes it, so its `stop` may take long */

  bool opened, due;
  int turn;            /* in which it is stopped */
  bool busy;           /* on its worker, or done there and not yet collected */
  int64_t tick;        /* at which its next step begins, or the one under way began */
  int64_t next;        /* the tick at which it is due */
  om2rt_status status; /* of its latest step, which counts from `next` on */
  sem_t done;
  host_ring notes; /* of HOST_NOTE_SIZE bytes */
  _Atomic int64_t notes_lost;
  _Atomic int64_t late; /* steps that it has missed, if the host does not wait for it */
  _Atomic bool inside_call;
};

typedef enum host_op_kind {
  HOST_COPY,
  HOST_CONVERT,
  HOST_RECALL, /* a wire that delays or extrapolates */
  HOST_START,
  HOST_OUTPUT,
  HOST_ACCEPT
} host_op_kind;

/* It is carried out when its module is due. For a wire, that is the one which owns the input. */
typedef struct host_op {
  host_op_kind kind;
  host_module *module;
  const double *from;
  double *to;
  double scale, offset;
  host_module *source;
  double *memory; /* 4 values: the two latest samples, the tick of the latest, and their count */
  bool delays, extrapolates;
} host_op;

typedef struct host_program {
  host_op *ops;
  size_t count;
} host_program;

typedef enum host_tap_kind {
  HOST_ROWS,    /* the time and the columns */
  HOST_CHANGES, /* the cycle and the columns, when one of them has changed */
  HOST_ENVELOPE /* the time, and for each column its least, greatest and last value */
} host_tap_kind;

typedef struct host_tap {
  host_tap_kind kind;
  host_item *columns; /* each holds its latest value */
  size_t count;
  _Atomic int64_t every; /* ticks in a row */
  bool samples_always;   /* some column's module is not due at every row */
  int64_t gathered;      /* ticks in the envelope so far */
  bool filled;           /* `row` holds something */
  double *row;
  host_ring ring;
  _Atomic int64_t lost;
} host_tap;

/* Notices the first tick at which a value lies in a range. */
typedef struct host_trap {
  host_item item;
  double low, high;
  bool armed, pauses;
  double time;
  _Atomic bool sprung; /* `time` and the item's value may then be read */
} host_trap;

typedef enum host_phase { HOST_PAUSED, HOST_RUNNING, HOST_ENDED, HOST_FAILED } host_phase;
typedef enum host_overrun { HOST_CATCH_UP, HOST_SLIP, HOST_STOP } host_overrun;

typedef enum host_command_kind {
  /* These change no value, and are also served while the host waits for a distant tick. */
  HOST_RUN,   /* for `number` ticks; zero pauses */
  HOST_SPEED, /* `real`; zero is as fast as possible */
  HOST_VIEW,  /* `pointer` is the new envelope, or NULL */
  HOST_TRAP,  /* sets trap `number` from the trap at `pointer` */
  HOST_FEED,  /* `pointer` has `count` rows of HOST_CHANGES, which stand in for external modules */
  HOST_END,   /* in the phase `number`, with `message` */
  HOST_QUIT,
  /* These wait for a tick, and for the modules that they touch. */
  HOST_READ,
  HOST_WRITE,
  HOST_SWAP,  /* the module of the first item goes on under the instance at `pointer` */
  HOST_RESET, /* the items get the outside's outputs at the start, or in a replay give them */
  HOST_SAVE,  /* into `count` bytes at `pointer` */
  HOST_RESTORE
} host_command_kind;

typedef struct host_command {
  host_command_kind kind;
  host_item *items;
  void *pointer;
  size_t count;
  int64_t number;
  double real;

  int64_t cycle; /* at which it was carried out */
  double time;
  size_t done; /* items written, a snapshot's size, or whether going back found the run ended */
  bool refused;
  char message[HOST_MESSAGE_SIZE];
} host_command;

struct host {
  /* Set before `host_open`. */
  double start, step;
  int64_t last_tick;
  /* The values lie in this order: those that a reset takes from `initial`, those that it keeps, the
   * outputs of external modules, and their parameters. A snapshot holds the first two kinds. */
  double *values, *initial;
  size_t reset_count, snapshot_count, external_count;
  host_module **modules;
  size_t module_count;
  host_worker *workers;
  size_t worker_count;
  host_program starting, exchanging;
  host_item *safe;
  size_t safe_count;
  host_tap **taps;
  size_t tap_count;
  host_overrun overrun;
  int64_t overruns_allowed;
  host_module *trigger; /* or NULL */
  double timeout, first_timeout;
  bool steps_on_timeout;
  bool replays;

  /* The host thread's own. */
  int64_t tick;  /* since the start time */
  int64_t cycle; /* ticks so far, which no reset or rewind takes back */
  int64_t budget;
  double speed;
  int64_t anchor_time, anchor_cycle, woke;
  int64_t overruns_forgiven;
  bool triggered, ending, quitting, recalls;
  bool overrun_counted; /* while this tick was waiting for a worker */
  bool hurried;         /* a command has cut short the wait for a distant tick */
  host_tap *view;
  host_trap traps[HOST_TRAPS];
  size_t traps_armed;
  const double *feed;
  size_t feed_rows;
  char pending_message[HOST_MESSAGE_SIZE];

  /* Shared. */
  pthread_t thread;
  bool started;
  _Atomic int64_t id;
  _Atomic(host_command *) mailbox;
  sem_t posted, answered;
  _Atomic bool abandoned; /* nobody drains the taps or serves a Python module any more */
  _Atomic bool unpaced, quit_wanted;
  _Atomic host_phase phase;
  _Atomic int64_t shown_tick, shown_cycle, overruns, missed_triggers;
  char message[HOST_MESSAGE_SIZE]; /* why it has ended or failed; set before the phase */
  host_histogram step_time, lateness;
};

/* Setting up. These return NULL or false when memory runs out. `host_destroy` frees all that they
 * have made, and the arrays in the host that the caller has allocated with malloc. */
host *host_create(const double *values, size_t count, size_t worker_count);
host_module *host_add_module(host *h, const om2rt_module_type *type, const char *name);
host_tap *host_tap_create(host_tap_kind kind, const host_item *columns, size_t count, int64_t every,
                          size_t rows);
void host_tap_destroy(host_tap *tap);

/* Opens and starts the modules, and then the threads. The host is left paused at its start time,
 * or already ended. After false, `message` has the cause. */
bool host_open(host *h);
/* Has a command carried out, from one thread at a time. Returns false if the host has not taken it
 * within the time, and never will. */
bool host_submit(host *h, host_command *command, double seconds);
/* After HOST_QUIT: whether a worker is still in a step, so that nothing can be freed. */
bool host_is_stuck(host *h);
/* Follows HOST_QUIT, if the host was opened. */
void host_destroy(host *h);

size_t host_snapshot_size(host *h);

/* For modules */
om2rt_status host_refuse(om2rt_module_data *d, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));
bool host_wait_for(sem_t *semaphore, double seconds);

#endif
