// The variants for vectors of 64 bytes. A kernel passes one in a register, and clang expects it there only if the whole
// file is built for AVX-512. With a function's `target` attribute, it would look on the stack.
#include "jit/prebuilt/variants.h"

#ifdef __x86_64__
#ifndef __AVX512F__
#error "CMakeLists.txt must give this file -mavx512f"
#endif
#include "jit/prebuilt/vectors.h"

#define DEFINE_VARIANT(name, T, near) DEFINE_VECTOR_VARIANT(name, T, near, 64)
FUNCTIONS(DEFINE_VARIANT)
#endif
