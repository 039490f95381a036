// Reads a struct's fields as C declares them: "double pos[3], mass; int32_t id;".
#include "base/unicode.h"
#include "src/data/type.h"
#include "src/engine.h"
#include "src/names.h"

#include <stdio.h>
#include <stdlib.h>

// One character more than a name may have, so that check_name sees when it is too long.
typedef char word[MAX_NAME_LENGTH + 2];

typedef struct parser {
  kpl_engine *engine;
  const char *at; // always at a token
  int count;
  word words[MAX_FIELDS];
  const char *names[MAX_FIELDS];
  const kpl_type *types[MAX_FIELDS];
} parser;

static void advance(parser *parser, size_t count) {
  for (const char *at = parser->at + count, *end;;) {
    if (is_blank(*at)) {
      at++;
    } else if (starts_with(at, "//")) {
      at += strcspn(at, "\n");
    } else if (starts_with(at, "/*") && (end = strstr(at + 2, "*/"))) {
      at = end + 2;
    } else {
      parser->at = at;
      return;
    }
  }
}

static bool accept(parser *parser, char mark) {
  if (*parser->at != mark) return false;
  advance(parser, 1);
  return true;
}

static bool accept_word(parser *parser, word result) {
  size_t length = 0;
  while (name_character(parser->at + length)) length += name_character(parser->at + length);
  snprintf(result, sizeof(word), "%.*s", (int)min64(length, sizeof(word) - 1), parser->at);
  advance(parser, length);
  return length > 0;
}

static status expected(const parser *parser, const char *what) {
  const char *at = parser->at;
  const char *hint = *at == '*' ? "; a field cannot be a pointer" : *at == ':' ? "; a field cannot be a bit-field" : "";
  if (!*at) return REFUSE(parser->engine, "expected %s at the end of the fields", what);
  return REFUSE(parser->engine, "expected %s at '%.*s'%s", what, (int)min64(strcspn(at, "\r\n"), 30), at, hint);
}

static status read_type(parser *parser, const kpl_type **type) {
  char name[4 * sizeof(word)];
  if (!accept_word(parser, name)) return expected(parser, "a type");
  if (same_string(name, "struct") && !accept_word(parser, name)) return expected(parser, "the name of a struct");
  // A number's type may be several words, each of which is a type too: "unsigned long long".
  for (word next; type_named(name);) {
    const char *before = parser->at;
    if (!accept_word(parser, next) || !type_named(next) || !(name_length(parser->at) || *parser->at == '*')) {
      parser->at = before;
      break;
    }
    sprintf(name + strlen(name), " %s", next);
  }
  // A program may have a struct of its own named `half` or `complex64`.
  *type = struct_named(parser->engine, name) ? struct_named(parser->engine, name) : type_named(name);
  return *type ? OK : REFUSE(parser->engine, "unknown type '%s'; a field is a number or an earlier struct", name);
}

// Makes `*type` the element of whatever "[2][3]" follows.
static status read_lengths(parser *parser, int depth, const kpl_type **type) {
  if (!accept(parser, '[')) return OK;
  if (depth == MAX_RANK) return REFUSE(parser->engine, "a field has more dimensions than the limit of %d", MAX_RANK);
  if (!is_digit(*parser->at) || *parser->at == '0')
    return expected(parser, "a length of 1 or more, in decimal digits,");
  char *end;
  const int64_t length = strtoll(parser->at, &end, 10);
  advance(parser, end - parser->at);
  if (!accept(parser, ']')) return expected(parser, "']'");
  TRY(read_lengths(parser, depth + 1, type));
  if (length > MAX_STRUCT_BYTES / (int64_t)(*type)->size)
    return REFUSE(parser->engine, "field '%s' is over the limit of %d bytes", parser->words[parser->count],
                  MAX_STRUCT_BYTES);
  return type_array(parser->engine, *type, length, type);
}

static status read_fields(parser *parser) {
  for (advance(parser, 0); *parser->at;) {
    if (accept(parser, ';')) continue;
    const kpl_type *type;
    TRY(read_type(parser, &type));
    do {
      const int n = parser->count;
      if (n == MAX_FIELDS) return REFUSE(parser->engine, "there are more fields than the limit of %d", MAX_FIELDS);
      if (!accept_word(parser, parser->words[n])) return expected(parser, "the name of a field");
      parser->names[n] = parser->words[n];
      parser->types[n] = type;
      TRY(read_lengths(parser, 0, &parser->types[n]));
      parser->count++;
    } while (accept(parser, ','));
    if (*parser->at && !accept(parser, ';')) return expected(parser, "',' or ';'");
  }
  return OK;
}

kpl_status kpl_struct_create(kpl_engine *engine, const char *name, const char *fields, const kpl_source *copy,
                             const kpl_type **type) {
  TRY(check_name(engine, "struct", name));
  parser *parser = malloc(sizeof *parser);
  if (!parser) return NO_MEMORY_IN(engine);
  parser->engine = engine;
  parser->at = fields ? fields : "";
  parser->count = 0;
  status result = read_fields(parser);
  if (result == OK) result = type_struct(engine, name, copy, parser->names, parser->types, parser->count, type);
  free(parser);
  return result == OK ? OK : FAIL(&engine->error, result, "struct '%s': %s", name, engine->error.message);
}
