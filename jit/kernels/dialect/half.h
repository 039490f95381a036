// kpl_half, which only stores: a body reads it as a float. A store rounds once, to nearest even.

#if KPL_ON_GPU && !defined __GNUC__
// NVRTC has no such type, but has the instructions.
typedef unsigned short kpl_stored_half;

// The result comes back in a word. ptxas 13.0 takes a conversion's own 16-bit register for a number, so that a store of
// its low byte, as in a memcpy, would convert the value.
#define KPL_RUN_NARROW(From, from, suffix)                                                           \
  KPL_INLINE kpl_stored_half kpl_run_narrow(From x) {                                                \
    unsigned word;                                                                                   \
    asm("{ .reg .b16 h; cvt.rn.f16." suffix " h, %1; mov.b32 %0, {h, h}; }" : "=r"(word) : from(x)); \
    return word;                                                                                     \
  }
KPL_RUN_NARROW(float, "f", "f32")
KPL_RUN_NARROW(double, "d", "f64")

KPL_INLINE float kpl_run_widen(kpl_stored_half x) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x));
  return result;
}

// The first value of a static variable must be worked out by the compiler, which cannot run those.
template <class T> KPL_INLINE constexpr kpl_stored_half kpl_narrow(T x) {
  if (!__builtin_is_constant_evaluated()) return kpl_run_narrow(x);
  if (x != x) return 0x7e00;
  const int sign = (x == 0 ? 1 / x : x) < 0 ? 0x8000 : 0;
  const double magnitude = sign ? -x : x;
  if (magnitude >= 65520) return sign | 0x7c00;
  double steps = magnitude * 0x1p24; // from 0, at the spacing of halves of this size
  int doublings = 0;
  for (; steps >= 2048; steps /= 2) doublings++;
  const int below = (int)steps;
  return sign | (1024 * doublings + below + (steps - below > 0.5 || (steps - below == 0.5 && below % 2)));
}

KPL_INLINE constexpr float kpl_widen(kpl_stored_half bits) {
  if (!__builtin_is_constant_evaluated()) return kpl_run_widen(bits);
  const int power = bits >> 10 & 31, digits = bits & 1023;
  const float steps = power ? (digits + 1024.0f) * (1 << (power - 1)) : digits;
  const float magnitude = power < 31 ? steps * 0x1p-24f : digits ? NAN : INFINITY;
  return bits >> 15 ? -magnitude : magnitude;
}

#else
#if defined __FLT16_MANT_DIG__
typedef _Float16 kpl_stored_half;
#elif defined __clang__
// Before version 15, clang on x86 calls this helper in a way that gcc's library does not expect. Adding a number whose
// last bit is worth one step between halves does the rounding, and then the conversion from float is exact.
typedef __fp16 kpl_stored_half;
extern uint16_t kpl_half_of_double(double x) __asm__("__truncdfhf2");
__attribute__((used)) uint16_t kpl_half_of_double(double x) {
  const double magnitude = fmin(fabs(x), 0x1p16);
  const uint64_t power = KPL_BIT_CAST(uint64_t, fmax(magnitude, 0x1p-14)) >> 52 << 52;
  const volatile double shift = KPL_BIT_CAST(double, power) * 0x1p42, shifted = magnitude + shift;
  const volatile float exact = (float)(x != x ? x : copysign(shifted - shift, x));
  const kpl_stored_half rounded = exact;
  uint16_t bits;
  memcpy(&bits, &rounded, sizeof bits);
  return bits;
}
#else
#error the type half needs gcc 12 or later, or clang: name one in KPL_CC
#endif
#define kpl_narrow(x) ((kpl_stored_half)(x))
#define kpl_widen(x) ((float)(x))
#endif

#undef KPL_AS_READ

#if KPL_ON_GPU
struct kpl_half {
  kpl_stored_half kpl_stored;
  kpl_half() = default;
  constexpr kpl_half(double x) : kpl_stored(kpl_narrow(x)) {}
  // An integer that a float cannot hold is far too large for a half, so it too is rounded only once.
  template <class T, class = decltype(T() < 0)> constexpr kpl_half(T x) : kpl_stored(kpl_narrow((float)x)) {}
  constexpr operator float() const { return kpl_widen(kpl_stored); }
  // C can copy a volatile one too. These are templates, so that the struct stays trivial to copy.
  template <int = 0> kpl_half(const volatile kpl_half &x) : kpl_stored(x.kpl_stored) {}
  template <int = 0> kpl_half operator=(kpl_half x) volatile { return kpl_stored = x.kpl_stored, x; }
  operator float() const volatile { return kpl_widen(kpl_stored); }
};

// `Place` is a half, which may be volatile.
#define KPL_IF_HALF template <class Place, class T = int, class = decltype(Place::kpl_stored)>
KPL_IF_HALF KPL_INLINE kpl_half operator+=(Place &h, T x) { return h = (float)h + x; }
KPL_IF_HALF KPL_INLINE kpl_half operator-=(Place &h, T x) { return h = (float)h - x; }
KPL_IF_HALF KPL_INLINE kpl_half operator*=(Place &h, T x) { return h = (float)h * x; }
KPL_IF_HALF KPL_INLINE kpl_half operator/=(Place &h, T x) { return h = (float)h / x; }
KPL_IF_HALF KPL_INLINE kpl_half operator++(Place &h) { return h += 1; }
KPL_IF_HALF KPL_INLINE kpl_half operator--(Place &h) { return h -= 1; }
KPL_IF_HALF KPL_INLINE kpl_half operator++(Place &h, int) {
  const kpl_half old = h;
  return ++h, old;
}
KPL_IF_HALF KPL_INLINE kpl_half operator--(Place &h, int) {
  const kpl_half old = h;
  return --h, old;
}
template <> constexpr bool kpl_is_real<kpl_half> = true;

template <class T> KPL_INLINE T kpl_as_read(T x) { return x; }
KPL_INLINE float kpl_as_read(kpl_half x) { return x; }
#define KPL_AS_READ(x) kpl_as_read(x)

#else
typedef kpl_stored_half kpl_half;
#undef KPL_IS_REAL
#define KPL_IS_REAL(x) _Generic((x), kpl_stored_half : 1, float : 1, double : 1, long double : 1, default : 0)
// Every branch of a _Generic must compile, whichever is chosen.
#define KPL_AS_READ(x)                                         \
  ({                                                           \
    const auto kpl_being_read = (x);                           \
    _Generic(kpl_being_read, kpl_half                          \
             : (float)_Generic(kpl_being_read, kpl_half        \
                               : kpl_being_read, default : 0), \
               default                                         \
             : kpl_being_read);                                \
  })
#endif
