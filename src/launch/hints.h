// What to write instead, for mistakes that a compiler can describe only by way of our macros.
#ifndef KPL_SRC_ADVICE_H
#define KPL_SRC_ADVICE_H

#include "jit/front/snippet.h"

// An adviser, whose data is the kernel's recipe.
bool advise(const void *recipe, const mention *mention, const char *words, text *advice);

#endif
