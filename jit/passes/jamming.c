// A compiler cannot vectorise a loop that sums in a fixed order, or that walks down a column. But if every item runs
// that loop alike, it can become the outer loop, and the items the inner one:
//
//   double sum = 0;                   EACH_ITEM { sum[item] = 0; }
//   for (int j = 0; j < n; j++)       for (int j = 0; j < n; j++)
//     sum += a(j, i);                   EACH_ITEM { sum[item] += a(j, first + item); }
//   out(i) = sum;                     EACH_ITEM { out(first + item) = sum[item]; }
//
// Each item still does the same operations in the same order, so no bit changes. A statement is *shared* if it is the
// same for all the items, and the statements between two shared ones are a *stretch*. A variable that outlives its
// stretch is *spread* into an array.
#include "jit/passes/jamming.h"
#include "base/tunables.h"
#include "jit/edits.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/passes/independence.h"
#include "jit/passes/uniform.h"

enum { MOST_TOKENS = 4000, MOST_SPREAD = 32 };

typedef struct finder {
  const effects *effects;
  arena *arena;
  jam jam;
  ARRAY(const symbol *) common; // the variables that shared statements declare
  int spread_count;
  bool has_failed;
} finder;

static bool is_item(const jam *jam, const node *node) {
  return is_named(node, SYMBOL_INDEX) && node->symbol->dimension == jam->dimension;
}

// ---- What is shared ----

static bool is_common(const finder *finder, const symbol *symbol) {
  FOR_EACH (known, finder->common) {
    if (*known == symbol) return true;
  }
  return false;
}

static bool is_alike_here(const finder *finder, const node *at, const node *declaration) {
  switch (at->kind) {
  case NODE_NAME:
    if (at->symbol->kind == SYMBOL_INDEX) return !is_item(&finder->jam, at);
    if (at->symbol->kind == SYMBOL_VARIABLE) return is_common(finder, at->symbol);
    return at->symbol->kind != SYMBOL_FUNCTION && is_uniform(finder->effects, at);
  case NODE_STEP:
  case NODE_ASSIGN: {
    const node *variable = at->child->kind == NODE_NAME ? at->child->symbol->declaration : NULL;
    return variable && variable->parent == declaration;
  }
  case NODE_EMPTY:
  case NODE_DECLARATION: return true;
  case NODE_VARIABLE: return at->child && is_c_number(at->symbol->type);
  default: return is_uniform_operation(finder->effects, at);
  }
}

// Whether all the items get the same from it. It may change only the variables of `declaration`, which may be NULL.
static bool is_alike(const finder *finder, const node *root, const node *declaration) {
  WALK (at, root) {
    if (!is_alike_here(finder, at, declaration)) return false;
  }
  return true;
}

static bool is_changed_in(const node *root, const symbol *variable) {
  WALK (at, root) {
    if (at->kind == NODE_NAME && at->symbol == variable && may_change(at->usage)) return true;
  }
  return false;
}

// Takes its variables as common, if they start alike and nothing in `scope` changes them.
static bool share_variables(finder *finder, const node *declaration, const node *scope) {
  if (declaration->kind != NODE_DECLARATION || !declaration->child || !is_alike(finder, declaration, NULL))
    return false;
  EACH_CHILD (variable, declaration) {
    if (variable->kind != NODE_VARIABLE || is_changed_in(scope, variable->symbol)) return false;
  }
  EACH_CHILD (variable, declaration) PUSH(finder->arena, &finder->common, variable->symbol);
  return true;
}

static bool share_loop(finder *finder, const node *statement) {
  const loop *loop = statement->loop;
  if (!is_op(statement, NODE_FOR, "for") || loop->turns || loop->may_leave_early || loop->may_skip) return false;
  const node *start = statement->child, *test = start->next;
  const int known = finder->common.count;
  if (share_variables(finder, start, statement->last_child) && is_alike(finder, test, NULL) &&
      is_alike(finder, test->next, start))
    return true;
  finder->common.count = known;
  return false;
}

// ---- What is spread ----

static bool is_named_after(const node *body, const symbol *variable, int token) {
  WALK (at, body) {
    if (at->symbol == variable && at->first > token) return true;
  }
  return false;
}

// Its declarator is a bare name, so that what is left without the type is an expression.
static bool can_spread(const syntax *syntax, const node *variable) {
  if (variable->kind != NODE_VARIABLE || variable->is_static || !is_c_number(variable->symbol->type)) return false;
  if (variable->first != variable->at || (variable->child && variable->child->kind == NODE_BRACES)) return false;
  return is_among("= , ;", syntax->tokens.items[variable->at + 1].word->text);
}

static void close_stretch(finder *finder, const node *first, const node *last) {
  const syntax *syntax = finder->effects->syntax;
  if (!first) return;
  PUSH(finder->arena, &finder->jam.stretches, first);
  PUSH(finder->arena, &finder->jam.stretches, last);
  for (const node *statement = first; statement != last->next; statement = statement->next) {
    if (statement->kind != NODE_DECLARATION) continue;
    bool outlives = statement->defines_type;
    EACH_CHILD (variable, statement)
      outlives |= variable->kind != NODE_VARIABLE || is_named_after(syntax->body, variable->symbol, last->last);
    if (!outlives) continue;
    PUSH(finder->arena, &finder->jam.spread, statement);
    finder->has_failed |= statement->defines_type;
    EACH_CHILD (variable, statement)
      finder->has_failed |= !can_spread(syntax, variable) || ++finder->spread_count > MOST_SPREAD;
  }
}

// ---- Dividing the body ----

static bool holds_long_loop(const node *root) {
  WALK (at, root) {
    if (at->loop && !at->loop->turns) return true;
  }
  return false;
}

