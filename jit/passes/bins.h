// Lets a GPU's threads share one accumulator of integer sums, such as a histogram.
#ifndef KPL_JIT_PASSES_BINS_H
#define KPL_JIT_PASSES_BINS_H

#include "jit/writer.h"

// The bytes of each of its integers; or 0 if the reduction is not of that kind. Its folds must be exact.
int find_bins(const signature *signature, const effects *effects);
void edit_bins(writer *writer);

#endif
