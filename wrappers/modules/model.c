/* A built model as a module. Its `texts` are the names of its inputs. */
#include "modules.h"

#include <math.h>

#include "../instance/take_over.h"

static void pass_notes(om2rt_module_data *d, om2rt_report *report) {
  for (uint32_t i = 0; i < report->note_count; i++) d->log(d, report->notes[i].text);
  count_up(&module_of(d)->notes_lost, report->notes_lost);
  report->note_count = report->notes_lost = 0;
}

static om2rt_status conclude(om2rt_module_data *d, om2rt_status status) {
  const model_module *model = d->handle;
  om2rt_report *report = om2rt_instance_report(model->sim);
  if (report->note_count) pass_notes(d, report);
  if (status == OM2RT_OK) return status;
  const char *ending = status == OM2RT_TERMINATED ? om2rt_instance_termination(model->sim) : NULL;
  host_refuse(d, "%.*s", OM2RT_MESSAGE_SIZE - 1,
              ending ? ending : om2rt_instance_message(model->sim));
  return ending ? OM2RT_TERMINATED : OM2RT_FAILED;
}

static void put(om2rt_write *write, double value) {
  if (write->place.type == OM2RT_REAL)
    write->value.real = value;
  else if (write->place.type == OM2RT_BOOLEAN)
    write->value.boolean = value != 0;
  else
    write->value.integer = llround(value);
}

static om2rt_status gather_inputs(om2rt_module_data *d) {
  model_module *model = d->handle;
  for (size_t i = 0, count = module_of(d)->type.input_count; i < count; i++) {
    const double value = d->inputs[i];
    if (!(value >= model->bounds[2 * i] && value <= model->bounds[2 * i + 1]))
      return host_refuse(d, "Its input %.200s cannot take the value %.9g. Check what drives it.",
                         d->texts[i], value);
    put(&model->writes[i], value);
  }
  return OM2RT_OK;
}

static om2rt_status accept(host_module *m) {
  const model_module *model = m->data.handle;
  if (!m->type.input_count || om2rt_instance_termination(model->sim)) return OM2RT_OK;
  if (gather_inputs(&m->data) != OM2RT_OK) return OM2RT_FAILED;
  return conclude(&m->data, om2rt_instance_write(model->sim, model->writes, m->type.input_count));
}

static om2rt_status start(om2rt_module_data *d) {
  const model_module *model = d->handle;
  if (gather_inputs(d) != OM2RT_OK) return OM2RT_FAILED;
  const size_t count = module_of(d)->type.input_count + model->start_count;
  return conclude(d, om2rt_instance_start(model->sim, model->writes, count));
}

static om2rt_status read_place(om2rt_instance *sim, const om2rt_place *place, double *number) {
  om2rt_value value;
  if (om2rt_instance_read(sim, place, &value) != OM2RT_OK) return OM2RT_FAILED;
  *number = place->type == OM2RT_REAL      ? value.real
            : place->type == OM2RT_BOOLEAN ? value.boolean != 0
                                           : (double)value.integer;
  return OM2RT_OK;
}

static om2rt_status output(om2rt_module_data *d) {
  const model_module *model = d->handle;
  const om2rt_status status = accept(module_of(d));
  if (status == OM2RT_FAILED) return status;
  for (size_t i = 0, count = module_of(d)->type.output_count; i < count; i++)
    if (read_place(model->sim, &model->outputs[i], &d->outputs[i]) != OM2RT_OK)
      return conclude(d, OM2RT_FAILED);
  return status;
}

static om2rt_status step(om2rt_module_data *d) {
  const model_module *model = d->handle;
  const bool has_ended = om2rt_instance_termination(model->sim);
  return conclude(d, has_ended ? OM2RT_TERMINATED : om2rt_instance_step(model->sim));
}

static om2rt_status read_variable(host_module *m, size_t index, double *value) {
  const model_module *model = m->data.handle;
  return read_place(model->sim, &model->variables[index], value);
}

static om2rt_status write_variables(host_module *m, const host_item *items, size_t count) {
  const model_module *model = m->data.handle;
  for (size_t i = 0; i < count; i++) {
    model->scratch[i].place = model->variables[items[i].index];
    put(&model->scratch[i], items[i].value);
  }
  return conclude(&m->data, om2rt_instance_write(model->sim, model->scratch, count));
}

/* A snapshot begins with its instance, so that a rewind also goes back to the solver of that time.
 */
static size_t snapshot_size(host_module *m) {
  const model_module *model = m->data.handle;
  return sizeof model->sim + om2rt_instance_snapshot_size(model->sim);
}

static void save(host_module *m, void *snapshot) {
  const model_module *model = m->data.handle;
  memcpy(snapshot, &model->sim, sizeof model->sim);
  om2rt_instance_snapshot(model->sim, (char *)snapshot + sizeof model->sim);
}

static om2rt_status restore(host_module *m, const void *snapshot, size_t size) {
  model_module *model = m->data.handle;
  memcpy(&model->sim, snapshot, sizeof model->sim);
  const char *own = (const char *)snapshot + sizeof model->sim;
  return conclude(&m->data, om2rt_instance_restore(model->sim, own, size - sizeof model->sim));
}

static om2rt_status swap(host_module *m, om2rt_instance *sim) {
  model_module *model = m->data.handle;
  if (sim != model->sim && om2rt_sim_take_over(sim, model->sim) == OM2RT_FAILED)
    return host_refuse(&m->data, "%.*s", OM2RT_MESSAGE_SIZE - 1, om2rt_instance_message(sim));
  model->sim = sim;
  return OM2RT_OK;
}

const om2rt_module_type model_type = {.version = OM2RT_MODULE_VERSION,
                                      .table_size = sizeof model_type,
                                      .name = "model",
                                      .start = start,
                                      .output = output,
                                      .step = step};

const host_inside model_inside = {.read = read_variable,
                                  .write = write_variables,
                                  .accept = accept,
                                  .snapshot_size = snapshot_size,
                                  .save = save,
                                  .restore = restore,
                                  .swap = swap};
