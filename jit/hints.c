// Recognises the misuse of a view or an algorithm in the user's C, and spells the right form.
#include "jit/hints.h"
#include "jit/front/algorithms.h"
#include "jit/front/effects.h"

static bool is_bad_subscript(const mention *mention, const char *words) {
  return mention->next == '[' &&
         (strstr(words, "subscripted value") || strstr(words, "subscript operator") || strstr(words, "[]"));
}

static bool hint_at_view(const parameter *view, const mention *mention, const char *words, text *hint) {
  const char *name = view->name;
  const int rank = view->traits.rank;
  // A local may hide the view, except in a call; so the compiler must agree.
  if (mention->next == '.' && strstr(words, "member")) {
    text_printf(hint, "'%s' is a view, which has no members: write kpl_extent(%s, 0) or kpl_size(%s)", name, name,
                name);
    return true;
  }
  if (!is_bad_subscript(mention, words) && (mention->next != '(' || mention->argument_count == rank)) return false;
  text_printf(hint, "'%s' is a view of rank %d: write %s(", name, rank, name);
  for (int d = 0; d < rank; d++) text_printf(hint, "%s%c", d ? ", " : "", 'i' + d);
  text_put(hint, ")");
  return true;
}

// How a call in a kernel spells one of the letters of kpl_algorithm_facts.
static const char *operand_text(const algorithm_form *form, const char *letter) {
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

static void spell_form(const algorithm_form *form, text *hint) {
  int optional = 0;
  for (const char *letter = form->operands; *letter; letter++) {
    if (*letter == '[' || optional) {
      text_put(hint, " [");
      optional++;
    }
    if (*letter == '[') letter++;
    text_printf(hint, "%s%s", letter == form->operands ? "" : ", ", operand_text(form, letter));
  }
  text_printf(hint, "%.*s)", optional, "]]]]");
}

static bool hint_at_algorithm(const mention *mention, text *hint) {
  const char *name = algorithm_name(mention->word), *end = mention->word + mention->length;
  if (!name || mention->next != '(') return false;
  for (const algorithm_form *form = algorithm_forms; form->name; form++) {
    if (!is_word(name, end, form->name)) continue;
    if (!form->operands) {
      text_printf(hint, "kernels have no %s: call kpl.algo.%s from Lua", form->name, form->name);
      return true;
    }
    if (form_takes(form, mention->argument_count)) return false;
    text_printf(hint, "%s%.*s(", hint->length ? " or " : "wrong number of arguments: write ", mention->length,
                mention->word);
    spell_form(form, hint);
  }
  return hint->length > 0;
}

static bool needs_team(const char *word) {
  static const char *const prefixes[] = {"kpl_team_",  "kpl_vector_", "KPL_TEAM_",  "KPL_VECTOR_",
                                         "KPL_SINGLE", "KPL_MEMBER_", "kpl_league_"};
  for (int n = 0; n < COUNT_OF(prefixes); n++)
    if (starts_with(word, prefixes[n])) return true;
  return false;
}

static bool takes_slices(const signature *signature) {
  FOR_EACH (piece, signature->pieces) {
    if (strstr(text_string(&(*piece)->code), "kpl_slice")) return true;
  }
  return false;
}

bool find_hint(const void *data, const mention *mention, const char *words, text *hint) {
  const signature *signature = data;
  FOR_EACH (parameter, signature->parameters) {
    if (mention->in_body && parameter->kind->is_indexed &&
        is_word(mention->word, mention->word + mention->length, parameter->name))
      return hint_at_view(parameter, mention, words, hint);
  }
  if (is_bad_subscript(mention, words) && takes_slices(signature)) {
    text_printf(hint, "%s; for an element of a span, write kpl_at(span, j)", words);
    return true;
  }
  if (!signature->traits.team_size && needs_team(mention->word)) {
    text_printf(hint, "%.*s needs a team policy: launch over kpl.team", mention->length, mention->word);
    return true;
  }
  return hint_at_algorithm(mention, hint);
}
