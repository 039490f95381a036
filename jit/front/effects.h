// The effects of a kernel: the summary of what its C does, on which every optimisation and check rests.
#ifndef KPL_JIT_FRONT_EFFECTS_H
#define KPL_JIT_FRONT_EFFECTS_H

#include "jit/front/affine.h"
#include "jit/front/folds.h"

// One place where the body names an element of a view or of scratch.
typedef struct element_access {
  const node *node; // its `usage` says whether it reads or writes
  const parameter *view;
  bool is_certain;       // every item makes it, at every count of the loops around it
  const affine *indices; // one for each dimension
} element_access;

// A use of a list that every item makes: w[k], f[k] or f[k](i).
typedef struct list_access {
  affine entry;
  element_access element; // its `indices` are NULL unless it names an element of a view
} list_access;

// What the body does with one argument.
typedef struct argument_effect {
  bool is_read, is_written; // perhaps
  bool is_assigned;         // in so many words
  bool escapes;             // its elements may be reached in ways that are not among the accesses
} argument_effect;

// A name that the arguments may bear on. reader.h has the flags.
typedef struct free_name {
  const char *path;
  int flags;
} free_name;

typedef struct effects {
  // Why it is not understood, if `words` is set. Then nothing may be optimised.
  remark doubt;
  bool is_refused;      // for the reason in `doubt`
  remark_list mistakes; // to show if the compiler refuses it
  bool depends_on_target;

  // These hold however little was understood, since in doubt they cover every word of the text.
  ARRAY(free_name) names;
  ARRAY(const char *) built_ins; // those that are reached, by the names that kernel files provide
  bool prints;
  bool checks_terms; // it is given a scatter with `max`
  // exp and its kin must be the compiler's, and not ours: the text may hide a call, or need one worked out early.
  bool needs_library_maths;
  bool has_complex, has_half; // values of kpl's own such types
  ARRAY(const char *)
  unparsed_pointers; // the maths functions that may be used as pointers, if the text could not be parsed
  ARRAY(const char *) unparsed_standard_names; // those that have an alias, if the text could not be parsed

  const syntax *syntax; // NULL if the text could not be parsed; and then so is all that follows
  ARRAY(element_access) accesses;
  ARRAY(list_access) list_accesses;
  argument_effect *arguments; // by parameter
  ARRAY(const loop *) loops;  // of the body
  int first_exit;             // the token at which an item may first end; or the body's start, if it has a `goto`
  ARRAY(fold) folds;
  int accumulator_mentions; // in the body
  bool accumulator_escapes;

  // Of the body and all that it reaches.
  ARRAY(const node *) aborts; // the calls of kpl_abort
  int64_t words;
  int64_t unrolled_words;       // that unrolling its short loops adds
  bool has_loop, body_has_loop; // one that is short, or is marked for unrolling, does not count
  bool has_unroll_hint;
  bool names_non_finite; // an infinity or a NaN, or a function that tests for one
} effects;

// The result lives in `arena`, whose `failed` says if memory ran out.
const effects *effects_of(const signature *signature, bool is_gpu, arena *arena);

// Notes that the code reaches a word.
void note_word(reader *reader, word *word);

static inline bool is_understood(const effects *effects) { return !effects->doubt.words; }
// `name` may end with * to match a prefix.
bool reaches_word(const effects *effects, const char *name, size_t length);
static inline bool reaches(const effects *effects, const char *name) {
  return reaches_word(effects, name, strlen(name));
}
// Whether the code can fail its launch, checked or not.
static inline bool may_fail(const effects *effects) {
  return reaches(effects, "kpl_abort") || reaches(effects, "kpl_push") || reaches(effects, "kpl_map_insert") ||
         effects->checks_terms;
}
// Whether every item runs a node of the body, at every count of the loops around it.
bool is_certain(const effects *effects, const node *node);
// Whether any order of items and joins leaves the same bits in the accumulator.
bool folds_exactly(const signature *signature, const effects *effects);
// The same, for a reduction that only finds floating-point extremes.
bool finds_extremes(const effects *effects);
// The words that a node spans.
int count_words(const syntax *syntax, const node *node);

#endif
