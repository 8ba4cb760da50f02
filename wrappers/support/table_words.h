/* Text as editors and spreadsheets save it, and the numbers in it. */
#ifndef OM2RT_SUPPORT_TABLE_WORDS_H
#define OM2RT_SUPPORT_TABLE_WORDS_H

#include <stddef.h>

/* A piece of a text. */
typedef struct om2rt_word {
  const char *at, *end;
} om2rt_word;

/* The arguments of "%.*s" that show the start of a word in a message. */
#define OM2RT_SHOWN(word)                                                                          \
  ((word).end - (word).at < 40 ? (int)((word).end - (word).at) : 40), (word).at

/* Turns `size` bytes and the zero after them into text that ends at its only zero, has \n between
 * lines, and has plain blanks and minus signs. It takes UTF-8, UTF-16 and encodings of one byte. */
void om2rt_tidy_text(char *text, size_t size);
/* Whether all of a word is a number, with a decimal point or comma, whatever the locale. */
int om2rt_word_number(om2rt_word word, double *value);
/* Whether a word is `lower`, in either case. */
int om2rt_word_is(om2rt_word word, const char *lower);

#endif
