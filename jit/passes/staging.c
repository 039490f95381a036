// Finds a loop in which every item reads the same elements in the same order, as in an all-pairs sum. A GPU's block can
// then load each element once, into shared memory. That puts barriers in the loop, so whatever is in doubt is refused.
#include "jit/passes/staging.h"
#include "base/tunables.h"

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

// Reads "kpl_extent(v, 0)", "kpl_size(v)" or the name of a number. Returns the parameter's number, or -1.
static int take_bound(const signature *signature, const char **at) {
  for (int n = 0; n < signature->parameters.count; n++) {
    const parameter *parameter = &signature->parameters.items[n];
    const c_type *type = parameter->type;
    const char *end = *at;
    const bool is_view = parameter->kind->has_pointer, is_extent = starts_with(skip_blanks(end), "kpl_extent");
    const bool is_size = starts_with(skip_blanks(end), "kpl_size") && parameter->traits.rank == 1;
    const bool found = is_view ? (is_extent || is_size) && take_fact(&end, parameter->name) &&
                                     (is_size || (take(&end, ",") && take(&end, "0"))) && take(&end, ")")
                               : parameter->kind->is_value && !parameter->constant && take(&end, parameter->name) &&
                                     (type->kind == C_SIGNED || same_string(type->name, "double"));
    if (found) return *at = end, n;
  }
  return -1;
}

// Reads "for (int j = 0; j < BOUND; j++)".
static bool take_header(const signature *signature, const char **at, staging *loop) {
  static const char *const types[] = {"int", "int32_t", "long", "int64_t"};
  if (!take(at, "for") || !take(at, "(")) return false;
  for (int n = 0; n < COUNT_OF(types) && !loop->type; n++)
    if (take(at, types[n])) loop->type = types[n];
  const char *name = skip_blanks(*at), *counter = loop->counter.text;
  snprintf(loop->counter.text, sizeof loop->counter.text, "%.*s", (int)(token_end(name) - name), name);
  if (!loop->type || !is_letter(*name) || !take(at, counter) || !take(at, "=") || !take(at, "0") || !take(at, ";") ||
      !take(at, counter) || !take(at, "<") || (loop->bound = take_bound(signature, at)) < 0 || !take(at, ";"))
    return false;
  if (same_string(counter, signature->indices[0])) return false;
  for (int n = 0; n < signature->parameters.count; n++)
    if (same_string(counter, signature->parameters.items[n].name)) return false;
  const bool is_postfix = take(at, counter);
  if (!starts_with(*at = skip_blanks(*at), "++")) return false;
  *at += strlen("++");
  return (is_postfix || take(at, counter)) && take(at, ")");
}

// The end of the statement at `at`, if that is a block or an expression, is short, and holds no loop or `break`.
static const char *end_of_step(const char *at) {
  const bool is_block = *(at = skip_blanks(at)) == '{';
  for (int depth = 0, words = 0; *at && words < STAGED_LOOP_WORDS; at = next_token(at)) {
    if (is_token(at, "for") || is_token(at, "while") || is_token(at, "break") ||
        (!is_block && (is_token(at, "if") || *at == '{')))
      break;
    words += is_letter(*at);
    depth += (*at == '{') - (*at == '}');
    if (depth == 0 && *at == (is_block ? '}' : ';')) return at + 1;
  }
  return NULL;
}

bool take_staged(const staging *loop, const parameter *view, const char **at) {
  const char *end = *at;
  const bool found = end >= loop->step && end < loop->end && is_token(end, view->name) && take(&end, view->name) &&
                     take(&end, "(") && take(&end, loop->counter.text) && take(&end, ")");
  if (found) *at = end;
  return found;
}

static bool choose_views(const signature *signature, const char *code, staging *loop) {
  size_t bytes = 0;
  for (int n = 0; n < signature->parameters.count; n++) {
    const parameter *view = &signature->parameters.items[n];
    const argument_traits *traits = &view->traits;
    if (!view->kind->has_pointer || traits->rank != 1 || !traits->exclusive || *view->type->definition ||
        bytes + view->type->size > STAGED_BYTES_EACH || !only_reads(code, code + strlen(code), view->name, true))
      continue;
    for (const char *at = loop->step; at < loop->end && !loop->is_staged[n]; at = token_end(at))
      loop->is_staged[n] = take_staged(loop, view, &at);
    if (loop->is_staged[n]) bytes += view->type->size;
  }
  return bytes > 0;
}

static bool read_loop(const signature *signature, const char *code, const char *at, staging *loop) {
  *loop = (staging){.start = at, .step = at};
  if (!take_header(signature, &loop->step, loop) || !(loop->end = end_of_step(loop->step))) return false;
  const parameter *bound = &signature->parameters.items[loop->bound];
  return only_reads(loop->step, loop->end, loop->counter.text, false) &&
         only_reads(code, code + strlen(code), bound->name, bound->kind->has_pointer) &&
         choose_views(signature, code, loop);
}

const staging *find_staging(const signature *signature, const effects *effects, arena *arena) {
  const kernel_traits *traits = &signature->traits;
  if (traits->pattern != PATTERN_FOR || traits->rank != 1 || traits->checked || !effects->loops ||
      reaches(effects, "KPL_*"))
    return NULL;
  for (int n = 0; n < signature->libraries.count; n++)
    if (has_macros(text_string(&signature->libraries.items[n]->code))) return NULL;

  // Every item must come to the loop, so it is a statement of the body itself, and nothing jumps. An enum could hide
  // its bound.
  const char *code = strchr(text_string(&signature->body->code), '\n'); // past the #line
  staging found = {0}, tried;
  int depth = 0;
  char last = ';';
  for (const char *at = skip_blanks(code); *at; last = *at, at = next_token(at)) {
    if (*at == '#' || *at == '\\' || is_token(at, "return") || is_token(at, "goto") || is_token(at, "enum"))
      return NULL;
    if (!found.start && depth == 0 && (last == ';' || last == '}') && read_loop(signature, code, at, &tried))
      found = tried;
    depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
  }
  staging *kept = found.start ? NEW(arena, staging) : NULL;
  if (kept) *kept = found;
  return kept;
}

void declare_staging(writer *writer) {
  const staging *loop = writer->schedule->staging;
  WRITE(writer, "#define KPL_SWEPT(X)");
  FOR_EACH (view, writer->signature->parameters) {
    if (loop->is_staged[view->number]) WRITE(writer, " X(%d, %s)", view->number, view->type->c_name);
  }
  const bool is_view = writer->signature->parameters.items[loop->bound].kind->has_pointer;
  WRITE(writer, "\n#define KPL_SWEEP_BOUND kpl_p->kpl_arg%d%s\n", loop->bound, is_view ? "[0][1]" : "");
  WRITE(writer, "#define KPL_SWEEP_IS_FAST %d\n", writer->schedule->math == MATH_FAST);
  WRITE(writer, "#define KPL_STAGED_UNROLL %d\n#define KPL_UNSTAGED_UNROLL %d\n", STAGED_UNROLL, UNSTAGED_UNROLL);
}
