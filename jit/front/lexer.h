// From text to tokens.
#ifndef KPL_JIT_FRONT_LEXER_H
#define KPL_JIT_FRONT_LEXER_H

#include "jit/front/reader.h"

// The list ends with a TOKEN_END. Lines count from the start of `text`, and tokens have no file yet.
token_list lex(reader *reader, const char *text);

#endif
