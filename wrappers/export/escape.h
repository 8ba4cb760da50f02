/* Keeps a message as text for an importer's logger. */
#ifndef OM2RT_EXPORT_ESCAPE_H
#define OM2RT_EXPORT_ESCAPE_H

#include "export/fmu.h"

enum { ESCAPED_SIZE = 2 * OM2RT_TEXT_SIZE };

/* Doubles each of the `special` characters. */
static inline const char *escaped(const char *text, const char *special, char *room) {
  char *next = room;
  for (; *text && next < room + ESCAPED_SIZE - 2; *next++ = *text++)
    if (strchr(special, *text)) *next++ = *text;
  *next = 0;
  return room;
}

#endif
