// The words that C and C++ reserve. Kernels are compiled as both.
#ifndef KPL_JIT_FRONT_KEYWORDS_H
#define KPL_JIT_FRONT_KEYWORDS_H

#include <stdbool.h>

// Whether `name` is one of the `words`, which have a space between them.
bool is_among(const char *words, const char *name);
// The names of number types are not among these.
bool is_c_keyword(const char *name);
// A word that can start a declaration.
bool is_specifier_keyword(const char *name);
// A word that C++ reserves and C does not, such as `new`.
bool is_cxx_keyword(const char *name);

#endif
