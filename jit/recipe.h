// The description of a kernel, from which the generator writes its source for any target.
#ifndef KPL_JIT_RECIPE_H
#define KPL_JIT_RECIPE_H

#include "backends/backend.h"
#include "base/util.h"
#include "jit/front/snippet.h"

typedef enum pattern { PATTERN_FOR, PATTERN_REDUCE, PATTERN_SCAN } pattern;
// These numbers are also the public kpl_arg_kind.
typedef enum binding_kind { BIND_VIEW, BIND_SCALAR, BIND_CONSTANT, BIND_POOL, BIND_SCRATCH } binding_kind;

// `form` and `traits` have no padding, since launches hash them.
typedef struct form {
  uint8_t pattern, math, checked;
  uint8_t rank;   // of the policy; 2 for teams
  uint8_t narrow; // its indices and positions fit 32 bits
  uint8_t vector_length;
  int16_t team_size; // 0 if there are no teams, and -1 for automatic
  uint32_t large;    // a CPU runs through more memory than its caches hold, in long rows
  uint32_t order;    // the dimensions, four bits each, with the fastest in the lowest
} form;

typedef struct traits {
  uint8_t kind, rank;
  int8_t unit;       // the dimension whose stride is 1, or -1
  uint8_t narrow;    // offsets fit 32 bits
  uint8_t exclusive; // no other bound view overlaps it
  union {
    uint8_t level;   // of scratch
    uint8_t aligned; // a view starts on 16 bytes
  };
  uint8_t generator; // of a pool
  uint8_t replayed;  // the pool's key is in memory
} traits;

typedef struct c_type {
  const char *name;       // as in kpl_span_NAME
  const char *c_name;     // one identifier
  const char *definition; // guarded, so that it may be repeated
  size_t size;
  bool is_integer, is_signed;
} c_type;

typedef struct c_name {
  const char *text;
  bool reserved; // by C++
} c_name;

typedef struct binding {
  c_name name;
  traits traits;
  c_type type;
  const void *constant;
} binding;

// One leaf of a reducer, which stands `count` times in the accumulator.
typedef struct fold {
  text path; // from the accumulator to leaf number kpl_n
  int64_t count;
  const char *operation; // of a built-in leaf
  c_type type;           // the operation's numbers, or a custom leaf's type
  const snippet *init, *join;
} fold;

// A span or ref type that the user's C names.
typedef struct ref_name {
  char word[96];
  int rank;
  c_type element;
} ref_name;

// What the user's C holds, as far as its words show.
typedef struct survey {
  text ours;    // each word that starts with kpl_ or KPL_, once, between blanks
  text members; // likewise the words that follow . or ->
  int64_t words;
  bool loops, sweeps, unrolls, prints, failed;
  bool non_finite; // it names an infinity or a NaN, or a function that tests for one
} survey;

void survey_add(survey *survey, const char *code);
// `word` may end with * to match a prefix.
bool has_word(const text *list, const char *word, size_t length);
void survey_free(survey *survey);
bool is_word(const char *at, const char *end, const char *word);
// Comments count as blanks.
const char *skip_blanks(const char *at);
// Moves past the next token, if it is `word`.
bool take(const char **at, const char *word);
// Moves past "kpl_extent(name" or one of its kin, which touch no element.
bool take_fact(const char **at, const char *name);
bool has_loop(const char *code);
// Whether the token at `at` starts a short, innermost `for` that runs to the end of a view.
bool starts_sweep(const char *at);

typedef struct recipe {
  form form;
  c_name indices[MAX_RANK];
  const binding *bindings;
  int binding_count;
  const snippet *body, *const *libraries;
  int library_count;
  const ref_name *refs;
  int ref_count;
  survey survey;

  c_type acc;
  const fold *folds; // none if nothing is reduced
  int fold_count;
  const char *fields; // X(name, path) for each number in a small accumulator; or NULL
  bool exact, wide;
  int scan_items; // in each lane of a tile
} recipe;

// How the body of a large launch uses a view whose elements lie along its rows.
typedef struct usage {
  bool is_near;     // at the item's own index, or a fixed way from it
  bool is_streamed; // it only assigns there, and nothing else in the launch can see the element
  int dimension;    // the slowest of a tile
  int64_t lead;     // the furthest that it reaches ahead in that dimension
} usage;

usage usage_of(const recipe *recipe, const binding *binding);

// A loop of the body whose elements a GPU's block loads together. The pointers are into the body's code.
typedef struct sweep {
  const char *start, *step, *end; // of its header, of the statement that it repeats, and past that; NULL if none
  const char *type;               // of the counter
  phrase counter;
  int bound; // the binding whose first extent, or value, ends it
  bool is_staged[MAX_POINTERS];
} sweep;

sweep sweep_of(const recipe *recipe, bool is_gpu);
// Moves past "view(counter)", if that starts at `*at` and is in the loop.
bool take_swept(const sweep *sweep, const binding *view, const char **at);

// What a recipe comes to on one kind of target.
typedef struct layout {
  int team_size, vector_lanes;
  int threads; // of a GPU's block
  int batch;   // the items that a GPU's thread runs together
  bool fibres, concludes;
  bool stages_sweep;   // through shared memory
  bool unrolls_sweeps; // so that a GPU has many loads to schedule, and the registers for them
} layout;

math_mode math_of(const recipe *recipe, bool is_gpu);
layout layout_of(const recipe *recipe, bool is_gpu);
// The entry points are kpl_main and, if the layout concludes, kpl_finish.
void generate_source(const recipe *recipe, const compiler *compiler, text *source);
// The text of a file in jit/kernels.
const char *kernel_file(const char *name);

// The generator's own parts: what comes before the skeleton, and the functions that hold the user's C.
void write_types(const recipe *recipe, bool may_restrict, text *out);
void write_sweep(const recipe *recipe, text *out);
void write_reducer(const recipe *recipe, bool is_gpu, text *out);
void write_body(const recipe *recipe, bool is_gpu, text *out);

#define GENERATED_LINE "#line 1 \"" GENERATED_FILE "\"\n"

#endif
