/* Where an exported model finds the files that it reads. */
#ifndef OM2RT_EXPORT_FILES_H
#define OM2RT_EXPORT_FILES_H

/* Names the folder for the calls that this thread makes next. The text is not copied. */
void om2rt_use_resources(const char *folder);

#endif
