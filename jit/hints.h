// What to write instead, for mistakes that a compiler can describe only by way of our macros.
#ifndef KPL_JIT_HINTS_H
#define KPL_JIT_HINTS_H

#include "jit/diagnose.h"

// A hinter, whose data is the kernel's signature.
bool find_hint(const void *signature, const mention *mention, const char *words, text *hint);

#endif
