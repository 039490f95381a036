// Defines an operation under the four roundings that GPU vendors name: _rn to nearest, _rz towards zero, _rd down and
// _ru up. It rounds to nearest, and takes the next number along if that went the wrong way.
// needs: builtins/std_define.h

enum kpl_rounding { KPL_TO_NEAREST, KPL_TO_ZERO, KPL_DOWN, KPL_UP };

#define KPL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define KPL_UNBRACKETED(...) __VA_ARGS__

// `value` is the result rounded to nearest, and may look at `rounding`. `error` says whether that, called `nearest`, is
// too large (1), too small (-1) or exact (0).
#if !KPL_HAS_CUDA_LIBRARY
#define KPL_ROUNDINGS(T, name, parameters, arguments, value, error)                                                   \
  KPL_INLINE T kpl_round##name(enum kpl_rounding rounding, KPL_UNBRACKETED parameters) {                              \
    const T nearest = value;                                                                                          \
    if (rounding == KPL_TO_NEAREST) return nearest;                                                                   \
    const int direction = rounding == KPL_UP || (rounding == KPL_TO_ZERO && signbit(nearest)) ? 1 : -1;               \
    return (error) == -direction ? nextafter(nearest, (T)(direction * INFINITY)) : nearest;                           \
  }                                                                                                                   \
  KPL_OWN_INTRINSIC(T, name##_rn, parameters, arguments, kpl_round##name(KPL_TO_NEAREST, KPL_UNBRACKETED arguments)); \
  KPL_OWN_INTRINSIC(T, name##_rz, parameters, arguments, kpl_round##name(KPL_TO_ZERO, KPL_UNBRACKETED arguments));    \
  KPL_OWN_INTRINSIC(T, name##_rd, parameters, arguments, kpl_round##name(KPL_DOWN, KPL_UNBRACKETED arguments));       \
  KPL_OWN_INTRINSIC(T, name##_ru, parameters, arguments, kpl_round##name(KPL_UP, KPL_UNBRACKETED arguments))
#else
// NVIDIA's GPUs have an instruction for each.
#define KPL_ROUNDINGS(T, name, parameters, arguments, value, error) \
  KPL_CALL_VENDOR(T, name##_rn, parameters, arguments, );           \
  KPL_CALL_VENDOR(T, name##_rz, parameters, arguments, );           \
  KPL_CALL_VENDOR(T, name##_rd, parameters, arguments, );           \
  KPL_CALL_VENDOR(T, name##_ru, parameters, arguments, )
#endif
