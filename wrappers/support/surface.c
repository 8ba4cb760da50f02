#include "surface.h"

#include <math.h>

static double clamped(double value, double low, double high) {
  return value > low ? (value < high ? value : high) : low; /* NaN gives low */
}

int om2rt_surface_view(om2rt_surface *s, const void *bytes, size_t size) {
  const om2rt_surface_head *head = bytes;
  if (size < sizeof *head || !(head->rows >= 2 && head->columns >= 2)) return 0;
  const double guides = head->guide_count[0] * head->guide_count[1];
  if (!(head->guide_count[0] >= 1 && head->guide_count[1] >= 1) ||
      (double)size != sizeof *head + head->rows * sizeof *s->row +
                          head->columns * sizeof *s->across + guides * sizeof *s->guide +
                          head->rows * head->columns * sizeof *s->heights)
    return 0;
  s->head = head, s->rows = (size_t)head->rows, s->columns = (size_t)head->columns;
  s->row = (const void *)(head + 1);
  s->across = (const void *)(s->row + s->rows);
  s->guide = (const void *)(s->across + s->columns);
  s->heights = (const void *)(s->guide + (size_t)guides);
  return 1;
}

static double ahead(const om2rt_surface_row *row, double x, double y) {
  return (x - row->x) * row->tx + (y - row->y) * row->ty;
}

/* The last row that a point is not behind, searched from a near one; -1 before the first. */
static ptrdiff_t row_behind(const om2rt_surface *s, size_t near, double x, double y) {
  const ptrdiff_t last = (ptrdiff_t)s->rows - 1;
  const double guess = (double)near + ahead(&s->row[near], x, y) / s->head->step;
  ptrdiff_t low = (ptrdiff_t)clamped(guess, 0, (double)last), high = low;
  if (ahead(&s->row[low], x, y) >= 0) {
    for (ptrdiff_t stride = 1; (high = low + stride) <= last; stride *= 2, low = high)
      if (ahead(&s->row[high], x, y) < 0) break;
    if (high > last) high = last + 1;
  } else {
    for (ptrdiff_t stride = 1; (low = high - stride) >= 0; stride *= 2, high = low)
      if (ahead(&s->row[low], x, y) >= 0) break;
    if (low < 0) low = -1;
  }
  while (high - low > 1) {
    const ptrdiff_t middle = low + (high - low) / 2;
    *(ahead(&s->row[middle], x, y) >= 0 ? &low : &high) = middle;
  }
  return low;
}

/* A coordinate of the grid, and its slopes along x and y. */
typedef struct coordinate {
  double at, x, y;
} coordinate;

/* `u` counts rows, and `v` is the distance to the left. Beyond its ends the line is straight. */
static void locate(const om2rt_surface *s, double x, double y, coordinate *u, coordinate *v) {
  const om2rt_surface_head *h = s->head;
  const size_t i =
      (size_t)clamped((x - h->guide_origin[0]) / h->guide_size, 0, h->guide_count[0] - 1);
  const size_t j =
      (size_t)clamped((y - h->guide_origin[1]) / h->guide_size, 0, h->guide_count[1] - 1);
  const size_t near = s->guide[i * (size_t)h->guide_count[1] + j];
  const ptrdiff_t last = (ptrdiff_t)s->rows - 1;
  ptrdiff_t k = row_behind(s, near < s->rows ? near : 0, x, y);
  if (h->is_closed && (k < 0 || k == last)) {
    const ptrdiff_t other = row_behind(s, k < 0 ? (size_t)last : 0, x, y);
    if (other >= 0 && other < last) k = other;
  }
  const om2rt_surface_row *a = &s->row[k < 0 ? 0 : k], *b = a + 1;
  if (k < 0 || k == last) {
    *u = (coordinate){(double)(a - s->row) + ahead(a, x, y) / h->step, a->tx / h->step,
                      a->ty / h->step};
    *v = (coordinate){(y - a->y) * a->tx - (x - a->x) * a->ty, -a->ty, a->tx};
    return;
  }
  /* The share of the way from one cut to the next, in parallel with the line. */
  const double dx = b->x - a->x, dy = b->y - a->y, scale = 1 / sqrt(dx * dx + dy * dy);
  const double weight_a = b->tx * dx + b->ty * dy, weight_b = a->tx * dx + a->ty * dy;
  const double from = weight_a * ahead(a, x, y), to = -weight_b * ahead(b, x, y);
  const double per = 1 / fmax(from + to, 1e-9 * weight_a * weight_b), share = from * per;
  const double first = (1 - share) * weight_a * per, second = share * weight_b * per;
  *u = (coordinate){(double)k + share, first * a->tx + second * b->tx,
                    first * a->ty + second * b->ty};
  *v = (coordinate){((y - a->y) * dx - (x - a->x) * dy) * scale, -dy * scale, dx * scale};
}

