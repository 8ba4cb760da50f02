#include "export/standalone.h"

#include "instance/instance_impl.h"

struct om2rt_standalone {
  const om2rt_standalone_table *table;
  om2rt_instance *sim;
  const char *resources;
  uint32_t notes_read;
  om2rt_status latest;
  om2rt_write writes[]; /* scratch, for all parameters and inputs */
};

static om2rt_value load(const om2rt_field *field, const void *values) {
  const char *at = (const char *)values + field->at;
  om2rt_value value = {0};
  if (field->place.type == OM2RT_BOOLEAN)
    value.boolean = *(const bool *)at;
  else if (field->place.type == OM2RT_STRING)
    memcpy(&value.string, at, sizeof value.string);
  else
    memcpy(&value, at, sizeof value.real);
  return value;
}

static void store(const om2rt_field *field, void *values, om2rt_value value) {
  char *at = (char *)values + field->at;
  if (field->place.type == OM2RT_BOOLEAN)
    *(bool *)at = value.boolean != 0;
  else if (field->place.type == OM2RT_STRING)
    memcpy(at, &value.string, sizeof value.string);
  else
    memcpy(at, &value, sizeof value.real);
}

void om2rt_standalone_defaults(om2rt_fields fields, void *values) {
  for (size_t i = 0; i < fields.count; i++)
    store(&fields.items[i], values, fields.items[i].standard.value);
}

om2rt_standalone *om2rt_standalone_create(const om2rt_standalone_table *table, void *memory,
                                          size_t size) {
  om2rt_settings settings = om2rt_default_settings(om2rt_module(), table->solver, table->step);
  settings.start = table->start;
  settings.tolerance = table->tolerance;
  settings.arena_size = 0;
  const size_t skipped = (0 - (uintptr_t)memory) % OM2RT_ALIGNMENT;
  const size_t writes = (table->parameters.count + table->inputs.count) * sizeof(om2rt_write);
  const size_t head = skipped + sizeof(om2rt_standalone) + writes;
  const size_t least = om2rt_instance_size(&settings);
  if (!memory || size < head || size - head < least) return NULL;
  settings.arena_size = (size - head - least) / OM2RT_ALIGNMENT * OM2RT_ALIGNMENT;

  om2rt_standalone *self = memset((char *)memory + skipped, 0, sizeof *self);
  self->table = table;
  self->sim = om2rt_instance_create((char *)memory + head, &settings);
  return self->sim ? self : NULL;
}

void om2rt_standalone_destroy(om2rt_standalone *self) {
  if (self) om2rt_instance_destroy(self->sim);
}

void om2rt_standalone_resources(om2rt_standalone *self, const char *folder) {
  self->resources = folder;
}

static const char *objection(const om2rt_standalone *self, const om2rt_field *field,
                             om2rt_value value) {
  const om2rt_type type = field->place.type;
  if (type == OM2RT_REAL && !isfinite(value.real)) return "is not finite";
  if (type == OM2RT_STRING &&
      (!value.string || strlen(value.string) >= self->sim->model.string_size))
    return "is NULL or too long";
  if (field->literals && (value.integer < 1 || value.integer > field->literals))
    return "is no value of its enumeration";
  return NULL;
}

/* Adds a struct's values to the writes. Returns false if one is refused. */
static bool collect(om2rt_standalone *self, om2rt_fields fields, const void *values, bool starting,
                    size_t *count) {
  for (size_t i = 0; (values || starting) && i < fields.count; i++) {
    const om2rt_field *field = &fields.items[i];
    if (!starting && !field->is_tunable) continue;
    om2rt_write *write = &self->writes[(*count)++];
    write->place = starting ? field->standard.place : field->place;
    write->value = values ? load(field, values) : field->standard.value;
    const char *problem = objection(self, field, write->value);
    if (problem) {
      om2rt_sim_refuse(self->sim, "The value at byte %lu of the %s %s.", (unsigned long)field->at,
                       fields.items == self->table->inputs.items ? "inputs" : "parameters",
                       problem);
      return false;
    }
  }
  return true;
}

static om2rt_status conclude(om2rt_standalone *self, om2rt_status status, void *outputs) {
  const om2rt_fields fields = self->table->outputs;
  for (size_t i = 0; outputs && status != OM2RT_FAILED && i < fields.count; i++) {
    om2rt_value value;
    if (om2rt_instance_read(self->sim, &fields.items[i].place, &value) == OM2RT_OK)
      store(&fields.items[i], outputs, value);
    else
      status = OM2RT_FAILED;
  }
  return self->latest = status;
}

om2rt_status om2rt_standalone_start(om2rt_standalone *self, const void *parameters,
                                    const void *inputs, void *outputs) {
  const om2rt_standalone_table *table = self->table;
  size_t count = 0;
  if (!collect(self, table->parameters, parameters, true, &count) ||
      !collect(self, table->inputs, inputs, true, &count))
    return conclude(self, OM2RT_FAILED, NULL);
  if (table->use_resources) table->use_resources(self->resources);
  self->notes_read = 0;
  return conclude(self, om2rt_instance_start(self->sim, self->writes, count), outputs);
}

static om2rt_status write_all(om2rt_standalone *self, om2rt_fields fields, const void *values) {
  size_t count = 0;
  if (self->sim->now.phase == OM2RT_ENDED) return OM2RT_TERMINATED;
  if (!collect(self, fields, values, false, &count)) return OM2RT_FAILED;
  return count ? om2rt_instance_write(self->sim, self->writes, count) : OM2RT_OK;
}

om2rt_status om2rt_standalone_step(om2rt_standalone *self, const void *inputs, void *outputs) {
  const om2rt_status status = write_all(self, self->table->inputs, inputs);
  return conclude(self, status == OM2RT_OK ? om2rt_instance_step(self->sim) : status, outputs);
}

om2rt_status om2rt_standalone_tune(om2rt_standalone *self, const void *parameters) {
  if (self->table->use_resources) self->table->use_resources(self->resources);
  return conclude(self, write_all(self, self->table->parameters, parameters), NULL);
}

double om2rt_standalone_time(const om2rt_standalone *self) {
  return om2rt_instance_time(self->sim);
}

const char *om2rt_standalone_message(const om2rt_standalone *self) {
  if (self->latest == OM2RT_FAILED) return om2rt_instance_message(self->sim);
  return self->latest == OM2RT_TERMINATED ? om2rt_instance_termination(self->sim) : "";
}

const char *om2rt_standalone_note(om2rt_standalone *self) {
  om2rt_report *report = &self->sim->report;
  if (self->notes_read < report->note_count) return report->notes[self->notes_read++].text;
  self->notes_read = report->note_count = report->notes_lost = 0;
  return NULL;
}
