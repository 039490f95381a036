// The engine's own build of some maths functions, for x86-64 with AVX2 and FMA.
#ifndef KPL_JIT_PREBUILT_VARIANTS_H
#define KPL_JIT_PREBUILT_VARIANTS_H

typedef struct prebuilt_function {
  const char *slots;         // the name of a kernel's slots for it
  void (*variants[4])(void); // for one number, and for vectors of 16, 32 and 64 bytes
} prebuilt_function;

// The last has no name.
extern const prebuilt_function prebuilt_functions[];

#endif
