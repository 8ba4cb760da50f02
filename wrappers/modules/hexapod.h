/* A hexapod's legs from its pose, and its pose from its legs.
 *
 * A pose is x, y and z of the deck's centre from where it rests, and roll, pitch and yaw.
 */
#ifndef OM2RT_HEXAPOD_H
#define OM2RT_HEXAPOD_H

#include <math.h>
#include <stdbool.h>

/* As these lie among the parameters of a motion module. */
typedef struct hexapod_sizes {
  double base_radius, base_angles[6], deck_radius, deck_angles[6], height, stroke;
} hexapod_sizes;

typedef struct hexapod {
  double base[6][3], deck[6][3]; /* the joints, from the deck's centre at rest */
  double rest[6];                /* the legs' lengths there */
} hexapod;

void hexapod_set_up(hexapod *h, const hexapod_sizes *sizes);
/* Gives how much longer than at rest each leg is. */
void hexapod_extensions(const hexapod *h, const double pose[6], double extensions[6]);
/* Moves a pose to the one near it that has these extensions. If it finds none, the pose stays. */
bool hexapod_find_pose(const hexapod *h, const double extensions[6], double pose[6]);
/* Tells whether the legs hold the deck on the way to each mix of their ends and their middles. */
bool hexapod_is_stiff(const hexapod_sizes *sizes);

/* The matrix that turns by roll, pitch and yaw about the fixed x, y and z. */
void hexapod_rotation(const double angles[3], double turn[3][3]);

static inline void hexapod_turn(double turn[3][3], const double from[3], double to[3]) {
  for (int i = 0; i < 3; i++)
    to[i] = turn[i][0] * from[0] + turn[i][1] * from[1] + turn[i][2] * from[2];
}

static inline double within(double value, double most) {
  return value > most ? most : value < -most ? -most : value;
}

#endif
