// What --explain says about a kernel.
#ifndef KPL_JIT_EXPLAIN_H
#define KPL_JIT_EXPLAIN_H

#include "jit/diagnose.h"
#include "jit/front/effects.h"
#include "jit/schedule.h"

// Appends a few indented lines: what it reads and writes, how it runs, what slows it, and what in it is outside the
// promise of the same bits.
void explain_kernel(const signature *signature, const effects *effects, const schedule *schedule,
                    const provenance *provenance, text *out);

#endif
