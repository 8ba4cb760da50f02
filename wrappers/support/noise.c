/* The generators of Modelica.Math.Random.
 *
 * They are the scrambled xorshift generators of S. Vigna, "An experimental exploration of
 * Marsaglia's xorshift generators, scrambled" and "Further scramblings of Marsaglia's xorshift
 * generators", with the parameters of 2014. Unlike there, the two small ones feed the scrambled
 * word back into the state: the standard library does, and a seed must give the same noise here.
 */
#include <string.h>
#include <time.h>

#include "support/builtin.h"

enum { RING = 16, RING_STATE = 2 * RING + 1 }; /* the words, and the position among them */

typedef struct impure_state {
  int ring[RING_STATE];
  int id;
  int seeded;
} impure_state;

typedef char impure_state_fits[sizeof(impure_state) <= OM2RT_RANDOM_STATE_SIZE ? 1 : -1];

/* A word is two Modelica integers, the low half first. */
static uint64_t load(const int *halves) {
  return (uint32_t)halves[0] | (uint64_t)(uint32_t)halves[1] << 32;
}

static void store(int *halves, uint64_t word) {
  halves[0] = (int)(uint32_t)word;
  halves[1] = (int)(uint32_t)(word >> 32);
}

static double fraction(uint64_t word) { return 0.5 + (double)(int64_t)word * 0x1p-64; }

void om2rt_xorshift64star(om2rt_work *w, const int *in, int *out, double *y) {
  (void)w;
  uint64_t word = load(in);
  word ^= word >> 12;
  word ^= word << 25;
  word ^= word >> 27;
  word *= UINT64_C(0x2545F4914F6CDD1D);
  store(out, word);
  *y = fraction(word);
}

void om2rt_xorshift128plus(om2rt_work *w, const int *in, int *out, double *y) {
  (void)w;
  uint64_t older = load(in), newer = load(in + 2);
  older ^= older << 23;
  uint64_t word = newer + ((older ^ older >> 17) ^ (newer ^ newer >> 26));
  store(out, newer);
  store(out + 2, word);
  *y = fraction(word);
}

static double turn_ring(int *ring) {
  unsigned from = (unsigned)ring[2 * RING] % RING, to = (from + 1) % RING;
  uint64_t newest = load(ring + 2 * from), oldest = load(ring + 2 * to);
  oldest ^= oldest << 31;
  uint64_t word = (oldest ^ oldest >> 11) ^ (newest ^ newest >> 30);
  store(ring + 2 * to, word);
  ring[2 * RING] = (int)to;
  return fraction(word * UINT64_C(0x106689D45497FDB5));
}

void om2rt_xorshift1024star(om2rt_work *w, const int *in, int *out, double *y) {
  (void)w;
  memmove(out, in, RING_STATE * sizeof *in);
  *y = turn_ring(out);
}

void om2rt_impure_random_seed(om2rt_work *w, const int *state, size_t count, int id) {
  if (count != RING_STATE)
    om2rt_throw(w, -1, "the impure random generator needs a state of %d integers, not %zu.",
                RING_STATE, count);
  impure_state *generator = w->random_state;
  memcpy(generator->ring, state, sizeof generator->ring);
  generator->id = id;
  generator->seeded = 1;
}

double om2rt_impure_random(om2rt_work *w, int id) {
  impure_state *generator = w->random_state;
  if (!generator->seeded || generator->id != id)
    om2rt_throw(w, -1,
                "impureRandom was given the id %d, which initializeImpureRandom has not returned. "
                "Call that first, and pass its result.",
                id);
  if (w->phase != OM2RT_READING) return turn_ring(generator->ring);
  impure_state copy = *generator;
  return turn_ring(copy.ring);
}

void om2rt_real_to_integers(om2rt_work *w, double real, int *halves) {
  (void)w;
  uint64_t word;
  memcpy(&word, &real, sizeof word);
  store(halves, word);
}

int om2rt_automatic_seed(om2rt_work *w, ...) {
  /* The address tells apart instances and processes that start in the same tick of the clock. */
  uint64_t word = (uintptr_t)w;
#if defined __unix__ && defined CLOCK_REALTIME
  struct timespec now = {0, 0};
  clock_gettime(CLOCK_REALTIME, &now);
  word += (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
#else /* an export, in standard C */
  word += (uint64_t)time(NULL) * 1000000000u + (uint64_t)clock();
#endif
  return (int)(word * UINT64_C(0x2545F4914F6CDD1D) >> 33);
}
