// Sums a kernel up. It starts from the body and the reducer, and follows names into the libraries, so what nothing
// reaches has no effect, and is left out of the source. If parsing gives up, all that is left is to list the words.
#include "jit/front/effects.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/front/mistakes.h"
#include "jit/front/misuses.h"
#include "jit/front/number_rules.h"
#include "jit/front/parser.h"
#include "jit/front/short_loops.h"
#include "jit/front/types.h"
#include "jit/front/unparsed.h"

#include <inttypes.h>

// ---- Questions ----

bool reaches_word(const effects *effects, const char *name, size_t length) {
  const bool is_prefix = name[length - 1] == '*';
  length -= is_prefix;
  FOR_EACH (reached, effects->built_ins) {
    if (strncmp(*reached, name, length) == 0 && (is_prefix || !(*reached)[length])) return true;
  }
  return false;
}

bool is_certain(const effects *effects, const node *node) {
  if (node->is_unevaluated || node->is_conditional || node->first >= effects->first_exit) return false;
  for (const loop *loop = loop_around(node); loop; loop = loop->outer) {
    int64_t first, last;
    if (loop->may_leave_early || loop->may_skip || !constant_range(loop, &first, &last)) return false;
  }
  return true;
}

// A scan's body reads `acc` to store it. In a reduction, what it reads depends on the order.
bool folds_exactly(const signature *signature, const effects *effects) {
  if (!signature->joins_exactly || !is_understood(effects)) return false;
  int mentions = 0;
  FOR_EACH (fold, effects->folds) {
    if (!fold->is_exact) return false;
    mentions += fold->mentions;
  }
  const bool may_read = signature->traits.pattern == PATTERN_SCAN;
  return !effects->accumulator_escapes && (may_read || mentions == effects->accumulator_mentions);
}

bool finds_extremes(const effects *effects) {
  int mentions = 0;
  FOR_EACH (fold, effects->folds) {
    if (!fold->is_extreme) return false;
    mentions += fold->mentions;
  }
  return is_understood(effects) && !effects->accumulator_escapes && mentions == effects->accumulator_mentions;
}

int count_words(const syntax *syntax, const node *node) {
  int count = 0;
  for (int n = node->first; n <= node->last; n++) count += syntax->tokens.items[n].kind == TOKEN_WORD;
  return count;
}

// ---- What is reached ----

typedef ARRAY(node *) node_list;

void note_word(reader *reader, word *word) {
  effects *effects = reader->effects;
  if (word->is_listed) return;
  word->is_listed = true;
  if (is_ours(word->text)) PUSH(reader->arena, &effects->built_ins, word->text);
  effects->prints |= same_string(word->text, "printf");
  effects->has_unroll_hint |= strstr(word->text, "unroll") || strstr(word->text, "UNROLL");
  static const char *const non_finite[] = {"INFINITY", "HUGE_VAL", "NAN",  "nan",  "isnan",   "isinf",
                                           "isfinite", "isnormal", "fmin", "fmax", "kpl_std_"};
  for (int n = 0; n < COUNT_OF(non_finite); n++) effects->names_non_finite |= starts_with(word->text, non_finite[n]);
}

static void reach_symbol(reader *reader, symbol *symbol, node_list *waiting) {
  // Parsing is over, so a name means what the libraries declare it as, however late they do.
  if (symbol->is_linked && symbol->name->symbol) symbol = symbol->name->symbol;
  if (symbol->is_reached) return;
  symbol->is_reached = true;
  if (symbol->alias) note_word(reader, word_for(reader, symbol->alias));
  if (symbol->kind == SYMBOL_BUILT_IN) note_own_maths(reader, symbol->name->text);
  FOR_EACH (declaration, symbol->declarations) PUSH(reader->arena, waiting, *declaration);
}

static bool is_loop(const node *node) {
  if (node->kind != NODE_FOR) return is_op(node, NODE_JUMP, "goto");
  const struct node *test = nth_child(node, 1);
  const bool never_repeats = test->value.is_known && !is_true(test); // as `do { ... } while (0)` in a macro
  return !node->loop->is_unrolled && !node->loop->turns && !never_repeats;
}

