// What the user's C does, as far as its words show.
#ifndef KPL_JIT_FRONT_EFFECTS_H
#define KPL_JIT_FRONT_EFFECTS_H

#include "jit/signature.h"

typedef struct word {
  const char *start;
  size_t length;
} word;
typedef ARRAY(word) word_list;

typedef struct effects {
  word_list ours;    // each word that starts with kpl_ or KPL_, once
  word_list members; // likewise the words that follow . or ->
  int64_t words;
  bool loops, has_short_loop, unrolls, prints;
  bool non_finite; // it names an infinity or a NaN, or a function that tests for one
} effects;

effects effects_of(const signature *signature, arena *arena);
// `name` may end with * to match a prefix.
bool reaches_word(const effects *effects, const char *name, size_t length);
static inline bool reaches(const effects *effects, const char *name) {
  return reaches_word(effects, name, strlen(name));
}
bool has_member(const effects *effects, const char *name);

bool is_word(const char *at, const char *end, const char *word);
// Comments count as blanks.
const char *skip_blanks(const char *at);
// Moves past the next token, if it is `word`.
bool take(const char **at, const char *word);
// Moves past "kpl_extent(name" or one of its kin, which touch no element.
bool take_fact(const char **at, const char *name);
bool has_loop(const char *code);
// Whether the token at `at` starts a short, innermost `for` that runs to the end of a view.
bool starts_short_loop(const char *at);

#endif
