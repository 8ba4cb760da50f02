/* Numbers and checksums in the data of a CAN frame. */
#ifndef OM2RT_CAN_CODEC_H
#define OM2RT_CAN_CODEC_H

#include <float.h>

#include "packet.h"

/* A signal of a DBC file, as it lies in the setup. */
typedef struct can_field {
  double kind; /* a packet_kind */
  double start, bits, big_endian;
  double low, high;          /* of the numbers that are valid */
  double error, unavailable; /* the least of J1939's numbers for each, or zero */
  /* It is in a frame only if this earlier field is, and has one of `cases`. Otherwise -1. */
  double selector, cases_at, case_count;
  /* What is sent without an input: one number for each page, or one for all, or none. */
  double fixed_at, fixed_count;
} can_field;

/* Returns where a field's bit lies, counted from its lowest. A DBC file places a big-endian signal
 * by its highest bit, from which it runs down each byte and on to the next. */
static inline unsigned can_bit_at(const can_field *f, unsigned bit) {
  const unsigned start = (unsigned)f->start;
  return f->big_endian ? ((start ^ 7) + (unsigned)f->bits - 1 - bit) ^ 7 : start + bit;
}

static inline uint64_t can_get(const uint8_t *data, const can_field *f) {
  uint64_t bits = 0;
  for (unsigned i = (unsigned)f->bits; i--;) {
    const unsigned at = can_bit_at(f, i);
    bits = bits << 1 | (data[at / 8] >> at % 8 & 1);
  }
  return bits;
}

static inline void can_put(uint8_t *data, const can_field *f, uint64_t bits) {
  for (unsigned i = 0; i < (unsigned)f->bits; i++, bits >>= 1) {
    const unsigned at = can_bit_at(f, i);
    data[at / 8] = (uint8_t)((data[at / 8] & ~(1u << at % 8)) | (bits & 1) << at % 8);
  }
}

static inline double can_number(const can_field *f, uint64_t bits) {
  return packet_number((packet_kind)f->kind, (unsigned)f->bits, bits);
}

static inline uint64_t can_bits(const can_field *f, double number) {
  return packet_encode((packet_kind)f->kind, (unsigned)f->bits, number);
}

/* Checksums */

typedef enum can_checksum_kind {
  CAN_XOR,
  CAN_SUM,
  CAN_CRC8_J1850,
  CAN_CRC8_AUTOSAR,
  CAN_E2E_1,
  CAN_E2E_2,
  CAN_E2E_5,
  CAN_J1939_TSC1
} can_checksum_kind;

/* The highest bit comes first. `polynomial` has its leading term, at the bit `width`. */
static inline unsigned can_crc(unsigned crc, unsigned width, unsigned polynomial,
                               const uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    crc ^= (unsigned)bytes[i] << (width - 8);
    for (int bit = 0; bit < 8; bit++) crc = crc << 1 ^ (crc >> (width - 1) ? polynomial : 0);
  }
  return crc;
}

/* Returns what belongs into the field `own`. It covers all bytes of the data but its own. */
static inline unsigned can_checksum(can_checksum_kind kind, const can_field *own, uint32_t id,
                                    unsigned data_id, const uint8_t *data, size_t length) {
  const size_t first = (size_t)own->start / 8, end = first + ((size_t)own->bits + 7) / 8;
  const uint8_t name[2] = {data_id & 0xff, data_id >> 8 & 0xff};
  uint8_t bytes[64];
  size_t count = 0;
  unsigned sum = 0, parity = 0;
  for (size_t i = 0; i < length; i++)
    if (i < first || i >= end) sum += data[i], parity ^= data[i], bytes[count++] = data[i];

  switch (kind) {
  case CAN_XOR:
    return parity;
  case CAN_SUM:
    return sum & 0xff;
  case CAN_CRC8_J1850:
    return can_crc(0xff, 8, 0x11d, bytes, count) ^ 0xff;
  case CAN_CRC8_AUTOSAR:
    return can_crc(0xff, 8, 0x12f, bytes, count) ^ 0xff;
  case CAN_E2E_1:
    return can_crc(can_crc(0, 8, 0x11d, name, 2), 8, 0x11d, bytes, count);
  case CAN_E2E_2:
    return can_crc(can_crc(0xff, 8, 0x12f, bytes, count), 8, 0x12f, name, 1) ^ 0xff;
  case CAN_E2E_5:
    return can_crc(can_crc(0xffff, 16, 0x11021, bytes, count), 16, 0x11021, name, 2);
  case CAN_J1939_TSC1: /* It shares the last byte with the counter. */
    sum += (data[7] & 0x0f) + (id & 0xff) + (id >> 8 & 0xff) + (id >> 16 & 0xff) + (id >> 24);
    return ((sum >> 6 & 3) + (sum >> 3) + sum) & 7;
  }
  return 0;
}

#endif
