/* Moving values between the context, which has four types, and the FMU, which has thirteen. */
#include <stdio.h>

#include "fmu_impl.h"

static const struct {
  int64_t low, high;
} RANGES[FMU_TYPE_COUNT] = {
    [FMU_INT8] = {INT8_MIN, INT8_MAX},    [FMU_UINT8] = {0, UINT8_MAX},
    [FMU_INT16] = {INT16_MIN, INT16_MAX}, [FMU_UINT16] = {0, UINT16_MAX},
    [FMU_INT32] = {INT32_MIN, INT32_MAX}, [FMU_UINT32] = {0, UINT32_MAX},
    [FMU_INT64] = {INT64_MIN, INT64_MAX}, [FMU_UINT64] = {0, INT64_MAX},
};

static size_t cell_size(const fmu_table *table, fmu_type type) {
  if (type >= FMU_STRING) return table->head.string_size;
  return type == FMU_BOOLEAN ? sizeof(om2rt_boolean) : sizeof(om2rt_real);
}

static const fmu_run *runs_of(const fmu *f, fmu_group group) {
  return f->table->runs + f->table->head.first_run[group];
}

/* The scratch memory has a word for each cell. For binaries their sizes and their bytes follow.
 * After that comes room for the cells themselves, which `complete` needs. */
static size_t native_size(const fmu_table *table, const fmu_run *run) {
  const size_t more = run->type == FMU_BINARY ? sizeof(size_t) + table->head.string_size : 0;
  return run->cells * (sizeof(int64_t) + more);
}

size_t fmu_scratch_size(const fmu_table *table) {
  size_t most = 0;
  for (uint32_t i = 0; i < table->head.first_run[FMU_GROUP_COUNT]; i++) {
    const fmu_run *run = &table->runs[i];
    const size_t size = native_size(table, run) + run->cells * cell_size(table, run->type);
    if (size > most) most = size;
  }
  return most;
}

static size_t *binary_sizes(const fmu *f, const fmu_run *run) {
  return (size_t *)((int64_t *)f->scratch + run->cells);
}

/* `verb` is FMI_GET or FMI_SET. */
static bool call(fmu *f, fmi_function verb, const fmu_run *run, void *values) {
  const fmi_function function = verb + run->type;
  const uint32_t *references = f->table->references + run->first;
  if (f->version == 2)
    return FMI_CALL(f, function, (void *, const uint32_t *, size_t, void *), references, run->count,
                    values);
  if (run->type == FMU_BINARY)
    return FMI_CALL(f, function, (void *, const uint32_t *, size_t, size_t *, void *, size_t),
                    references, run->count, binary_sizes(f, run), values, run->cells);
  return FMI_CALL(f, function, (void *, const uint32_t *, size_t, void *, size_t), references,
                  run->count, values, run->cells);
}

static bool is_same_in_both(fmu_type type) { return type == FMU_FLOAT64 || type == FMU_INT64; }

static const char *name_of_cell(const fmu *f, const fmu_run *run, size_t cell) {
  size_t variable = run->first;
  while (cell >= f->table->sizes[variable]) cell -= f->table->sizes[variable++];
  return f->table->variable_names[variable];
}

/* Getting */

static void warn_of_overflow(fmu *f, const fmu_run *run, size_t cell) {
  char text[OM2RT_MESSAGE_SIZE];
  if (f->told_overflow) return;
  f->told_overflow = true;
  snprintf(text, sizeof text, "The value of %.200s is cut, since om2rt holds at most %zu%s.",
           name_of_cell(f, run, cell),
           run->type == FMU_UINT64
               ? (size_t)INT64_MAX
               : (size_t)(f->table->head.string_size - 1) / (run->type == FMU_BINARY ? 2 : 1),
           run->type == FMU_UINT64 ? "" : " bytes");
  fmu_note(f, true, text);
}

static int64_t integer_at(const void *values, fmu_type type, size_t i) {
  switch (type) {
  case FMU_INT8:
    return ((const int8_t *)values)[i];
  case FMU_UINT8:
    return ((const uint8_t *)values)[i];
  case FMU_INT16:
    return ((const int16_t *)values)[i];
  case FMU_UINT16:
    return ((const uint16_t *)values)[i];
  case FMU_INT32:
    return ((const int32_t *)values)[i];
  case FMU_UINT32:
    return ((const uint32_t *)values)[i];
  default:
    return ((const int64_t *)values)[i];
  }
}

