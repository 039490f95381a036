// Mistakes that the front end can name better than a compiler does, and in the same words for every compiler.
#ifndef KPL_JIT_FRONT_MISTAKES_H
#define KPL_JIT_FRONT_MISTAKES_H

#include "jit/front/tree.h"

// The parser wanted `expected` at token `at`. This notes a mistake only if it is sure that there is one.
void note_syntax_mistake(reader *reader, const token_list *tokens, int at, const char *expected);
// For each node that is reached.
void note_mistake_in(reader *reader, const syntax *syntax, const node *node);

#endif