static void reach(reader *reader, node *root, node_list *waiting) {
  effects *effects = reader->effects;
  const syntax *syntax = effects->syntax;
  const bool runs = root->kind == NODE_BLOCK || (root->last_child && root->last_child->kind == NODE_FUNCTION);
  trace_flow(reader->arena, root);
  find_short_loops(syntax, root, &effects->unrolled_words);
  for (int n = root->first; n <= root->last; n++) {
    const token *token = &syntax->tokens.items[n];
    if (token->kind == TOKEN_WORD || token->kind == TOKEN_PRAGMA) note_word(reader, token->word);
  }
  if (runs) effects->words += count_words(syntax, root);
  WALK (at, root) {
    if (at->symbol) reach_symbol(reader, at->symbol, waiting);
    if (is_maths_pointer(syntax, at)) note_word(reader, word_for(reader, "kpl_function_of"));
    effects->needs_library_maths |= at->must_be_constant && !at->value.is_known && is_own_maths(built_in_called(at));
    if (at->is_dead && !at->parent->is_dead) effects->words -= count_words(syntax, at);
    const bool loops = is_loop(at) && !at->is_dead;
    effects->has_loop |= loops;
    effects->body_has_loop |= loops && root == syntax->body;
    if (same_string(built_in_called(at), "kpl_abort")) PUSH(reader->arena, &effects->aborts, at);
    note_mistake_in(reader, syntax, at);
    refuse_misuse(reader, syntax, at);
  }
}

// A declaration of a type stays, since the tree does not say who uses a struct by its tag.
static void reach_all(reader *reader) {
  const syntax *syntax = reader->effects->syntax;
  node_list waiting = {0};
  FOR_EACH (function, syntax->functions) PUSH(reader->arena, &waiting, *function);
  FOR_EACH (declaration, syntax->declarations) {
    if ((*declaration)->defines_type) PUSH(reader->arena, &waiting, *declaration);
  }
  for (int n = 0; n < waiting.count; n++)
    if (!waiting.items[n]->is_reached) reach(reader, waiting.items[n], &waiting);
}

// ---- What the body does ----

static void note_usage(argument_effect *effect, usage usage) {
  effect->is_read |= usage != WRITTEN;
  effect->is_written |= may_change(usage);
  effect->is_assigned |= usage == WRITTEN || usage == UPDATED;
  effect->escapes |= usage == ADDRESS_TAKEN;
}

static const affine *read_indices(reader *reader, const parameter *view, const node *index) {
  affine *indices = arena_allocate(reader->arena, view->traits.rank * sizeof *indices);
  for (int d = 0; d < view->traits.rank && index; d++, index = index->next) indices[d] = affine_of(index);
  return indices;
}

static void note_access(reader *reader, const node *element) {
  effects *effects = reader->effects;
  const parameter *view = element->symbol->parameter;
  const affine *indices = read_indices(reader, view, element->child);
  note_usage(&effects->arguments[view->number], element->usage);
  PUSH(reader->arena, &effects->accesses, (element_access){element, view, is_certain(effects, element), indices});
}

// `name` is the f[k] of a list of views, or the w of w[k].
static void note_list_access(reader *reader, const node *name) {
  const parameter *list = name->symbol->parameter;
  const node *parent = name->parent, *entry = name->kind == NODE_LISTED ? name->child : name->next;
  const bool is_indexed = parent->child == name && parent->kind == (list->kind->is_list ? NODE_CALL : NODE_SUBSCRIPT);
  if (!entry || !is_certain(reader->effects, name) ||
      (!list->kind->is_list && (!is_indexed || parent->usage == ADDRESS_TAKEN)))
    return;
  const bool names_element = list->kind->is_list && is_indexed && parent->usage != ADDRESS_TAKEN;
  const element_access element = {name, list, true, names_element ? read_indices(reader, list, name->next) : NULL};
  PUSH(reader->arena, &reader->effects->list_accesses, (list_access){affine_of(entry), element});
}

static void note_argument(reader *reader, const node *node) {
  const parameter *parameter = node->symbol->parameter;
  argument_effect *effect = &reader->effects->arguments[parameter->number];
  const bool is_called = node->parent->kind == NODE_CALL && node->parent->child == node;
  if (node->kind == NODE_ELEMENT) return note_access(reader, node);
  if (node->kind == NODE_LISTED || parameter->kind->is_array) note_list_access(reader, node);
  if (node->usage == USED_FOR_SHAPE || has_role(parameter, REDUCER_ROLE)) return;
  if (parameter->kind->is_value) return note_usage(effect, USED_AS_VALUE);
  note_usage(effect, node->kind == NODE_LISTED && is_called ? node->usage : ADDRESS_TAKEN);
}

