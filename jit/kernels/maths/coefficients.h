// The constants and polynomials of the maths functions. scripts/coefficients.sollya writes this file.
// A polynomial is its number of terms, and then its coefficients from the lowest power up.

#define KPL_HORNER_1(x, c) c
#define KPL_HORNER_2(x, c, ...) KPL_MADD(KPL_HORNER_1(x, __VA_ARGS__), x, c)
#define KPL_HORNER_3(x, c, ...) KPL_MADD(KPL_HORNER_2(x, __VA_ARGS__), x, c)
#define KPL_HORNER_4(x, c, ...) KPL_MADD(KPL_HORNER_3(x, __VA_ARGS__), x, c)
#define KPL_HORNER_5(x, c, ...) KPL_MADD(KPL_HORNER_4(x, __VA_ARGS__), x, c)
#define KPL_HORNER_6(x, c, ...) KPL_MADD(KPL_HORNER_5(x, __VA_ARGS__), x, c)
#define KPL_HORNER_7(x, c, ...) KPL_MADD(KPL_HORNER_6(x, __VA_ARGS__), x, c)
#define KPL_HORNER_8(x, c, ...) KPL_MADD(KPL_HORNER_7(x, __VA_ARGS__), x, c)
#define KPL_HORNER_9(x, c, ...) KPL_MADD(KPL_HORNER_8(x, __VA_ARGS__), x, c)
#define KPL_HORNER_10(x, c, ...) KPL_MADD(KPL_HORNER_9(x, __VA_ARGS__), x, c)
#define KPL_HORNER_11(x, c, ...) KPL_MADD(KPL_HORNER_10(x, __VA_ARGS__), x, c)
#define KPL_HORNER_12(x, c, ...) KPL_MADD(KPL_HORNER_11(x, __VA_ARGS__), x, c)
#define KPL_HORNER_13(x, c, ...) KPL_MADD(KPL_HORNER_12(x, __VA_ARGS__), x, c)
#define KPL_HORNER_14(x, c, ...) KPL_MADD(KPL_HORNER_13(x, __VA_ARGS__), x, c)
#define KPL_HORNER_15(x, c, ...) KPL_MADD(KPL_HORNER_14(x, __VA_ARGS__), x, c)
#define KPL_HORNER_16(x, c, ...) KPL_MADD(KPL_HORNER_15(x, __VA_ARGS__), x, c)
#define KPL_HORNER_17(x, c, ...) KPL_MADD(KPL_HORNER_16(x, __VA_ARGS__), x, c)
#define KPL_HORNER_18(x, c, ...) KPL_MADD(KPL_HORNER_17(x, __VA_ARGS__), x, c)
#define KPL_HORNER_19(x, c, ...) KPL_MADD(KPL_HORNER_18(x, __VA_ARGS__), x, c)
#define KPL_HORNER_20(x, c, ...) KPL_MADD(KPL_HORNER_19(x, __VA_ARGS__), x, c)
#define KPL_HORNER_21(x, c, ...) KPL_MADD(KPL_HORNER_20(x, __VA_ARGS__), x, c)
#define KPL_HORNER_22(x, c, ...) KPL_MADD(KPL_HORNER_21(x, __VA_ARGS__), x, c)
#define KPL_HORNER_23(x, c, ...) KPL_MADD(KPL_HORNER_22(x, __VA_ARGS__), x, c)
#define KPL_HORNER_24(x, c, ...) KPL_MADD(KPL_HORNER_23(x, __VA_ARGS__), x, c)
#define KPL_HORNER_25(x, c, ...) KPL_MADD(KPL_HORNER_24(x, __VA_ARGS__), x, c)

