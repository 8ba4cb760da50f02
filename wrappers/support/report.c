/* Messages of failures and warnings, written into the instance's report. */
#include "support/report.h"

#include <stdio.h>
#include <string.h>

static size_t append(char *text, size_t used, const char *format, ...) OM2RT_PRINTF(3);

static size_t append(char *text, size_t used, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, OM2RT_MESSAGE_SIZE - used, format, arguments);
  va_end(arguments);
  return used + strlen(text + used);
}

static void compose(const om2rt_work *w, char *text, int site, const char *format,
                    va_list arguments) {
  size_t used = w->phase == OM2RT_INITIAL
                    ? append(text, 0, "At initialisation (t = %.9g s)", w->time)
                    : append(text, 0, "At t = %.9g s", w->time);
  if (site < 0) site = w->equation;
  if (site >= 0) {
    const om2rt_site *place = &w->sites[site];
    if (*place->subject) used = append(text, used, ", in %.200s", place->subject);
    if (*place->file) used = append(text, used, " (%.250s:%d)", place->file, (int)place->line);
  }
  /* A failure inside a function also names the equation that called it. */
  if (w->equation >= 0 && w->equation != site && *w->sites[w->equation].subject &&
      strcmp(w->sites[w->equation].subject, w->sites[site].subject) != 0)
    used = append(text, used, ", for %.120s", w->sites[w->equation].subject);
  if (w->equation >= 0 && !*w->sites[site].file && *w->sites[w->equation].file)
    used = append(text, used, " (%.250s:%d)", w->sites[w->equation].file,
                  (int)w->sites[w->equation].line);
  used = append(text, used, ": ");
  vsnprintf(text + used, OM2RT_MESSAGE_SIZE - used, format, arguments);
}

om2rt_status om2rt_fault(om2rt_work *w, int site, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  compose(w, w->report->message, site, format, arguments);
  va_end(arguments);
  return OM2RT_RETRY;
}

void om2rt_vthrow(om2rt_work *w, int site, const char *format, va_list arguments) {
  compose(w, w->report->message, site, format, arguments);
  longjmp(*w->jump, 1);
}

void om2rt_throw(om2rt_work *w, int site, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  compose(w, w->report->message, site, format, arguments);
  va_end(arguments);
  longjmp(*w->jump, 1);
}

void om2rt_arena_exhausted(om2rt_work *w, size_t wanted) {
  om2rt_throw(w, -1,
              "the arena for arrays and strings is full: %zu more bytes are needed, and %zu of %zu "
              "are in use. Give the instance a larger `arena`.",
              wanted, w->arena_used, w->arena_size);
}

static om2rt_note *new_note(om2rt_report *report, int is_warning) {
  if (report->note_count >= OM2RT_NOTE_COUNT) {
    report->notes_lost++;
    return NULL;
  }
  om2rt_note *note = &report->notes[report->note_count++];
  note->is_warning = is_warning;
  return note;
}

void om2rt_vnote(om2rt_work *w, int is_warning, const char *format, va_list arguments) {
  om2rt_note *note = new_note(w->report, is_warning);
  if (!note) return;
  if (is_warning)
    compose(w, note->text, -1, format, arguments);
  else
    vsnprintf(note->text, OM2RT_MESSAGE_SIZE, format, arguments);
}

void om2rt_announce(om2rt_work *w, om2rt_verdict verdict, int site, unsigned char *warned,
                    const char *format, ...) {
  if (warned && *warned) return;
  if (verdict & OM2RT_WATCHED && w->phase != OM2RT_INITIAL) {
    w->violated = 1;
    if (!w->reporting) return;
  }
  va_list arguments;
  va_start(arguments, format);
  verdict &= ~OM2RT_WATCHED;
  if (verdict == OM2RT_WARN) {
    om2rt_note *note = new_note(w->report, 1);
    if (note) compose(w, note->text, site, format, arguments);
    *warned = 1;
  } else if (verdict == OM2RT_REJECT && w->ended != OM2RT_FAILED) {
    compose(w, w->report->message, site, format, arguments);
    w->ended = OM2RT_FAILED;
  } else if (verdict == OM2RT_TERMINATE && w->ended == OM2RT_OK) {
    vsnprintf(w->report->message, OM2RT_MESSAGE_SIZE, format, arguments);
    w->ended = OM2RT_TERMINATED;
  }
  va_end(arguments);
}
