// Finds a loop in which every item reads the same elements in the same order, as in an all-pairs sum. A GPU's block can
// then load each element once, into shared memory. That puts barriers in the loop, so whatever is in doubt is refused.
#include "jit/recipe.h"

#include <stdio.h>

static const char *next_token(const char *at) { return skip_blanks(token_end(at)); }
static bool is_token(const char *at, const char *word) { return is_word(at, token_end(at), word); }

// The token after the bracket that closes the one at `at`.
static const char *past_brackets(const char *at) {
  int depth = 0;
  do depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
  while (*(at = next_token(at)) && depth > 0);
  return at;
}

// Whether a macro could hide a jump or an assignment: any that stands for more than a number.
static bool has_macros(const char *code) {
  for (const char *at = code; *at; at = token_end(at)) {
    const char *rest = at;
    if (starts_with(at, UNSEEN_HEADER)) return true;
    if (!take(&rest, "#") || !take(&rest, "define")) continue;
    rest = token_end(skip_blanks(rest));
    for (; *rest && *rest != '\n'; rest = token_end(rest)) {
      const bool is_sign = *rest == '-' && rest[1] != '-';
      if (!is_blank(*rest) && !is_digit(*rest) && !is_sign && !strchr("./", *rest)) return true;
    }
  }
  return false;
}

static bool starts_assignment(const char *at) {
  while (*at == ')') at = next_token(at);
  if (starts_with(at, "++") || starts_with(at, "--") || starts_with(at, "<<=") || starts_with(at, ">>=")) return true;
  return *at == '=' ? at[1] != '=' : *at && strchr("+-*/%&|^", *at) && at[1] == '=';
}

// Whether the code in [at, end) only reads the variable, or the elements of the view, of that name.
static bool only_reads(const char *at, const char *end, const char *name, bool is_view) {
  for (bool may_change = false; (at = skip_blanks(at)) < end;) {
    if (is_view && take_fact(&at, name)) continue;
    if (is_token(at, name)) {
      const char *after = next_token(at);
      if (is_view && *after != '(') return false;
      if (may_change || starts_assignment(is_view ? past_brackets(after) : after)) return false;
    }
    if (*at != '(') may_change = strchr("&+-", *at) && (*at == '&') != (at[-1] == *at); // after &, ++ or --
    at = token_end(at);
  }
  return true;
}

// Reads "kpl_extent(v, 0)", "kpl_size(v)" or the name of a number. Returns the binding's number, or -1.
static int take_bound(const recipe *recipe, const char **at) {
  for (int n = 0; n < recipe->binding_count; n++) {
    const binding *binding = &recipe->bindings[n];
    const c_type *type = &binding->type;
    const char *end = *at;
    const bool is_view = binding->traits.kind == BIND_VIEW, is_extent = starts_with(skip_blanks(end), "kpl_extent");
    const bool is_size = starts_with(skip_blanks(end), "kpl_size") && binding->traits.rank == 1;
    const bool found = is_view ? (is_extent || is_size) && take_fact(&end, binding->name.text) &&
                                     (is_size || (take(&end, ",") && take(&end, "0"))) && take(&end, ")")
                               : binding->traits.kind == BIND_SCALAR && take(&end, binding->name.text) &&
                                     (type->is_signed || same_string(type->name, "double"));
    if (found) return *at = end, n;
  }
  return -1;
}

// Reads "for (int j = 0; j < BOUND; j++)".
static bool take_header(const recipe *recipe, const char **at, sweep *sweep) {
  static const char *const types[] = {"int", "int32_t", "long", "int64_t"};
  if (!take(at, "for") || !take(at, "(")) return false;
  for (int n = 0; n < COUNT_OF(types) && !sweep->type; n++)
    if (take(at, types[n])) sweep->type = types[n];
  const char *name = skip_blanks(*at), *counter = sweep->counter.text;
  snprintf(sweep->counter.text, sizeof sweep->counter.text, "%.*s", (int)(token_end(name) - name), name);
  if (!sweep->type || !is_letter(*name) || !take(at, counter) || !take(at, "=") || !take(at, "0") || !take(at, ";") ||
      !take(at, counter) || !take(at, "<") || (sweep->bound = take_bound(recipe, at)) < 0 || !take(at, ";"))
    return false;
  if (same_string(counter, recipe->indices[0].text)) return false;
  for (int n = 0; n < recipe->binding_count; n++)
    if (same_string(counter, recipe->bindings[n].name.text)) return false;
  const bool is_postfix = take(at, counter);
  if (!starts_with(*at = skip_blanks(*at), "++")) return false;
  *at += strlen("++");
  return (is_postfix || take(at, counter)) && take(at, ")");
}

