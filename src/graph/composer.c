// A task's C is printed from its tokens, in which its macros are expanded already. Its arguments get the names of the
// joined launch's, and what its libraries declare gets a suffix, so that no task can see another's names.
#include "src/graph/composer.h"
#include "jit/front/built_ins.h"
#include "src/data/type.h"
#include "src/graph/dependence.h"

#include <inttypes.h>

// ---- Names ----

const char *new_name(composer *composer) { return arena_printf(composer->arena, "joined_t%d", composer->names++); }

// Arguments are sorted by name, and the first view sets the order of a launch's loops.
bool same_argument(const kpl_arg *a, const kpl_arg *b) {
  if (a->kind != b->kind || a->kind == KPL_ARG_POOL) return false;
  if (a->kind == KPL_ARG_VIEW) return same_view(a->value, b->value);
  const bool are_numbers = (a->kind == KPL_ARG_SCALAR || a->kind == KPL_ARG_CONSTANT) && a->type == b->type;
  return a->value == b->value || (are_numbers && memcmp(a->value, b->value, a->type->size) == 0);
}

const char *name_argument(composer *composer, kpl_arg given) {
  FOR_EACH (known, composer->args) {
    if (!same_argument(known, &given)) continue;
    if (given.kind == KPL_ARG_VIEW && !((const kpl_view *)given.value)->facts.read_only) known->value = given.value;
    return known->name;
  }
  given.name = arena_printf(composer->arena, "joined_%03d", composer->args.count);
  PUSH(composer->arena, &composer->args, given);
  PUSH(composer->arena, &composer->pool_words, (pool_words){0});
  return given.name;
}

const kpl_view *present_place(const composer *composer, const kpl_view *view) {
  FOR_EACH (known, composer->stand_ins) {
    if (same_view(known->view, view)) return known->other;
  }
  return view;
}

const char *name_view(composer *composer, const kpl_view *view) {
  return name_argument(composer, (kpl_arg){.kind = KPL_ARG_VIEW, .value = view});
}

const char *spell_element(composer *composer, const kpl_view *view, const char *const *indices) {
  const char *spelled = arena_printf(composer->arena, "%s(", name_view(composer, view));
  for (int d = 0; d < view->facts.rank; d++)
    spelled = arena_printf(composer->arena, "%s%s%s", spelled, d ? ", " : "", indices[d]);
  return arena_printf(composer->arena, "%s)", spelled);
}

const char *type_in(const kpl_view *view) { return type_of(view->facts.type)->c_name; }

bool has_plain_elements(const kpl_view *view) {
  const kpl_type *type = view->facts.type;
  return is_number(type) && !(type->kind == KPL_FLOATING && type->size == 2);
}

const char *spell_test(composer *composer, const char *const *indices, const box *inner, const box *outer) {
  const char *test = "";
  for (int d = 0; d < inner->rank; d++) {
    if (inner->lo[d] > outer->lo[d])
      test = arena_printf(composer->arena, "%s && %s >= %" PRId64, test, indices[d], inner->lo[d]);
    if (inner->hi[d] < outer->hi[d])
      test = arena_printf(composer->arena, "%s && %s < %" PRId64, test, indices[d], inner->hi[d]);
  }
  return *test ? test + strlen(" && ") : NULL;
}

// ---- Tokens ----

typedef struct printer {
  composer *composer;
  const task *task;
  int library;          // the number in the suffix
  const char **instead; // for each token, or NULL
} printer;

static const char *spell_word(const printer *printer, const word *word) {
  if (starts_with(word->text, "joined_"))
    return arena_printf(printer->composer->arena, "joined_users_%d_%s", printer->library, word->text);
  return is_of_library(word) ? arena_printf(printer->composer->arena, "joined_%d_%s", printer->library, word->text)
                             : word->text;
}

static const char *join(arena *arena, const pieces *pieces) {
  size_t length = 0;
  FOR_EACH (piece, *pieces) length += strlen(*piece) + 1;
  char *joined = arena_allocate(arena, length + 1), *end = joined;
  FOR_EACH (piece, *pieces) {
    end = stpcpy(end, *piece);
    if (**piece) *end = strchr(";{}", end[-1]) ? '\n' : ' ', end++;
  }
  return joined;
}

static const char *spell(const printer *printer, const node *node) {
  arena *arena = printer->composer->arena;
  pieces pieces = {0};
  for (int n = node->first; n <= node->last; n++) {
    const token *token = &printer->task->effects->syntax->tokens.items[n];
    const char *text = token->kind == TOKEN_WORD ? spell_word(printer, token->word) : token->word->text;
    if (token->kind == TOKEN_PRAGMA) text = arena_printf(arena, "_Pragma(\"%s\")", text);
    PUSH(arena, &pieces, printer->instead[n] ? printer->instead[n] : text);
  }
  return join(arena, &pieces);
}

static void replace(printer *printer, int first, int last, const char *text) {
  for (int n = first; n <= last; n++) printer->instead[n] = n == first ? text : "";
}

// ---- Tasks ----

static bool have_same_libraries(const signature *a, const signature *b) {
  const int count = a->libraries.count;
  return count == b->libraries.count &&
         (!count || memcmp(a->libraries.items, b->libraries.items, count * sizeof(void *)) == 0);
}

