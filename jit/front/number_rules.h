// The rules for kpl's own number types: complex numbers, and half.
#ifndef KPL_JIT_FRONT_NUMBER_RULES_H
#define KPL_JIT_FRONT_NUMBER_RULES_H

#include "jit/front/reader.h"

// Notes in the effects which of them the kernel has, and refuses it if it breaks a rule. Call it once the rest of the
// effects are known.
void apply_number_rules(reader *reader);

#endif
