// Pastes C that the front end could not parse, as plain text.
#ifndef KPL_JIT_PLAIN_CODE_H
#define KPL_JIT_PLAIN_CODE_H

#include "jit/writer.h"

// Whether the name follows a . or a -> anywhere.
bool names_member(const signature *signature, const char *name);
bool library_mentions(const signature *signature, const char *name);
void paste_plain_libraries(writer *writer);
// Those of the function that is being written.
void paste_plain_statements(writer *writer);

#endif
