// Runs the directives of a piece of the user's C, and expands its macros.
#ifndef KPL_JIT_FRONT_PREPROCESSOR_H
#define KPL_JIT_FRONT_PREPROCESSOR_H

#include "jit/front/reader.h"

// Appends the tokens, and a TOKEN_END. Macros stay defined for the next piece.
void preprocess(reader *reader, const snippet *snippet, token_list *tokens);

#endif
