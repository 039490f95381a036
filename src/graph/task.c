// A graph's scalars and views never change, so the front end reads each body again with their values and their shapes.
// An index such as n - 1 is then a constant.
#include "src/graph/task.h"
#include "base/tunables.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/front/operations.h"
#include "jit/front/types.h"
#include "src/graph/dependence.h"
#include "src/launch/launch.h"
#include "src/source.h"

enum { FURTHEST = 1 << 30, MOST_ACCESSES = 256 };

const kpl_arg *argument_of(const task *task, const parameter *parameter) {
  const kpl_arg *given = task->launch.args;
  while (!same_string(given->name, parameter->name)) given++;
  return given;
}

box box_of_view(const kpl_view *view) {
  box whole = {.rank = view->facts.rank};
  for (int d = 0; d < whole.rank; d++) {
    whole.lo[d] = view->facts.begins[d];
    whole.hi[d] = whole.lo[d] + view->facts.extents[d];
  }
  return whole;
}

bool same_element(const touch *a, const touch *b) {
  for (int d = 0; d < a->box.rank; d++)
    if (!same_location(a->at[d], b->at[d])) return false;
  return true;
}

static bool is_global(const symbol *symbol) {
  while (symbol && symbol->depth > 0) symbol = symbol->hidden;
  return symbol && symbol->depth == 0;
}

bool is_of_library(const word *word) {
  return (is_global(word->symbol) || is_global(word->tag)) && !is_ours(word->text);
}

// ---- Barriers ----

static bool is_near(const box *box) {
  for (int d = 0; d < box->rank; d++)
    if (abs64(box->lo[d]) > FURTHEST || abs64(box->hi[d]) > FURTHEST) return false;
  return true;
}

static bool is_defined(const symbol *function) {
  FOR_EACH (declaration, function->declarations) {
    if ((*declaration)->last_child->kind == NODE_FUNCTION && (*declaration)->last_child->child) return true;
  }
  return false;
}

static const char *barrier_at(const node *at) {
  if (at->kind == NODE_CAST && at->type->kind == C_POINTER) return "it casts to a pointer";
  if (at->kind != NODE_NAME || !at->symbol) return NULL;
  const symbol *symbol = at->symbol;
  if (symbol->is_linked || symbol->kind == SYMBOL_UNDECLARED ||
      (symbol->kind == SYMBOL_FUNCTION && !is_defined(symbol)))
    return "it uses what kpl cannot see";
  const bool is_state =
      symbol->kind == SYMBOL_VARIABLE && symbol->is_shared && !(symbol->declaration && symbol->declaration->is_const);
  return is_state ? "it has a variable that outlives an item" : NULL;
}

static void inspect_code(task *task, const node *root) {
  WALK (at, root) {
    if (!task->is_barrier) task->is_barrier = barrier_at(at);
    task->has_inexact_maths |= is_inexact_maths(at) || is_maths_pointer(task->effects->syntax, at);
    task->has_costly_maths |= is_costly_maths(at);
    if (root != task->effects->syntax->body) continue;
    const bool is_named_label =
        at->kind == NODE_LABEL && !same_string(at->op, "case") && !same_string(at->op, "default");
    if (is_named_label || (is_op(at, NODE_JUMP, "return") && at->child))
      task->is_separate = "its body has a label, or returns a value";
  }
}

static void find_barriers(task *task) {
  const effects *effects = task->effects;
  inspect_code(task, effects->syntax->body);
  FOR_EACH (declaration, effects->syntax->declarations) {
    if ((*declaration)->is_reached) inspect_code(task, *declaration);
  }
  if (effects->prints) task->is_barrier = "it prints";
  if (may_fail(effects)) task->is_barrier = "it may abort";
  if (!is_near(&task->range)) task->is_barrier = "its indices are very large";
  for (const kpl_arg *given = task->launch.args; given < task->launch.args + task->launch.arg_count; given++) {
    task->draws |= given->kind == KPL_ARG_POOL;
    if (given->kind != KPL_ARG_VIEW) continue;
    const box whole = box_of_view(given->value);
    if (!is_near(&whole)) task->is_barrier = "its indices are very large";
    if (!has_distinct_elements(&((const kpl_view *)given->value)->facts))
      task->is_barrier = "a view of its overlaps itself";
  }
}

// ---- Touches ----

static bool has_plain_range(const task *task) {
  return !task->signature.traits.team_size && !task->signature.traits.steps;
}

