/* The classical washout: from what a driver feels to the pose of a platform. */
#ifndef OM2RT_WASHOUT_H
#define OM2RT_WASHOUT_H

/* As these lie among the parameters of a motion module. */
typedef struct washout_tuning {
  double gain[3], rotation_gain[3], tilt_gain, force_limit, rate_limit;
  double frequency[3], damping, return_frequency;
  double tilt_frequency, tilt_damping, tilt_rate, tilt_acceleration, tilt_limit;
  double rotation_frequency, rotation_return_frequency, pivot_height;
} washout_tuning;

typedef struct washout_swing {
  double value, rate;
} washout_swing;

/* All zero is at rest. */
typedef struct washout {
  double steady_force[3], steady_rate[3]; /* what the first-order high-passes take away */
  washout_swing position[3], lasting_force[2];
  double angles[3], wanted_tilt[2];
  washout_swing tilt[2];
  double pose[6]; /* the result: x, y, z, roll, pitch and yaw */
} washout;

extern const double WASHOUT_GRAVITY;

/* Takes a step on finite inputs that are held. It is stable at any length. */
void washout_step(washout *w, const washout_tuning *t, const double force[3], const double rate[3],
                  double step);

#endif
