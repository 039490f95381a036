// Sets the user's C into a kernel, and gives it the names that it expects.
#ifndef KPL_JIT_USER_CODE_H
#define KPL_JIT_USER_CODE_H

#include "jit/writer.h"

// Each makes room for a name in the function that is being written. The first two return the spelling to declare it by.
const char *introduce_variable(writer *writer, const char *name);
const char *introduce_macro_name(writer *writer, const char *name);
void introduce_macro(writer *writer, const char *name, const char *meaning);
// Pastes the statements, and closes the function.
void finish_function(writer *writer, const snippet *statements);

void write_libraries(writer *writer);
void write_body(writer *writer);

#endif
