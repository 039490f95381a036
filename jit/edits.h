// Changes to the user's tokens, and the printing of them. Tokens keep their lines, and their columns where they can, so
// a compiler's errors point at the right place.
#ifndef KPL_JIT_EDITS_H
#define KPL_JIT_EDITS_H

#include "jit/writer.h"

// Tokens go by their numbers in the syntax. Of two insertions at one place, the earlier ends up outside the later.
void insert_before(writer *writer, int token, const char *text);
void insert_after(writer *writer, int token, const char *text);
void replace_tokens(writer *writer, int first, int last, const char *text);
static inline void replace_token(writer *writer, int token, const char *text) {
  replace_tokens(writer, token, token, text);
}
// Moves the list of a NODE_ENUM out, to a statement of its own before the one that it is in.
void hoist_enum(writer *writer, const node *list);

void print_node(writer *writer, const node *node);

// A name that would be a keyword of C++, or that holds dots, as C.
const char *disguise(arena *arena, const char *name);
// Spells each letter beyond ASCII, outside strings and comments, as kpl_uXXXX_. NVRTC takes none.
void disguise_letters(text *source);
// Undoes that, in a compiler's message.
void restore_letters(char *message);

#endif
