/* Commands: one at a time lies in the mailbox, and the host carries it out between two steps. */
#include "host_impl.h"

bool host_submit(host *h, host_command *command, double seconds) {
  /* A running host does not wait for this semaphore, so what it has left there is taken out. */
  while (!sem_trywait(&h->posted)) continue;
  if (command->kind == HOST_QUIT) atomic_store(&h->quit_wanted, true);
  atomic_store(&h->mailbox, command);
  sem_post(&h->posted);
  while (!host_wait_for(&h->answered, seconds)) {
    host_command *waiting = command;
    if (atomic_compare_exchange_strong(&h->mailbox, &waiting, NULL)) return false;
    seconds = 0.01; /* The host has it in hand, and either answers or puts it back. */
  }
  return true;
}

static void refuse(host_command *c, const char *cause) {
  c->refused = true;
  snprintf(c->message, sizeof c->message, "%s", cause);
}

static bool is_over(const host *h) { return phase_of(h) >= HOST_ENDED; }

static void refuse_if_over(const host *h, host_command *c) {
  if (is_over(h)) refuse(c, "The run is over. Reset the rig, or rewind it to a snapshot.");
}

/* Brings the outputs and the view up to date with what a command has changed. */
static void refresh(host *h) {
  if (host_exchange(h, false)) host_arrive(h);
}

static void run_for(host *h, host_command *c, bool at_tick) {
  if (c->number) refuse_if_over(h, c);
  if (is_over(h)) return;
  h->budget = c->number;
  if (phase_of(h) == HOST_PAUSED && h->budget) {
    host_anchor(h);
    host_enter(h, HOST_RUNNING);
  }
  if (!h->budget && at_tick) host_enter(h, HOST_PAUSED);
  h->hurried = !h->budget && !at_tick;
}

static void set_view(host *h, host_tap *view, bool at_tick) {
  host_flush_view(h);
  h->view = view;
  if (!view || !at_tick) return;
  host_observe(h, true);
  host_flush_view(h);
}

static void set_trap(host *h, host_trap *trap, const host_trap *wanted, bool at_tick) {
  h->traps_armed += (size_t)wanted->armed - trap->armed;
  trap->item = (host_item){wanted->item.module, wanted->item.index, NAN};
  trap->low = wanted->low, trap->high = wanted->high;
  trap->armed = wanted->armed, trap->pauses = wanted->pauses;
  atomic_store(&trap->sprung, false);
  if (at_tick && trap->armed && !is_over(h)) host_arrive(h);
}

static void read_items(host *h, host_command *c) {
  for (size_t i = 0; i < c->count; i++)
    if (!host_read(h, &c->items[i]))
      refuse(c, "The model has no value for it at this point. Its messages may say why.");
}

static om2rt_status tune(host_module *m, const host_item *item) {
  const double before = m->parameters[item->index];
  m->parameters[item->index] = item->value;
  if (!m->type.tune || m->type.tune(&m->data, item->index) == OM2RT_OK) return OM2RT_OK;
  m->parameters[item->index] = before;
  return OM2RT_FAILED;
}

/* Items of one model that follow each other are written together. A refusal ends the command. */
static void write_items(host *h, host_command *c) {
  refuse_if_over(h, c);
  while (c->done < c->count && !c->refused) {
    const host_item *item = &c->items[c->done];
    host_module *m = item->module;
    om2rt_status status = OM2RT_OK;
    size_t count = 1;
    if (!m) {
      h->values[item->index] = item->value;
    } else if (m->status != OM2RT_OK) {
      status = OM2RT_FAILED;
    } else if (m->inside.write) {
      while (c->done + count < c->count && item[count].module == m) count++;
      status = m->inside.write(m, item, count);
    } else {
      status = tune(m, item);
    }
    if (status == OM2RT_TERMINATED) host_take_status(h, m, status);
    if (status == OM2RT_FAILED)
      refuse(c, m->data.message[0] ? m->data.message : "Its module refuses the value.");
    else
      c->done += count;
  }
  if (c->done) refresh(h);
}

