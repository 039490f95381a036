// The dialect for CPUs: C, with the extensions that gcc and clang share.

#define KPL_ON_GPU 0
#define bool _Bool
#define true 1
#define false 0
#define NULL ((void *)0)
#define auto __auto_type
#define static_assert _Static_assert
int printf(const char *, ...);
#define memcpy __builtin_memcpy
#define memset __builtin_memset

#define KPL_INLINE static inline __attribute__((always_inline))
#define KPL_COLD static __attribute__((cold, noinline, unused))
#define KPL_UNROLL _Pragma("GCC unroll 16")
#define KPL_NO_UNROLL _Pragma("GCC unroll 1")
#define KPL_TYPEOF(x) __typeof__(((void)0, (x)))
#define KPL_PROMOTED(...) (__VA_ARGS__)
// clang-format off
#define KPL_EXPRESSION_BEGIN ({
#define KPL_EXPRESSION_END(value) value; })
// clang-format on
#define KPL_IS_REAL(x) _Generic((x), float : 1, double : 1, long double : 1, default : 0)
#define KPL_INDEX(x)                                  \
  ((void)sizeof(struct {                              \
     static_assert(!KPL_IS_REAL(x), KPL_INDEX_WORDS); \
     char kpl_unused;                                 \
   }),                                                \
   (int64_t)(x))
#define KPL_BIT_CAST(type, x) \
  ((union {                   \
    KPL_TYPEOF(x) kpl_from;   \
    type kpl_to;              \
  }){(x)})                    \
      .kpl_to

// As in <tgmath.h>: long double if any argument is one, float if every argument is one, and otherwise double.
// KPL_REAL(x) is a zero of the type that x counts as. A complex number stays complex, so that it can be refused.
#define KPL_IF_COMPLEX(choice) float _Complex : choice, double _Complex : choice, long double _Complex : choice
#define KPL_REAL(x) _Generic((x), float : 0.0f, long double : 0.0L, KPL_IF_COMPLEX(0.0i), default : 0.0)
#define KPL_AS_REAL(x) ((__typeof__(KPL_REAL(x)))(x))
#define KPL_REFUSE_COMPLEX(x) static_assert(_Generic((x), KPL_IF_COMPLEX(0), default : 1), KPL_COMPLEX_WORDS)

// Picks one of three functions. An assertion would need another copy of the argument, and nested calls multiply those.
double kpl_complex_maths(double _Complex, ...) __attribute__((error(KPL_COMPLEX_WORDS)));
// clang-format off
#define KPL_CHOOSE(real, for_float, for_double, for_long_double)                                    \
  _Generic(real, float: for_float, long double: for_long_double, KPL_IF_COMPLEX(kpl_complex_maths), \
           default: for_double)
