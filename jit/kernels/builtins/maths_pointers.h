// The maths functions are macros, so the front end writes kpl_function_of(sin) where a pointer to one is wanted.
// provides: kpl_function_of
// needs: builtins/maths.h maths/erf.h maths/gamma.h maths/hypot.h maths/inverse_trig.h

#define kpl_function_of(name) kpl_function_##name
// On a GPU, a pointer to a function of floats may do without the suffix.
#if KPL_ON_GPU
#define KPL_OVERLOAD(name, parameters, arguments) \
  static inline float kpl_function_##name parameters { return name arguments; }
#else
#define KPL_OVERLOAD(name, parameters, arguments)
#endif
#define KPL_FUNCTION_OF_ONE(name)                                        \
  static inline double kpl_function_##name(double x) { return name(x); } \
  KPL_OVERLOAD(name, (float x), (x))                                     \
  static inline float kpl_function_##name##f(float x) { return name(x); }
#define KPL_FUNCTION_OF_TWO(name)                                                     \
  static inline double kpl_function_##name(double x, double y) { return name(x, y); } \
  KPL_OVERLOAD(name, (float x, float y), (x, y))                                      \
  static inline float kpl_function_##name##f(float x, float y) { return name(x, y); }
KPL_FUNCTION_OF_ONE(sqrt);
KPL_FUNCTION_OF_ONE(fabs);
KPL_FUNCTION_OF_ONE(floor);
KPL_FUNCTION_OF_ONE(ceil);
KPL_FUNCTION_OF_ONE(trunc);
KPL_FUNCTION_OF_ONE(round);
KPL_FUNCTION_OF_ONE(rint);
KPL_FUNCTION_OF_ONE(nearbyint);
KPL_FUNCTION_OF_ONE(logb);
KPL_FUNCTION_OF_ONE(sin);
KPL_FUNCTION_OF_ONE(cos);
KPL_FUNCTION_OF_ONE(tan);
KPL_FUNCTION_OF_ONE(asin);
KPL_FUNCTION_OF_ONE(acos);
KPL_FUNCTION_OF_ONE(atan);
KPL_FUNCTION_OF_ONE(sinh);
KPL_FUNCTION_OF_ONE(cosh);
KPL_FUNCTION_OF_ONE(tanh);
KPL_FUNCTION_OF_ONE(asinh);
KPL_FUNCTION_OF_ONE(acosh);
KPL_FUNCTION_OF_ONE(atanh);
KPL_FUNCTION_OF_ONE(exp);
KPL_FUNCTION_OF_ONE(exp2);
KPL_FUNCTION_OF_ONE(exp10);
KPL_FUNCTION_OF_ONE(expm1);
KPL_FUNCTION_OF_ONE(log);
KPL_FUNCTION_OF_ONE(log2);
KPL_FUNCTION_OF_ONE(log10);
KPL_FUNCTION_OF_ONE(log1p);
KPL_FUNCTION_OF_ONE(cbrt);
KPL_FUNCTION_OF_ONE(erf);
KPL_FUNCTION_OF_ONE(erfc);
KPL_FUNCTION_OF_ONE(tgamma);
KPL_FUNCTION_OF_ONE(lgamma);
KPL_FUNCTION_OF_TWO(fmod);
KPL_FUNCTION_OF_TWO(remainder);
KPL_FUNCTION_OF_TWO(copysign);
KPL_FUNCTION_OF_TWO(pow);
KPL_FUNCTION_OF_TWO(atan2);
KPL_FUNCTION_OF_TWO(hypot);
KPL_FUNCTION_OF_TWO(fmin);
KPL_FUNCTION_OF_TWO(fmax);
KPL_FUNCTION_OF_TWO(fdim);
KPL_FUNCTION_OF_TWO(nextafter);
