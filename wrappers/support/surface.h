/* Heights on a grid that follows a curved line, as OpenCRG has them. om2rt/_tables/surface.py packs
 * one. A surface only points into those bytes, and a look-up changes nothing. */
#ifndef OM2RT_SUPPORT_SURFACE_H
#define OM2RT_SUPPORT_SURFACE_H

#include <stddef.h>
#include <stdint.h>

/* What lies beyond a border, by OpenCRG's numbers. */
enum { OM2RT_BORDER_LEVEL = 1, OM2RT_BORDER_KEPT, OM2RT_BORDER_REPEATED, OM2RT_BORDER_MIRRORED };

/* The bytes begin with this. Then come the rows, the columns' places, the guides and the heights.
 */
typedef struct om2rt_surface_head {
  double mark; /* NaN, with which no table of points begins */
  double rows, columns, step, is_closed;
  double border[2], border_offset[2];                 /* along the line, and across it */
  double guide_origin[2], guide_count[2], guide_size; /* of a grid over x and y */
} om2rt_surface_head;

/* A cut across the line. It is at right angles to the unit vector (tx, ty). */
typedef struct om2rt_surface_row {
  double x, y, tx, ty, z, bank;
} om2rt_surface_row;

typedef struct om2rt_surface {
  size_t rows, columns;
  const om2rt_surface_head *head;
  const om2rt_surface_row *row;
  const double *across;  /* of each column, to the left of the line */
  const uint32_t *guide; /* for each cell of the grid over x and y, a row that is near it */
  const float *heights;  /* by rows, above the row's z and bank */
} om2rt_surface;

/* Returns zero if the bytes are no surface. */
int om2rt_surface_view(om2rt_surface *surface, const void *bytes, size_t size);

/* Gives the height, and its slopes along x and y. The work is that of two binary searches at most
 * along the line, and one across it. The flags put OM2RT_BORDER_REPEATED in place of a border. */
void om2rt_surface_at(const om2rt_surface *surface, int repeats_along, int repeats_across, double x,
                      double y, double *three);

#endif
