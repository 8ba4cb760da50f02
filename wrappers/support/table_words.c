/* Text as editors and spreadsheets save it, and the numbers in it. */
#include "support/table_words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 400, MOST_EXPONENT = 100000 };

/* The plain character for one that only looks like it, or 0. */
static char plain(unsigned code) {
  if (code == 0x2212) return '-';
  return code == 0xA0 || code == 0x2009 || code == 0x202F || code == 0xFEFF ? ' ' : 0;
}

/* Decodes UTF-8 of two or three bytes. Returns their count, or 0. */
static size_t decode(const unsigned char *bytes, unsigned *code) {
  size_t count = bytes[0] >> 5 == 6 ? 2 : bytes[0] >> 4 == 14 ? 3 : 0;
  *code = bytes[0] & (count == 2 ? 31 : 15);
  for (size_t k = 1; k < count; k++) {
    if (bytes[k] >> 6 != 2) return 0;
    *code = *code << 6 | (bytes[k] & 63);
  }
  return count;
}

static size_t narrow(char *text, size_t size, int little) {
  const unsigned char *bytes = (const unsigned char *)text;
  size_t used = 0;
  for (size_t at = 0; at + 2 <= size; at += 2) {
    unsigned code = bytes[at + !little] | (unsigned)bytes[at + little] << 8;
    if (at > 0 || code != 0xFEFF) text[used++] = code < 128 ? (char)code : plain(code);
  }
  text[used] = 0;
  return used;
}

void om2rt_tidy_text(char *text, size_t size) {
  const unsigned char *bytes = (const unsigned char *)text;
  if (size >= 2 && ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1])))
    size = narrow(text, size, 1);
  else if (size >= 2 && ((bytes[0] == 0xFE && bytes[1] == 0xFF) || (!bytes[0] && bytes[1])))
    size = narrow(text, size, 0);
  while (size > 0 && (bytes[size - 1] == 0x1A || bytes[size - 1] == 0)) size--; /* DOS, loggers */

  size_t at = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
  for (size_t count; at < size; at += count) {
    unsigned code = bytes[at];
    count = code < 128 ? 0 : decode(bytes + at, &code);
    if (count && !plain(code)) {
      memmove(text, bytes + at, count);
      text += count;
    } else if (count) {
      *text++ = plain(code);
    } else if (bytes[at] == '\r') {
      /* A file that was converted twice has \r\r\n. */
      count = bytes[at + 1] == '\n' ? 2 : bytes[at + 1] == '\r' && bytes[at + 2] == '\n' ? 3 : 1;
      *text++ = '\n';
    } else {
      count = 1;
      *text++ = bytes[at] == 0 ? '?' : bytes[at] == 0xA0 ? ' ' : (char)bytes[at];
    }
  }
  *text = 0;
}

int om2rt_word_is(om2rt_word word, const char *lower) {
  for (; word.at < word.end && *lower; word.at++, lower++)
    if ((*word.at >= 'A' && *word.at <= 'Z' ? *word.at - 'A' + 'a' : *word.at) != *lower) return 0;
  return word.at == word.end && !*lower;
}

static int starts_with_digit(om2rt_word word) {
  return word.at < word.end && *word.at >= '0' && *word.at <= '9';
}

/* Takes a sign off a word. Returns whether it was a minus. */
static int take_sign(om2rt_word *word) {
  return word->at < word->end && (*word->at == '+' || *word->at == '-') && *word->at++ == '-';
}

int om2rt_word_number(om2rt_word word, double *value) {
  double sign = take_sign(&word) ? -1 : 1;
  int is_nan = om2rt_word_is(word, "nan");
  if (is_nan || om2rt_word_is(word, "inf") || om2rt_word_is(word, "infinity")) {
    *value = is_nan ? NAN : sign * INFINITY;
    return 1;
  }

  /* strtod reads the decimal sign of the locale, so it is given digits and an exponent only. */
  char digits[MOST_DIGITS + 16];
  int count = 0, decimals = 0, has_point = 0, exponent = 0;
  for (; word.at < word.end; word.at++) {
    if (starts_with_digit(word) && count < MOST_DIGITS) {
      digits[count++] = *word.at;
      decimals += has_point;
    } else if ((*word.at != '.' && *word.at != ',') || has_point++) {
      break;
    }
  }
  if (count == 0) return 0;
  if (word.at < word.end && strchr("eEdD", *word.at)) { /* Fortran writes 1.0D+00 */
    word.at++;
    int negative = take_sign(&word);
    if (!starts_with_digit(word)) return 0;
    for (; starts_with_digit(word); word.at++)
      if (exponent < MOST_EXPONENT) exponent = 10 * exponent + (*word.at - '0');
    if (negative) exponent = -exponent;
  }
  if (word.at != word.end) return 0;
  sprintf(digits + count, "e%d", exponent - decimals);
  *value = sign * strtod(digits, NULL);
  return isfinite(*value);
}
