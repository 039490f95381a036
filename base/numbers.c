// The conversions of each number type, made from its row of the table.
#include "base/numbers.h"
#include "base/util.h"

#include <assert.h>
#include <math.h>

// NOLINTBEGIN(bugprone-macro-parentheses): these macros take types
#define CONVERSIONS(name, T, kind, Wrapping, ...)         \
  static double name##_to_double(const void *value) {     \
    T x;                                                  \
    memcpy(&x, value, sizeof x);                          \
    return (double)x;                                     \
  }                                                       \
  static void name##_from_double(double x, void *value) { \
    const T nearest = (T)x;                               \
    memcpy(value, &nearest, sizeof nearest);              \
  }                                                       \
  static void name##_add(void *total, const void *term) { \
    Wrapping a, b;                                        \
    memcpy(&a, total, sizeof a);                          \
    memcpy(&b, term, sizeof b);                           \
    a += b;                                               \
    memcpy(total, &a, sizeof a);                          \
  }
TYPES_THAT_C_CONVERTS(CONVERSIONS)
// NOLINTEND(bugprone-macro-parentheses)

// IEEE 754's binary16: a sign, 5 bits of exponent, and 10 of fraction. Its least value is 2^-24.
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_FRACTION_BITS = 10, HALF_LEAST_POWER = -24 };

static double half_to_double(const void *value) {
  kpl_half bits;
  memcpy(&bits, value, sizeof bits);
  const int rest = bits & ~HALF_SIGN, doublings = (int)max64((rest >> HALF_FRACTION_BITS) - 1, 0);
  double magnitude = ldexp(rest - (doublings << HALF_FRACTION_BITS), HALF_LEAST_POWER + doublings);
  if (rest >= HALF_INFINITY) magnitude = rest == HALF_INFINITY ? INFINITY : NAN;
  return bits & HALF_SIGN ? -magnitude : magnitude;
}

// The step between halves doubles with each exponent after the first. A count of steps that rounds up carries into it.
static void half_from_double(double x, void *value) {
  kpl_half bits = isnan(x) ? HALF_NAN : HALF_INFINITY;
  if (fabs(x) < 0x1p16) {
    const int doublings = ilogb(fmax(fabs(x), 0x1p-14)) - HALF_FRACTION_BITS - HALF_LEAST_POWER;
    bits = (kpl_half)((doublings << HALF_FRACTION_BITS) + lrint(ldexp(fabs(x), -HALF_LEAST_POWER - doublings)));
  }
  if (signbit(x)) bits |= HALF_SIGN;
  memcpy(value, &bits, sizeof bits);
}

static void half_add(void *total, const void *term) {
  half_from_double(half_to_double(total) + half_to_double(term), total);
}

#define FORMAT(name, T, kind, Wrapping, digits, ...) \
  {#name, NUMBER_##kind, sizeof(T), digits, name##_to_double, name##_from_double, name##_add},
static const number_format formats[] = {NUMBER_TYPES(FORMAT)};

const number_format *number_format_of(int kind, size_t size) {
  for (int n = 0; n < COUNT_OF(formats); n++)
    if ((int)formats[n].kind == kind && formats[n].size == size) return &formats[n];
  return NULL;
}

// In every IEEE 754 format, the bits count up as the magnitude does.
void number_round_up(const number_format *format, double x, void *value) {
  assert(format->kind == NUMBER_FLOATING);
  uint64_t bits = 0; // little-endian, so a narrower type is its first bytes
  format->from_double(x, &bits);
  const double nearest = format->to_double(&bits);
  if (nearest < x) bits = nearest < 0 ? bits - 1 : bits + 1;
  memcpy(value, &bits, format->size);
}
