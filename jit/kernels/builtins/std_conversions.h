// The GPU vendors' conversions, which name their rounding.
// provides: kpl_std___int2double_rn kpl_std___uint2double_rn kpl_std___float2int_rn kpl_std___float2int_rz
// provides: kpl_std___float2int_rd kpl_std___float2int_ru kpl_std___float2uint_rn kpl_std___float2uint_rz
// provides: kpl_std___float2uint_rd kpl_std___float2uint_ru kpl_std___float2ll_rn kpl_std___float2ll_rz
// provides: kpl_std___float2ll_rd kpl_std___float2ll_ru kpl_std___float2ull_rn kpl_std___float2ull_rz
// provides: kpl_std___float2ull_rd kpl_std___float2ull_ru kpl_std___double2int_rn kpl_std___double2int_rz
// provides: kpl_std___double2int_rd kpl_std___double2int_ru kpl_std___double2uint_rn kpl_std___double2uint_rz
// provides: kpl_std___double2uint_rd kpl_std___double2uint_ru kpl_std___double2ll_rn kpl_std___double2ll_rz
// provides: kpl_std___double2ll_rd kpl_std___double2ll_ru kpl_std___double2ull_rn kpl_std___double2ull_rz
// provides: kpl_std___double2ull_rd kpl_std___double2ull_ru kpl_std___double2float_rn kpl_std___double2float_rz
// provides: kpl_std___double2float_rd kpl_std___double2float_ru kpl_std___int2float_rn kpl_std___int2float_rz
// provides: kpl_std___int2float_rd kpl_std___int2float_ru kpl_std___uint2float_rn kpl_std___uint2float_rz
// provides: kpl_std___uint2float_rd kpl_std___uint2float_ru kpl_std___ll2float_rn kpl_std___ll2float_rz
// provides: kpl_std___ll2float_rd kpl_std___ll2float_ru kpl_std___ull2float_rn kpl_std___ull2float_rz
// provides: kpl_std___ull2float_rd kpl_std___ull2float_ru kpl_std___ll2double_rn kpl_std___ll2double_rz
// provides: kpl_std___ll2double_rd kpl_std___ll2double_ru kpl_std___ull2double_rn kpl_std___ull2double_rz
// provides: kpl_std___ull2double_rd kpl_std___ull2double_ru
// needs: builtins/std_rounding.h

// ---- To integers ----

// A number that is out of range gives the nearer limit. As on NVIDIA's GPUs, a NaN gives 0 if both types have 32 bits,
// and otherwise the top bit.
#define KPL_FROM_NAN(From, To) (sizeof(From) == 4 && sizeof(To) == 4 ? 0 : (To)(1ull << (8 * sizeof(To) - 1)))
#define KPL_TO_INTEGER(name, From, To, least, most)                            \
  KPL_INLINE To kpl_clamp##name(From whole) {                                  \
    return isnan(whole)           ? KPL_FROM_NAN(From, To)                     \
           : whole <= (From)least ? least                                      \
           : whole >= (From)most  ? most                                       \
                                  : (To)whole;                                  \
  }                                                                            \
  KPL_CUDA_INTRINSIC(To, name##_rn, (From x), (x), kpl_clamp##name(rint(x)));  \
  KPL_CUDA_INTRINSIC(To, name##_rz, (From x), (x), kpl_clamp##name(trunc(x))); \
  KPL_CUDA_INTRINSIC(To, name##_rd, (From x), (x), kpl_clamp##name(floor(x))); \
  KPL_CUDA_INTRINSIC(To, name##_ru, (From x), (x), kpl_clamp##name(ceil(x)))

KPL_TO_INTEGER(__float2int, float, int, INT_MIN, INT_MAX);
KPL_TO_INTEGER(__float2uint, float, unsigned, 0, UINT_MAX);
KPL_TO_INTEGER(__float2ll, float, long long, LLONG_MIN, LLONG_MAX);
KPL_TO_INTEGER(__float2ull, float, unsigned long long, 0, ULLONG_MAX);
KPL_TO_INTEGER(__double2int, double, int, INT_MIN, INT_MAX);
KPL_TO_INTEGER(__double2uint, double, unsigned, 0, UINT_MAX);
KPL_TO_INTEGER(__double2ll, double, long long, LLONG_MIN, LLONG_MAX);
KPL_TO_INTEGER(__double2ull, double, unsigned long long, 0, ULLONG_MAX);

// ---- To floating-point numbers ----

KPL_INLINE int kpl_error_of_double(double nearest, double x) { return KPL_COMPARE(nearest, x); }
KPL_INLINE int kpl_error_of_signed(double nearest, int64_t x) {
  return nearest >= 0x1p63 ? 1 : KPL_COMPARE((int64_t)nearest, x);
}
KPL_INLINE int kpl_error_of_unsigned(double nearest, uint64_t x) {
  return nearest >= 0x1p64 ? 1 : KPL_COMPARE((uint64_t)nearest, x);
}

#define KPL_TO_REAL(name, From, To, error_of) KPL_ROUNDINGS(To, name, (From x), (x), (To)x, error_of(nearest, x))
KPL_TO_REAL(__double2float, double, float, kpl_error_of_double);
KPL_TO_REAL(__int2float, int, float, kpl_error_of_double);
KPL_TO_REAL(__uint2float, unsigned, float, kpl_error_of_double);
KPL_TO_REAL(__ll2float, long long, float, kpl_error_of_signed);
KPL_TO_REAL(__ull2float, unsigned long long, float, kpl_error_of_unsigned);
KPL_TO_REAL(__ll2double, long long, double, kpl_error_of_signed);
KPL_TO_REAL(__ull2double, unsigned long long, double, kpl_error_of_unsigned);
KPL_INLINE double kpl_std___int2double_rn(int x) { return x; }
KPL_INLINE double kpl_std___uint2double_rn(unsigned x) { return x; }
