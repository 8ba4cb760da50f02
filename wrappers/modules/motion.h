/* The motion module. om2rt/_rig/motion.py has its signals, in the order of the structures here.
 *
 * The washout goes by simulated time, in the module's step, and gives a demand. The platform
 * follows that by the wall clock on a thread of its own, so it comes to rest whatever the host
 * does. Only a platform that sends nothing, in a rig that is opened off the clock, goes with the
 * steps too.
 */
#ifndef OM2RT_MOTION_H
#define OM2RT_MOTION_H

#include "hexapod.h"
#include "legs.h"
#include "modules.h"
#include "udp_link.h"
#include "washout.h"

typedef struct motion_inputs {
  double force[3], rate[3], enable, stop, clear, inhibit;
} motion_inputs;

typedef struct motion_parameters {
  washout_tuning tuning;
  /* The rest are fixed once it is open. */
  hexapod_sizes sizes;
  double speed, acceleration, ramp_time, return_time, period, timeout, port, address;
} motion_parameters;

/* The first of the outputs. The washout's pose follows. */
typedef struct motion_view {
  double state, legs[6], pose[6], travel, lost;
} motion_view;

typedef enum motion_state {
  MOTION_OFF,
  MOTION_RAMPING,
  MOTION_ON,
  MOTION_RETURNING,
  MOTION_STOPPED
} motion_state;

/* Why it has gone off. Those from MOTION_STOP_GIVEN on are latched. */
typedef enum motion_cause {
  MOTION_NO_CAUSE,
  MOTION_INHIBITED,
  MOTION_PAUSED,
  MOTION_RUN_OVER,
  MOTION_STOP_GIVEN,
  MOTION_NOT_FINITE,
  MOTION_NO_STEPS,
  MOTION_NOT_SENT,
  MOTION_NO_POSE
} motion_cause;

/* It changes as a whole, by compare and swap, so any thread can stop the platform at any time. */
typedef struct motion_switches {
  uint8_t state; /* MOTION_OFF, MOTION_ON or MOTION_RETURNING */
  uint8_t cause;
  bool is_held; /* off, while the rig jumps */
  bool is_leaving;
} motion_switches;

/* Numbers that one thread writes and others read. The version is odd while they change. */
enum { MOTION_BOARD_SIZE = 16 };
typedef struct motion_board {
  _Atomic uint64_t version;
  _Atomic double numbers[MOTION_BOARD_SIZE];
} motion_board;

typedef struct motion_demand {
  legs_motion legs;
  double time; /* on the wall clock */
} motion_demand;

typedef struct motion {
  /* Constant once it is open. */
  const host *host;
  hexapod shape;
  legs_limits limits;
  double timeout;
  bool is_stepped;
  udp_link link; /* without a socket if it sends nothing */

  /* Shared. */
  _Atomic motion_switches switches;
  _Atomic bool is_stop_given, is_inhibited; /* by the inputs */
  _Atomic bool has_paused;                  /* since the host's side has last looked */
  _Atomic int64_t alive;                    /* when the rig has last shown that it runs */
  motion_board demanded, shown;
  pthread_t thread;
  bool has_thread;
  _Atomic int64_t thread_id;

  /* The platform's own. */
  legs legs;
  motion_demand demand;
  motion_view view;
  uint64_t counter;

  /* The host's own. */
  motion_cause told;
} motion;

typedef enum motion_order {
  MOTION_LOOK,
  MOTION_SWITCH_OFF,
  MOTION_STOP,
  MOTION_CLEAR,
  MOTION_LEAVE, /* for good */
  /* These must not overlap each other, or a change of the rig's speed. */
  MOTION_SWITCH_ON,
  MOTION_HOLD,
  MOTION_RELEASE,
  MOTION_AWAIT_END /* leaves, and waits until it has come to rest and sent that */
} motion_order;

extern const om2rt_module_type motion_type;
extern const host_inside motion_inside;

/* motion_switches.c. Any thread may call these. */
/* Returns why it refuses, or NULL. */
const char *motion_obey(motion *m, motion_order order);
void motion_halt(motion *m, motion_cause cause);
void motion_arrive(motion *m);
motion_state motion_state_of(motion_switches switches, bool is_ramping);
const char *motion_explain(motion_cause cause);

/* motion_platform.c */
void motion_post(motion_board *board, const void *numbers, size_t size);
/* Leaves the numbers as they are, and returns false, if the writer is at them. */
bool motion_read(motion_board *board, void *numbers, size_t size);
/* Any thread may call this. It fails as `motion_read` does. */
bool motion_look(motion *m, motion_view *view);
void motion_advance(motion *m);
void *motion_keep_time(void *m);

#endif