#define KPL_LN2_double 0x1.62e42fefa39efp-1
#define KPL_LN2_float 0x1.62e43p-1f
#define KPL_LN2_LO_double 0x1.abc9e3b39803fp-56
#define KPL_LN2_LO_float -0x1.05c61p-29f
#define KPL_SHORT_LN2_double 0x1.62e42fefa38p-1
#define KPL_SHORT_LN2_float 0x1.62e4p-1f
#define KPL_SHORT_LN2_LO_double 0x1.ef35793c7673p-45
#define KPL_SHORT_LN2_LO_float 0x1.7f7d1cp-20f
#define KPL_LN10_double 0x1.26bb1bbb55516p1
#define KPL_LN10_float 0x1.26bb1cp1f
#define KPL_LN10_LO_double -0x1.f48ad494ea3e9p-53
#define KPL_LN10_LO_float -0x1.12aabap-25f
#define KPL_LOG2E_double 0x1.71547652b82fep0
#define KPL_LOG2E_float 0x1.715476p0f
#define KPL_LOG2E_LO_double 0x1.777d0ffda0d24p-56
#define KPL_LOG2E_LO_float 0x1.4ae0cp-26f
#define KPL_LOG10E_double 0x1.bcb7b1526e50ep-2
#define KPL_LOG10E_float 0x1.bcb7b2p-2f
#define KPL_LOG10E_LO_double 0x1.95355baaafad3p-57
#define KPL_LOG10E_LO_float -0x1.5b235ep-27f
#define KPL_THIRD_double 0x1.5555555555555p-2
#define KPL_THIRD_float 0x1.555556p-2f
#define KPL_THIRD_LO_double 0x1.5555555555555p-56
#define KPL_THIRD_LO_float -0x1.555556p-27f
#define KPL_HALF_PI_double 0x1.921fb54442d18p0
#define KPL_HALF_PI_float 0x1.921fb6p0f
#define KPL_HALF_PI_LO_double 0x1.1a62633145c07p-54
#define KPL_HALF_PI_LO_float -0x1.777a5cp-25f
#define KPL_LOG_ROOT_2PI_double 0x1.d67f1c864beb5p-1
#define KPL_LOG_ROOT_2PI_float 0x1.d67f1cp-1f
#define KPL_LOG_ROOT_2PI_LO_double -0x1.65b5a1b7ff5dfp-55
#define KPL_LOG_ROOT_2PI_LO_float 0x1.0c97d6p-26f
#define KPL_HALF_PI_LOWEST_double -0x1.f1976b7ed8fbcp-110
#define KPL_HALF_PI_LOWEST_float -0x1.ee59dap-50f
#define KPL_TWO_OVER_PI_double 0x1.45f306dc9c883p-1
#define KPL_TWO_OVER_PI_float 0x1.45f306p-1f
#define KPL_ROOT_HALF_double 0x1.6a09e667f3bcdp-1
#define KPL_ROOT_HALF_float 0x1.6a09e6p-1f
#define KPL_TWO_OVER_PI_WORDS                                                                             \
  0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,  \
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, \
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, \
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab

#define KPL_EXP_double                                                                                               \
  10, 0x1.000000000000cp-1, 0x1.5555555555561p-3, 0x1.555555554fdf8p-5, 0x1.111111110d63cp-7, 0x1.6c16c1860bca9p-10, \
      0x1.a01a01bae2a18p-13, 0x1.a01995aaf165ep-16, 0x1.71dddfc93d9abp-19, 0x1.28b10752f5b94p-22,                    \
      0x1.af858df98533bp-26
#define KPL_EXP_float 5, 0x1.fffff6p-2f, 0x1.55548ep-3f, 0x1.555c5ep-5f, 0x1.123be8p-7f, 0x1.681d3p-10f
#define KPL_EXPM1_double                                                                               \
  11, 0x1p-1, 0x1.5555555555559p-3, 0x1.5555555555558p-5, 0x1.111111110f64ap-7, 0x1.6c16c16c14ef4p-10, \
      0x1.a01a01b00a487p-13, 0x1.a01a01ae1c3fep-16, 0x1.71ddf7fa38e21p-19, 0x1.27e4ca375bddap-22,      \
      0x1.af5f5647998a6p-26, 0x1.1f8f6e0347bdep-29
#define KPL_EXPM1_float 6, 0x1p-1f, 0x1.555556p-3f, 0x1.5554fp-5f, 0x1.110fdep-7f, 0x1.6d437ap-10f, 0x1.a298e2p-13f
#define KPL_LOG_double                                                                                             \
  7, 0x1.5555555555592p-1, 0x1.999999997ff15p-2, 0x1.24924941e1efep-2, 0x1.c71c521382166p-3, 0x1.74663d27cedc6p-3, \
      0x1.39a1e165c4fbdp-3, 0x1.2f0412c847946p-3
