// The variants that need only AVX2 and FMA, and the table of them all.
//
// CMakeLists.txt gives this file options of its own, so nothing in it may run on a CPU that lacks those.
#include "jit/prebuilt/variants.h"

#ifdef __x86_64__
#include "jit/prebuilt/vectors.h"

#define DEFINE_VARIANTS(name, T, near)                                                                   \
  static T name##_##T(T x) {                                                                             \
    return KPL_PRIMITIVE_##T(fabs)(x) < (near) ? kpl_own_near_##name##_##T(x) : kpl_own_##name##_##T(x); \
  }                                                                                                      \
  DEFINE_VECTOR_VARIANT(name, T, near, 16)                                                               \
  DEFINE_VECTOR_VARIANT(name, T, near, 32)                                                               \
  DECLARE_VECTOR_VARIANT(name, T, 64)
FUNCTIONS(DEFINE_VARIANTS)

#define ADDRESS(variant) ((void (*)(void))(variant))
#define ROW(name, T, near)                                                                         \
  {"kpl_own_" #name "_" #T "_slots",                                                               \
   {ADDRESS(name##_##T), ADDRESS(prebuilt_##name##_##T##_16), ADDRESS(prebuilt_##name##_##T##_32), \
    ADDRESS(prebuilt_##name##_##T##_64)}},
const prebuilt_function prebuilt_functions[] = {FUNCTIONS(ROW){0}};

#else
const prebuilt_function prebuilt_functions[] = {{0}};
#endif