static location locate(const task *task, const affine *index) {
  const location anywhere = {.index = ANY_PLACE};
  location at = {.index = NO_INDEX};
  if (!offset_range(index, NULL, &at.least, &at.most)) return anywhere;
  for (int d = 0; d < task->signature.traits.rank; d++) {
    const int64_t scale = scale_of(index, NULL, d);
    if (scale && (scale != 1 || at.index != NO_INDEX || !has_plain_range(task))) return anywhere;
    if (scale) at.index = d;
  }
  return at;
}

static touch touch_whole(const kpl_view *view, const char *name, bool reads, bool writes) {
  touch whole = {
      .view = view, .name = name, .reads = reads, .writes = writes, .sees_earlier = reads, .box = box_of_view(view)};
  for (int d = 0; d < MAX_RANK; d++) whole.at[d].index = ANY_PLACE;
  return whole;
}

static bool follows_own_write(const task *task, const touch *read) {
  FOR_EACH (earlier, task->touches) {
    const bool is_done = earlier->covers && earlier->node->parent->last < read->node->first;
    if (is_done && same_view(earlier->view, read->view) && same_element(earlier, read)) return true;
  }
  return false;
}

static void add_access(task *task, const element_access *access, arena *arena) {
  const usage usage = access->node->usage;
  // To assign one field of a struct is to keep the others.
  const bool replaces = usage == WRITTEN && access->node->parent->kind == NODE_ASSIGN;
  const kpl_view *view = argument_of(task, access->view)->value;
  touch touch =
      touch_whole(view, task->action->transfer ? view->facts.label : access->view->name, !replaces, may_change(usage));
  touch.node = access->node;
  touch.is_certain = access->is_certain && has_plain_range(task) && !box_is_empty(&task->range);
  touch.fills_box = touch.is_certain;
  unsigned indices = 0;
  for (int d = 0; d < touch.box.rank; d++) {
    const location at = touch.at[d] = locate(task, &access->indices[d]);
    touch.fills_box &= is_single(at) && (at.index < 0 || !(indices >> at.index & 1));
    if (at.index == ANY_PLACE) continue;
    if (at.index >= 0) indices |= 1u << at.index;
    touch.box.lo[d] = at.least + (at.index < 0 ? 0 : task->range.lo[at.index]);
    touch.box.hi[d] = at.most + (at.index < 0 ? 1 : task->range.hi[at.index]);
  }
  // Unchecked code may reach ghost cells through a subview of the interior. Past a whole allocation lies nothing to
  // reach, so there a condition must be keeping the access inside.
  const box whole = box_of_view(touch.view);
  const bool is_part = (uint64_t)touch.view->facts.size * touch.view->facts.type->size < touch.view->allocation->bytes;
  if (!box_holds(&whole, &touch.box) && (touch.is_certain || is_part) && !access->node->is_dead)
    task->is_barrier = arena_printf(arena, "it may index outside %s", touch.name);
  touch.box = box_common(&touch.box, &whole);
  touch.covers = touch.writes && touch.fills_box && usage != ADDRESS_TAKEN;
  touch.sees_earlier = touch.reads && !follows_own_write(task, &touch);
  PUSH(arena, &task->touches, touch);
}

static void find_touches(task *task, arena *arena) {
  const effects *effects = task->effects;
  const bool has_too_many = effects->accesses.count > MOST_ACCESSES;
  FOR_EACH (access, effects->accesses) {
    if (!has_too_many) add_access(task, access, arena);
  }
  FOR_EACH (parameter, task->signature.parameters) {
    const argument_effect *effect = &effects->arguments[parameter->number];
    if (!is_view(parameter) || !(effect->escapes || has_too_many)) continue;
    PUSH(arena, &task->touches,
         touch_whole(argument_of(task, parameter)->value, parameter->name, true, effect->is_written));
    task->is_rigid = arena_printf(arena, "kpl cannot follow every use of %s", parameter->name);
  }
}

// A reduction's result lands after all its items are done.
static void add_results(task *task, arena *arena) {
  for (int n = 0; n < task->launch.into_count; n++) {
    const kpl_view *view = task->launch.into[n].view;
    touch result = touch_whole(view, view->facts.label, false, true);
    result.covers = true;
    PUSH(arena, &task->touches, result);
  }
}

// ---- What else it allows ----