// clang-format on
#define KPL_BY(real, name) KPL_CHOOSE(real, __builtin_##name##f, __builtin_##name, __builtin_##name##l)
#define KPL_MATH1(name, x) KPL_BY((x), name)(x)
#define KPL_MATH2(name, x, y) KPL_BY(KPL_REAL(x) + KPL_REAL(y), name)(x, y)
#define KPL_OWN_BY(real, name, for_long_double) \
  KPL_CHOOSE(real, kpl_own_##name##_float, kpl_own_##name##_double, for_long_double)
#define KPL_OWN1(name, x) KPL_OWN_BY((x), name, __builtin_##name##l)(x)
#define KPL_OWN2(name, x, y) KPL_OWN_BY(KPL_REAL(x) + KPL_REAL(y), name, __builtin_##name##l)(x, y)
#define KPL_MATH1_WITH(name, x, other) KPL_BY((x), name)(x, other)
#define KPL_FMA(x, y, z) KPL_BY(KPL_REAL(x) + KPL_REAL(y) + KPL_REAL(z), fma)(x, y, z)
#define KPL_SQRT(x) KPL_MATH1(sqrt, x)
#define KPL_CLASSIFY(name, x) \
  (sizeof(struct {            \
     KPL_REFUSE_COMPLEX(x);   \
     char kpl_unused;         \
   }) &&                      \
   __builtin_##name(KPL_AS_REAL(x)))
#define KPL_IS_NORMAL(x) KPL_CLASSIFY(isnormal, x)

// Older versions of clang have no built-in for exp10.
#ifdef __clang__
float kpl_exp10_float(float) __asm__("exp10f");
double kpl_exp10_double(double) __asm__("exp10");
long double kpl_exp10_long_double(long double) __asm__("exp10l");
#define KPL_EXP10(x) KPL_CHOOSE((x), kpl_exp10_float, kpl_exp10_double, kpl_exp10_long_double)(x)
#define KPL_OWN_EXP10(x) KPL_OWN_BY((x), exp10, kpl_exp10_long_double)(x)
#else
#define KPL_EXP10(x) KPL_MATH1(exp10, x)
#define KPL_OWN_EXP10(x) KPL_OWN1(exp10, x)
#endif

// Atomics on unsigned words. They order nothing else.
#define KPL_FETCH(name, word, x) __atomic_fetch_##name(word, x, __ATOMIC_RELAXED)
#define KPL_EXCHANGE(word, x) __atomic_exchange_n(word, x, __ATOMIC_RELAXED)
#define KPL_SWAP_IF(word, expected, x) __sync_val_compare_and_swap(word, expected, x)
#define KPL_ADDS_REALS 0
#define KPL_ADD_REAL(address, x) (x)

#define KPL_INFINITY __builtin_huge_valf()
#define KPL_NAN __builtin_nanf("")
// Compilers do not find the instruction that multiplies the low halves of 64-bit lanes.
#ifdef __AVX512F__
typedef uint64_t kpl_vector __attribute__((vector_size(64)));
#else
typedef uint64_t kpl_vector __attribute__((vector_size(32)));
#endif
#ifdef __AVX2__
#define KPL_MULTIPLY_LOW(product, x, m) \
  __asm__("vpmuludq %2, %1, %0" : "=v"(product) : "v"(x), "v"((kpl_vector){0} + m))
#else
#define KPL_MULTIPLY_LOW(product, x, m) product = (x & UINT32_MAX) * m
#endif

// Writes 64 aligned bytes past the caches. Other threads may not see them until the streams are finished.
#ifdef __AVX__
KPL_INLINE void kpl_stream_line(char *to, const char *from) {
  for (unsigned at = 0; at < 64; at += sizeof(kpl_vector)) {
    kpl_vector value;
    memcpy(&value, from + at, sizeof value);
    __asm__("vmovntps %1, %0" : "=m"(*(kpl_vector *)(to + at)) : "v"(value));
  }
}
#define kpl_finish_streams() __asm__ volatile("sfence" ::: "memory")
#else
#define kpl_stream_line(to, from) memcpy(to, from, 64)
#define kpl_finish_streams()
#endif

#define kpl_memory_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
int kpl_pause(void) __asm__("sched_yield");

// A kernel is a function over the units [begin, end). gcc heeds `restrict` only on the parameters of the function that
// holds the loop, and a copy of the parameters is safe from the body's stores.
#define KPL_SHARE , int64_t begin, int64_t end, int worker
#define KPL_EACH_UNIT(unit) for (int64_t unit = begin; unit < end; unit++)
#if KPL_INLINES && !defined __clang__ // gcc does not flatten a clone
#define KPL_LOOP_HOLDER static __attribute__((__noinline__, __noclone__, __flatten__))
#else
#define KPL_LOOP_HOLDER static __attribute__((__noinline__))
#endif
#define KPL_ENTRY(name, run)                                                                                   \
  KPL_LOOP_HOLDER void name##_loop(const kpl_params *kpl_given KPL_POINTERS, int64_t kpl_from, int64_t kpl_to, \
                                   int kpl_worker) {                                                           \
    const kpl_params kpl_copy = *kpl_given, *const kpl_p = &kpl_copy;                                          \
    run(KPL_PASS, kpl_from, kpl_to, kpl_worker);                                                               \
  }                                                                                                            \
  __attribute__((__visibility__("default"))) void name(const kpl_params *kpl_p, void *const *kpl_pointers,     \
                                                       int64_t kpl_from, int64_t kpl_to, int kpl_worker) {     \
    KPL_BEGIN_CHECKS(kpl_p);                                                                                   \
    name##_loop(kpl_p KPL_UNPACK, kpl_from, kpl_to, kpl_worker);                                               \
    if (KPL_STREAMS) kpl_finish_streams();                                                                     \
  }
