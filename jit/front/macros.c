// To expand a macro is to push its text, with the arguments put in, back onto the stream, over a marker. Until that
// marker is read the macro is "expanding", and its own name is left alone for good, as C says.
#include "jit/front/macros.h"
#include "jit/front/built_ins.h"
#include "jit/front/effects.h"
#include "jit/front/lexer.h"

enum { MAX_MACRO_TOKENS = 1 << 20, MAX_MACRO_DEPTH = 256 };

// ---- Defining ----

static const token *read_parameters(reader *reader, macro *macro, const token *at, const token *end) {
  if (at < end && is(at, ")")) return at + 1;
  while (at < end) {
    word *name = at->kind == TOKEN_WORD ? (at++)->word : NULL;
    macro->is_variadic = at < end && is(at, "...");
    if (!name && !macro->is_variadic) break;
    at += macro->is_variadic;
    PUSH(reader->arena, &macro->parameters, name ? name : word_for(reader, "__VA_ARGS__"));
    if (at < end && is(at, ")")) return at + 1;
    if (at == end || !is(at++, ",") || macro->is_variadic) break;
  }
  give_up(reader, end - 1, "this macro's parameters");
}

void define_macro(reader *reader, const token *name, const token *end) {
  macro *made = NEW(reader->arena, macro);
  const token *text = name + 1;
  made->is_bodys_own = reader->in_body;
  made->is_function = text < end && is(text, "(") && !text->follows_space;
  if (made->is_function) text = read_parameters(reader, made, text + 1, end);
  if (text < end && (is(text, "##") || is(end - 1, "##"))) give_up(reader, name, "a macro that starts or ends in ##");
  made->text = text;
  made->text_end = end;
  name->word->macro = made;
}

// ---- The stream ----

static void spend(reader *reader, const token *where, int64_t tokens) {
  reader->macro_work += tokens;
  if (reader->macro_work <= MAX_MACRO_TOKENS) return;
  refuse(reader, where,
         arena_printf(reader->arena, "macros expand to more than the limit of %d tokens", MAX_MACRO_TOKENS));
}

static token next_unexpanded(token_stream *stream) {
  while (stream->pending.count) {
    token next = stream->pending.items[--stream->pending.count];
    macro *macro = next.word->macro;
    if (next.kind == TOKEN_END_OF_MACRO) {
      if (macro) macro->is_expanding = false;
      continue;
    }
    next.is_final |= macro && macro->is_expanding;
    return next;
  }
  return stream->more ? stream->more(stream->source) : (token){.word = word_for(stream->reader, "")};
}

static void push_back(token_stream *stream, token_list tokens) {
  for (int n = tokens.count - 1; n >= 0; n--) PUSH(stream->reader->arena, &stream->pending, tokens.items[n]);
}

token_list expand_all(reader *reader, token_list tokens, int depth) {
  if (depth > MAX_MACRO_DEPTH && tokens.count)
    refuse(reader, tokens.items,
           arena_printf(reader->arena, "macros nest deeper than the limit of %d", MAX_MACRO_DEPTH));
  token_stream stream = {.reader = reader, .depth = depth};
  token_list expanded = {0};
  push_back(&stream, tokens);
  for (token next; (next = next_expanded(&stream)).kind != TOKEN_END;) PUSH(reader->arena, &expanded, next);
  return expanded;
}

// ---- One use of a macro ----

typedef struct macro_argument {
  token_list written, expanded;
  bool is_expanded;
} macro_argument;

typedef struct expansion {
  token_stream *stream;
  const token *name;
  const macro *macro;
  macro_argument *arguments;
  bool lacks_rest; // there is not even a comma before the variable arguments
  token_list result;
} expansion;

static void read_arguments(expansion *use) {
  reader *reader = use->stream->reader;
  const int wanted = use->macro->parameters.count;
  use->arguments = arena_allocate(reader->arena, (wanted + 1) * sizeof *use->arguments);
  int n = 0;
  for (int depth = 0;;) {
    const token next = next_unexpanded(use->stream);
    if (next.kind == TOKEN_END) give_up(reader, use->name, "a macro whose arguments do not end");
    depth += is(&next, "(") - is(&next, ")");
    if (depth < 0) break;
    spend(reader, use->name, 1);
    const bool is_rest = use->macro->is_variadic && n == wanted - 1;
    if (depth > 0 || is_rest || !is(&next, ","))
      PUSH(reader->arena, &use->arguments[n].written, next);
    else if (++n >= wanted)
      give_up(reader, use->name, "a macro with too many arguments");
  }
  use->lacks_rest = use->macro->is_variadic && (n == wanted - 2 || (wanted == 1 && !use->arguments->written.count));
  if (wanted ? n < wanted - 1 && !use->lacks_rest : use->arguments->written.count > 0)
    give_up(reader, use->name, "a macro with the wrong number of arguments");
}

static macro_argument *argument_named(const expansion *use, const token *name) {
  if (name >= use->macro->text_end || name->kind != TOKEN_WORD) return NULL;
  if (is(name, "__VA_OPT__")) give_up(use->stream->reader, use->name, "__VA_OPT__");
  spend(use->stream->reader, use->name, use->macro->parameters.count / 64);
  for (int n = 0; n < use->macro->parameters.count; n++)
    if (use->macro->parameters.items[n] == name->word) return &use->arguments[n];
  return NULL;
}

