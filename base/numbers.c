// The conversions of each number type, made from its row of the table.
#include "base/numbers.h"
#include "base/util.h"

#include <assert.h>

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
NUMBER_TYPES(CONVERSIONS)
// NOLINTEND(bugprone-macro-parentheses)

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
