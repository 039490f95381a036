// A loop is short if its counter moves by a constant between bounds that are constants, or that follow from the
// counters of short loops around it, as in a triangle. This only guides the compiler, so a wrong guess costs no more
// than time.
#include "jit/front/short_loops.h"
#include "base/tunables.h"
#include "jit/front/affine.h"
#include "jit/front/built_ins.h"
#include "jit/front/effects.h"
#include "jit/front/keywords.h"
#include "jit/front/types.h"

enum { FURTHEST = 1 << 20, MAX_STEPS = 64, MAX_DEPTH = 6, MAX_CALL_DEPTH = 3 };

typedef struct interval {
  bool is_known;
  int64_t least, most;
} interval;

// The counters of the loops around the one that is being measured.
typedef struct nest {
  const syntax *syntax;
  int depth;
  struct {
    const symbol *counter;
    interval values;
  } loops[MAX_DEPTH];
} nest;

static interval between(int64_t a, int64_t b) {
  return (interval){max64(abs64(a), abs64(b)) <= FURTHEST, min64(a, b), max64(a, b)};
}

static interval values_of(const nest *nest, const node *node, int *steps) {
  if (++*steps > MAX_STEPS) return (interval){false};
  if (node->value.is_known && is_c_number(node->type)) {
    const constant value = convert(node->value, node->type, C_INT64);
    return value.is_known && value.integer > INT64_MIN ? between(value.integer, value.integer) : (interval){false};
  }
  if (node->kind == NODE_NAME) {
    for (int n = 0; n < nest->depth; n++)
      if (nest->loops[n].counter == node->symbol) return nest->loops[n].values;
    return only_value(node->symbol) ? values_of(nest, only_value(node->symbol), steps) : (interval){false};
  }
  if (node->kind != NODE_BINARY || !strchr("+-*", *node->op)) return (interval){false};
  const interval a = values_of(nest, node->child, steps), b = values_of(nest, node->last_child, steps);
  if (!a.is_known || !b.is_known) return (interval){false};
  if (*node->op == '*') return between(a.least * b.least, a.most * b.most);
  return *node->op == '+' ? between(a.least + b.least, a.most + b.most) : between(a.least - b.most, a.most - b.least);
}

static interval values_in(const nest *nest, const node *node) {
  int steps = 0;
  return node ? values_of(nest, node, &steps) : (interval){false};
}

// What `step` adds to the counter, or 0.
static int64_t stride_of(const nest *nest, const node *step, const symbol *counter) {
  if ((step->kind != NODE_STEP && step->kind != NODE_ASSIGN) || step->child->symbol != counter) return 0;
  const interval size = step->kind == NODE_STEP ? between(1, 1) : values_in(nest, step->last_child);
  if (!size.is_known || size.least != size.most || !strchr("+-", *step->op)) return 0;
  return *step->op == '+' ? size.least : -size.least;
}

// The most turns that a `for` takes, or 0 if that is not known.
static int64_t count_turns(const nest *nest, const loop *loop, const symbol **counter, interval *values) {
  const node *start = NULL, *test = nth_child(loop->node, 1);
  *counter = is_op(loop->node, NODE_FOR, "for") ? counter_set_by(loop->node->child, &start) : NULL;
  if (!*counter || loop->is_spoilt || loop->node->parent->kind == NODE_HINT || !is_comparison(test)) return 0;
  const bool is_mirrored = test->child->symbol != *counter;
  const interval first = values_in(nest, start), bound = values_in(nest, is_mirrored ? test->child : test->last_child);
  const int64_t stride = stride_of(nest, test->next, *counter), stops_short = test->op[1] != '=' || *test->op == '!';
  if (!first.is_known || !bound.is_known || !stride || (is_mirrored && test->last_child->symbol != *counter)) return 0;
  *values = stride > 0 ? (interval){true, first.least, bound.most - stops_short}
                       : (interval){true, bound.least + stops_short, first.most};
  return values->most < values->least ? 0 : (values->most - values->least) / abs64(stride) + 1;
}

// The words that a call brings if it is inlined; or more than any loop may have, if it is not a light one.
static int64_t words_of_call(const syntax *syntax, const node *call, int depth) {
  static const char light[] =
      "kpl_min kpl_max kpl_abs min max abs fabs fabsf fmin fminf fmax fmaxf sqrt sqrtf fma fmaf floor "
      "floorf copysign kpl_at kpl_complex creal cimag conj";
  const node *callee = call->child;
  if (asks_shape(call) || is_among(light, built_in_called(call)) || callee->kind == NODE_LISTED) return 0;
  if (!is_named(callee, SYMBOL_FUNCTION) || depth == MAX_CALL_DEPTH) return SHORT_NEST_WORDS;
  int64_t words = 0;
  FOR_EACH (declaration, callee->symbol->declarations) {
    words += count_words(syntax, *declaration);
    WALK (at, *declaration) {
      if (words >= SHORT_NEST_WORDS || at->kind == NODE_FOR) return SHORT_NEST_WORDS;
      if (at->kind == NODE_CALL) words += words_of_call(syntax, at, depth + 1);
    }
  }
  return words;
}

// The words of a loop once it and those inside it are unrolled; or 0 if any of them is not short.
static int64_t measure(nest *nest, loop *loop, bool marks) {
  const symbol *counter;
  interval values;
  const int64_t turns = nest->depth < MAX_DEPTH ? count_turns(nest, loop, &counter, &values) : 0;
  if (!turns || turns > SHORT_LOOP_TURNS) return 0;
  int64_t words = count_words(nest->syntax, loop->node->last_child) + 1;
  nest->loops[nest->depth].counter = counter;
  nest->loops[nest->depth++].values = values;
  for (const node *at = loop->node->last_child; at && words; at = next_in_walk(loop->node->last_child, at)) {
    if (at->kind == NODE_CALL && !at->is_dead && loop_around(at) == loop) words += words_of_call(nest->syntax, at, 0);
    if (words > SHORT_NEST_WORDS) words = 0;
    if (!words || !at->loop || at->loop->outer != loop || at->is_dead) continue;
    const int64_t inner = measure(nest, at->loop, marks);
    words = inner ? max64(words + inner - count_words(nest->syntax, at), 1) : 0;
  }
  nest->depth--;
  if (marks) loop->turns = (int)turns;
  return words * turns;
}

void find_short_loops(const syntax *syntax, const node *root, int64_t *extra_words) {
  nest nest = {.syntax = syntax};
  WALK (at, root) {
    if (!at->loop || at->loop->turns || at->is_dead || at->last - at->first > 4 * SHORT_NEST_WORDS) continue;
    const int64_t words = measure(&nest, at->loop, false);
    if (!words || words > SHORT_NEST_WORDS || *extra_words + words > ALL_SHORT_LOOPS_WORDS) continue;
    measure(&nest, at->loop, true);
    *extra_words += max64(words - count_words(syntax, at), 0);
  }
}