static void put_libraries(printer *printer) {
  composer *composer = printer->composer;
  const task *task = printer->task;
  for (printer->library = 0; printer->library < composer->libraries.count; printer->library++)
    if (have_same_libraries(&composer->libraries.items[printer->library]->signature, &task->signature)) return;
  PUSH(composer->arena, &composer->libraries, task);
  FOR_EACH (declaration, task->effects->syntax->declarations)
    PUSH(composer->arena, &composer->library, spell(printer, *declaration));
}

// A pool draws from the stream that the recorded launch had.
static const char **name_arguments(composer *composer, const task *task) {
  const char **names = arena_allocate(composer->arena, (task->signature.parameters.count + 1) * sizeof *names);
  FOR_EACH (parameter, task->signature.parameters) {
    const kpl_arg *given = argument_of(task, parameter);
    if (given->kind != KPL_ARG_POOL) continue;
    names[parameter->number] = name_argument(composer, *given);
    composer->pool_words.items[composer->args.count - 1] = task->action->pool_words[given - task->launch.args];
  }
  return names;
}

static void rename_arguments(printer *printer) {
  const task *task = printer->task;
  const char **names = name_arguments(printer->composer, task);
  WALK (at, task->effects->syntax->body) {
    if (!at->symbol || at->symbol->kind != SYMBOL_ARGUMENT) continue;
    const parameter *parameter = at->symbol->parameter;
    kpl_arg given = *argument_of(task, parameter);
    if (given.kind == KPL_ARG_VIEW) given.value = present_place(printer->composer, given.value);
    if (!names[parameter->number]) names[parameter->number] = name_argument(printer->composer, given);
    replace(printer, at->at, at->mark, names[parameter->number]);
  }
}

// Accesses come before those in their indices, so this goes backwards.
static void redirect_accesses(printer *printer, redirect *redirect, void *context) {
  const task *task = printer->task;
  for (int n = task->touches.count - 1; n >= 0; n--) {
    const touch *touch = &task->touches.items[n];
    if (!touch->node) continue;
    const char *indices[MAX_RANK] = {0}, **next = indices;
    EACH_CHILD (index, touch->node) *next++ = spell(printer, index);
    const char *spelled = redirect(context, touch, indices);
    if (spelled)
      replace(printer, touch->node->first, touch->node->last, arena_printf(printer->composer->arena, "(%s)", spelled));
  }
}

void put_task(composer *composer, const task *task, const char *const *indices, redirect *redirect, void *context) {
  const syntax *syntax = task->effects->syntax;
  printer printer = {composer, task, 0, arena_allocate(composer->arena, syntax->tokens.count * sizeof(const char *))};
  put_libraries(&printer);
  rename_arguments(&printer);
  const char *end = NULL, *own[MAX_RANK];
  for (int d = 0; d < task->range.rank; d++)
    own[d] = indices == composer->policy.names ? indices[d] : new_name(composer);
  WALK (at, syntax->body) {
    if (is_named(at, SYMBOL_INDEX)) replace(&printer, at->at, at->at, own[at->symbol->dimension]);
    if (is_named(at, SYMBOL_ACCUMULATOR)) replace(&printer, at->at, at->at, "acc");
    if (!is_op(at, NODE_JUMP, "return")) continue;
    if (!end) end = new_name(composer);
    replace(&printer, at->at, at->at, arena_printf(composer->arena, "goto %s", end));
  }
  redirect_accesses(&printer, redirect, context);
  PUT(composer, "{");
  for (int d = 0; d < task->range.rank; d++)
    if (own[d] != indices[d]) PUT(composer, "const int64_t %s = %s;", own[d], indices[d]);
  PUT(composer, "{ %s }", spell(&printer, syntax->body));
  if (end) PUT(composer, "%s:;", end);
  PUT(composer, "}");
}

// ---- The launch ----

const char *const *compose_over(composer *composer, const box *range) {
  kpl_policy *policy = &composer->policy;
  *policy = (kpl_policy){.kind = KPL_MDRANGE, .rank = range->rank};
  for (int d = 0; d < range->rank; d++) {
    policy->names[d] = arena_printf(composer->arena, "joined_i%d", d);
    policy->lo[d] = range->lo[d];
    policy->hi[d] = range->hi[d];
  }
  return policy->names;
}

status compose(composer *composer, kpl_engine *engine, kpl_space *space) {
  const char *library = join(composer->arena, &composer->library), *body = join(composer->arena, &composer->body);
  const kpl_source **use = NEW(composer->arena, const kpl_source *);
  kpl_launch *launch = &composer->launch;
  composer->policy.size = sizeof composer->policy;
  composer->policy.space = space;
  launch->size = sizeof *launch;
  launch->policy = &composer->policy;
  launch->checking = KPL_CHECK_OFF;
  launch->args = composer->args.items;
  launch->arg_count = composer->args.count;
  launch->use = use;
  launch->use_count = *library != '\0';
  if (*library) TRY(kpl_source_create(engine, library, strlen(library), NULL, 0, use));
  return kpl_source_create(engine, body, strlen(body), NULL, 0, &launch->body);
}
