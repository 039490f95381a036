// The number types, and how the bytes of each convert. The engine's types and the Lua binding both read this table, so
// a new number type starts as one row here.
#ifndef KPL_BASE_NUMBERS_H
#define KPL_BASE_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// These have the numbers of the public kpl_kind.
typedef enum number_kind {
  NUMBER_BOOL,
  NUMBER_SIGNED,
  NUMBER_UNSIGNED,
  NUMBER_FLOATING,
  NUMBER_COMPLEX = 6
} number_kind;

// The types that jit/kernels/dialect defines for kernels, with the same names and layouts. A half is only its bits
// here.
typedef float _Complex kpl_complex64;
typedef double _Complex kpl_complex128;
typedef uint16_t kpl_half;

// The columns: our name; the C type; the kind; the C type whose addition wraps as a kernel's does; the significant
// digits that a printed view shows; and C's other spellings. No two rows have both the same kind and the same size.
// clang-format off
#define TYPES_THAT_C_CONVERTS(X) \
  X(double, double,   FLOATING, double,   8, NULL) \
  X(float,  float,    FLOATING, float,    7, NULL) \
  X(int64,  int64_t,  SIGNED,   uint64_t, 0, "long", "long int", "long long", "long long int", "ptrdiff_t", "intptr_t") \
  X(int32,  int32_t,  SIGNED,   uint32_t, 0, "int", "signed", "signed int") \
  X(int16,  int16_t,  SIGNED,   uint16_t, 0, "short", "short int") \
  X(int8,   int8_t,   SIGNED,   uint8_t,  0, "char", "signed char") \
  X(uint64, uint64_t, UNSIGNED, uint64_t, 0, "unsigned long", "unsigned long int", "unsigned long long", \
                                             "unsigned long long int", "size_t", "uintptr_t") \
  X(uint32, uint32_t, UNSIGNED, uint32_t, 0, "unsigned", "unsigned int") \
  X(uint16, uint16_t, UNSIGNED, uint16_t, 0, "unsigned short", "unsigned short int") \
  X(uint8,  uint8_t,  UNSIGNED, uint8_t,  0, "unsigned char") \
  X(bool,   bool,     BOOL,     bool,     0, "_Bool") \
  X(complex128, kpl_complex128, COMPLEX, kpl_complex128, 8, NULL) \
  X(complex64,  kpl_complex64,  COMPLEX, kpl_complex64,  7, NULL)
#define NUMBER_TYPES(X) TYPES_THAT_C_CONVERTS(X) X(half, kpl_half, FLOATING, float, 5, NULL)
// clang-format on

// The functions take bytes at any alignment.
typedef struct number_format {
  const char *name;
  number_kind kind;
  size_t size;
  int digits;                             // 0 for a whole number, which shows them all
  double (*to_double)(const void *value); // of a complex number, the real part
  // A floating-point type takes the nearest of its values. Any other type must be able to hold `x`.
  void (*from_double)(double x, void *value);
  void (*add)(void *total, const void *term);
} number_format;

// NULL if there is no such type.
const number_format *number_format_of(int kind, size_t size);
// Stores the least value of a floating-point type that is not below `x`.
void number_round_up(const number_format *format, double x, void *value);

#endif
