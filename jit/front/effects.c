// Reads the words of the user's C, to learn which built-ins it needs and how heavy an item may be.
#include "jit/front/effects.h"
#include "base/tunables.h"

static bool has_word(const word_list *list, const char *name, size_t length) {
  const bool is_prefix = name[length - 1] == '*';
  length -= is_prefix;
  FOR_EACH (word, *list) {
    if ((is_prefix ? word->length >= length : word->length == length) && !memcmp(word->start, name, length))
      return true;
  }
  return false;
}

bool reaches_word(const effects *effects, const char *name, size_t length) {
  return has_word(&effects->ours, name, length);
}
bool has_member(const effects *effects, const char *name) { return has_word(&effects->members, name, strlen(name)); }

static void add_word(arena *arena, word_list *list, const char *start, size_t length) {
  if (!has_word(list, start, length)) PUSH(arena, list, (word){start, length});
}

bool is_word(const char *at, const char *end, const char *word) {
  return (size_t)(end - at) == strlen(word) && starts_with(at, word);
}

const char *skip_blanks(const char *at) {
  while (is_blank(*at) || starts_with(at, "/*") || starts_with(at, "//")) at = token_end(at);
  return at;
}

bool take(const char **at, const char *word) {
  const char *start = skip_blanks(*at), *end = token_end(start);
  if (!is_word(start, end, word)) return false;
  *at = end;
  return true;
}

bool take_fact(const char **at, const char *name) {
  static const char *const facts[] = {"kpl_extent", "kpl_begin", "kpl_end", "kpl_size", "kpl_typeof"};
  for (int n = 0; n < COUNT_OF(facts); n++) {
    const char *end = *at;
    if (take(&end, facts[n]) && take(&end, "(") && take(&end, name) && *skip_blanks(end) != '(') return *at = end, true;
  }
  return false;
}

// One that is marked for unrolling does not count.
bool has_loop(const char *code) {
  bool unrolled = false;
  for (const char *at = code, *end; *at; at = end) {
    end = token_end(at);
    if (!unrolled && (is_word(at, end, "for") || is_word(at, end, "while") || is_word(at, end, "goto"))) return true;
    if (!is_blank(*at)) unrolled = is_word(at, end, "KPL_UNROLL");
  }
  return false;
}

bool starts_short_loop(const char *at) {
  if (!is_word(at, token_end(at), "for")) return false;
  bool in_header = true, to_end = false;
  int depth = 0, words = 0;
  for (const char *end = token_end(at); *(at = end) && words < STAGED_LOOP_WORDS;) {
    end = token_end(at);
    words += is_letter(*at);
    if (is_word(at, end, "for") || is_word(at, end, "while") || is_word(at, end, "do")) return false;
    to_end |=
        in_header && (is_word(at, end, "kpl_extent") || is_word(at, end, "kpl_end") || is_word(at, end, "kpl_len"));
    depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    if (depth == 0 && *at == ')') in_header = false;
    if (depth == 0 && (*at == ';' || *at == '}')) return to_end;
  }
  return false;
}

static void add_code(arena *arena, effects *effects, const snippet *snippet) {
  const char *code = text_string(&snippet->code);
  effects->loops |= has_loop(code);
  static const char *const non_finite[] = {"INFINITY", "HUGE_VAL", "NAN",      "nan",  "isnan",
                                           "isinf",    "isfinite", "isnormal", "fmin", "fmax"};
  bool is_member = false;
  for (const char *at = code, *end; *at; at = end) {
    end = token_end(at);
    if (is_blank(*at)) continue;
    if (is_letter(*at)) {
      effects->words++;
      effects->has_short_loop |= starts_short_loop(at);
      effects->unrolls |= is_word(at, end, "unroll") || is_word(at, end, "KPL_UNROLL") || is_word(at, end, "_Pragma");
      for (int n = 0; n < COUNT_OF(non_finite); n++) effects->non_finite |= starts_with(at, non_finite[n]);
      effects->prints |= is_word(at, end, "printf");
      if (is_member)
        add_word(arena, &effects->members, at, end - at);
      else if (starts_with(at, "kpl_") || starts_with(at, "KPL_"))
        add_word(arena, &effects->ours, at, end - at);
    }
    is_member = *at == '.' || (*at == '>' && at > code && at[-1] == '-');
  }
}

effects effects_of(const signature *signature, arena *arena) {
  effects effects = {0};
  add_code(arena, &effects, signature->body);
  FOR_EACH (library, signature->libraries) add_code(arena, &effects, *library);
  FOR_EACH (leaf, signature->leaves) {
    if (leaf->operation) continue;
    add_code(arena, &effects, leaf->init);
    add_code(arena, &effects, leaf->join);
  }
  return effects;
}
