// Takes any text through the front end, the passes and the generator, for a CPU and for a GPU. No compiler runs.
//
// An input is a character that chooses the kind of launch, and then a body. After a form feed comes a library, and
// after another the join of a reducer.
#include "jit/explain.h"
#include "jit/generate.h"
#include "jit/passes/bounds.h"
#include "jit/passes/warnings.h"
#include "spec/fuzz/fuzz.h"
#include "src/launch/arguments.h"
#include "src/launch/schedule.h"

#include <stdlib.h>

// ---- Signatures ----

static const c_type real = {.kind = C_FLOATING, .name = "double", .c_name = "double", .definition = "", .size = 8};
static const c_type whole = {.kind = C_SIGNED, .name = "int32", .c_name = "int32_t", .definition = "", .size = 4};
static const c_type bins = {
    .kind = C_ARRAY, .name = "bins", .c_name = "bins", .definition = "", .size = 16, .count = 4, .element = &whole};
static const c_type cell = {.kind = C_STRUCT,
                            .name = "cell",
                            .c_name = "cell",
                            .definition = "",
                            .size = 24,
                            .count = 2,
                            .fields = (const c_field[]){{"top", &real}, {"bins", &bins}}};

typedef struct launch_kind {
  kernel_traits traits;
  const c_type *accumulator;
  const char *operation; // NULL for a reducer of the user's
} launch_kind;

static const launch_kind launch_kinds[] = {
    {.traits = {.pattern = PATTERN_FOR, .rank = 1}},
    {.traits = {.pattern = PATTERN_FOR, .rank = 1, .math = MATH_FAST}},
    {.traits = {.pattern = PATTERN_FOR, .rank = 2}},
    {.traits = {.pattern = PATTERN_FOR, .rank = 1, .checked = CHECK_BOUNDS | WATCHING_CHECKS}},
    {.traits = {.pattern = PATTERN_FOR, .rank = 2, .team_size = 4, .vector_length = 2}},
    {{.pattern = PATTERN_REDUCE, .rank = 1}, &whole, "sum"},
    {{.pattern = PATTERN_REDUCE, .rank = 1}, &cell, "max"},
    {{.pattern = PATTERN_SCAN, .rank = 1}, &whole, "sum"},
    {{.pattern = PATTERN_REDUCE, .rank = 1}, &real, NULL},
};

enum { BODY, LIBRARY, JOIN, PIECES };

static void add_parameters(signature *made, arena *arena) {
  static const int32_t four = 4;
  const argument_traits line = {.rank = 1, .exclusive = true}, plane = {.rank = 2, .unit = 1, .exclusive = true};
  const parameter parameters[] = {
      {&scalar_kind.in_kernel, .name = "a", .type = &real},
      {&constant_kind.in_kernel, .name = "c", .type = &whole, .constant = &four},
      {&view_list_kind.in_kernel, .name = "f", .traits = line, .type = &real},
      {&scalar_kind.in_kernel, .name = "gas.gamma", .type = &real},
      {&view_kind.in_kernel, .name = "gas.rho", .traits = line, .type = &real},
      {&view_kind.in_kernel, .name = "m", .traits = plane, .type = &real},
      {&scalar_kind.in_kernel, .name = "n", .type = &whole},
      {&view_kind.in_kernel, .name = "new", .traits = {.unit = -1}, .type = &whole},
      {&view_kind.in_kernel, .name = "p", .traits = line, .type = &cell},
      {&pool_kind.in_kernel, .name = "rng"},
      {&numbers_kind.in_kernel, .name = "w", .traits = {.length = 3}, .type = &real},
      {&view_kind.in_kernel, .name = "x", .traits = line, .type = &whole},
      {&view_kind.in_kernel, .name = "y", .traits = line, .type = &real},
      {&scratch_kind.in_kernel, .name = "z", .traits = {.rank = 1}, .type = &real}, // last, since only teams have it
  };
  for (int n = 0; n < COUNT_OF(parameters) - !made->traits.team_size; n++) {
    parameter numbered = parameters[n];
    numbered.number = n;
    PUSH(arena, &made->parameters, numbered);
  }
  PUSH(arena, &made->structs, &cell);
  PUSH(arena, &made->refs, (ref_type){"kpl_span_double", 1, &real});
}

