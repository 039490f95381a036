// The GPU vendors' quick maths, and their names for the classifiers.
// provides: kpl_std___tanhf kpl_std___isnan kpl_std___isnanf kpl_std___isinf kpl_std___isinff kpl_std___finite
// provides: kpl_std___finitef kpl_std___signbit kpl_std___signbitf kpl_std___expf kpl_std___exp10f kpl_std___logf
// provides: kpl_std___log2f kpl_std___log10f kpl_std___sinf kpl_std___cosf kpl_std___tanf kpl_std___powf
// provides: kpl_std___fdividef kpl_std___sincosf kpl_std___saturatef
// needs: builtins/std_define.h maths/pow.h maths/trig.h

// Quick and approximate on a GPU, and the ordinary functions on a CPU.
KPL_GPU_INTRINSIC(float, __expf, (float x), (x), exp(x));
KPL_GPU_INTRINSIC(float, __exp10f, (float x), (x), exp10(x));
KPL_GPU_INTRINSIC(float, __logf, (float x), (x), log(x));
KPL_GPU_INTRINSIC(float, __log2f, (float x), (x), log2(x));
KPL_GPU_INTRINSIC(float, __log10f, (float x), (x), log10(x));
KPL_GPU_INTRINSIC(float, __sinf, (float x), (x), sin(x));
KPL_GPU_INTRINSIC(float, __cosf, (float x), (x), cos(x));
KPL_GPU_INTRINSIC(float, __tanf, (float x), (x), tan(x));
KPL_GPU_INTRINSIC(float, __powf, (float x, float y), (x, y), pow(x, y));
KPL_GPU_INTRINSIC(float, __fdividef, (float x, float y), (x, y), x / y);
KPL_GPU_INTRINSIC(void, __sincosf, (float x, float *sine, float *cosine), (x, sine, cosine), sincos(x, sine, cosine));
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
KPL_CUDA_INTRINSIC(float, __tanhf, (float x), (x), tanh(x));
#else
KPL_INLINE float kpl_std___tanhf(float x) { return tanh(x); }
#endif

KPL_CUDA_INTRINSIC(float, __saturatef, (float x), (x), x > 1 ? 1 : x > 0 ? x : 0);

KPL_INLINE int kpl_std___isnan(double x) { return isnan(x); }
KPL_INLINE int kpl_std___isnanf(float x) { return isnan(x); }
KPL_INLINE int kpl_std___isinf(double x) { return isinf(x); }
KPL_INLINE int kpl_std___isinff(float x) { return isinf(x); }
KPL_INLINE int kpl_std___finite(double x) { return isfinite(x); }
KPL_INLINE int kpl_std___finitef(float x) { return isfinite(x); }
KPL_INLINE int kpl_std___signbit(double x) { return signbit(x); }
KPL_INLINE int kpl_std___signbitf(float x) { return signbit(x); }