// `whole` is the body, or the statement of a shared loop.
static void divide(finder *finder, const node *whole) {
  if (!holds_long_loop(whole)) return close_stretch(finder, whole, whole);
  const node *first = NULL, *last = NULL;
  const bool is_block = whole->kind == NODE_BLOCK;
  for (const node *statement = is_block ? whole->child : whole; statement;
       statement = is_block ? statement->next : NULL) {
    const bool is_loop = share_loop(finder, statement);
    if (!is_loop && !share_variables(finder, statement, whole)) {
      if (!first) first = statement;
      last = statement;
      continue;
    }
    close_stretch(finder, first, last);
    first = NULL;
    PUSH(finder->arena, &finder->jam.shared, statement);
    if (is_loop) divide(finder, statement->last_child);
  }
  close_stretch(finder, first, last);
}

static bool can_be_divided(const jam *jam, const node *body) {
  WALK (at, body) {
    const bool is_named_label = at->kind == NODE_LABEL && !is_among("case default", at->op);
    if (is_named_label || is_op(at, NODE_JUMP, "return") || at->kind == NODE_ENUM) return false;
    if (is_item(jam, at) && may_change(at->usage)) return false;
    if (at->kind == NODE_VARIABLE && at->is_static) return false;
  }
  return body->last - body->first < MOST_TOKENS;
}

// ---- Whether it pays ----

static bool is_in_shared_loop(const jam *jam, const node *node) {
  FOR_EACH (shared, jam->shared) {
    if ((*shared)->loop && node->first > (*shared)->mark && node->last <= (*shared)->last) return true;
  }
  return false;
}

// Under strict maths such a sum is a chain of steps, each of which waits for the last.
static bool carries_real(const jam *jam, const node *body) {
  WALK (at, body) {
    const node *declaration = is_named(at, SYMBOL_VARIABLE) ? at->symbol->declaration : NULL;
    if (declaration && may_change(at->usage) && at->type->kind == C_FLOATING && is_in_shared_loop(jam, at) &&
        loop_around(declaration) != loop_around(at))
      return true;
  }
  return false;
}

static bool is_one_light_sweep(const finder *finder) {
  int loops = 0;
  FOR_EACH (shared, finder->jam.shared) loops += (*shared)->loop != NULL;
  return loops == 1 && finder->spread_count <= JAM_FEW_VARIABLES;
}

static int choose_width(const signature *signature, const finder *finder) {
  const effects *effects = finder->effects;
  const jam *jam = &finder->jam;
  bool goes_across = false, goes_along = false;
  FOR_EACH (access, effects->accesses) {
    if (!is_in_shared_loop(jam, access->node)) continue;
    bool has_counter = false;
    int item_at = -1;
    for (int d = 0; d < access->view->traits.rank; d++) {
      const bool has_item = scale_of(&access->indices[d], NULL, jam->dimension);
      if (has_item) item_at = d;
      has_counter |= !access->indices[d].is_known || access->indices[d].count > has_item;
    }
    if (item_at < 0 || !has_counter) continue;
    const bool is_across =
        item_at == access->view->traits.unit && abs64(scale_of(&access->indices[item_at], NULL, jam->dimension)) == 1;
    *(is_across ? &goes_across : &goes_along) = true;
  }
  if (goes_across && !goes_along) return is_one_light_sweep(finder) ? JAM_IN_ONE_SWEEP : JAM_ACROSS_ROWS;
  if (signature->traits.math == MATH_FAST || !carries_real(jam, effects->syntax->body)) return 0;
  return goes_along ? JAM_ALONG_ROWS : JAM_IN_REGISTERS;
}

const jam *find_jam(const signature *signature, const effects *effects, int dimension, arena *arena) {
  finder finder = {.effects = effects, .arena = arena, .jam = {.dimension = dimension}};
  const node *body = effects->syntax->body;
  if (!effects->body_has_loop || effects->has_unroll_hint || !can_be_divided(&finder.jam, body)) return NULL;
  divide(&finder, body);
  finder.jam.width = finder.has_failed ? 0 : choose_width(signature, &finder);
  jam *found = finder.jam.width ? NEW(arena, jam) : NULL;
  if (found) *found = finder.jam;
  return found;
}

// ---- Writing ----

static void spread_variable(writer *writer, const node *variable) {
  const char *element = arena_printf(&writer->arena, "kpl_spread%d[kpl_item_number]", variable->at);
  WRITE(writer, "%s kpl_spread%d[KPL_JAM] __attribute__((aligned(64)));\n", variable->symbol->type->c_name,
        variable->at);
  WALK (at, writer->block) {
    if (at->symbol == variable->symbol) replace_token(writer, at->at, element);
  }
}

void edit_jam(writer *writer) {
  const jam *jam = writer->schedule->jam;
  FOR_EACH (declaration, jam->spread) {
    replace_tokens(writer, (*declaration)->first, (*declaration)->child->first - 1, "");
    EACH_CHILD (variable, *declaration) spread_variable(writer, variable);
  }
  WALK (at, writer->block) {
    if (is_item(jam, at)) replace_token(writer, at->at, "KPL_JAMMED_INDEX");
  }
}

void open_stretches(writer *writer) {
  const jam *jam = writer->schedule->jam;
  for (int n = 0; n < jam->stretches.count; n += 2) {
    const node *first = jam->stretches.items[n], *last = jam->stretches.items[n + 1];
    if (has_no_hidden_dependence(writer->effects, first, last)) insert_before(writer, first->first, "KPL_TRUST ");
    insert_before(writer, first->first, "KPL_EACH_JAMMED_ITEM { ");
    insert_after(writer, last->last, " }");
  }
}
