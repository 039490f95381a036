// The compiler is given the tokens that come out of here, and not the directives, so it compiles exactly what we have
// read. That is safe only while we know what it would have made of each directive. So we give up on a system header,
// on a condition over a macro that a compiler or kpl might define, and on a macro that would change kpl's own code.
#include "jit/front/preprocessor.h"
#include "jit/files.h"
#include "jit/front/built_ins.h"
#include "jit/front/effects.h"
#include "jit/front/keywords.h"
#include "jit/front/lexer.h"
#include "jit/front/macros.h"
#include "jit/front/parser.h"

#include <stdlib.h>

enum { MAX_BRACKET_DEPTH = 1024 };

typedef struct group {
  bool is_active, is_settled; // the second: no later branch may be taken
  bool has_else;
} group;

typedef struct preprocessor {
  reader *reader;
  token *at;
  const char *file;
  int line_shift; // from the lexer's lines to those of `file`
  ARRAY(group) groups;
} preprocessor;

static bool is_active(const preprocessor *state) {
  return !state->groups.count || state->groups.items[state->groups.count - 1].is_active;
}

// ---- Conditions ----

static bool is_defined(reader *reader, const token *name) {
  if (name->kind != TOKEN_WORD) give_up(reader, name, "this condition");
  const char *text = name->word->text;
  if (!name->word->macro || !name->word->macro->is_bodys_own) note_name(reader, name->word, NAME_IS_SYNTAX);
  if (name->word->macro || is(name, "KPL_ON_GPU") || is_standard_macro(text)) return true;
  if (starts_with(text, "KPL_ONCE_")) return false;
  // A view's name is a macro too.
  bool is_ours = reader->in_body && is(name, "acc");
  FOR_EACH (parameter, reader->signature->parameters) is_ours |= reader->in_body && same_string(parameter->name, text);
  is_ours |= *text >= 'A' && *text <= 'Z' && alias_of(reader->arena, text);
  if (is_ours || may_be_foreign_macro(text))
    give_up(reader, name, arena_printf(reader->arena, "a condition on %s", text));
  return false;
}

static token number_like(reader *reader, token like, bool value) {
  like.kind = TOKEN_NUMBER;
  like.word = word_for(reader, value ? "1" : "0");
  return like;
}

static token_list replace_defined(reader *reader, const token *at, const token *end) {
  token_list tokens = {0};
  for (; at < end; at++) {
    if (!is(at, "defined")) {
      PUSH(reader->arena, &tokens, *at);
      continue;
    }
    const bool has_brackets = at + 3 < end && is(at + 1, "(") && is(at + 3, ")");
    if (at + 1 == end) give_up(reader, at, "this condition");
    PUSH(reader->arena, &tokens, number_like(reader, *at, is_defined(reader, at + 1 + has_brackets)));
    at += has_brackets ? 3 : 1;
  }
  return tokens;
}

static bool holds(reader *reader, const token *directive, const token *end) {
  if (is(directive, "ifdef") || is(directive, "ifndef")) {
    if (directive + 1 == end) give_up(reader, directive, "this condition");
    return is_defined(reader, directive + 1) == is(directive, "ifdef");
  }
  token_list tokens = expand_all(reader, replace_defined(reader, directive + 1, end), 0);
  FOR_EACH (token, tokens) {
    if (token->kind != TOKEN_WORD) continue;
    if (is(token, "defined") || is_cxx_keyword(token->word->text) || (is_defined(reader, token) && !token->word->macro))
      give_up(reader, token, arena_printf(reader->arena, "a condition on %s", token->word->text));
    *token = number_like(reader, *token, false);
  }
  token last = *directive;
  last.kind = TOKEN_END;
  last.word = word_for(reader, "");
  PUSH(reader->arena, &tokens, last);
  return parse_condition(reader, &tokens);
}

// False if the directive is of another kind.
static bool run_conditional(preprocessor *state, const token *directive, const token *end) {
  reader *reader = state->reader;
  const bool opens = is(directive, "if") || is(directive, "ifdef") || is(directive, "ifndef");
  const bool is_else = is(directive, "else");
  if (!opens && !is_else && !is(directive, "endif") && !starts_with(directive->word->text, "elif")) return false;
  if (opens) PUSH(reader->arena, &state->groups, (group){.is_settled = !is_active(state)});
  if (!state->groups.count) give_up(reader, directive, "a directive with no #if");
  if (is(directive, "endif")) {
    state->groups.count--;
    return true;
  }
  group *group = &state->groups.items[state->groups.count - 1];
  if (group->has_else || (!opens && !is_else && !is(directive, "elif"))) give_up(reader, directive, "this directive");
  group->is_active = !group->is_settled && (is_else || holds(reader, directive, end));
  group->is_settled |= group->is_active;
  group->has_else = is_else;
  return true;
}

// ---- Other directives ----

