// Recognises the misuse of a view or an algorithm in the user's C, and spells the right form.
#include "src/launch/hints.h"
#include "jit/recipe.h"
#include "kpl.h"

static bool is_bad_subscript(const mention *mention, const char *words) {
  return mention->next == '[' &&
         (strstr(words, "subscripted value") || strstr(words, "subscript operator") || strstr(words, "[]"));
}

static bool advise_on_view(const binding *view, const mention *mention, const char *words, text *advice) {
  const char *name = view->name.text;
  const int rank = view->traits.rank;
  // A local may hide the view, except in a call; so the compiler must agree.
  if (mention->next == '.' && strstr(words, "member")) {
    text_printf(advice, "'%s' is a view, which has no members: write kpl_extent(%s, 0) or kpl_size(%s)", name, name,
                name);
    return true;
  }
  if (!is_bad_subscript(mention, words) && (mention->next != '(' || mention->argument_count == rank)) return false;
  text_printf(advice, "'%s' is a view of rank %d: write %s(", name, rank, name);
  for (int d = 0; d < rank; d++) text_printf(advice, "%s%c", d ? ", " : "", 'i' + d);
  text_put(advice, ")");
  return true;
}

// How a call in a kernel spells one of the letters of kpl_algorithm_facts.
static const char *operand_text(const kpl_algorithm_facts *form, const char *letter) {
  static const char *const spellings[][2] = {
      {"rR", "b"},           {"wW", "out"},        {"n", "n"},           {"i", "middle"},
      {"vo", "value"},       {"t", "start"},       {"u", "x, f(x)"},     {"b", "x, y, f(x, y)"},
      {"=", "x, y, x == y"}, {"<", "x, y, x < y"}, {"+", "x, y, x + y"}, {"-", "x, y, x - y"},
      {"*", "x, y, x * y"},
  };
  if (letter == form->operands) return "a";
  if (*letter == 'u' && starts_with(form->name, "generate")) return "expression";
  int n = 0;
  while (n < COUNT_OF(spellings) - 1 && !strchr(spellings[n][0], *letter)) n++;
  return spellings[n][1];
}

// Appends a form's arguments, and returns whether it can take `count` of them.
static bool spell_form(const kpl_algorithm_facts *form, int count, text *out) {
  int taken = 0, optional = 0;
  bool fits = false;
  for (const char *letter = form->operands; *letter; letter++) {
    if (*letter == '[' || optional) fits |= taken == count, optional++, text_put(out, " [");
    const char *spelling = operand_text(form, letter += *letter == '[');
    text_printf(out, "%s%s", taken ? ", " : "", spelling);
    taken += 1 + starts_with(spelling, "x, ") + starts_with(spelling, "x, y, ");
  }
  text_printf(out, "%.*s)", optional, "]]]]");
  return fits || taken == count;
}

static bool advise_on_algorithm(const mention *mention, text *advice) {
  const char *word = mention->word, *end = word + mention->length;
  if (!starts_with(word, "kpl_") || mention->next != '(') return false;
  const char *name = word + strlen(starts_with(word, "kpl_team_") ? "kpl_team_" : "kpl_");
  const kpl_algorithm_facts *form;
  bool in_kernels = true;
  for (int n = 0; (form = kpl_algorithm_describe(n)); n++) {
    in_kernels &= !same_string(form->name, "sort"); // the first of those that need whole views
    if (!is_word(name, end, form->name)) continue;
    if (!in_kernels)
      return text_printf(advice, "kernels have no %s: call kpl.algo.%s from Lua", form->name, form->name), true;
    text_printf(advice, "%s%.*s(", advice->length ? " or " : "wrong number of arguments: write ", mention->length,
                word);
    if (spell_form(form, mention->argument_count, advice)) return false;
  }
  return advice->length > 0;
}

bool advise(const void *data, const mention *mention, const char *words, text *advice) {
  const recipe *recipe = data;
  for (int n = 0; n < recipe->binding_count && mention->in_body; n++) {
    const binding *bound = &recipe->bindings[n];
    const bool is_array = bound->traits.kind == BIND_VIEW || bound->traits.kind == BIND_SCRATCH;
    if (is_array && is_word(mention->word, mention->word + mention->length, bound->name.text))
      return advise_on_view(bound, mention, words, advice);
  }
  if (is_bad_subscript(mention, words) && has_word(&recipe->survey.ours, "kpl_slice", strlen("kpl_slice")))
    return text_printf(advice, "%s; for an element of a span, write kpl_at(span, j)", words), true;
  static const char *const of_teams[] = {"kpl_team_",   "kpl_vector_", "KPL_TEAM_",
                                         "KPL_VECTOR_", "KPL_SINGLE",  "KPL_MEMBER_"};
  for (int n = 0; n < COUNT_OF(of_teams) && !recipe->form.team_size; n++)
    if (starts_with(mention->word, of_teams[n]))
      return text_printf(advice, "%.*s needs a team policy: launch over kpl.team", mention->length, mention->word),
             true;
  return advise_on_algorithm(mention, advice);
}
