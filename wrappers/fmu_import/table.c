#include "table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t adler32(const unsigned char *bytes, size_t size) {
  uint32_t low = 1, high = 0;
  for (size_t i = 0; i < size; i++) {
    low = (low + bytes[i]) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

static void *read_file(const char *folder, size_t *size) {
  char *path, *bytes = NULL;
  if (asprintf(&path, "%s/fmu.table", folder) < 0) return NULL;
  FILE *file = fopen(path, "rbe");
  free(path);
  if (!file) return NULL;
  const long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  rewind(file);
  if (length > 0 && (bytes = malloc((size_t)length))) *size = fread(bytes, 1, (size_t)length, file);
  fclose(file);
  return bytes;
}

static const void *take(const char **at, size_t size) {
  *at += size;
  return *at - size;
}

static const uint32_t *take_words(const char **at, size_t count) {
  return take(at, count * sizeof(uint32_t));
}

static const char *take_text(const char **at) { return take(at, strlen(*at) + 1); }

static const char **take_texts(const char **at, size_t count) {
  const char **texts = calloc(count + 1, sizeof *texts);
  for (size_t i = 0; texts && i < count; i++) texts[i] = take_text(at);
  return texts;
}

bool fmu_read_table(fmu_table *t, const char *beside) {
  const char *slash = strrchr(beside, '/');
  fmu_head *head = &t->head;
  size_t size = 0;
  t->folder = slash ? strndup(beside, (size_t)(slash - beside)) : strdup(".");
  t->bytes = t->folder ? read_file(t->folder, &size) : NULL;
  if (size < sizeof *head) return false;

  const char *at = t->bytes;
  const size_t unchecked = offsetof(fmu_head, version);
  memcpy(head, take(&at, sizeof *head), sizeof *head);
  if (head->format != FMU_TABLE_FORMAT ||
      head->checksum != adler32((unsigned char *)t->bytes + unchecked, size - unchecked))
    return false;

  t->runs = take(&at, head->first_run[FMU_GROUP_COUNT] * sizeof *t->runs);
  t->references = take_words(&at, head->variable_count);
  t->sizes = take_words(&at, head->variable_count);
  t->sparsity.column_start = take_words(&at, head->state_count + 1);
  t->sparsity.rows = take_words(&at, head->nonzero_count);
  t->sparsity.colour = take_words(&at, head->state_count);
  t->sparsity.colour_count = head->colour_count;
  t->defaults = take(&at, head->offset[FMU_OUTPUTS]);
  t->name = take_text(&at);
  t->fingerprint = take_text(&at);
  t->token = take_text(&at);
  t->identifier = take_text(&at);
  t->library = take_text(&at);
  t->categories = take_texts(&at, head->category_count);
  t->state_names = take_texts(&at, head->state_count);
  t->variable_names = take_texts(&at, head->variable_count);
  return t->categories && t->state_names && t->variable_names;
}

void fmu_free_table(fmu_table *t) {
  free(t->categories);
  free(t->state_names);
  free(t->variable_names);
  free(t->bytes);
  free(t->folder);
}