static void check_macro_name(reader *reader, const token *name, const token *end) {
  if (name == end || name->kind != TOKEN_WORD || is(name, "defined")) give_up(reader, name - 1, "this directive");
  const char *text = name->word->text;
  // No macro of ours uses the constants, and the others are there to be set.
  if (starts_with(text, "M_") || starts_with(text, "KPL_ONCE_") || is(name, "KPL_MIN_BLOCKS")) return;
  // The engine's own bodies keep their macros out of the way of the user's expressions.
  if (is_ours(text) && same_string(name->file, GENERATED_FILE) && !any_file_mentions(text)) return;
  if (is_c_keyword(text) || is_type_word(text) || is_standard_macro(text) || is_ours(text))
    give_up(reader, name, arena_printf(reader->arena, "a macro named %s", text));
}

static void set_line(preprocessor *state, const token *directive, const token *end) {
  const token *number = directive + 1, *file = directive + 2;
  const bool has_file = file < end && file->kind == TOKEN_STRING;
  const long line = number < end && number->kind == TOKEN_NUMBER ? strtol(number->word->text, NULL, 10) : 0;
  if (line < 1 || line > MAX_SOURCE_BYTES || file + has_file != end) give_up(state->reader, directive, "this #line");
  state->line_shift += (int)line - (directive->line + 1);
  if (has_file) state->file = intern(state->reader, file->word->text + 1, file->word->length - 2)->text;
}

// Only those that are hints about a loop, and hold no name of the user's.
static token make_pragma(reader *reader, token like, token_list words) {
  static const char hints[] = " GCC clang loop omp simd unroll nounroll unroll_count ivdep vectorize interleave enable "
                              "disable full ";
  const char *text = "";
  words = expand_all(reader, words, 0);
  FOR_EACH (word, words) {
    const bool is_known = word->kind == TOKEN_NUMBER || word->kind == TOKEN_MARK ||
                          strstr(hints, arena_printf(reader->arena, " %s ", word->word->text));
    if (!is_known || words.count > 32) give_up(reader, &like, "this pragma");
    text = arena_printf(reader->arena, "%s%s%s", text, *text ? " " : "", word->word->text);
  }
  like.kind = TOKEN_PRAGMA;
  like.word = word_for(reader, text);
  return like;
}

static void run_directive(preprocessor *state, const token *directive, const token *end) {
  reader *reader = state->reader;
  if (is(directive, "line")) return set_line(state, directive, end);
  if (is(directive, "warning")) return;
  if (is(directive, "include")) give_up(reader, directive, "a system header");
  if (!is(directive, "define") && !is(directive, "undef")) give_up(reader, directive, "this directive");
  check_macro_name(reader, directive + 1, end);
  if (is(directive, "define")) return define_macro(reader, directive + 1, end);
  directive[1].word->macro = NULL;
  directive[1].word->was_undefined = true;
}

static token *take_token(preprocessor *state) {
  token *taken = state->at;
  taken->file = state->file;
  if (taken->kind == TOKEN_END) return taken;
  taken->line += state->line_shift;
  state->at++;
  return taken;
}

// The next token of the text that is neither in a directive nor under a false condition.
static token next_in_text(void *source) {
  preprocessor *state = source;
  for (;;) {
    const token *first = take_token(state);
    if (first->kind == TOKEN_END) return *first;
    if (!first->starts_line || !is(first, "#")) {
      if (is_active(state)) return *first;
      continue;
    }
    token *directive = state->at;
    while (!state->at->starts_line) take_token(state);
    const int count = (int)(state->at - directive);
    if (!count || run_conditional(state, directive, state->at) || !is_active(state)) continue;
    if (is(directive, "pragma")) return make_pragma(state->reader, *first, (token_list){directive + 1, count - 1, 0});
    run_directive(state, directive, state->at);
  }
}

static token read_pragma_operator(token_stream *stream, token name) {
  reader *reader = stream->reader;
  const token open = next_expanded(stream), string = next_expanded(stream), close = next_expanded(stream);
  if (!is(&open, "(") || string.kind != TOKEN_STRING || !is(&close, ")")) give_up(reader, &name, "this pragma");
  token_list words = lex(reader, arena_copy(reader->arena, string.word->text + 1, string.word->length - 2));
  words.count--;
  name.from_macro = true;
  return make_pragma(reader, name, words);
}

void preprocess(reader *reader, const snippet *snippet, token_list *tokens) {
  const token_list text = lex(reader, text_string(&snippet->code));
  RESERVE(reader->arena, tokens, text.count + text.count / 4);
  preprocessor state = {reader, text.items, .file = GENERATED_FILE};
  token_stream stream = {.reader = reader, .more = next_in_text, .source = &state};
  int depth = 0;
  token next;
  do {
    next = next_expanded(&stream);
    if (is(&next, "_Pragma")) next = read_pragma_operator(&stream, next);
    if (next.kind == TOKEN_MARK) depth += !!strchr("([{", *next.word->text) - !!strchr(")]}", *next.word->text);
    if (depth > MAX_BRACKET_DEPTH)
      refuse(reader, &next,
             arena_printf(reader->arena, "brackets nest deeper than the limit of %d", MAX_BRACKET_DEPTH));
    PUSH(reader->arena, tokens, next);
  } while (next.kind != TOKEN_END);
  if (state.groups.count) give_up(reader, &next, "an #if with no #endif");
}
