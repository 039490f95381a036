// Turns the body's additions to exact sums into the macros of skeletons/exact_sums.h.
#ifndef KPL_JIT_PASSES_EXACT_SUMS_H
#define KPL_JIT_PASSES_EXACT_SUMS_H

#include "jit/writer.h"

// The statements whose terms an item could hold, if its skeleton can.
int count_held_terms(const effects *effects);
// Defines KPL_ROWS_OF_TERMS(X), as X(row, sum) for each of those.
void declare_held_terms(writer *writer);
void edit_exact_sums(writer *writer);
// Writes kpl_store_sum.
void write_sum_stores(writer *writer);

#endif
