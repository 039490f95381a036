// Complex numbers on a GPU: a struct, whose operators call our formulas and give the types that C would.
// needs: builtins/complex_arithmetic.h

template <class T> struct kpl_complex_of;
template <class T> constexpr bool kpl_is_complex<kpl_complex_of<T>> = true;
template <bool> struct kpl_only_if {};
template <> struct kpl_only_if<true> { typedef int kpl_holds; };
#define KPL_ONLY_IF(...) typename kpl_only_if<(__VA_ARGS__)>::kpl_holds = 0
#define KPL_IF_EITHER_IS_COMPLEX template <class A, class B, KPL_ONLY_IF(kpl_is_complex<A> || kpl_is_complex<B>)>

// It is aligned as one part is, like NumPy's. Where a view's alignment allows, one load still takes both.
template <class T> struct kpl_complex_of {
  T kpl_re, kpl_im;
  kpl_complex_of() = default;
  KPL_CONSTEXPR kpl_complex_of(T re, T im) : kpl_re(re), kpl_im(im) {}
  template <class U, KPL_ONLY_IF(!kpl_is_complex<U>), class = decltype(U() * 1.0f)>
  KPL_CONSTEXPR kpl_complex_of(U x) : kpl_re((T)x), kpl_im(0) {}
  template <class U>
  KPL_CONSTEXPR kpl_complex_of(const kpl_complex_of<U> &z) : kpl_re((T)z.kpl_re), kpl_im((T)z.kpl_im) {}
  // C can copy a volatile one too. These are templates, so that the struct stays trivial to copy.
  template <class U> kpl_complex_of(const volatile kpl_complex_of<U> &z) : kpl_re((T)z.kpl_re), kpl_im((T)z.kpl_im) {}
  template <int = 0> kpl_complex_of operator=(kpl_complex_of z) volatile {
    return kpl_re = z.kpl_re, kpl_im = z.kpl_im, z;
  }
  template <class U, KPL_ONLY_IF(!__is_class(U))> explicit operator U() const volatile {
    return (U)kpl_complex_of(*this);
  }
  explicit KPL_CONSTEXPR operator bool() const { return kpl_re != 0 || kpl_im != 0; }
  template <class U, KPL_ONLY_IF(!__is_class(U))> explicit KPL_CONSTEXPR operator U() const { return (U)kpl_re; }
};
template <class T> static KPL_CONSTEXPR kpl_complex_of<T> operator+(kpl_complex_of<T> z) { return z; }
template <class T> static KPL_CONSTEXPR kpl_complex_of<T> operator-(kpl_complex_of<T> z) {
  return {-z.kpl_re, -z.kpl_im};
}
typedef kpl_complex_of<float> kpl_complex64;
typedef kpl_complex_of<double> kpl_complex128;

// As in <tgmath.h>: float if both parts are, and otherwise double.
template <class A, class B> static KPL_CONSTEXPR auto kpl_complex(A re, B im) {
  typedef decltype(kpl_real(re) + kpl_real(im)) T;
  return kpl_complex_of<T>((T)re, (T)im);
}

// These take a number of any type.
template <class T> struct kpl_part_type { typedef T kpl_is; };
template <class T> struct kpl_part_type<kpl_complex_of<T>> { typedef T kpl_is; };
#define KPL_PART_TYPE(T) typename kpl_part_type<T>::kpl_is
// Calls name_float or name_double, as <tgmath.h> would.
template <auto for_float, auto for_double, class Z> KPL_INLINE auto kpl_call_by_width(Z z) {
  if constexpr (sizeof(kpl_real((KPL_PART_TYPE(Z))0)) == sizeof(float))
    return for_float(z);
  else
    return for_double(z);
}
#define KPL_BY_WIDTH(name, z) (kpl_call_by_width<name##_float, name##_double>(z))
#define KPL_RE(z) (z).kpl_re
#define KPL_IM(z) (z).kpl_im

// The type of a + b.
template <class A, class B>
using kpl_common_complex = kpl_complex_of<decltype((KPL_PART_TYPE(A))0 + (KPL_PART_TYPE(B))0)>;

#define KPL_CALL_FORMULA(formula, T)                                               \
  kpl_##formula##_of_##T(kpl_parts_of_##T(x.kpl_re, x.kpl_im, !kpl_is_complex<A>), \
                         kpl_parts_of_##T(y.kpl_re, y.kpl_im, !kpl_is_complex<B>))
#define KPL_DEFINE_OPERATOR(op, formula)                                                               \
  KPL_IF_EITHER_IS_COMPLEX static KPL_CONSTEXPR kpl_common_complex<A, B> operator op(A a, B b) {       \
    const kpl_common_complex<A, B> x = a, y = b;                                                       \
    if constexpr (sizeof x == sizeof(kpl_complex64)) {                                                 \
      const kpl_parts_float z = KPL_CALL_FORMULA(formula, float);                                      \
      return {z.re, z.im};                                                                             \
    } else {                                                                                           \
      const kpl_parts_double z = KPL_CALL_FORMULA(formula, double);                                    \
      return {z.re, z.im};                                                                             \
    }                                                                                                  \
  }                                                                                                    \
  template <class Z, class B, class = decltype(Z::kpl_re)> KPL_INLINE auto operator op##=(Z &z, B b) { \
    return z = z op b;                                                                                 \
  }
KPL_DEFINE_OPERATOR(+, sum)
KPL_DEFINE_OPERATOR(-, difference)
KPL_DEFINE_OPERATOR(*, product)
KPL_DEFINE_OPERATOR(/, quotient)

// These change the real part alone, as on a CPU. `Z` may be volatile, here and above.
#define KPL_DEFINE_STEP_OPERATOR(step, op)                                                                  \
  template <class Z, class T = decltype(Z::kpl_re)> KPL_INLINE kpl_complex_of<T> operator step(Z &z) {      \
    return {z.kpl_re = z.kpl_re op 1, z.kpl_im};                                                            \
  }                                                                                                         \
  template <class Z, class T = decltype(Z::kpl_re)> KPL_INLINE kpl_complex_of<T> operator step(Z &z, int) { \
    const kpl_complex_of<T> old = z;                                                                        \
    return step z, old;                                                                                     \
  }
KPL_DEFINE_STEP_OPERATOR(++, +)
KPL_DEFINE_STEP_OPERATOR(--, -)

KPL_IF_EITHER_IS_COMPLEX KPL_INLINE bool operator==(A a, B b) {
  const kpl_common_complex<A, B> x = a, y = b;
  return x.kpl_re == y.kpl_re && x.kpl_im == y.kpl_im;
}
KPL_IF_EITHER_IS_COMPLEX KPL_INLINE bool operator!=(A a, B b) { return !(a == b); }