// Only checked mode looks at a dimension's number at run time.
static void check_dimension(reader *reader, const node *call) {
  const node *view = nth_child(call, 1), *dimension = nth_child(call, 2);
  if (!dimension || !view->symbol || view->symbol->kind != SYMBOL_ARGUMENT || view->kind == NODE_ELEMENT) return;
  if (!dimension->value.is_known || !is_whole(dimension->type) || !is_certain(reader->effects, call)) return;
  const parameter *parameter = view->symbol->parameter;
  const int64_t d = dimension->value.integer;
  if (parameter->kind->is_value || (d >= 0 && d < parameter->traits.rank)) return;
  refuse(reader, &reader->effects->syntax->tokens.items[dimension->first],
         arena_printf(reader->arena, "'%s' has rank %d, and no dimension %" PRId64 ": they count from 0",
                      parameter->name, parameter->traits.rank, d));
}

// An abort's own arguments are worked out only by the first item that comes to it. Any call may lead to a library's.
static bool may_end_item(const effects *effects, const node *at) {
  if (is_op(at, NODE_JUMP, "return") || same_string(built_in_called(at), "kpl_abort")) return true;
  return effects->aborts.count && at->kind == NODE_CALL && !*built_in_called(at) && at->child->kind != NODE_LISTED;
}

// A `switch` can jump to a label under a condition that is always false.
static int find_first_exit(const effects *effects) {
  const node *body = effects->syntax->body;
  int first = body->last + 1, first_live = first;
  bool has_dead_label = false;
  WALK (at, body) {
    if (is_op(at, NODE_JUMP, "goto")) return body->first;
    has_dead_label |= at->kind == NODE_LABEL && at->is_dead;
    if (!may_end_item(effects, at)) continue;
    first = (int)min64(first, at->first);
    if (!at->is_dead) first_live = (int)min64(first_live, at->first);
  }
  return has_dead_label ? first : first_live;
}

static void read_body(reader *reader) {
  effects *effects = reader->effects;
  const node *body = effects->syntax->body;
  effects->arguments = arena_allocate(reader->arena, reader->signature->parameters.count * sizeof *effects->arguments);
  effects->first_exit = find_first_exit(effects);
  WALK (at, body) {
    if (at->is_unevaluated) continue;
    if (at->loop) PUSH(reader->arena, &effects->loops, at->loop);
    if (at->symbol && at->symbol->kind == SYMBOL_ARGUMENT) note_argument(reader, at);
    if (asks_shape(at)) check_dimension(reader, at);
    if (is_named(at, SYMBOL_ACCUMULATOR)) {
      effects->accumulator_mentions++;
      effects->accumulator_escapes |= at->usage == ADDRESS_TAKEN;
    }
    fold fold;
    const bool assigns = at->kind == NODE_ASSIGN || at->kind == NODE_STEP;
    if (assigns && read_fold(reader->signature, effects->syntax, at, &fold)) PUSH(reader->arena, &effects->folds, fold);
  }
}

// ---- The whole ----

static void read_kernel(reader *reader) {
  effects *effects = reader->effects;
  const int outcome = setjmp(reader->escape);
  if (outcome == OUT_OF_ARENA) return;
  if (outcome == GAVE_UP) {
    effects->syntax = NULL;
    list_unparsed_words(reader);
  } else {
    if (reader->signature->has_unseen_macros) give_up(reader, &(token){0}, "what the compiler's command defines");
    effects->syntax = parse_kernel(reader);
    reach_all(reader);
    read_body(reader);
  }
  if (!effects->is_refused) apply_number_rules(reader);
  FOR_EACH (parameter, reader->signature->parameters)
    effects->checks_terms |= has_role(parameter, SCATTER_ROLE) && parameter->traits.has_max;
  FOR_EACH (name, reader->names) PUSH(reader->arena, &effects->names, (free_name){(*name)->text, (*name)->name_flags});
}

const effects *effects_of(const signature *signature, bool is_gpu, arena *arena) {
  reader reader = {.arena = arena, .signature = signature, .is_gpu = is_gpu, .effects = NEW(arena, effects)};
  if (!reader.effects) return NULL;
  arena->on_failure = &reader.escape;
  read_kernel(&reader);
  arena->on_failure = NULL;
  return reader.effects;
}
