// From a signature, its effects and a schedule to the source of a kernel.
#ifndef KPL_JIT_GENERATE_H
#define KPL_JIT_GENERATE_H

#include "jit/front/effects.h"
#include "jit/schedule.h"

// The entry points are kpl_main and, if the schedule concludes, kpl_finish. A lack of memory sets `source->failed`.
void generate_source(const signature *signature, const effects *effects, const schedule *schedule,
                     const compiler *compiler, text *source);
// The same kernel with a batch of 1 and nothing unrolled, which compiles sooner.
void generate_quick_source(const signature *signature, const effects *effects, const schedule *schedule,
                           const compiler *compiler, text *source);

#endif
