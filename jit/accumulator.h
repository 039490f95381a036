// Writes a reducer: its type `kpl_acc`, and the functions kpl_start and kpl_join that skeletons call.
#ifndef KPL_JIT_ACCUMULATOR_H
#define KPL_JIT_ACCUMULATOR_H

#include "jit/writer.h"

// The values in an accumulator that can be joined apart from each other.
int64_t count_parts(const signature *signature);
void declare_accumulator(writer *writer);
void write_reducer(writer *writer);

#endif
