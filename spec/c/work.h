// Small programs over kpl.h. Each stops at the first failure and returns it, checks its own answer otherwise, and
// leaves what it made for kpl_engine_destroy.
#ifndef KPL_SPEC_WORK_H
#define KPL_SPEC_WORK_H

#include "kpl.h"

typedef kpl_status work(kpl_engine *engine);

// Such as "teams"; or NULL.
work *work_named(const char *name);

// Adds `step` to each of `count` zeros, as a compile-time constant, and sums them.
kpl_status add_and_sum(kpl_engine *engine, int64_t count, double step, kpl_math math);

#endif
