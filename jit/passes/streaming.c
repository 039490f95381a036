// Reads how a body indexes one of its views, so that a large launch on a CPU can fetch it early or write it past the
// caches. A wrong guess at the indices only costs time, since kernels compare them as they run.
#include "jit/recipe.h"

#include <stdlib.h>

// Reads "(i + 1, j, k - 2)": the policy's indices in order, each moved by a number or not at all.
static bool take_neighbour(const recipe *recipe, const char **at, int64_t offsets[MAX_RANK]) {
  enum { FURTHEST = 64 };
  for (int d = 0; d < recipe->form.rank; d++) {
    if (!take(at, d ? "," : "(") || !take(at, recipe->indices[d].text)) return false;
    const int sign = take(at, "+") ? 1 : take(at, "-") ? -1 : 0;
    if (sign && !is_digit(*(*at = skip_blanks(*at)))) return false;
    offsets[d] = sign ? sign * min64(strtoll(*at, NULL, 10), FURTHEST) : 0;
    if (sign) *at = token_end(*at);
  }
  return take(at, ")");
}

// Whether a macro of this code could use the view where the body does not name it.
static bool may_hide(const char *code, const char *name) {
  bool in_directive = false;
  for (const char *at = code, *end; *at; at = end) {
    end = token_end(at);
    // Compilers join lines even where blanks follow the backslash, and even within a word.
    const bool joins_oddly = *at == '\\' && (at[1] != '\n' || (at > code && !is_blank(at[-1]) && !is_blank(*end)));
    if (joins_oddly || starts_with(at, "##") || starts_with(at, UNSEEN_HEADER)) return true;
    if (in_directive && is_word(at, end, name)) return true;
    in_directive = *at == '#' || (in_directive && *at != '\n');
  }
  return false;
}

static bool is_hidden(const recipe *recipe, const char *name) {
  bool hidden = may_hide(text_string(&recipe->body->code), name);
  for (int n = 0; n < recipe->library_count; n++) hidden |= may_hide(text_string(&recipe->libraries[n]->code), name);
  for (const fold *fold = recipe->folds; fold < recipe->folds + recipe->fold_count; fold++)
    if (!fold->operation)
      hidden |= may_hide(text_string(&fold->init->code), name) || may_hide(text_string(&fold->join->code), name);
  return hidden;
}

// Roughly, whether every item gets to a place in the body.
typedef struct flow {
  int braces, brackets;
  bool in_condition, is_guarded, may_have_left;
} flow;

static void follow(flow *flow, const char *at, const char *end) {
  flow->braces += (*at == '{') - (*at == '}');
  flow->brackets += (*at == '(') - (*at == ')');
  flow->in_condition |= is_word(at, end, "if") || is_word(at, end, "switch");
  flow->is_guarded |= (flow->in_condition && *at == ')' && flow->brackets == 0) || is_word(at, end, "else") ||
                      *at == '?' || starts_with(at, "&&") || starts_with(at, "||");
  flow->may_have_left |= is_word(at, end, "return");
  if (flow->braces == 0 && (*at == ';' || *at == '}')) flow->in_condition = flow->is_guarded = false;
}

usage usage_of(const recipe *recipe, const binding *binding) {
  const form *form = &recipe->form;
  const traits *traits = &binding->traits;
  const char *name = binding->name.text;
  usage usage = {.dimension = (int)(form->order >> 4 * min64(form->rank - 1, 2)) & 7};
  if (!form->large || traits->kind != BIND_VIEW || traits->rank != form->rank || traits->unit != (int)(form->order & 7))
    return usage;

  // What seldom happens is not worth preparing for. A scan stores whenever `final` is true.
  bool only_stored = true;
  flow flow = {0};
  for (const char *at = text_string(&recipe->body->code), *last = ""; *(at = skip_blanks(at));) {
    const char *token = at;
    if (*last != '.' && take(&at, name)) {
      int64_t offsets[MAX_RANK] = {0};
      const char *end = at;
      const bool is_near = take_neighbour(recipe, &end, offsets);
      if (is_near && (form->pattern == PATTERN_SCAN || !(flow.is_guarded || flow.may_have_left))) {
        usage.is_near = true;
        usage.lead = max64(usage.lead, offsets[usage.dimension]);
      }
      for (int d = 0; d < form->rank; d++) only_stored &= offsets[d] == 0;
      only_stored &= is_near && take(&end, "=") && *end != '=';
    } else if (!take_fact(&at, name)) {
      follow(&flow, token, at = token_end(token));
    }
    last = token;
  }
  const bool is_word_sized = !*binding->type.definition && (binding->type.size == 4 || binding->type.size == 8);
  usage.is_streamed = usage.is_near && only_stored && traits->exclusive && is_word_sized && !is_hidden(recipe, name);
  return usage;
}