/* Returns whether it had room. */
static bool take_text(const fmu *f, const fmu_run *run, size_t i, char *cell) {
  const size_t room = f->table->head.string_size - 1;
  const char *text = ((const char **)f->scratch)[i];
  *cell = 0;
  if (!text) return true;
  if (run->type == FMU_STRING) {
    const size_t length = strnlen(text, room + 1);
    *(char *)mempcpy(cell, text, length < room ? length : room) = 0;
    return length <= room;
  }
  const size_t size = binary_sizes(f, run)[i];
  for (size_t k = 0; k < size && k < room / 2; k++) {
    *cell++ = "0123456789abcdef"[(unsigned char)text[k] >> 4];
    *cell++ = "0123456789abcdef"[text[k] & 15];
  }
  *cell = 0;
  return size <= room / 2;
}

static bool get(fmu *f, const fmu_run *run, void *cells) {
  if (is_same_in_both(run->type)) return call(f, FMI_GET, run, cells);
  const void *values = f->scratch;
  if (run->type >= FMU_STRING) memset(f->scratch, 0, run->cells * sizeof(char *));
  if (!call(f, FMI_GET, run, f->scratch)) return false;
  for (size_t i = 0; i < run->cells; i++) {
    if (run->type == FMU_FLOAT32) {
      ((om2rt_real *)cells)[i] = ((const float *)values)[i];
    } else if (run->type == FMU_BOOLEAN) {
      ((om2rt_boolean *)cells)[i] =
          !!integer_at(values, f->version == 2 ? FMU_INT32 : FMU_UINT8, i);
    } else if (run->type >= FMU_STRING) {
      if (!take_text(f, run, i, (char *)cells + i * f->table->head.string_size))
        warn_of_overflow(f, run, i);
    } else {
      const int64_t value = integer_at(values, run->type, i);
      const bool is_too_large = run->type == FMU_UINT64 && value < 0;
      ((om2rt_integer *)cells)[i] = is_too_large ? INT64_MAX : value;
      if (is_too_large) warn_of_overflow(f, run, i);
    }
  }
  return true;
}

bool fmu_fetch(fmu *f, fmu_group group) {
  for (const fmu_run *run = runs_of(f, group); run < runs_of(f, group + 1); run++)
    if (!get(f, run, f->context + run->offset)) return false;
  return true;
}

/* Setting */

static void put_integer(void *values, fmu_type type, size_t i, int64_t value) {
  if (type <= FMU_UINT8)
    ((uint8_t *)values)[i] = (uint8_t)value;
  else if (type <= FMU_UINT16)
    ((uint16_t *)values)[i] = (uint16_t)value;
  else if (type <= FMU_UINT32)
    ((uint32_t *)values)[i] = (uint32_t)value;
  else
    ((int64_t *)values)[i] = value;
}

static int digit_value(char digit) { return digit <= '9' ? digit - '0' : (digit | 32) - 'a' + 10; }

static const char *decoded(fmu *f, const fmu_run *run, size_t i, const char *digits) {
  size_t *sizes = binary_sizes(f, run);
  char *bytes = (char *)(sizes + run->cells) + i * f->table->head.string_size;
  sizes[i] = strlen(digits) / 2;
  for (size_t k = 0; k < sizes[i]; k++)
    bytes[k] = (char)(digit_value(digits[2 * k]) << 4 | digit_value(digits[2 * k + 1]));
  return bytes;
}

static bool set(fmu *f, const fmu_run *run) {
  void *cells = f->context + run->offset;
  if (is_same_in_both(run->type)) return call(f, FMI_SET, run, cells);
  for (size_t i = 0; i < run->cells; i++) {
    if (run->type == FMU_FLOAT32) {
      ((float *)f->scratch)[i] = (float)((om2rt_real *)cells)[i];
    } else if (run->type == FMU_BOOLEAN) {
      put_integer(f->scratch, f->version == 2 ? FMU_INT32 : FMU_UINT8, i,
                  !!((om2rt_boolean *)cells)[i]);
    } else if (run->type >= FMU_STRING) {
      const char *text = (char *)cells + i * f->table->head.string_size;
      ((const char **)f->scratch)[i] = run->type == FMU_STRING ? text : decoded(f, run, i, text);
    } else {
      put_integer(f->scratch, run->type, i, ((om2rt_integer *)cells)[i]);
    }
  }
  return call(f, FMI_SET, run, f->scratch);
}