static void add_reducer(signature *made, const launch_kind *kind, const snippet *join, arena *arena) {
  made->accumulator = kind->accumulator;
  made->joins_exactly = kind->accumulator == &whole;
  if (kind->accumulator == &cell) {
    PUSH(arena, &made->leaves, (reducer_leaf){.path = ".top", .count = 1, .operation = kind->operation, .type = &real});
    PUSH(arena, &made->leaves,
         (reducer_leaf){.path = ".bins[kpl_n / 1 % 4]", .count = 4, .operation = "sum", .type = &whole});
    return;
  }
  reducer_leaf leaf = {.path = "", .count = 1, .operation = kind->operation, .type = kind->accumulator};
  if (!kind->operation) leaf.init = leaf.join = join;
  PUSH(arena, &made->leaves, leaf);
}

// Without its arguments, as a launch first reads it.
static signature sketch(const launch_kind *kind, const snippet pieces[PIECES], arena *arena) {
  signature made = {.traits = kind->traits, .indices = {"i", "j"}, .body = &pieces[BODY], .lacks_arguments = true};
  PUSH(arena, &made.libraries, &pieces[LIBRARY]);
  for (int n = 0; n < PIECES; n++) PUSH(arena, &made.pieces, &pieces[n]);
  if (kind->accumulator) add_reducer(&made, kind, &pieces[JOIN], arena);
  return made;
}

// ---- What must hold ----

// Edits go by token, so a node's children must lie within it.
static void check_tree(const syntax *syntax, const node *root) {
  WALK (at, root) {
    CHECK(at->type && at->first >= 0 && at->first <= at->last + 1 && at->last < syntax->tokens.count);
    EACH_CHILD (child, at) {
      const bool is_empty = child->first > child->last;
      CHECK(child->parent == at && (is_empty || (child->first >= at->first && child->last <= at->last)));
    }
  }
}

// What parses has balanced brackets, and no edit may upset them.
static void check_brackets(const char *source, bool is_gpu) {
  static const char brackets[] = "()[]{}";
  int open[3] = {0, 0, is_gpu}; // a GPU's namespace is open already
  for (const char *at = strstr(source, "// entry: kpl_main"); *at; at = token_end(at)) {
    const char *found = strchr(brackets, *at);
    if (found) open[(found - brackets) / 2] += (found - brackets) % 2 ? -1 : 1;
  }
  CHECK(!open[0] && !open[1] && !open[2]);
}

// ---- The chain ----

// Returns whether the text was understood.
static bool generate_for(const signature *signature, const compiler *compiler, arena *arena) {
  const effects *effects = effects_of(signature, compiler->is_gpu, arena);
  CHECK(!arena->failed);
  if (effects->is_refused) return false;
  const kernel_traits *traits = &signature->traits;
  const bool may_stream = !compiler->is_gpu && !traits->team_size && traits->pattern != PATTERN_REDUCE;
  const traversal traversal = {.loop_order = traits->rank - 1, .is_large = may_stream && !traits->checked};
  const schedule schedule = choose_schedule(signature, effects, traversal, compiler->is_gpu, 0, arena);
  if (is_understood(effects))
    find_bounds(signature, effects, arena);
  else
    CHECK(!schedule.restricts && !schedule.streaming && !schedule.staging && !schedule.exact && schedule.batch == 1);

  text source = {0}, words = {0};
  const provenance provenance = {signature->pieces.items, signature->pieces.count, .launch = &(place){"script", 1}};
  generate_source(signature, effects, &schedule, compiler, &source);
  explain_kernel(signature, effects, &schedule, &provenance, &words);
  FOR_EACH (mistake, effects->mistakes) explain_remark(&provenance, mistake, &words);
  CHECK(!arena->failed && !source.failed && !words.failed && strlen(source.data) == source.length);
  if (effects->syntax) {
    const remark_list warnings = find_warnings(signature, effects, compiler->is_gpu, false, arena);
    FOR_EACH (warning, warnings) explain_remark(&provenance, warning, &words);
    FOR_EACH (function, effects->syntax->functions) check_tree(effects->syntax, *function);
    FOR_EACH (declaration, effects->syntax->declarations) check_tree(effects->syntax, *declaration);
    check_brackets(source.data, compiler->is_gpu);
  }
  text_free(&source);
  text_free(&words);
  return is_understood(effects);
}