#define KPL_LOG_float                                                                                                  \
  8, 0x1.55554ap-2f, -0x1.00022p-2f, 0x1.99a5a8p-3f, -0x1.547884p-3f, 0x1.226d44p-3f, -0x1.0ce042p-3f, 0x1.07d5dap-3f, \
      -0x1.41f6aap-4f
#define KPL_FINE_LOG_double                                                                                        \
  8, 0x1.9999999999996p-2, 0x1.2492492492f4cp-2, 0x1.c71c71c597672p-3, 0x1.745d1828e328ap-3, 0x1.3b1364e8ec3e9p-3, \
      0x1.11206a76609fcp-3, 0x1.de3e2b274167cp-4, 0x1.eabfe379949ep-4
#define KPL_FINE_LOG_float 3, 0x1.999ap-2f, 0x1.24528p-2f, 0x1.dfa10ep-3f
#define KPL_SIN_double                                                                           \
  6, -0x1.5555555555548p-3, 0x1.111111110f6f3p-7, -0x1.a01a019bdc244p-13, 0x1.71de35464cd73p-19, \
      -0x1.ae5e3d91adce2p-26, 0x1.5d86ba75bfc67p-33
#define KPL_SIN_float 3, -0x1.555544p-3f, 0x1.1106d6p-7f, -0x1.9924p-13f
#define KPL_COS_double                                                                            \
  6, 0x1.555555555554bp-5, -0x1.6c16c16c14fe8p-10, 0x1.a01a019c869e2p-16, -0x1.27e4f7e8a69bcp-22, \
      0x1.1ee9d4072ce53p-29, -0x1.8fa1abffecfbfp-37
#define KPL_COS_float 3, 0x1.55554ap-5f, -0x1.6c0c2p-10f, 0x1.99e3e2p-16f
#define KPL_ASIN_double                                                                                             \
  12, 0x1.5555555555387p-3, 0x1.333333336f87cp-4, 0x1.6db6db41d459ap-5, 0x1.f1c72c6d2536p-6, 0x1.6e89ef7dd8c59p-6,  \
      0x1.1c6c278083132p-6, 0x1.c6f8829f60936p-7, 0x1.8ee485e5f3648p-7, 0x1.aab4c9efadcd2p-8, 0x1.40b11cbff113ap-6, \
      -0x1.0af3a02f9a101p-6, 0x1.05cdf04fb98eap-5
#define KPL_ASIN_float 5, 0x1.5555cap-3f, 0x1.33016cp-4f, 0x1.7489e6p-5f, 0x1.8bb842p-6f, 0x1.59c9d8p-5f
#define KPL_ATAN_double                                                                                               \
  20, -0x1.555555555552ap-2, 0x1.9999999995aebp-3, -0x1.24924923923f7p-3, 0x1.c71c7184289p-4, -0x1.745d11fb3daa2p-4,  \
      0x1.3b136a180a9c3p-4, -0x1.110e6d9889c12p-4, 0x1.e1bcf7f25184dp-5, -0x1.ae644e2effb8ap-5, 0x1.82eeb21305f76p-5, \
      -0x1.59d7f92cff287p-5, 0x1.2c98289c3fa3p-5, -0x1.eb4959d16a64fp-6, 0x1.69d8b42383b63p-6, -0x1.ca9803d96dc71p-7, \
      0x1.dc050ee39f1c3p-8, -0x1.7ea706f18694dp-9, 0x1.ba3da28388524p-11, -0x1.44a4ae842c6d7p-13,                     \
      0x1.c4a44c38a5f91p-17
#define KPL_ATAN_float                                                                                 \
  9, -0x1.55554p-2f, 0x1.99926cp-3f, -0x1.242698p-3f, 0x1.c0ceeap-4f, -0x1.58d282p-4f, 0x1.dcee08p-5f, \
      -0x1.018fa4p-5f, 0x1.6a4c2p-7f, -0x1.de871ep-10f
#define KPL_ERF_double                                                                                               \
  13, 0x1.06eba8214db69p-3, -0x1.812746b0379fdp-2, 0x1.ce2f21a04362dp-4, -0x1.b82ce312abf08p-6, 0x1.565bcd12991cp-8, \
      -0x1.c02db49b09506p-11, 0x1.f9a335388d2f5p-14, -0x1.f4d333884b5c7p-17, 0x1.b9ee95850f651p-20,                  \
      -0x1.5f9828c55cc92p-23, 0x1.fc78cbcce41e3p-27, -0x1.46794feaba6f6p-30, 0x1.29783040ef603p-34