/* Brings a coordinate within its borders. Returns whether it stays outside, on one of them. */
static int fold(coordinate *c, double low, double high, int border) {
  if (c->at >= low && c->at <= high) return 0;
  const double span = high - low, turns = floor((c->at - low) / span);
  const int is_outside = border < OM2RT_BORDER_REPEATED;
  if (is_outside) {
    c->x = c->y = 0;
  } else {
    c->at -= turns * span;
    if (border == OM2RT_BORDER_MIRRORED && turns != 2 * floor(turns / 2))
      *c = (coordinate){low + high - c->at, -c->x, -c->y};
  }
  c->at = clamped(c->at, low, high);
  return is_outside;
}

void om2rt_surface_at(const om2rt_surface *s, int repeats_along, int repeats_across, double x,
                      double y, double *three) {
  const int border[] = {repeats_along ? OM2RT_BORDER_REPEATED : (int)s->head->border[0],
                        repeats_across ? OM2RT_BORDER_REPEATED : (int)s->head->border[1]};
  coordinate u, v;
  locate(s, x, y, &u, &v);
  const double right = s->across[0], left = s->across[s->columns - 1];
  coordinate lever = v; /* The bank is never repeated. */
  fold(&lever, right, left, OM2RT_BORDER_KEPT);
  const int is_past = fold(&u, 0, (double)(s->rows - 1), border[0]);
  const int is_aside = fold(&v, right, left, border[1]);
  const double offset = is_past || is_aside ? s->head->border_offset[!is_past] : 0;
  if ((is_past || is_aside) && border[!is_past] == OM2RT_BORDER_LEVEL) {
    three[0] = offset, three[1] = three[2] = 0;
    return;
  }

  const size_t i = (size_t)clamped(u.at, 0, (double)(s->rows - 2));
  size_t j = 0;
  for (size_t count = s->columns - 1; count > 1; count -= count / 2)
    j += s->across[j + count / 2] <= v.at ? count / 2 : 0;
  const float *near = s->heights + i * s->columns + j, *far = near + s->columns;
  const om2rt_surface_row *a = &s->row[i], *b = a + 1;
  const double share = u.at - (double)i, per = 1 / (s->across[j + 1] - s->across[j]);
  const double slope_a = ((double)near[1] - near[0]) * per;
  const double slope_b = ((double)far[1] - far[0]) * per, aside = v.at - s->across[j];
  const double z_a = a->z + a->bank * lever.at + near[0] + slope_a * aside;
  const double rise = b->z + b->bank * lever.at + far[0] + slope_b * aside - z_a;
  const double slope = slope_a + share * (slope_b - slope_a);
  const double bank = a->bank + share * (b->bank - a->bank);
  three[0] = z_a + share * rise + offset;
  three[1] = rise * u.x + slope * v.x + bank * lever.x;
  three[2] = rise * u.y + slope * v.y + bank * lever.y;
}
