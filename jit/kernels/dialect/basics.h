// What the standard headers would give, for the 64-bit targets that we run on. Parsing those takes longer than a
// kernel.

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, intptr_t, intmax_t, ptrdiff_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t, uintptr_t, uintmax_t, size_t;

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-INT32_MAX - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295u
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 9223372036854775807l
#define UINT64_MAX 18446744073709551615ul
#define SIZE_MAX UINT64_MAX
#define PTRDIFF_MIN INT64_MIN
#define PTRDIFF_MAX INT64_MAX
#define INT32_C(n) n
#define UINT32_C(n) n##u
#define INT64_C(n) n##l
#define UINT64_C(n) n##ul

#define CHAR_BIT 8
#define CHAR_MIN INT8_MIN
#define CHAR_MAX INT8_MAX
#define SCHAR_MIN INT8_MIN
#define SCHAR_MAX INT8_MAX
#define UCHAR_MAX UINT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define LONG_MIN INT64_MIN
#define LONG_MAX INT64_MAX
#define ULONG_MAX UINT64_MAX
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807ll
#define ULLONG_MAX 18446744073709551615ull

#define FLT_RADIX 2
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_EPSILON 0x1p-23f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_EPSILON 0x1p-52
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023

#define INFINITY KPL_INFINITY
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define NAN KPL_NAN
#define M_E 2.718281828459045235
#define M_LOG2E 1.442695040888963407
#define M_LOG10E 0.434294481903251828
#define M_LN2 0.693147180559945309
#define M_LN10 2.302585092994045684
#define M_PI 3.141592653589793238
#define M_PI_2 1.570796326794896619
#define M_PI_4 0.785398163397448310
#define M_1_PI 0.318309886183790672
#define M_2_PI 0.636619772367581343
#define M_2_SQRTPI 1.128379167095512574
#define M_SQRT2 1.414213562373095049
#define M_SQRT1_2 0.707106781186547524

// Marks a body of our own as quick, however long its text, so that items run in batches.
#define KPL_LIGHT

// For our own macros, which the front end cannot edit: an element as a body reads it, and a product. The files that
// bring halves and complex numbers define them anew.
#define KPL_AS_READ(x) (x)
#define KPL_TIMES(a, b) ((a) * (b))

#define KPL_COMPLEX_WORDS \
  "maths functions take real numbers; work on the real and imaginary parts, or call cabs, cexp, clog or csqrt"
#define KPL_INDEX_WORDS "an index must be an integer; a Lua number is a double, so pass kpl.int64(n), or cast it"