static const char *rigidity_of(const task *task, arena *arena) {
  if (task->action->pattern == PATTERN_SCAN) return "it is a scan";
  if (!has_plain_range(task)) return "it has teams, or a step";
  if (task->launch.math != KPL_MATH_STRICT) return "its maths is not strict, so its bits could change";
  if (box_is_empty(&task->range)) return "its range is empty";
  FOR_EACH (a, task->touches) {
    FOR_EACH (b, task->touches) {
      if (touches_conflict(a, b) && !meet_in_one_item(task, a, task, b))
        return arena_printf(arena, "its items may share elements of %s", a->name);
    }
  }
  return NULL;
}

// composer.c renames what the libraries declare, wherever the word appears.
static bool depends_on_names(const syntax *syntax) {
  FOR_EACH (token, syntax->tokens) {
    if (token->kind != TOKEN_WORD) continue;
    const bool is_field = token > syntax->tokens.items && is_among(". ->", token[-1].word->text);
    if (is_field && is_of_library(token->word)) return true;
    if (is_among("__func__ __FUNCTION__ __PRETTY_FUNCTION__", token->word->text)) return true;
  }
  return false;
}

static const char *separateness_of(const task *task) {
  const effects *effects = task->effects;
  const signature *signature = &task->signature;
  if (effects->has_loop) return "it has a long loop";
  if (effects->needs_library_maths) return "it needs the target's own maths functions";
  if (reaches(effects, "kpl_atomic_*") || reaches(effects, "kpl_memory_fence")) return "it has atomics";
  if (effects->syntax->min_blocks || signature->structs.count) return "it has structs, or a tuning of its own";
  FOR_EACH (leaf, signature->leaves) {
    if (leaf->join) return "it has a reducer of its own";
  }
  if (signature->exact_sums) return "it has an exact sum";
  // A compiler works out such a function of a constant by other means than the running kernel does. Joining would
  // show it more constants.
  if (task->has_inexact_maths) return "it calls maths whose last bits could change";
  return depends_on_names(effects->syntax) ? "it depends on how its libraries spell their names" : task->is_separate;
}

// ---- The whole ----

static void tell_values(task *task) {
  task->signature.knows_values = true;
  FOR_EACH (parameter, task->signature.parameters) {
    const kpl_arg *given = argument_of(task, parameter);
    if (given->kind == KPL_ARG_SCALAR) parameter->constant = given->value;
    if (given->kind != KPL_ARG_VIEW) continue;
    parameter->begins = ((const kpl_view *)given->value)->facts.begins;
    parameter->extents = ((const kpl_view *)given->value)->facts.extents;
  }
}

// Returns why it could not.
static const char *read_body(kpl_engine *engine, task *task, arena *arena) {
  const action *action = task->action;
  jmp_buf *const on_failure = arena->on_failure;
  arena->on_failure = NULL;
  task->launch = action->launch;
  status result = action->transfer ? kpl_source_create(engine, action->transfer, strlen(action->transfer), NULL, 0,
                                                       &task->launch.body)
                                   : OK;
  if (result == OK)
    result = launch_signature(engine, action->pattern, &task->launch, arena, &task->signature, &task->loop_order);
  if (result == OK) {
    tell_values(task);
    task->effects = effects_of(&task->signature, action->policy.space->facts.is_gpu, arena);
  }
  arena->on_failure = on_failure;
  if (arena->failed) longjmp(*on_failure, 1);
  if (result != OK) return arena_printf(arena, "%s", engine->error.message);
  return is_understood(task->effects) ? NULL : arena_printf(arena, "kpl does not read %s", task->effects->doubt.words);
}

const task *read_task(kpl_engine *engine, const action *action, arena *arena) {
  task *task = NEW(arena, struct task);
  task->action = action;
  task->is_barrier = action->obstacle ? action->obstacle : read_body(engine, task, arena);
  if (!task->is_barrier) {
    task->range.rank = has_plain_range(task) ? task->signature.traits.rank : 1;
    memcpy(task->range.lo, action->policy.lo, sizeof task->range.lo);
    memcpy(task->range.hi, action->policy.hi, sizeof task->range.hi);
    find_barriers(task);
  }
  if (!task->is_barrier) find_touches(task, arena);
  if (task->is_barrier) {
    task->is_separate = task->is_rigid = task->is_barrier;
    return task;
  }
  if (!task->is_rigid) task->is_rigid = rigidity_of(task, arena);
  task->is_separate = task->is_rigid ? task->is_rigid : separateness_of(task);
  task->operations = count_operations(task->effects->syntax->body, FUSED_OPERATIONS) + task->effects->unrolled_words;
  add_results(task, arena);
  return task;
}
