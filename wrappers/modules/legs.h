/* Six legs that follow a demand, within their stroke, speed and acceleration whatever it is. */
#ifndef OM2RT_LEGS_H
#define OM2RT_LEGS_H

#include <stdbool.h>

/* How much longer than at rest the legs are, and how fast that changes. */
typedef struct legs_motion {
  double extensions[6], speeds[6];
} legs_motion;

typedef struct legs_limits {
  double reach; /* to either side of rest */
  double speed, acceleration, ramp_time, return_time;
  double step;
} legs_limits;

/* All zero is at rest. */
typedef struct legs {
  legs_motion now;
  legs_motion left;        /* as they were when the return began */
  double ramped, returned; /* seconds */
} legs;

/* Shrinks a demand that comes near the end of the stroke, by one factor for all legs. */
void legs_fit(double extensions[6], double reach);
/* Takes a step toward a demand, of which they get more and more during the ramp. */
void legs_follow(legs *l, const legs_limits *limits, const legs_motion *demand);
/* Takes a step toward rest, and tells whether they are there. Only then may they follow again. */
bool legs_return(legs *l, const legs_limits *limits);

#endif
