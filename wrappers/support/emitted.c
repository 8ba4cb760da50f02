/* Blocks and stores of emitted code. */
#include "support/emitted.h"

enum { STACK_LIMIT = 1 << 20 }; /* bytes that the functions of one equation may use */

om2rt_status om2rt_guarded(om2rt_work *w, int site, om2rt_block_body *body, void *io, int keeps) {
  jmp_buf landing;
  const size_t used = w->arena_used;
  w->jump = &landing;
  w->equation = site;
  w->stack = (uintptr_t)__builtin_frame_address(0);
  if (setjmp(landing)) {
    w->arena_used = used;
    w->equation = -1;
    return OM2RT_RETRY;
  }
  body(w, io);
  if (!keeps) w->arena_used = used;
  w->equation = -1;
  return OM2RT_OK;
}

void om2rt_rethrow(om2rt_work *w) { longjmp(*w->jump, 1); }

void om2rt_check_stack(om2rt_work *w) {
  if (w->stack - (uintptr_t)__builtin_frame_address(0) > STACK_LIMIT)
    om2rt_throw(w, -1,
                "functions call each other too deeply: they need more than 1 MiB of stack. "
                "Check that the recursion ends, or write it as a loop.");
}

om2rt_status om2rt_transport_begin(om2rt_work *w, int site, om2rt_transport *p,
                                   const om2rt_array *points, const om2rt_array *values) {
  if (!om2rt_same_shape(*points, *values))
    return om2rt_fault(w, site, "initialPoints and initialValues differ in size");
  return om2rt_transport_start(w, site, p, om2rt_count(*points), points->data, values->data);
}

om2rt_status om2rt_keep_string(om2rt_work *w, int site, char *target, om2rt_string text) {
  const size_t length = text ? strlen(text) : 0, size = w->equations->string_size;
  if (length >= size)
    return om2rt_fault(w, site, "a String variable holds at most %zu bytes, and this value has %zu",
                       size - 1, length);
  if (length) memmove(target, text, length);
  memset(target + length, 0, size - length); /* so that equal strings have equal bytes */
  return OM2RT_OK;
}

typedef struct doomed {
  size_t index;
  void *object;
} doomed;

static void destroy(om2rt_work *w, void *io) {
  const doomed *old = io;
  w->equations->destroy(w, old->index, old->object);
}

void om2rt_keep_object(om2rt_work *w, size_t index, void *object) {
  doomed old = {index, w->objects[index]};
  if (w->object_marks[index] && old.object != object) om2rt_guarded(w, -1, destroy, &old, 0);
  w->objects[index] = object;
  w->object_marks[index] = w->next_mark;
}

/* FNV-1a. A mark is never zero, which stands for nothing yet. */
uint64_t om2rt_mix(uint64_t mark, const void *bytes, size_t size) {
  const unsigned char *byte = bytes;
  for (size_t i = 0; i <= size; i++)
    mark = (mark ^ (i < size ? byte[i] : 0xff)) * UINT64_C(0x100000001b3);
  return mark ? mark : 1;
}

int om2rt_object_is_stale(om2rt_work *w, size_t index, uint64_t mark) {
  w->next_mark = mark;
  return w->object_marks[index] != mark;
}

int om2rt_is_new(om2rt_integer *kept, uint64_t mark) {
  const int is_new = (uint64_t)*kept != mark;
  *kept = (om2rt_integer)mark;
  return is_new;
}
