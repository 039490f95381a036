// kpl_algorithm: checks a call against its row of the table, before anything is written, and runs the row's method.
//
// The row's letters (see kpl_algorithm_facts in kpl.h) drive every check. The method then gets only the parts of the
// views that take part, each indexed from 0, with an input copied aside if an output overlaps it. It leaves offsets in
// `answers`, which become the user's indices at the end.
#include "base/arena.h"
#include "src/algo/job.h"
#include "src/check/digests.h"
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/launch/signature.h"
#include "src/names.h"
#include "src/source.h"

#include <inttypes.h>

#define VIEW_LETTERS "rwRW"
#define EXPRESSION_LETTERS "ub=<+-*"

static const struct {
  char letter;
  const char *code, *lack; // `lack` is what a struct does not have
} defaults[] = {
    {'=', "KPL_SAME(x, y)", NULL}, {'<', "KPL_LESS(x, y)", "order"}, {'+', "x + y", NULL},
    {'-', "x - y", "difference"},  {'*', "x * y", "product"},
};

// The letter of the `index`th operand of a kind, or 0.
static char letter_of(const job *job, const char *kind, int index) {
  for (const char *letter = job->algorithm->facts.operands; *letter; letter++)
    if (strchr(kind, *letter) && index-- == 0) return *letter;
  return 0;
}

static bool is_written(const job *job, int view) {
  const char letter = letter_of(job, VIEW_LETTERS, view);
  return letter == 'w' || letter == 'W';
}

static status check_presence(job *job, const char *kind, const char *noun, int index, bool present) {
  const char *operands = job->algorithm->facts.operands, *optional = strchr(operands, '[');
  const int most = count_letters(operands, kind), least = most - (optional ? count_letters(optional, kind) : 0);
  if (present ? index < most : index >= least) return OK;
  return REFUSE(job->engine, "%s %s %s %d", job->call->name, present ? "takes no" : "needs", noun, index + 1);
}

static status check_operands(job *job) {
  const kpl_algorithm_call *call = job->call;
  for (int n = 0; n < MAX_VIEWS; n++) {
    TRY(check_presence(job, VIEW_LETTERS, "view", n, call->views[n]));
    if (call->views[n] && call->views[n]->facts.rank != 1)
      return REFUSE(job->engine, "view \"%s\" has rank %d, and algorithms take views of rank 1: use sub or reshape",
                    call->views[n]->facts.label, call->views[n]->facts.rank);
    if (call->views[n] && is_written(job, n)) TRY(view_check_writable(call->views[n]));
  }
  for (int n = 0; n < 2; n++) {
    TRY(check_presence(job, "vot", "value", n, call->values[n]));
    TRY(check_presence(job, EXPRESSION_LETTERS, "expression", n, call->expressions[n]));
  }
  for (int n = 1; n < MAX_VIEWS && call->views[n] && !has_flag(job, ANY_TYPES); n++)
    if (is_written(job, n) || !call->expressions[0]) TRY(need_alike(job, 0, n));
  return OK;
}

static status check_names(job *job) {
  const kpl_algorithm_call *call = job->call;
  if (call->arg_count < 0 || call->arg_count > KPL_MAX_ARGS - MAX_KERNEL_ARGS || (call->arg_count && !call->args))
    return REFUSE(job->engine, "an algorithm can bind 0 to %d names", KPL_MAX_ARGS - MAX_KERNEL_ARGS);
  for (int n = 0; n < call->arg_count; n++) {
    const char *name = call->args[n].name;
    TRY(name ? check_path(job->engine, name) : check_name(job->engine, "argument", name));
    if (same_string(name, "x") || same_string(name, "i") || (same_string(name, "y") && letter_of(job, "b=<+-*", 0)))
      return REFUSE(job->engine, "cannot bind the name %s, which the expression has already", name);
    if (call->args[n].kind == KPL_ARG_SCRATCH)
      return REFUSE(job->engine, "cannot bind scratch memory (%s) in an algorithm", name);
    if (call->args[n].kind == KPL_ARG_POOL && !has_flag(job, DRAWS))
      return REFUSE(job->engine,
                    "cannot bind a random pool (%s), since the expression may run more than once for an element: draw "
                    "into a view first, and bind that",
                    name);
  }
  return OK;
}