bool run_front(kpl_engine *engine, const char *input, size_t length) {
  (void)engine, (void)length;
  if (!*input) return false;
  char *copy = strdup(input + 1);
  CHECK(copy);
  keep_includes_in_folder(copy);
  snippet pieces[PIECES];
  const char *at = copy;
  for (int n = 0; n < PIECES; n++) {
    const size_t bytes = strcspn(at, "\f");
    CHECK(snippet_make(at, bytes, &(place){0}, &pieces[n], &(error){""}) == OK);
    at += bytes + (at[bytes] != '\0');
  }

  arena arena = {0};
  signature signature = sketch(&launch_kinds[(uint8_t)(*input - '0') % COUNT_OF(launch_kinds)], pieces, &arena);
  effects_of(&signature, false, &arena);
  signature.lacks_arguments = false;
  add_parameters(&signature, &arena);
  const bool on_host = generate_for(&signature, serial_backend.compiler, &arena);
  const bool on_gpu = generate_for(&signature, cuda_backend.compiler, &arena);

  arena_free(&arena);
  for (int n = 0; n < PIECES; n++) snippet_free(&pieces[n]);
  free(copy);
  return on_host && on_gpu;
}

// ---- Where to start ----

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long seeds go on over lines
const char *const front_seeds[] = {
    "0 const int k = i + 1 ; y ( i ) = a * x ( k ) + gas . rho ( 2 * i - c ) / gas . gamma ; new ( ) = 'a' ;",
    "0 double s = 0 ; for ( int j = 0 ; j < kpl_size ( x ) ; j ++ ) { if ( j == i ) continue ; "
    "s += x ( j + 1 ) * p ( j ) . top ; for ( int d = 0 ; d <= 2 ; d += 1 ) s -= m ( j , d ) ; } y ( i ) = s ;",
    "1 long j ; KPL_UNROLL for ( j = 0 ; n != j ; j = j + 1 ) y ( i ) += gas . rho ( j ) ;",
    "1 for ( size_t j = 1 , e = n ; j < e ; ++ j ) y ( i ) += f [ 1 ] ( j ) ; while ( a < 0 ) break ; do ; while ( 0 ) "
    ";",
    "2 m ( i , j ) = i > 0 && j ? sqrt ( w [ 2 ] ) : - 0x1p-3f ; if ( sizeof ( long ) == 8 ) return ; else goto l ; l "
    ": ;",
    "3 for ( int k = 0 ; k < kpl_len ( w ) ; k ++ ) f [ k ] ( i ) = w [ k ] * kpl_extent ( f [ 0 ] , 0 ) ; "
    "kpl_assert ( n ) ; printf ( \"%d\\n\" \"\" , n ) ;",
    "4 KPL_TEAM_FOR ( k , 0 , n ) { KPL_VECTOR_FOR ( l , 0 , 4 ) z ( k ) = l ; } kpl_team_barrier ( ) ; "
    "KPL_SINGLE { kpl_atomic_add ( & y ( 0 ) , kpl_rand_double ( rng ) ) ; }",
    "5 acc += x ( i ) ; acc = acc + 1 - n ; acc ++ ; switch ( i % 3 ) { case 1 << 0 : acc -= 2u ; break ; default : ; "
    "}",
    "6 if ( y ( i ) > acc . top ) acc . top = y ( i ) ; acc . top = fmax ( acc . top , 1 ) ; acc . bins [ i & 3 ] ++ ; "
    "acc . top = acc . top < a ? a : acc . top ;",
    "7 auto item = x ( i ) < 3 ; if ( final ) y ( i ) = acc ; acc += item ;",
    "8 acc = larger ( acc , T [ i ] ) ; \f static const double T [ ] = { 1. , [ 1 ] = 2e3 } ; "
    "static inline double larger ( double u , double v ) { return u > v ? u : v ; } \f acc = larger ( acc , 1 ) ;",
    "0\n#define CAT( u , v ) u ## v\n#define ALL( ... ) # __VA_ARGS__\n#if defined ( ONE ) && 3 / ONE > 1 % 2\n"
    "CAT ( y , ) ( i ) = AT ( x ) ;\n#elif KPL_ON_GPU\n#undef ONE\n#else\n#endif\n(void) ALL ( 1 , \"2\" ) ;\n"
    "#pragma unroll 2\nfor ( ; ; ) break ; \f#define ONE 1\n#ifndef AT\n#define AT( v ) v ( i + ONE ) \\\n + "
    "__LINE__\n#endif",
    "0 enum e { A , B = A + 2 } v = B ; struct s { int u : 3 , * q ; union { float r [ 2 ] ; } ; } t = { . u = 1 } ; "
    "typedef unsigned char ( * g ) ( int , ... ) ; static const int k [ 2 ] = { floor ( 4.5 ) } ; "
    "__typeof__ ( v ) * o = & v ; * o = _Generic ( v , int : 1 , default : ( cell ) { 0 } . top ) ; "
    "_Static_assert ( c , \"c\" ) ;",
    "0 y ( i ) = total ( kpl_slice ( m , i , KPL_ALL ) ) + kpl_count_if ( kpl_ref ( x ) , e , e > 0 ) + "
    "apply ( exp ) ; \f typedef struct pair { double u ; struct pair * next ; } pair ; extern int unused ; "
    "double apply ( double ( * g ) ( double ) ) ; __attribute__ ( ( noinline ) ) double total ( kpl_span_double s ) "
    "{ pair t = { 0 } , * q = & t ; return q -> u + kpl_at ( s , kpl_len ( s ) - 1 ) ; } // end",
    NULL,
};

