// How the std_*.h files define a name once for every target. A body writes NAME, and the front end spells it
// kpl_std_NAME, so that it cannot clash with a name of the user's.

// Whether the vendor's library is there to call. A CPU, and the simulated GPU, use our own definitions.
#if defined(__CUDA_ARCH__) && !defined(KPL_SIMULATED)
#define KPL_HAS_CUDA_LIBRARY 1
#else
#define KPL_HAS_CUDA_LIBRARY 0
#endif
#if KPL_ON_GPU && !defined(KPL_SIMULATED)
#define KPL_HAS_GPU_LIBRARY 1
#else
#define KPL_HAS_GPU_LIBRARY 0
#endif

// ---- Functions of fixed types ----

// kpl_std_NAME returns the last argument, or calls the vendor's NAME: that of either vendor for a GPU intrinsic, and
// only NVIDIA's for a CUDA intrinsic, since AMD's is missing or means something else.
#define KPL_OWN_INTRINSIC(T, name, parameters, arguments, ...) \
  KPL_INLINE T kpl_std_##name parameters { return __VA_ARGS__; }
#define KPL_CALL_VENDOR(T, name, parameters, arguments, ...) \
  KPL_INLINE T kpl_std_##name parameters { return ::name arguments; }
#if KPL_HAS_GPU_LIBRARY
#define KPL_GPU_INTRINSIC KPL_CALL_VENDOR
#else
#define KPL_GPU_INTRINSIC KPL_OWN_INTRINSIC
#endif
#if KPL_HAS_CUDA_LIBRARY
#define KPL_CUDA_INTRINSIC KPL_CALL_VENDOR
#else
#define KPL_CUDA_INTRINSIC KPL_OWN_INTRINSIC
#endif

// ---- Functions that follow their arguments' type ----

// A shape is a function's head for the floating-point type T, and the arguments that pass its parameters on.
#define KPL_X(T, name) T name(T x)
#define KPL_X_ARGUMENTS (x)
#define KPL_XY(T, name) T name(T x, T y)
#define KPL_XY_ARGUMENTS (x, y)

// KPL_OWN_MATHS defines NAME for each floating-point type from one expression; that for float is kpl_std_NAMEf.
// KPL_VENDOR_MATHS does the same, but calls the vendor's NAME on a GPU.
// KPL_FOLLOW(NAME, real)(arguments) calls one of those. Wrap each floating-point argument in KPL_ARGUMENT.
#define KPL_VERSION(shape, T, name, ...) \
  KPL_INLINE shape(T, name) { return __VA_ARGS__; }
#if KPL_ON_GPU
template <class T> constexpr bool kpl_needs_double = false;
template <> constexpr bool kpl_needs_double<double> = true;
template <class T> constexpr bool kpl_needs_double<const T> = kpl_needs_double<T>;
template <class T> constexpr bool kpl_needs_double<T *> = kpl_needs_double<T>;
#define KPL_VERSIONS(name, shape, for_float, for_others)                    \
  KPL_VERSION(shape, float, kpl_std_##name##f, for_float)                   \
  KPL_VERSION(shape, double, kpl_double_##name, for_others)                 \
  template <class... A> KPL_INLINE auto kpl_follow_##name(A... arguments) { \
    if constexpr ((kpl_needs_double<A> || ...))                             \
      return kpl_double_##name(arguments...);                               \
    else                                                                    \
      return kpl_std_##name##f(arguments...);                               \
  }
#define KPL_FOLLOW(name, real) kpl_follow_##name
#define KPL_ARGUMENT(x) kpl_real(x)
#else
#define KPL_VERSIONS(name, shape, for_float, for_others)    \
  KPL_VERSION(shape, float, kpl_std_##name##f, for_float)   \
  KPL_VERSION(shape, double, kpl_double_##name, for_others) \
  KPL_VERSION(shape, long double, kpl_long_double_##name, for_others)
#define KPL_FOLLOW(name, real) KPL_CHOOSE(real, kpl_std_##name##f, kpl_double_##name, kpl_long_double_##name)
#define KPL_ARGUMENT(x) x
#endif

#define KPL_OWN_MATHS(name, shape, value) KPL_VERSIONS(name, shape, value, value)
#if KPL_HAS_GPU_LIBRARY
#define KPL_VENDOR_MATHS(name, shape, value) \
  KPL_VERSIONS(name, shape, ::name##f shape##_ARGUMENTS, ::name shape##_ARGUMENTS)
#else
#define KPL_VENDOR_MATHS KPL_OWN_MATHS
#endif

#define KPL_FOLLOW1(name, x) KPL_FOLLOW(name, (x))(KPL_ARGUMENT(x))
#define KPL_FOLLOW2(name, x, y) KPL_FOLLOW(name, KPL_REAL(x) + KPL_REAL(y))(KPL_ARGUMENT(x), KPL_ARGUMENT(y))