static void swap_solver(host *h, host_command *c) {
  host_module *m = c->items[0].module;
  if (m->inside.swap(m, c->pointer) == OM2RT_FAILED) refuse(c, m->data.message);
  if (!is_over(h)) refresh(h);
}

static bool reset(host *h, host_command *c) {
  for (size_t i = 0; h->replays && i < c->count; i++)
    h->values[c->items[i].index] = c->items[i].value;
  const bool started = host_start_modules(h);
  for (size_t i = 0; i < c->count; i++) c->items[i].value = h->values[c->items[i].index];
  for (size_t i = 0; i < h->tap_count; i++) h->taps[i]->filled = false; /* so a change is seen */
  return started;
}

/* A reset or a rewind. A rig that was running goes on, and one that was over is paused. */
static void go_back(host *h, host_command *c) {
  host_flush_view(h);
  if (h->view) h->view->filled = false;
  c->done = phase_of(h) == HOST_ENDED;
  if (is_over(h)) host_enter(h, HOST_PAUSED);
  h->overruns_forgiven = relaxed(&h->overruns);
  if (c->kind == HOST_RESET ? reset(h, c) : host_restore(h, c->pointer)) refresh(h);
  atomic_store(&h->shown_tick, h->tick);
  host_flush_view(h);
  if (phase_of(h) == HOST_FAILED) refuse(c, h->message);
  host_anchor(h);
}

static void save(host *h, host_command *c) {
  refuse_if_over(h, c);
  c->done = host_snapshot_size(h);
  if (!c->refused && c->count >= c->done) host_save(h, c->pointer);
}

static void carry_out(host *h, host_command *c, bool at_tick) {
  switch (c->kind) {
  case HOST_RUN:
    run_for(h, c, at_tick);
    break;
  case HOST_SPEED:
    host_set_speed(h, c->real, at_tick);
    break;
  case HOST_VIEW:
    set_view(h, c->pointer, at_tick);
    break;
  case HOST_TRAP:
    set_trap(h, &h->traps[c->number], c->pointer, at_tick);
    break;
  case HOST_FEED:
    h->feed = c->pointer;
    h->feed_rows = c->count;
    break;
  case HOST_END:
    host_finish(h, (host_phase)c->number, c->message);
    break;
  case HOST_QUIT:
    host_finish(h, HOST_ENDED, "");
    h->quitting = true;
    break;
  case HOST_READ:
    read_items(h, c);
    break;
  case HOST_WRITE:
    write_items(h, c);
    break;
  case HOST_SWAP:
    swap_solver(h, c);
    break;
  case HOST_RESET:
  case HOST_RESTORE:
    go_back(h, c);
    break;
  case HOST_SAVE:
    save(h, c);
    break;
  }
}

/* Returns a module that the command needs, and whose step is still under way. */
static host_module *busy_module(host *h, const host_command *c) {
  const bool needs_all = c->kind >= HOST_RESET;
  const size_t count = needs_all ? h->module_count : c->kind >= HOST_READ ? c->count : 0;
  for (size_t i = 0; i < count; i++) {
    host_module *m = needs_all ? h->modules[i] : c->items[i].module;
    if (m && !host_collect(m, 0)) return m;
  }
  return NULL;
}

void host_serve(host *h, bool at_tick) {
  host_command *c = atomic_exchange(&h->mailbox, NULL);
  if (!c) return;
  /* The last row of a run needs a whole tick. */
  const bool needs_tick = c->kind >= HOST_QUIT;
  if (!at_tick && c->kind == HOST_QUIT) h->hurried = true;
  host_module *busy = busy_module(h, c);
  if ((needs_tick && !at_tick) || busy) {
    /* It waits for a later tick, rather than make this one wait for a worker. */
    atomic_store(&h->mailbox, c);
    if (busy && phase_of(h) != HOST_RUNNING) host_collect(busy, 0.05);
    return;
  }
  carry_out(h, c, at_tick);
  c->cycle = h->cycle;
  c->time = time_of(h);
  sem_post(&h->answered);
}
