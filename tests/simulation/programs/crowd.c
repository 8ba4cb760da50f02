/* Runs 64 instances alone, and then all at once on 8 threads. Each is rolled back once on the way.
 * Prints how many results are distinct, how many changed in company, and how many in a rollback. */
#include <pthread.h>

#include "common.h"

enum { INSTANCES = 64, THREADS = 8, SHARE = INSTANCES / THREADS };

typedef struct outcome {
  uint64_t first, again; /* hashes of the second half of the run */
} outcome;

static job work;
static outcome alone[INSTANCES], together[INSTANCES];

static void mix(uint64_t *hash, const void *bytes, size_t size) {
  for (size_t i = 0; i + 8 <= size; i += 8) {
    uint64_t word;
    memcpy(&word, (const char *)bytes + i, 8);
    *hash = (*hash ^ *hash >> 29 ^ word) * UINT64_C(0x100000001b3);
  }
}

/* The instances take their steps in turn. */
static void go(const subject *subjects, int count, long from, long to, uint64_t *hashes) {
  const om2rt_model *model = work.settings.model;
  memset(hashes, 0, (size_t)count * sizeof *hashes);
  for (long i = from; i < to; i++)
    for (int k = 0; k < count; k++) {
      step(&work, &subjects[k], i);
      mix(&hashes[k], om2rt_instance_states(subjects[k].sim), model->state_count * sizeof(double));
    }
  for (int k = 0; k < count; k++) {
    check(&subjects[k], om2rt_instance_compute(subjects[k].sim, OM2RT_STAGE_VARIABLES));
    mix(&hashes[k], om2rt_instance_context(subjects[k].sim), model->context_size);
  }
}

static void run(int first, int count, outcome *outcomes) {
  subject subjects[SHARE];
  uint64_t hashes[SHARE];
  for (int k = 0; k < count; k++) {
    subjects[k] = create(&work, first + k + count);
    start(&work, &subjects[k], 1 + (first + k) / 64.0);
  }
  go(subjects, count, 0, work.steps / 2, hashes);
  for (int k = 0; k < count; k++) om2rt_instance_snapshot(subjects[k].sim, subjects[k].snapshot);
  go(subjects, count, work.steps / 2, work.steps, hashes);
  for (int k = 0; k < count; k++) {
    outcomes[first + k].first = hashes[k];
    start(&work, &subjects[k], 0.5);
    restore(&subjects[k]);
  }
  go(subjects, count, work.steps / 2, work.steps, hashes);
  for (int k = 0; k < count; k++) {
    outcomes[first + k].again = hashes[k];
    destroy(&subjects[k]);
  }
}

static void *run_share(void *number) {
  run((int)(intptr_t)number * SHARE, SHARE, together);
  return NULL;
}

int main(int count, char **words) {
  work = read_job(count, words);
  pthread_t threads[THREADS];
  for (intptr_t i = 0; i < THREADS; i++)
    require(!pthread_create(&threads[i], NULL, run_share, (void *)i), "cannot start a thread");
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < INSTANCES; i++) run(i, 1, alone);

  int distinct = 0, in_company = 0, in_rollback = 0;
  for (int i = 0; i < INSTANCES; i++) {
    int same = 0;
    while (alone[same].first != alone[i].first) same++;
    distinct += same == i;
    in_company += memcmp(&alone[i], &together[i], sizeof *alone) != 0;
    in_rollback += alone[i].first != alone[i].again;
  }
  printf("{\"distinct\": %d, \"changed_in_company\": %d, \"changed_in_rollback\": %d}\n", distinct,
         in_company, in_rollback);
  return 0;
}
