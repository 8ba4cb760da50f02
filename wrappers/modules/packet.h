/* Numbers in a packet. */
#ifndef OM2RT_PACKET_H
#define OM2RT_PACKET_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum packet_kind { PACKET_FLOAT, PACKET_SIGNED, PACKET_UNSIGNED, PACKET_BOOL } packet_kind;

/* As it lies in a module's setup. The signal is `scale` times the number, plus `offset`. */
typedef struct packet_field {
  double kind, at, size, scale, offset, start;
} packet_field;

static inline uint64_t packet_bits(const unsigned char *at, size_t size, bool big_endian) {
  uint64_t bits = 0;
  for (size_t i = 0; i < size; i++) bits = bits << 8 | at[big_endian ? i : size - 1 - i];
  return bits;
}

static inline void packet_put_bits(unsigned char *at, size_t size, bool big_endian, uint64_t bits) {
  for (size_t i = 0; i < size; i++, bits >>= 8) at[big_endian ? size - 1 - i : i] = bits & 0xff;
}

/* Returns the number that the lowest `count` bits stand for. The others are zero. */
static inline double packet_number(packet_kind kind, unsigned count, uint64_t bits) {
  double number = (double)bits;
  if (kind == PACKET_SIGNED) {
    const uint64_t sign = UINT64_C(1) << (count - 1);
    if (bits & sign) number = -(double)((~bits & (sign - 1)) + 1);
  } else if (kind == PACKET_FLOAT && count == 32) {
    const uint32_t word = (uint32_t)bits;
    float single;
    memcpy(&single, &word, sizeof single);
    number = single;
  } else if (kind == PACKET_FLOAT) {
    memcpy(&number, &bits, sizeof number);
  }
  return number;
}

static inline double packet_read(const unsigned char *packet, const packet_field *f, bool big) {
  const size_t size = (size_t)f->size;
  const uint64_t bits = packet_bits(packet + (size_t)f->at, size, big);
  if (f->kind == PACKET_BOOL) return bits != 0;
  const double number = packet_number((packet_kind)f->kind, 8 * (unsigned)size, bits);
  return f->scale == 1 && !f->offset ? number : f->scale * number + f->offset;
}

/* A whole number is rounded, and one that does not fit becomes the nearest that does. */
static inline uint64_t packet_whole(double number, unsigned count, bool is_signed) {
  const unsigned bits = count - is_signed;
  const double limit = ldexp(1, (int)bits);
  const uint64_t most = bits ? UINT64_MAX >> (64 - bits) : 0;
  number = isnan(number) ? 0 : round(number);
  if (number >= limit) return most;
  if (number >= 0) return (uint64_t)number;
  return !is_signed ? 0 : number <= -limit ? ~most : 0 - (uint64_t)-number;
}

/* Returns bits whose lowest `count` stand for a number. */
static inline uint64_t packet_encode(packet_kind kind, unsigned count, double number) {
  if (kind != PACKET_FLOAT) return packet_whole(number, count, kind == PACKET_SIGNED);
  if (count == 32) {
    const float single = (float)number;
    uint32_t word;
    memcpy(&word, &single, sizeof word);
    return word;
  }
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static inline void packet_write(unsigned char *packet, const packet_field *f, bool big,
                                double value) {
  const size_t size = (size_t)f->size;
  const double number = (value - f->offset) / f->scale;
  const uint64_t bits = f->kind == PACKET_BOOL
                            ? value != 0
                            : packet_encode((packet_kind)f->kind, 8 * (unsigned)size, number);
  packet_put_bits(packet + (size_t)f->at, size, big, bits);
}

#endif
