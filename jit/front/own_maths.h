// kpl's own maths functions, such as exp, as the front end knows them.
#ifndef KPL_JIT_FRONT_OWN_MATHS_H
#define KPL_JIT_FRONT_OWN_MATHS_H

#include <stdbool.h>

// The name that jit/kernels/maths provides for any spelling of a function: kpl_own_exp for exp, expf or __builtin_exp.
// NULL for any other word.
const char *own_maths_for(const char *word);
// Works out a call as a kernel would. False if that is no function of ours, with so many arguments.
bool work_out_own_maths(const char *word, bool is_float, int count, const double x[2], double *result);

#endif