static bool is_unset(const char *cell, size_t size) {
  for (size_t i = 0; i < size; i++)
    if ((unsigned char)cell[i] != FMU_UNSET) return false;
  return true;
}

static size_t size_of(const fmu *f, const fmu_run *run) {
  return run->cells * cell_size(f->table, run->type);
}

/* An array is set as a whole, so the elements that nobody gave get the FMU's own values. */
static bool complete(fmu *f, const fmu_run *array) {
  const size_t size = cell_size(f->table, array->type);
  char *cells = f->context + array->offset;
  char *own = (char *)f->scratch + native_size(f->table, array);
  bool has_own = false;
  for (size_t at = 0; at < array->cells * size; at += size) {
    if (!is_unset(cells + at, size)) continue;
    if (!has_own && !(has_own = get(f, array, own))) return false;
    memcpy(cells + at, own + at, size);
  }
  return true;
}

/* Calls `act` for each variable of a group, as a run of its own. */
static bool for_each(fmu *f, fmu_group group, bool (*act)(fmu *, const fmu_run *)) {
  for (const fmu_run *run = runs_of(f, group); run < runs_of(f, group + 1); run++) {
    fmu_run one = {run->type, run->first, 1, 0, run->offset};
    for (; one.first < run->first + run->count; one.first++, one.offset += size_of(f, &one)) {
      one.cells = f->table->sizes[one.first];
      if (!act(f, &one)) return false;
    }
  }
  return true;
}

static bool pass_if_given(fmu *f, const fmu_run *one) {
  return is_unset(f->context + one->offset, size_of(f, one)) || (complete(f, one) && set(f, one));
}

static bool pass_if_changed(fmu *f, const fmu_run *one) {
  const size_t size = size_of(f, one);
  if (!memcmp(f->passed + one->offset, f->context + one->offset, size)) return true;
  memcpy(f->passed + one->offset, f->context + one->offset, size);
  return set(f, one);
}

bool fmu_pass_given(fmu *f, fmu_group group) { return for_each(f, group, pass_if_given); }

bool fmu_pass_changes(fmu *f, fmu_group group) {
  if (!fmu_has_changed(f, group)) return true;
  if (group != FMU_CONTINUOUS_INPUTS) return for_each(f, group, pass_if_changed);
  /* These mostly change together. */
  for (const fmu_run *run = runs_of(f, group); run < runs_of(f, group + 1); run++)
    if (!pass_if_changed(f, run)) return false;
  return true;
}

bool fmu_is_any_given(const fmu *f, fmu_group group) {
  const uint32_t *offset = f->table->head.offset + group;
  return !is_unset(f->context + offset[0], offset[1] - offset[0]);
}

static bool is_hexadecimal(const char *text) {
  const size_t length = strlen(text);
  return length % 2 == 0 && strspn(text, "0123456789abcdefABCDEF") == length;
}

static bool check_variable(fmu *f, const fmu_run *one) {
  const char *name = f->table->variable_names[one->first];
  const size_t size = cell_size(f->table, one->type);
  const int64_t low = RANGES[one->type].low, high = RANGES[one->type].high;
  for (size_t i = 0; (high || one->type == FMU_BINARY) && i < one->cells; i++) {
    const void *cell = f->context + one->offset + i * size;
    if (is_unset(cell, size)) continue;
    if (!high && !is_hexadecimal(cell))
      return fmu_fail(f, "%.200s is binary, so it takes pairs of hexadecimal digits.", name);
    const int64_t value = high ? *(const int64_t *)cell : 0;
    if (value < low || value > high)
      return fmu_fail(f, "In the FMU, %.200s holds the numbers from %lld to %lld, and not %lld.",
                      name, (long long)low, (long long)high, (long long)value);
  }
  return true;
}

bool fmu_check_values(fmu *f, fmu_group group) { return for_each(f, group, check_variable); }