const char *const front_words[] = {
    // clang-format off
    " ( ", " ) ", " [ ", " ] ", " { ", " } ", " ; ", " , ", " . ", " -> ", " ? ", " : ", " = ", " += ", " ++ ", " - ",
    " * ", " / ", " % ", " & ", " && ", " || ", " ! ", " ~ ", " < ", " != ", " << ", " >> ", " ... ", " # ", " ## ", "\n",
    "\\\n", "\f", "\"", "'", "/*", "*/", "//", "<%", "\xc3\xa9",
    " 0 ", " -1 ", " 64 ", " 1073741824 ", " 2147483647 ", " 9223372036854775807 ", " ( -9223372036854775807 - 1 ) ",
    " 18446744073709551615u ", " 1e4999L ", " 0.5 ", " '\\xff' ", " L'a' ", " \"s\" ", " true ", " NAN ", " INT_MIN ",
    " i ", " j ", " n ", " c ", " x ", " f ", " w ", " m ", " gas ", " acc ", " final ", " other ", " class ", " cell ",
    " x ( j ) ", " y ( i ) ", " m ( ) ", " f [ 0 ] ", " p ( i ) . bins ", " * 1073741824 ", " + j ", " ( int ) ", " ( ) ",
    " int ", " unsigned ", " long ", " double ", " bool ", " void ", " auto ", " const ", " static ", " extern ",
    " typedef ", " struct ", " union ", " enum ", " enum { E } ", " sizeof ", " __typeof__ ", " _Alignas ( 8 ) ",
    " _Generic ", " __attribute__ ", " if ( n ) ", " else ", " while ( 1 ) ", " do ", " switch ( n ) ", " case 0 : ",
    " default : ", " l : ", " goto l ; ", " break ; ", " continue ; ", " return ; ", " int j = j ; ",
    " for ( int j = 0 ; j < n ; j ++ ) ", " for ( int d = -1073741824 ; d < 1073741824 ; d ++ ) ",
    " kpl_size ", " kpl_extent ", " kpl_typeof ", " kpl_min ", " kpl_at ", " kpl_sort ", " kpl_transform ",
    " kpl_team_sum ", " kpl_atomic_add ", " KPL_SINGLE ", " KPL_UNROLL ", " KPL_TEAM_FOR ", " pow ", " abs ", " min ",
    " floor ", " ldexp ", " memcpy ", "\n#define ", "\n#define M( u , ... ) ", " M ( ", " __VA_ARGS__ ", "\n#undef ",
    "\n#if ", "\n#ifdef ", "\n#elif ", "\n#else\n", "\n#endif\n", "\n#line 9 \"h\"\n", "\n#pragma ", "\n#error ",
    "\n#include <string.h>\n", " defined ", " _Pragma ( \"unroll\" ) ", " __FILE__ ", " KPL_MIN_BLOCKS ",
    // clang-format on
    NULL,
};
// NOLINTEND(bugprone-suspicious-missing-comma)
