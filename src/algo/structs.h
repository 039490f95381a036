// What algorithms need to know about a kernel's structs: how to compare them, and their copy hooks.
#ifndef KPL_ALGO_STRUCTS_H
#define KPL_ALGO_STRUCTS_H

#include "src/engine.h"

// A library to paste after the types and built-ins, or NULL if no argument is of a struct type. The preprocessor skips
// it in a kernel that uses no algorithm.
status algo_struct_library(kpl_engine *engine, const kpl_arg *args, int count, const kpl_source **library);

#endif