#define KPL_ERF_float \
  7, 0x1.06eba8p-3f, -0x1.81274p-2f, 0x1.ce2d52p-4f, -0x1.b7fec4p-6f, 0x1.542fecp-8f, -0x1.a5197ap-11f, 0x1.4c5cb4p-14f
#define KPL_ERFC_POLE_double 0x1p2
#define KPL_ERFC_POLE_float 0x1p1f
#define KPL_ERFC_END_double 0x1.b4ccccccccccdp4
#define KPL_ERFC_END_float 0x1.433334p3f
#define KPL_ERFC_double                                                                             \
  22, 0x1.18932bf08e154p-64, -0x1.f3fe31ecb49c2p-64, 0x1.8be202d26c755p-63, -0x1.14eacb1ad01eep-62, \
      0x1.52cac2370e6aap-62, -0x1.645fd8a4c76dfp-62, 0x1.38dbd2c95fc59p-62, -0x1.b00c05267757fp-63, \
      0x1.908f46d62cb83p-64, -0x1.269b5f2310e8fp-67, -0x1.dd282906ff3a4p-66, 0x1.72ce3793c55ebp-66, \
      -0x1.e81a5571071cp-71, -0x1.3c7e9d9927f36p-67, 0x1.3b3d366a0fed6p-68, 0x1.808430ec51764p-69,  \
      -0x1.c806c08114264p-69, -0x1.75a0721c41503p-71, 0x1.0c725762715aep-69, 0x1.5193a95e0996bp-72, \
      -0x1.e2c794a239ef8p-71, -0x1.8a0e9dce8ee74p-72
#define KPL_ERFC_float                                                                                       \
  10, 0x1.058672p-64f, -0x1.5fd38ep-64f, 0x1.1e2db8p-64f, -0x1.2a7c12p-66f, -0x1.604624p-66f, 0x1.a5d1p-67f, \
      0x1.8e40a4p-67f, -0x1.7e80b6p-68f, -0x1.13595ap-67f, -0x1.6e04bp-70f
#define KPL_STIRLING_double                                                                      \
  7, 0x1.5555555555555p-4, -0x1.6c16c16c10996p-9, 0x1.a01a015dd4bd9p-11, -0x1.3813320899413p-11, \
      0x1.b920e1acbe8e2p-11, -0x1.ee6c86361bcbap-10, 0x1.4674eae3875b6p-8
#define KPL_STIRLING_float 3, 0x1.555556p-4f, -0x1.6c2a0ap-9f, 0x1.aa862ep-11f
#define KPL_LGAMMA_double                                                                                            \
  24, 0x1.eeb95b094c191p-2, -0x1.2aed059bd6088p-3, 0x1.01af62a292bbp-4, -0x1.007aa83cee9c1p-5, 0x1.133423524d27dp-6, \
      -0x1.34dbda13fb26ap-7, 0x1.64f0666f7396fp-8, -0x1.a503528b8412cp-9, 0x1.f814ad4fabb95p-10,                     \
      -0x1.313e7bd63e4f7p-10, 0x1.750c053cd0d12p-11, -0x1.cb47cd19daeap-12, 0x1.1c60be3d641a7p-12,                   \
      -0x1.620c9a4db9a2bp-13, 0x1.bccb0ac8c015cp-14, -0x1.17b6256518a95p-14, 0x1.50d1c988c5d18p-15,                  \
      -0x1.a47565e0fca6p-16, 0x1.5cd50de2b21a2p-16, -0x1.cdebf267183c1p-17, 0x1.18699c11b1e9dp-21,                   \
      0x1.ffef17bba138bp-23, 0x1.05f8a5a7cc15p-17, -0x1.607fd6130d26ap-18
#define KPL_LGAMMA_float                                                                                 \
  11, 0x1.eeb95ap-2f, -0x1.2aed0ep-3f, 0x1.01b054p-4f, -0x1.0073b8p-5f, 0x1.12f4c2p-6f, -0x1.366732p-7f, \
      0x1.6c12ccp-8f, -0x1.8213b6p-9f, 0x1.9598e4p-10f, -0x1.d5c078p-10f, 0x1.5530ap-10f
