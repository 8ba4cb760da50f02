/* Where an exported model finds the files that it reads. */
#ifndef OM2RT_EXPORT_FILES_H
#define OM2RT_EXPORT_FILES_H

#include <stdio.h>

/* Names the folder for the calls that this thread makes next. The text is not copied. */
void om2rt_use_resources(const char *folder);
/* The fopen of a model's own C. It reads the copy where the original is gone. */
FILE *om2rt_open_file(const char *path, const char *mode);

#endif