static status choose_expression(job *job, int index) {
  const kpl_source *given = job->call->expressions[index];
  if (given) {
    const char *words = text_string(&given->snippet.original);
    while (is_blank(*words)) words++;
    job->source[index] = given;
    return *words ? check_never_aborts(job->engine, given) : REFUSE(job->engine, "the expression is empty");
  }
  const char *code = index == 0 ? "KPL_SAME(x, kpl_u)" : "x";
  for (int row = 0; row < COUNT_OF(defaults); row++) {
    if (defaults[row].letter != letter_of(job, EXPRESSION_LETTERS, index)) continue;
    code = defaults[row].code;
    for (int n = 0; n < 2 && job->call->views[n] && defaults[row].lack; n++) {
      const kpl_view_facts *facts = &job->call->views[n]->facts;
      if (n > 0 && is_written(job, n)) continue;
      if (facts->type->kind == KPL_COMPLEX && defaults[row].letter == '<')
        return REFUSE(job->engine,
                      "view \"%s\" holds complex numbers, which have no order: give an expression over x and y",
                      facts->label);
      if (!is_number_or_complex(facts->type))
        return REFUSE(job->engine, "view \"%s\" holds the struct %s, which has no %s: give an expression over x and y",
                      facts->label, facts->type->name, defaults[row].lack);
    }
  }
  return source_compose(job->engine, code, NULL, 0, &job->source[index]);
}

static status check_number(job *job) {
  const kpl_view_facts *first = &job->call->views[0]->facts;
  const int64_t number = job->call->number, begin = first->begins[0];
  const char letter = letter_of(job, "ni", 0);
  if (letter == 'i' && (number < begin || number > begin + first->size))
    return REFUSE(job->engine, "index %" PRId64 " is outside view \"%s\", whose bounds are [%" PRId64 ", %" PRId64 ")",
                  number, first->label, begin, begin + first->size);
  if (letter == 'n' && number < 0) return REFUSE(job->engine, "the count %" PRId64 " is negative", number);
  // A search may look for a run that is longer than its view.
  if (letter == 'n' && number > first->size && count_letters(job->algorithm->facts.operands, "w"))
    return REFUSE(job->engine, "the count %" PRId64 " is beyond view \"%s\", which has %" PRId64 " elements", number,
                  first->label, first->size);
  return OK;
}

static status take_parts(job *job) {
  kpl_view *const *views = job->call->views;
  const kpl_view *leading = job->algorithm->facts.operands[0] == 'R' ? views[1] : views[0];
  job->n = has_flag(job, COUNTED) ? job->call->number : length_of(leading);
  for (int n = 0; n < MAX_VIEWS && views[n]; n++) {
    const char letter = letter_of(job, VIEW_LETTERS, n);
    int64_t count = length_of(views[n]), first = 0;
    if (letter == 'r' || letter == 'w') {
      if (letter == 'r' || !has_flag(job, SHORT_OUTPUT)) TRY(need_room(job, n, job->n));
      if (has_flag(job, BACKWARD)) first = count - job->n;
      count = min64(count, job->n);
    }
    job->begins[n] = views[n]->facts.begins[0] + first;
    TRY(job_part(job, views[n], first, count, &job->views[n]));
  }
  return OK;
}

static int64_t step_of(const kpl_view *view) {
  return length_of(view) > 1 ? view->facts.strides[0] * (int64_t)element_of(view)->size : 0;
}

// Unlike views_overlap, this tells interleaved views apart, such as two columns of a matrix.
static bool share_bytes(const kpl_view *a, const kpl_view *b) {
  if (length_of(a) == 0 || length_of(b) == 0 || !views_overlap(a, b)) return false;
  int64_t period = abs64(step_of(a));
  for (int64_t other = abs64(step_of(b)); other;) {
    const int64_t rest = period % other;
    period = other;
    other = rest;
  }
  if (period == 0) return true;
  const int64_t phase = (((char *)b->facts.data - (char *)a->facts.data) % period + period) % period;
  return phase < (int64_t)element_of(a)->size || period - phase < (int64_t)element_of(b)->size;
}

static bool same_elements(const kpl_view *a, const kpl_view *b) {
  return a->facts.data == b->facts.data && step_of(a) == step_of(b) && element_of(a) == element_of(b);
}

static status resolve_overlaps(job *job) {
  for (int b = 1; b < MAX_VIEWS && job->views[b]; b++)
    for (int a = 0; a < b && is_written(job, b); a++) {
      kpl_view *input = job->views[a];
      if (!share_bytes(input, job->views[b])) continue;
      if (!has_flag(job, ANY_OVERLAP) && !(has_flag(job, IN_PLACE) && same_elements(input, job->views[b])))
        return REFUSE(job->engine, "the output \"%s\" overlaps view \"%s\"%s", job->call->views[b]->facts.label,
                      job->call->views[a]->facts.label,
                      has_flag(job, IN_PLACE) ? ", but is not the very same elements" : "");
      if (!has_flag(job, STAGED)) continue;
      TRY(job_temporary(job, element_of(input), length_of(input), &job->views[a]));
      TRY(view_copy(job->engine, job->space, job->views[a], input));
    }
  return OK;
}

