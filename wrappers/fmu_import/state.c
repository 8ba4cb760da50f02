/* An FMU's part of a snapshot: a header, what om2rt has passed to it, and its serialised state.
 *
 * An FMU that cannot serialise keeps its states itself, and the snapshot has only a number. */
#include "fmu_impl.h"

typedef struct header {
  bool is_whole;
  fmu_progress now;
  uint64_t identity, number; /* of the instance, and of the state that it keeps */
  size_t size;               /* of the serialised state */
} header;

static size_t passed_size(const fmu *f) { return f->table->head.offset[FMU_FIXED]; }

static size_t fixed_size(const fmu *f) {
  return sizeof(header) + passed_size(f) + f->indicator_count;
}

static bool get_state(fmu *f, void **state) {
  return f->flags & FMU_HAS_STATE && f->worst < FMI_ERROR && f->initialised &&
         FMI_CALL(f, FMI_GET_STATE, (void *, void **), state);
}

static void free_state(fmu *f, void **state) {
  if (*state && f->worst < FMI_FATAL) (void)FMI_CALL(f, FMI_FREE_STATE, (void *, void **), state);
  *state = NULL;
}

static bool get_size(fmu *f, void *state, size_t *size) {
  return FMI_CALL(f, FMI_STATE_SIZE, (void *, void *, size_t *), state, size);
}

/* It leaves some room, since a rig measures a snapshot a few steps before it takes it. */
size_t fmu_measure(fmu *f) {
  void *state = NULL;
  size_t size = 0;
  if (f->flags & FMU_SERIALISES && get_state(f, &state) && get_size(f, state, &size) &&
      size > f->state_capacity && size < SIZE_MAX / 4)
    f->state_capacity = size + size / 8;
  free_state(f, &state);
  return fixed_size(f) + f->state_capacity;
}

static bool serialise(fmu *f, char *to, size_t room, size_t *size) {
  void *state = NULL;
  const bool ok = get_state(f, &state) && get_size(f, state, size) && *size <= room &&
                  FMI_CALL(f, FMI_SERIALISE, (void *, void *, char *, size_t), state, to, *size);
  free_state(f, &state);
  return ok;
}

static bool keep(fmu *f, uint64_t *number) {
  if (!f->kept && !(f->kept = calloc(FMU_KEPT_STATES, sizeof *f->kept))) return false;
  *number = f->kept_count++;
  void **state = &f->kept[*number % FMU_KEPT_STATES];
  free_state(f, state);
  return get_state(f, state);
}

void fmu_save(fmu *f, char *state, size_t size) {
  header head = {.now = f->now, .identity = f->identity};
  memset(state, 0, size);
  if (size < fixed_size(f)) return;
  head.is_whole = f->flags & FMU_SERIALISES
                      ? serialise(f, state + fixed_size(f), size - fixed_size(f), &head.size)
                      : keep(f, &head.number);
  memcpy(state, &head, sizeof head);
  memcpy(state + sizeof head, f->passed, passed_size(f));
  memcpy(state + sizeof head + passed_size(f), f->sides, f->indicator_count);
}

static bool set_serialised(fmu *f, const char *bytes, size_t size) {
  void *state = NULL;
  const bool ok =
      FMI_CALL(f, FMI_DESERIALISE, (void *, const char *, size_t, void **), bytes, size, &state) &&
      FMI_CALL(f, FMI_SET_STATE, (void *, void *), state);
  free_state(f, &state);
  return ok;
}

static bool set_kept(fmu *f, const header *head) {
  if (head->identity != f->identity || f->kept_count - head->number > FMU_KEPT_STATES)
    return fmu_fail(f,
                    "The FMU %.100s cannot serialise its state. A snapshot of it holds only for "
                    "the instance that took it, until a reset, and only the latest %d do.",
                    f->table->name, FMU_KEPT_STATES);
  return FMI_CALL(f, FMI_SET_STATE, (void *, void *), f->kept[head->number % FMU_KEPT_STATES]);
}

bool fmu_restore(fmu *f, const char *state, size_t size) {
  header head = {0};
  if (size >= fixed_size(f)) memcpy(&head, state, sizeof head);
  if (!head.is_whole || head.size > size - fixed_size(f))
    return fmu_fail(f, "The FMU %.100s did not give its state for this snapshot. Reset it.",
                    f->table->name);
  if (!(f->flags & FMU_SERIALISES ? set_serialised(f, state + fixed_size(f), head.size)
                                  : set_kept(f, &head)))
    return false;
  f->worst = FMI_OK;
  f->now = head.now;
  f->is_placed = false;
  memcpy(f->passed, state + sizeof head, passed_size(f));
  memcpy(f->sides, state + sizeof head + passed_size(f), f->indicator_count);
  return true;
}

void fmu_free_states(fmu *f) {
  for (size_t i = 0; f->kept && i < FMU_KEPT_STATES; i++) free_state(f, &f->kept[i]);
  free(f->kept);
}
