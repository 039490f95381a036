// Defines and expands the user's macros.
#ifndef KPL_JIT_FRONT_MACROS_H
#define KPL_JIT_FRONT_MACROS_H

#include "jit/front/reader.h"

typedef struct macro {
  bool is_function, is_variadic;
  bool is_expanding;
  bool is_bodys_own; // the body defined it, so no argument hides it
  ARRAY(word *) parameters;
  const token *text, *text_end;
} macro;

// Where tokens come from: first those that are pending, and then `more`, if that is set.
typedef struct token_stream {
  reader *reader;
  token_list pending; // the next is last
  token (*more)(void *source);
  void *source;
  int depth; // of macros' arguments around it
} token_stream;

// [name, end) is what follows `#define`.
void define_macro(reader *reader, const token *name, const token *end);
token next_expanded(token_stream *stream);
// With no TOKEN_END.
token_list expand_all(reader *reader, token_list tokens, int depth);

#endif