// The compiler would have expanded one of our macros by now, and we have not.
static const char *spelling_of(const expansion *use, const token *token) {
  if (token->kind == TOKEN_PRAGMA || (token->is_scanned && may_be_foreign_macro(token->word->text)))
    give_up(use->stream->reader, use->name, "# or ## on a built-in name");
  spend(use->stream->reader, use->name, token->word->length / 8);
  return token->word->text;
}

static token token_from(const expansion *use, const char *text) {
  const token_list made = lex(use->stream->reader, text);
  if (made.count != 2) give_up(use->stream->reader, use->name, "# or ## that gives no single token");
  token result = *use->name;
  result.kind = made.items->kind;
  result.word = made.items->word;
  result.is_scanned = false;
  return result;
}

static token quote(const expansion *use, token_list tokens) {
  size_t room = sizeof "\"\"";
  FOR_EACH (token, tokens) room += 2 * strlen(spelling_of(use, token)) + 1;
  char *const text = arena_allocate(use->stream->reader->arena, room), *to = text;
  *to++ = '"';
  FOR_EACH (token, tokens) {
    if (token->follows_space && token != tokens.items) *to++ = ' ';
    for (const char *from = token->word->text; *from; from++) {
      if (*from == '"' || *from == '\\') *to++ = '\\';
      *to++ = *from;
    }
  }
  *to = '"';
  return token_from(use, text);
}

// What the macro's text at `*at` stands for. Beside a ##, an argument is taken as it was written.
static token_list read_piece(expansion *use, const token **at, bool follows_paste, token *room) {
  const token *first = (*at)++;
  macro_argument *quoted = use->macro->is_function && is(first, "#") ? argument_named(use, *at) : NULL;
  macro_argument *argument = argument_named(use, first);
  if (!argument) {
    *room = quoted ? quote(use, quoted->written) : *first;
    *at += quoted != NULL;
    room->file = use->name->file;
    room->line = use->name->line;
    room->column = use->name->column;
    return (token_list){room, 1, 1};
  }
  if (follows_paste || (*at < use->macro->text_end && is(*at, "##"))) return argument->written;
  if (!argument->is_expanded)
    argument->expanded = expand_all(use->stream->reader, argument->written, use->stream->depth + 1);
  argument->is_expanded = true;
  return argument->expanded;
}

// GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no such arguments.
static bool is_optional_comma(const expansion *use, const token *after_paste) {
  const macro *macro = use->macro;
  return macro->is_variadic && is(after_paste - 2, ",") &&
         after_paste->word == macro->parameters.items[macro->parameters.count - 1];
}

static void substitute(expansion *use) {
  reader *reader = use->stream->reader;
  token_list *result = &use->result;
  int left_start = 0; // where the left side of the next ## begins, which may be at the end
  for (const token *at = use->macro->text; at < use->macro->text_end;) {
    const bool follows_paste = is(at, "##");
    at += follows_paste;
    const bool follows_space = at->follows_space, has_comma = follows_paste && is_optional_comma(use, at);
    if (has_comma && use->lacks_rest) result->count--;
    if (!follows_paste || has_comma) left_start = result->count;
    const bool pastes = result->count > left_start;
    token room;
    const token_list piece = read_piece(use, &at, follows_paste, &room);
    spend(reader, use->name, piece.count + 1);
    FOR_EACH (token, piece) {
      if (token == piece.items && pastes) {
        struct token *left = &result->items[result->count - 1];
        *left = token_from(use, arena_printf(reader->arena, "%s%s", spelling_of(use, left), spelling_of(use, token)));
        continue;
      }
      PUSH(reader->arena, result, *token);
      if (token == piece.items) result->items[result->count - 1].follows_space = follows_space;
    }
  }
  FOR_EACH (token, *result) token->from_macro = true;
  if (result->count) result->items->follows_space = use->name->follows_space;
}

// False if it is the name of a function-like macro that is not called.
static bool expand(token_stream *stream, const token *name) {
  reader *reader = stream->reader;
  macro *macro = name->word->macro;
  expansion use = {.stream = stream, .name = name, .macro = macro};
  if (macro->is_function) {
    const token next = next_unexpanded(stream);
    if (!is(&next, "(")) {
      PUSH(reader->arena, &stream->pending, next);
      return false;
    }
    read_arguments(&use);
  }
  if (name->word->macro != macro) give_up(reader, name, "a macro that changes among its own arguments");
  if (!macro->is_bodys_own) note_name(reader, name->word, NAME_IS_SYNTAX);
  spend(reader, name, 1);
  substitute(&use);
  PUSH(reader->arena, &stream->pending, (token){.kind = TOKEN_END_OF_MACRO, .word = name->word});
  push_back(stream, use.result);
  macro->is_expanding = true;
  return true;
}

// The few macros of others that conditions and pasting may need the values of.
static void expand_predefined(reader *reader, token *name) {
  const bool is_target = is(name, "KPL_ON_GPU");
  if (!is_target && !is(name, "__LINE__")) return;
  reader->effects->depends_on_target |= is_target;
  name->word = word_for(reader, arena_printf(reader->arena, "%d", is_target ? reader->is_gpu : name->line));
  name->kind = TOKEN_NUMBER;
  name->from_macro = true;
}

token next_expanded(token_stream *stream) {
  for (;;) {
    token next = next_unexpanded(stream);
    if (next.kind != TOKEN_WORD) return next;
    if (next.word->macro && !next.is_final && expand(stream, &next)) continue;
    expand_predefined(stream->reader, &next);
    next.is_scanned = next.kind == TOKEN_WORD;
    return next;
  }
}
