// Each token has an edit, which is mostly empty. The tree and the tokens themselves never change.
#include "jit/edits.h"
#include "base/unicode.h"
#include "jit/front/keywords.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct edit {
  const char *before, *instead, *after;
  ARRAY(const node *) hoisted; // the enums that go before it
  const node *moved;           // the enum whose list starts here, and is printed elsewhere
} edit;

static edit *edit_of(writer *writer, int token) {
  static _Thread_local edit lost; // takes the edits once memory has run out
  if (!writer->edits)
    writer->edits = arena_allocate(&writer->arena, writer->effects->syntax->tokens.count * sizeof(edit));
  if (writer->edits) return &writer->edits[token];
  lost = (edit){0};
  return &lost;
}

void insert_before(writer *writer, int token, const char *text) {
  edit *edit = edit_of(writer, token);
  edit->before = edit->before ? arena_printf(&writer->arena, "%s%s", edit->before, text) : text;
}

void insert_after(writer *writer, int token, const char *text) {
  edit *edit = edit_of(writer, token);
  edit->after = edit->after ? arena_printf(&writer->arena, "%s%s", text, edit->after) : text;
}

void replace_tokens(writer *writer, int first, int last, const char *text) {
  for (int n = first; n <= last; n++) edit_of(writer, n)->instead = n == first ? text : "";
}

void hoist_enum(writer *writer, const node *list) {
  edit *statement = edit_of(writer, list->mark);
  PUSH(&writer->arena, &statement->hoisted, list);
  edit_of(writer, list->at)->moved = list;
}

// ---- Printing ----

typedef struct cursor {
  const char *file;
  int line, column;
  int depth;             // of round brackets. One of our macros may have opened them, and then no directive may follow
  const token *previous; // if the next may be written right after it
} cursor;

static void move_to(writer *writer, cursor *cursor, const token *token) {
  enum { FEW_LINES = 8 };
  const int lines_down = token->line - cursor->line;
  const bool is_behind = lines_down < 0 && !token->from_macro;
  if (token->file != cursor->file || (cursor->depth == 0 && (is_behind || lines_down > FEW_LINES))) {
    WRITE(writer, "\n#line %d \"%s\"\n", token->line, token->file);
    *cursor = (struct cursor){token->file, token->line, 1, cursor->depth, NULL};
  }
  for (; cursor->line < token->line; cursor->line++) {
    text_put(writer->out, "\n");
    cursor->column = 1;
  }
  const struct token *previous = cursor->previous;
  const bool touches = previous && !token->from_macro && previous->line == token->line &&
                       previous->column + previous->word->length == token->column;
  const int blanks = (int)max64(token->column - cursor->column, cursor->column > 1 && !touches);
  char *room = text_extend(writer->out, blanks);
  if (room) memset(room, ' ', blanks);
  cursor->column += blanks;
}

static void put(writer *writer, cursor *cursor, const char *text) {
  if (!text) return;
  text_put(writer->out, text);
  cursor->column += (int)strlen(text);
}

static const char *spelling_of(writer *writer, const token *token) {
  const char *text = token->word->text;
  if (token->kind == TOKEN_PRAGMA) return arena_printf(&writer->arena, "_Pragma(\"%s\") ", text);
  const bool is_reserved = token->kind == TOKEN_WORD && is_cxx_keyword(text) && !is(token, "static_assert");
  return is_reserved ? disguise(&writer->arena, text) : text;
}

static void print_tokens(writer *writer, cursor *cursor, int first, int last, const node *hoisted) {
  for (int n = first; n <= last; n++) {
    const token *token = &writer->effects->syntax->tokens.items[n];
    const edit edit = *edit_of(writer, n);
    if (edit.moved && edit.moved != hoisted) {
      n = edit.moved->last;
      continue;
    }
    FOR_EACH (list, edit.hoisted) {
      put(writer, cursor, " enum ");
      print_tokens(writer, cursor, (*list)->at, (*list)->last, *list);
      put(writer, cursor, "; ");
    }
    move_to(writer, cursor, token);
    put(writer, cursor, edit.before);
    put(writer, cursor, edit.instead ? edit.instead : spelling_of(writer, token));
    put(writer, cursor, edit.after);
    cursor->depth += is(token, "(") - is(token, ")");
    cursor->previous = token->from_macro || edit.instead ? NULL : token;
  }
}

void print_node(writer *writer, const node *node) {
  print_tokens(writer, &(cursor){0}, node->first, node->last, NULL);
  WRITE(writer, "\n");
}

// ---- Names ----

const char *disguise(arena *arena, const char *name) {
  const char *spelled = "kpl_arg_";
  for (const char *dot; (dot = strchr(name, '.')); name = dot + 1)
    spelled = arena_printf(arena, "%s%.*s_kpl_dot_", spelled, (int)(dot - name), name);
  return arena_printf(arena, "%s%s", spelled, name);
}

static void append_disguised(text *plain, const char *word, const char *end) {
  for (int length; word < end; word += length) {
    const uint32_t point = decode_utf8(word, &length);
    if (length > 1)
      text_printf(plain, "kpl_u%04" PRIx32 "_", point);
    else
      text_append(plain, word, 1);
  }
}

static bool is_ascii(const text *source) {
  const unsigned char *bytes = (const unsigned char *)source->data;
  unsigned char bits = 0;
  for (size_t n = 0, length = source->length; n < length; n++) bits |= bytes[n];
  return !(bits & 0x80);
}

void disguise_letters(text *source) {
  if (is_ascii(source)) return;
  text plain = {0};
  const char *copied = text_string(source); // what lies before this is in `plain`
  for (const char *at = copied, *end; *at; at = end) {
    end = token_end(at);
    const char *letter = at;
    while (letter < end && !(*letter & 0x80)) letter++;
    if (letter == end || !name_character(at)) continue;
    text_append(&plain, copied, at - copied);
    append_disguised(&plain, at, end);
    copied = end;
  }
  if (copied == text_string(source)) return;
  text_put(&plain, copied);
  plain.failed |= source->failed;
  text_free(source);
  *source = plain;
}

void restore_letters(char *message) {
  for (char *at = message, *end; (at = strstr(at, "kpl_u")); at++) {
    const char *digits = at + strlen("kpl_u");
    const uint32_t point = (uint32_t)strtoul(digits, &end, 16);
    if (end - digits >= 4 && *end == '_') memmove(at + encode_utf8(point, at), end + 1, strlen(end + 1) + 1);
  }
}
