// The words that C and C++ reserve. Kernels are compiled as both.
#ifndef KPL_JIT_FRONT_KEYWORDS_H
#define KPL_JIT_FRONT_KEYWORDS_H

#include <stdbool.h>

// The names of number types are not among these.
bool is_c_keyword(const char *name);
// A word that C++ reserves and C does not, such as `new`.
bool is_cxx_keyword(const char *name);

#endif
