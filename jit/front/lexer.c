// Cuts text into C's preprocessing tokens. It refuses nothing, since the text may be under a false #if: what fits no
// other kind is a stray.
#include "jit/front/lexer.h"
#include "base/unicode.h"

enum { MAX_TOKENS = 1 << 21 };

// Compilers join lines even where blanks follow the backslash.
static const char *past_splice(const char *at) {
  if (*at != '\\') return NULL;
  at += 1 + strspn(at + 1, " \t");
  return *at == '\n' ? at + 1 : NULL;
}

// The newlines that it takes out come back at the end of the joined line, so later lines keep their numbers.
static const char *join_lines(arena *arena, const char *text) {
  if (!strchr(text, '\\')) return text;
  char *const joined = arena_allocate(arena, strlen(text) + 1), *to = joined;
  for (int owed = 0; *text;) {
    if (past_splice(text)) {
      text = past_splice(text);
      owed++;
      continue;
    }
    for (; *text == '\n' && owed; owed--) *to++ = '\n';
    *to++ = *text++;
  }
  return joined;
}

static const char *end_of_word(const char *at) {
  for (int length; (length = *at == '$' ? 1 : name_character(at));) at += length;
  return at;
}

static const char *end_of_number(const char *at) {
  for (at++;; at++) {
    const bool is_exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
    if (!is_letter(*at) && !is_digit(*at) && *at != '.' && !is_exponent_sign) return at;
  }
}

// NULL if it is not closed on its line.
static const char *end_of_quoted(const char *at) {
  const char quote = *at++;
  for (; *at != quote; at++) {
    if (*at == '\\') at++;
    if (!*at || *at == '\n') return NULL;
  }
  return at + 1;
}

// A digraph gets the spelling that it stands for.
static const char *end_of_mark(const char *at, const char **spelling) {
  static const char long_marks[][2][5] = {
      {"%:%:", "##"}, {"%:", "#"}, {"<%", "{"}, {"%>", "}"}, {"<:", "["}, {":>", "]"}, {"<<="}, {">>="},
      {"..."},        {"->"},      {"++"},      {"--"},      {"<<"},      {">>"},      {"<="},  {">="},
      {"=="},         {"!="},      {"&&"},      {"||"},      {"+="},      {"-="},      {"*="},  {"/="},
      {"%="},         {"&="},      {"|="},      {"^="},      {"##"},
  };
  for (int n = 0; n < COUNT_OF(long_marks) && at[1] > ' ' && !is_letter(at[1]); n++) {
    const char *mark = long_marks[n][0];
    if (at[0] != mark[0] || at[1] != mark[1] || !starts_with(at, mark)) continue;
    if (*long_marks[n][1]) *spelling = long_marks[n][1];
    return at + strlen(mark);
  }
  return strchr("()[]{},;:?.+-*/%&|^~!<>=#", *at) ? at + 1 : NULL;
}

// Sets the token's kind and word, and returns its end.
static const char *read_token(reader *reader, const char *at, token *token) {
  const char *end, *spelling = NULL;
  if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
    token->kind = TOKEN_NUMBER;
    end = end_of_number(at);
  } else if (end_of_word(at) != at) {
    token->kind = TOKEN_WORD;
    end = end_of_word(at);
  } else if (*at == '"' || *at == '\'') {
    token->kind = *at == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    end = end_of_quoted(at);
  } else {
    token->kind = TOKEN_MARK;
    end = end_of_mark(at, &spelling);
  }
  if (!end) {
    int length;
    decode_utf8(at, &length);
    token->kind = TOKEN_STRAY;
    // An open quote takes the rest of its line, which keeps the work linear.
    end = at + (*at == '"' || *at == '\'' ? strcspn(at, "\n") : (size_t)length);
  }
  token->word = spelling ? word_for(reader, spelling) : intern(reader, at, end - at);
  return end;
}

// The end of the blank or the comment at `at`, which is `at` itself if there is none.
static const char *end_of_space(const char *at) {
  if (is_blank(*at)) return at + 1;
  if (at[0] == '/' && at[1] == '/') return at + strcspn(at, "\n");
  if (at[0] != '/' || at[1] != '*') return at;
  const char *close = strstr(at + 2, "*/");
  return close ? close + 2 : at + strlen(at);
}

token_list lex(reader *reader, const char *text) {
  token_list tokens = {0};
  const char *at = join_lines(reader->arena, text), *line_start = at;
  token next = {.line = 1, .starts_line = true};
  RESERVE(reader->arena, &tokens, (int)strnlen(text, 1 << 16) * 2 / 3);
  while (*at) {
    const char *end = end_of_space(at);
    if (end != at) {
      next.follows_space = true;
      next.starts_line |= *at == '\n';
      for (; at < end; at++) {
        if (*at != '\n') continue;
        next.line++;
        line_start = at + 1;
      }
      continue;
    }
    next.column = (int)(at - line_start) + 1;
    at = read_token(reader, at, &next);
    if (++reader->token_count > MAX_TOKENS) give_up(reader, &next, "so long a text");
    PUSH(reader->arena, &tokens, next);
    next = (token){.line = next.line};
  }
  PUSH(reader->arena, &tokens, (token){.word = word_for(reader, ""), .line = next.line, .starts_line = true});
  return tokens;
}
