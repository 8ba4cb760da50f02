/* A signal source. Its setup is its shape and the type of its output. */
#include "modules.h"

#include <math.h>

enum { CONSTANT, STEP, RAMP, SINE, SQUARE, TRIANGLE, CHIRP, NOISE };
enum { AMPLITUDE, OFFSET, BEGIN, DURATION, FREQUENCY, LAST_FREQUENCY, PHASE, DUTY, SEED };

static const double TURN = 6.283185307179586;

/* What keeps the phase from jumping when a frequency is tuned. */
typedef struct phase {
  double shift, frequency, sweep;
  bool has_begun;
} phase;

/* `sweep` is the change of the frequency in a second. */
static double periods_after(phase *state, double frequency, double sweep, double elapsed) {
  if (state->has_begun)
    state->shift += (state->frequency - frequency + (state->sweep - sweep) * elapsed / 2) * elapsed;
  *state = (phase){state->shift, frequency, sweep, true};
  return state->shift + (frequency + sweep * elapsed / 2) * elapsed;
}

/* SplitMix64 of Steele, Lea and Flood (2014), as a number in (0, 1]. */
static double uniform(uint64_t key) {
  uint64_t z = key * UINT64_C(0x9e3779b97f4a7c15);
  z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
  return (double)(((z ^ z >> 31) >> 11) + 1) / 9007199254740992.0;
}

static double gaussian(double seed, double sample) {
  const uint64_t stream = (uint64_t)(uniform((uint64_t)llround(seed) + 1) * 4e18);
  const uint64_t key = stream + 2 * (uint64_t)llround(sample);
  return sqrt(-2 * log(uniform(key))) * cos(TURN * uniform(key + 1));
}

/* The signal for an amplitude of 1. `slack` makes an edge that is at a tick fall on that tick. */
static double shape_at(om2rt_module_data *d, int shape, double elapsed, double slack) {
  const double *p = d->parameters;
  if (shape == CONSTANT) return 0;
  if (shape == RAMP) return p[DURATION] > elapsed ? elapsed / p[DURATION] : 1;
  if (p[DURATION] > 0 && elapsed + slack >= p[DURATION]) return 0;
  if (shape == STEP) return 1;
  if (shape == NOISE) return gaussian(p[SEED], elapsed / d->step);

  const bool sweeps = shape == CHIRP && p[DURATION] > 0;
  const double sweep = sweeps ? (p[LAST_FREQUENCY] - p[FREQUENCY]) / p[DURATION] : 0;
  double periods = p[PHASE] / TURN + periods_after(d->state, p[FREQUENCY], sweep, elapsed);
  if (shape == SQUARE) periods += slack * p[FREQUENCY];
  if (shape == TRIANGLE) periods += 0.25;
  const double share = periods - floor(periods);
  if (shape == SQUARE) return share < p[DUTY];
  return shape == TRIANGLE ? 1 - 4 * fabs(share - 0.5) : sin(TURN * share);
}

static om2rt_status output(om2rt_module_data *d) {
  const double *setup = module_of(d)->setup, *p = d->parameters;
  const double slack = 1e-6 * d->step, elapsed = d->time - p[BEGIN];
  double value = p[OFFSET];
  if (elapsed + slack >= 0)
    value += p[AMPLITUDE] * shape_at(d, (int)setup[0], fmax(elapsed, 0), slack);
  if (setup[1] == OM2RT_INTEGER) value = round(value);
  d->outputs[0] = setup[1] == OM2RT_BOOLEAN ? value > 0.5 : value;
  return OM2RT_OK;
}

const om2rt_module_type source_type = {.version = OM2RT_MODULE_VERSION,
                                       .table_size = sizeof source_type,
                                       .name = "source",
                                       .state_size = sizeof(phase),
                                       .output = output};