static void give_result(const job *job) {
  const char *letters = job->algorithm->facts.result;
  if (!job->call->result || *letters == 't') return;
  if (*letters == '?') *(bool *)job->call->result = job->answers[0];
  for (int n = 0; letters[n] && *letters != '?'; n++) {
    const bool is_index = is_digit(letters[n]) && job->answers[n] != KPL_NOT_FOUND;
    ((int64_t *)job->call->result)[n] = job->answers[n] + (is_index ? job->begins[letters[n] - '0'] : 0);
  }
}

// A compiler may blame the text after an unfinished expression, which is ours and so is not shown.
static void show_expressions(job *job) {
  error *error = &job->engine->error;
  for (int n = 0; n < 2; n++) {
    const kpl_source *given = job->call->expressions[n];
    if (given && !strstr(error->message, text_string(&given->snippet.original)))
      error_write(error, "%s\nin the expression: %s", error->message, text_string(&given->snippet.original));
  }
}

typedef ARRAY(kpl_view *) view_list;

// The operands, and then the views that the expressions see.
static view_list gather_views(const kpl_algorithm_call *call, arena *arena) {
  view_list views = {0};
  for (int n = 0; n < MAX_VIEWS && call->views[n]; n++) PUSH(arena, &views, call->views[n]);
  for (const kpl_arg *arg = call->args; arg < call->args + call->arg_count; arg++) {
    if (arg->kind == KPL_ARG_VIEW && arg->value) PUSH(arena, &views, (kpl_view *)arg->value);
    const kpl_arg_list *list = arg->kind == KPL_ARG_VIEWS ? arg->value : NULL;
    kpl_view *const *items = list ? list->items : NULL;
    for (int64_t k = 0; items && k < list->count && items[k]; k++) PUSH(arena, &views, items[k]);
  }
  return views;
}

// The engine's own temporaries have no lines.
static status digest_outputs(const job *job) {
  kpl_view *outputs[MAX_VIEWS];
  int count = 0;
  for (int n = 0; n < MAX_VIEWS && job->call->views[n]; n++) {
    const allocation *allocation = job->call->views[n]->allocation;
    if (is_written(job, n) && (allocation->announced || allocation->lent)) outputs[count++] = job->call->views[n];
  }
  char label[64];
  snprintf(label, sizeof label, "kpl.algo.%s", job->algorithm->facts.name);
  return digest_call(job->space, label, outputs, count);
}

static status run(job *job, kpl_view *const *views, int count) {
  const bool placed = job->space;
  if (!placed) TRY(space_for_views(job->engine, views, count, &job->space));
  for (int n = 0; n < count; n++)
    if (!space_reaches(job->space, views[n]->allocation))
      return REFUSE(job->engine, "space %s cannot reach view \"%s\", which is in %s memory", job->space->name,
                    views[n]->facts.label, memory_name(views[n]->facts.memory));
  TRY(take_parts(job));
  if (!placed) TRY(views_follow(views, count, job->space));
  TRY(resolve_overlaps(job));
  job->answers[0] = job->n;
  const status result = job->algorithm->run(job);
  if (!placed) views_lead(views, count, job->space);
  if (result == BAD_SOURCE) show_expressions(job);
  TRY(result);
  give_result(job);
  return job->engine->settings.digests ? digest_outputs(job) : OK;
}

kpl_status kpl_algorithm(kpl_engine *engine, const kpl_algorithm_call *given) {
  kpl_algorithm_call call;
  TRY(options_read(engine, given, &call, sizeof call));
  int count = 0;
  while (count < MAX_VIEWS && call.views[count]) count++;
  if (!call.name || count == 0) return REFUSE(engine, "an algorithm needs a name and a view");
  job job = {.engine = engine, .space = call.space, .call = &call, .algorithm = algorithm_find(call.name, count)};
  if (!job.algorithm) return REFUSE(engine, "there is no algorithm named \"%s\"", call.name);

  TRY(check_operands(&job));
  TRY(check_number(&job));
  TRY(check_names(&job));
  TRY(choose_expression(&job, 0));
  TRY(choose_expression(&job, 1));
  job.type = element_of(call.views[letter_of(&job, "t", 0) ? 0 : count - 1]);
  if (call.type && letter_of(&job, "t", 0)) job.type = call.type;

  arena arena = {0};
  const view_list views = gather_views(&call, &arena);
  const status result = arena.failed ? NO_MEMORY_IN(engine) : run(&job, views.items, views.count);
  arena_free(&arena);
  while (job.held_count) kpl_release(job.held[--job.held_count]);
  return result;
}
