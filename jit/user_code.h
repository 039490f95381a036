// Sets the user's C into a kernel, and gives it the names that it expects.
#ifndef KPL_JIT_USER_CODE_H
#define KPL_JIT_USER_CODE_H

#include "jit/writer.h"

// The functions must come in the order of the syntax: each custom leaf's init and join, and then the body.
void start_function(writer *writer, const snippet *statements, const char *head);
// Makes room for a name, and returns the spelling to declare it by.
const char *introduce_variable(writer *writer, const char *name);
void introduce_macro(writer *writer, const char *name, const char *meaning);
// False if a macro of this name could not be kept apart from the name's other uses.
bool can_be_macro(const writer *writer, const char *name);
// Pastes the statements, and closes the function.
void finish_function(writer *writer);

// Whether the function that is being written knows this name by its disguise.
bool is_renamed(const writer *writer, const char *name);

void write_libraries(writer *writer);
void write_body(writer *writer);

#endif
