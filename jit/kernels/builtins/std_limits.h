// The types and constants of <stdint.h>, <limits.h> and <float.h> that are too rare for dialect/basics.h.
// provides: kpl_std_INT_LEAST8_MIN kpl_std_INT_LEAST8_MAX kpl_std_UINT_LEAST8_MAX kpl_std_INT_LEAST16_MIN
// provides: kpl_std_INT_LEAST16_MAX kpl_std_UINT_LEAST16_MAX kpl_std_INT_LEAST32_MIN kpl_std_INT_LEAST32_MAX
// provides: kpl_std_UINT_LEAST32_MAX kpl_std_INT_LEAST64_MIN kpl_std_INT_LEAST64_MAX kpl_std_UINT_LEAST64_MAX
// provides: kpl_std_INT_FAST8_MIN kpl_std_INT_FAST8_MAX kpl_std_UINT_FAST8_MAX kpl_std_INT_FAST16_MIN
// provides: kpl_std_INT_FAST16_MAX kpl_std_UINT_FAST16_MAX kpl_std_INT_FAST32_MIN kpl_std_INT_FAST32_MAX
// provides: kpl_std_UINT_FAST32_MAX kpl_std_INT_FAST64_MIN kpl_std_INT_FAST64_MAX kpl_std_UINT_FAST64_MAX
// provides: kpl_std_INTPTR_MIN kpl_std_INTPTR_MAX kpl_std_UINTPTR_MAX kpl_std_INTMAX_MIN kpl_std_INTMAX_MAX
// provides: kpl_std_UINTMAX_MAX kpl_std_INT8_C kpl_std_UINT8_C kpl_std_INT16_C kpl_std_UINT16_C kpl_std_INTMAX_C
// provides: kpl_std_UINTMAX_C kpl_std_SIG_ATOMIC_MIN kpl_std_SIG_ATOMIC_MAX kpl_std_WCHAR_MIN kpl_std_WCHAR_MAX
// provides: kpl_std_WINT_MIN kpl_std_WINT_MAX kpl_std_MB_LEN_MAX kpl_std_FLT_EVAL_METHOD kpl_std_FLT_ROUNDS
// provides: kpl_std_FLT_DECIMAL_DIG kpl_std_FLT_MIN_10_EXP kpl_std_FLT_MAX_10_EXP kpl_std_FLT_HAS_SUBNORM
// provides: kpl_std_DBL_DECIMAL_DIG kpl_std_DBL_MIN_10_EXP kpl_std_DBL_MAX_10_EXP kpl_std_DBL_HAS_SUBNORM
// provides: kpl_std_int_least8_t kpl_std_uint_least8_t kpl_std_int_least16_t kpl_std_uint_least16_t
// provides: kpl_std_int_least32_t kpl_std_uint_least32_t kpl_std_int_least64_t kpl_std_uint_least64_t
// provides: kpl_std_int_fast8_t kpl_std_uint_fast8_t kpl_std_int_fast16_t kpl_std_uint_fast16_t kpl_std_int_fast32_t
// provides: kpl_std_uint_fast32_t kpl_std_int_fast64_t kpl_std_uint_fast64_t

typedef int8_t kpl_std_int_least8_t;
typedef uint8_t kpl_std_uint_least8_t;
typedef int16_t kpl_std_int_least16_t;
typedef uint16_t kpl_std_uint_least16_t;
typedef int32_t kpl_std_int_least32_t;
typedef uint32_t kpl_std_uint_least32_t;
typedef int64_t kpl_std_int_least64_t;
typedef uint64_t kpl_std_uint_least64_t;
typedef int8_t kpl_std_int_fast8_t;
typedef uint8_t kpl_std_uint_fast8_t;
typedef int64_t kpl_std_int_fast16_t;
typedef uint64_t kpl_std_uint_fast16_t;
typedef int64_t kpl_std_int_fast32_t;
typedef uint64_t kpl_std_uint_fast32_t;
typedef int64_t kpl_std_int_fast64_t;
typedef uint64_t kpl_std_uint_fast64_t;

#define kpl_std_INT_LEAST8_MIN INT8_MIN
#define kpl_std_INT_LEAST8_MAX INT8_MAX
#define kpl_std_UINT_LEAST8_MAX UINT8_MAX
#define kpl_std_INT_LEAST16_MIN INT16_MIN
#define kpl_std_INT_LEAST16_MAX INT16_MAX
#define kpl_std_UINT_LEAST16_MAX UINT16_MAX
#define kpl_std_INT_LEAST32_MIN INT32_MIN
#define kpl_std_INT_LEAST32_MAX INT32_MAX
#define kpl_std_UINT_LEAST32_MAX UINT32_MAX
#define kpl_std_INT_LEAST64_MIN INT64_MIN
#define kpl_std_INT_LEAST64_MAX INT64_MAX
#define kpl_std_UINT_LEAST64_MAX UINT64_MAX
#define kpl_std_INT_FAST8_MIN INT8_MIN
#define kpl_std_INT_FAST8_MAX INT8_MAX
#define kpl_std_UINT_FAST8_MAX UINT8_MAX
#define kpl_std_INT_FAST16_MIN INT64_MIN
#define kpl_std_INT_FAST16_MAX INT64_MAX
#define kpl_std_UINT_FAST16_MAX UINT64_MAX
#define kpl_std_INT_FAST32_MIN INT64_MIN
#define kpl_std_INT_FAST32_MAX INT64_MAX
#define kpl_std_UINT_FAST32_MAX UINT64_MAX
#define kpl_std_INT_FAST64_MIN INT64_MIN
#define kpl_std_INT_FAST64_MAX INT64_MAX
#define kpl_std_UINT_FAST64_MAX UINT64_MAX
#define kpl_std_INTPTR_MIN INT64_MIN
#define kpl_std_INTPTR_MAX INT64_MAX
#define kpl_std_UINTPTR_MAX UINT64_MAX
#define kpl_std_INTMAX_MIN INT64_MIN
#define kpl_std_INTMAX_MAX INT64_MAX
#define kpl_std_UINTMAX_MAX UINT64_MAX
#define kpl_std_INT8_C(n) n
#define kpl_std_UINT8_C(n) n
#define kpl_std_INT16_C(n) n
#define kpl_std_UINT16_C(n) n
#define kpl_std_INTMAX_C(n) n##l
#define kpl_std_UINTMAX_C(n) n##ul
#define kpl_std_SIG_ATOMIC_MIN INT32_MIN
#define kpl_std_SIG_ATOMIC_MAX INT32_MAX
#define kpl_std_WCHAR_MIN INT32_MIN
#define kpl_std_WCHAR_MAX INT32_MAX
#define kpl_std_WINT_MIN 0u
#define kpl_std_WINT_MAX UINT32_MAX
#define kpl_std_MB_LEN_MAX 16

#define kpl_std_FLT_EVAL_METHOD 0
#define kpl_std_FLT_ROUNDS 1
#define kpl_std_FLT_DECIMAL_DIG 9
#define kpl_std_FLT_MIN_10_EXP (-37)
#define kpl_std_FLT_MAX_10_EXP 38
#define kpl_std_FLT_HAS_SUBNORM 1
#define kpl_std_DBL_DECIMAL_DIG 17
#define kpl_std_DBL_MIN_10_EXP (-307)
#define kpl_std_DBL_MAX_10_EXP 308
#define kpl_std_DBL_HAS_SUBNORM 1
