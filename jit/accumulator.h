// Writes a reducer: its type `kpl_acc`, and the functions kpl_start and kpl_join that skeletons call.
#ifndef KPL_JIT_ACCUMULATOR_H
#define KPL_JIT_ACCUMULATOR_H

#include "jit/writer.h"

// The values in an accumulator that can be joined apart from each other.
int64_t count_parts(const signature *signature);
void declare_accumulator(writer *writer);
// Defines `macro`(X) as X(name, path) for each number in the type, so that a CPU can keep an array of lanes for each.
// A type with a long array gets no macro.
void define_fields(writer *writer, const char *macro, const c_type *type);
// The launch's own, and those that are arguments.
void write_reducers(writer *writer);

#endif