// The end of the statement at `at`, if that is a block or an expression, is short, and holds no loop or `break`.
static const char *end_of_step(const char *at) {
  enum { LONGEST = 120 }; // words
  const bool is_block = *(at = skip_blanks(at)) == '{';
  for (int depth = 0, words = 0; *at && words < LONGEST; at = next_token(at)) {
    if (is_token(at, "for") || is_token(at, "while") || is_token(at, "break") ||
        (!is_block && (is_token(at, "if") || *at == '{')))
      break;
    words += is_letter(*at);
    depth += (*at == '{') - (*at == '}');
    if (depth == 0 && *at == (is_block ? '}' : ';')) return at + 1;
  }
  return NULL;
}

bool take_swept(const sweep *sweep, const binding *view, const char **at) {
  const char *end = *at;
  const bool found = end >= sweep->step && end < sweep->end && is_token(end, view->name.text) &&
                     take(&end, view->name.text) && take(&end, "(") && take(&end, sweep->counter.text) &&
                     take(&end, ")");
  if (found) *at = end;
  return found;
}

static bool choose_views(const recipe *recipe, const char *code, sweep *sweep) {
  enum { MOST_BYTES = 64 }; // of shared memory for each thread
  size_t bytes = 0;
  for (int n = 0; n < recipe->binding_count; n++) {
    const binding *view = &recipe->bindings[n];
    const traits *traits = &view->traits;
    if (traits->kind != BIND_VIEW || traits->rank != 1 || !traits->exclusive || *view->type.definition ||
        bytes + view->type.size > MOST_BYTES || !only_reads(code, code + strlen(code), view->name.text, true))
      continue;
    for (const char *at = sweep->step; at < sweep->end && !sweep->is_staged[n]; at = token_end(at))
      sweep->is_staged[n] = take_swept(sweep, view, &at);
    if (sweep->is_staged[n]) bytes += view->type.size;
  }
  return bytes > 0;
}

static bool read_sweep(const recipe *recipe, const char *code, const char *at, sweep *sweep) {
  *sweep = (struct sweep){.start = at, .step = at};
  if (!take_header(recipe, &sweep->step, sweep) || !(sweep->end = end_of_step(sweep->step))) return false;
  const binding *bound = &recipe->bindings[sweep->bound];
  return only_reads(sweep->step, sweep->end, sweep->counter.text, false) &&
         only_reads(code, code + strlen(code), bound->name.text, bound->traits.kind == BIND_VIEW) &&
         choose_views(recipe, code, sweep);
}

sweep sweep_of(const recipe *recipe, bool is_gpu) {
  const form *form = &recipe->form;
  const sweep none = {0};
  if (!is_gpu || form->pattern != PATTERN_FOR || form->rank != 1 || form->checked || !recipe->survey.loops ||
      has_word(&recipe->survey.ours, "KPL_*", strlen("KPL_*")))
    return none;
  for (int n = 0; n < recipe->library_count; n++)
    if (has_macros(text_string(&recipe->libraries[n]->code))) return none;

  // Every item must come to the loop, so it is a statement of the body itself, and nothing jumps. An enum could hide
  // its bound.
  const char *code = strchr(text_string(&recipe->body->code), '\n'); // past the #line
  sweep found = none, tried;
  int depth = 0;
  char last = ';';
  for (const char *at = skip_blanks(code); *at; last = *at, at = next_token(at)) {
    if (*at == '#' || *at == '\\' || is_token(at, "return") || is_token(at, "goto") || is_token(at, "enum"))
      return none;
    if (!found.start && depth == 0 && (last == ';' || last == '}') && read_sweep(recipe, code, at, &tried))
      found = tried;
    depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
  }
  return found;
}
