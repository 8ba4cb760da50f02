/* The platform's side of a motion module: its legs' steps, its packets and its thread. */
#include "motion.h"

#include "../host/host_impl.h"
#include "packet.h"

enum { PACKET_VERSION = 1, PACKET_SIZE = 120, LAST_PACKETS = 3 };

_Static_assert(sizeof(motion_view) <= MOTION_BOARD_SIZE * sizeof(double) &&
                   sizeof(motion_demand) <= MOTION_BOARD_SIZE * sizeof(double),
               "a board is too small");

void motion_post(motion_board *board, const void *numbers, size_t size) {
  double copy[MOTION_BOARD_SIZE];
  memcpy(copy, numbers, size);
  board->version++;
  for (size_t i = 0; i < size / sizeof *copy; i++)
    atomic_store_explicit(&board->numbers[i], copy[i], memory_order_release);
  board->version++;
}

bool motion_read(motion_board *board, void *numbers, size_t size) {
  double copy[MOTION_BOARD_SIZE];
  const uint64_t version = board->version;
  for (size_t i = 0; i < size / sizeof *copy; i++)
    copy[i] = atomic_load_explicit(&board->numbers[i], memory_order_acquire);
  return version % 2 == 0 && version == board->version && memcpy(numbers, copy, size);
}

bool motion_look(motion *m, motion_view *view) {
  /* The switches come first: they say that it is off only after its rest has been posted. */
  const motion_switches switches = atomic_load(&m->switches);
  if (!motion_read(&m->shown, view, sizeof *view)) return false;
  view->state = motion_state_of(switches, view->state != MOTION_ON);
  return true;
}

static bool transmit(motion *m) {
  unsigned char packet[PACKET_SIZE] = "OM2M";
  packet_put_bits(packet + 4, 2, false, PACKET_VERSION);
  packet_put_bits(packet + 6, 2, false, (uint64_t)m->view.state);
  packet_put_bits(packet + 8, 8, false, m->counter++);
  packet_field field = {.kind = PACKET_FLOAT, .at = 16, .size = 8, .scale = 1};
  packet_write(packet, &field, false, m->limits.step);
  for (int i = 0; i < 12; i++) {
    field.at += field.size;
    packet_write(packet, &field, false, i < 6 ? m->view.legs[i] : m->view.pose[i - 6]);
  }
  return udp_link_send(&m->link, packet, sizeof packet);
}

/* The legs take a step. The pose is that of the legs as they then are. */
void motion_advance(motion *m) {
  motion_switches switches = atomic_load(&m->switches);
  motion_view *view = &m->view;
  const double *extensions = m->legs.now.extensions;
  const bool arrives = switches.state == MOTION_RETURNING && legs_return(&m->legs, &m->limits);
  if (switches.state == MOTION_ON) legs_follow(&m->legs, &m->limits, &m->demand.legs);
  if (arrives) switches.state = MOTION_OFF;

  if (switches.state == MOTION_OFF)
    memset(view->pose, 0, sizeof view->pose);
  else if (!hexapod_find_pose(&m->shape, extensions, view->pose))
    motion_halt(m, MOTION_NO_POSE);
  view->state = motion_state_of(switches, m->legs.ramped < m->limits.ramp_time);
  view->travel = 0;
  for (int i = 0; i < 6; i++) {
    view->legs[i] = m->shape.rest[i] + extensions[i];
    view->travel = fmax(view->travel, fabs(extensions[i]) / m->limits.reach);
  }
  if (m->link.socket >= 0 && !transmit(m)) view->lost++;
  motion_post(&m->shown, view, sizeof *view);
  if (arrives) motion_arrive(m);
}

/* The rig's steps and the platform's are not in time, so the demand is carried on to now. One that
 * is overdue stands still. */
static void take_demand(motion *m, motion_demand *latest, int64_t now) {
  motion_read(&m->demanded, latest, sizeof *latest);
  const double step = m->host->step, age = fmax(1e-9 * (double)now - latest->time, 0);
  const double grace = 2 * step + m->limits.step;
  m->demand = *latest;
  for (int i = 0; i < 6; i++) {
    m->demand.legs.extensions[i] += (fmin(age, grace) - step) * latest->legs.speeds[i];
    if (age > grace) m->demand.legs.speeds[i] = 0;
  }
}

static void supervise(motion *m, int64_t now, int64_t sent) {
  const host_phase phase = phase_of(m->host);
  if (phase != HOST_RUNNING) m->has_paused = true;
  if (atomic_load(&m->switches).state != MOTION_ON) return;
  if (phase != HOST_RUNNING)
    motion_halt(m, phase == HOST_PAUSED ? MOTION_PAUSED : MOTION_RUN_OVER);
  else if (1e-9 * (double)(now - sent) > m->timeout + m->limits.step)
    motion_halt(m, MOTION_NOT_SENT);
  else if (1e-9 * (double)(now - m->alive) > m->timeout + m->host->step)
    motion_halt(m, MOTION_NO_STEPS);
}

/* Time that it loses is let go, since making up for it would move the legs too fast. */
void *motion_keep_time(void *argument) {
  motion *m = argument;
  host_enter_thread(&m->thread_id, "om2rt motion");
  const int64_t period = (int64_t)ceil(1e9 * m->limits.step);
  motion_demand latest = {0};
  int64_t due = om2rt_clock(), sent = due;
  for (int left = LAST_PACKETS; left;) {
    const int64_t now = om2rt_clock();
    const double lost = m->view.lost;
    supervise(m, now, sent);
    take_demand(m, &latest, now);
    motion_advance(m);
    if (m->view.lost == lost) sent = now;
    const motion_switches switches = atomic_load(&m->switches);
    left -= switches.is_leaving && switches.state == MOTION_OFF;
    const int64_t earliest = om2rt_clock() + period / 2;
    due = due + period < earliest ? earliest + period / 2 : due + period;
    host_sleep_until(due);
  }
  return NULL;
}
