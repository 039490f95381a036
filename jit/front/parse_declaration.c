// Declarations and the names of types. Expressions within a type, such as an array's length, become children of a
// `holder`, so that the walker meets them too.
//
// The first reading of a body does not know its arguments, and so not the structs that they bring. There an undeclared
// word is taken for a type where nothing else could stand, as in `particle p;`.
#include "jit/front/built_ins.h"
#include "jit/front/effects.h"
#include "jit/front/keywords.h"
#include "jit/front/parser.h"
#include "jit/front/types.h"

typedef struct specifiers {
  const c_type *type;
  bool is_typedef, is_static, is_extern, is_const, is_auto;
} specifiers;

typedef ARRAY(symbol *) symbol_list;

typedef struct declarator {
  word *name; // NULL in a type's name
  int at;
  bool is_const;
  bool has_parameters;
  symbol_list parameters; // of the function that the name itself stands for
} declarator;

static specifiers parse_specifiers(parser *parser, node *holder);
static const c_type *parse_declarator(parser *parser, node *holder, const c_type *type, declarator *found);

// ---- Telling declarations from expressions ----

static bool is_qualifier(const token *token) {
  return token->kind == TOKEN_WORD && is_among("const volatile restrict __restrict __restrict__", token->word->text);
}

static bool is_typeof(const token *token) {
  return token->word->is_specifier && is_among("kpl_typeof KPL_TYPEOF typeof __typeof__", token->word->text);
}

static bool is_plain_word(const token *token) {
  return token->kind == TOKEN_WORD && !token->word->is_keyword && !is_among("and or not then end", token->word->text);
}

static bool is_undeclared(parser *parser, const token *token) {
  return is_plain_word(token) && !token->word->is_specifier &&
         meaning_of(parser, token->word)->kind == SYMBOL_UNDECLARED;
}

static bool names_type(parser *parser, const token *token) {
  if (token->kind != TOKEN_WORD) return false;
  if (token->word->symbol) return token->word->symbol->kind == SYMBOL_TYPE;
  return token->word->is_specifier ||
         (!token->word->is_keyword && meaning_of(parser, token->word)->kind == SYMBOL_TYPE);
}

static const token *past_stars(const token *at) {
  while (is(at, "*") || is_qualifier(at)) at++;
  return at;
}

bool starts_declaration(parser *parser) {
  const token *first = current(parser);
  if (is(first, "_Static_assert") || is(first, "static_assert")) return true;
  if (names_type(parser, first)) return !is(first + 1, ":");
  if (!is_undeclared(parser, first)) return false;
  const token *name = past_stars(first + 1);
  if (!is_plain_word(name) || name[1].kind != TOKEN_MARK || name[1].word->length > 1) return false;
  if (!is(first + 1, "*")) return name->line == first->line && strchr("=;,[", *name[1].word->text);
  // `a * b;` would be a product if `a` were an argument.
  if (!is(name + 1, "=")) note_name(parser->reader, first->word, NAME_IS_SYNTAX);
  return strchr("=;,[", *name[1].word->text);
}

bool starts_type_name(parser *parser, int ahead) {
  const token *first = peek(parser, ahead);
  if (names_type(parser, first)) return true;
  if (!is_undeclared(parser, first)) return false;
  const token *close = past_stars(first + 1);
  if (!is(close, ")")) return false;
  return close > first + 1 || (ahead > 0 && is(close + 1, "{"));
}

// ---- Specifiers ----

// attribute = "__attribute__" "(" "(" { word [ "(" constant ")" ] "," } ")" ")"
static void parse_attributes(parser *parser, node *holder) {
  static const char harmless[] = "aligned packed unused always_inline noinline const pure cold hot noreturn";
  while (accept(parser, "__attribute__")) {
    expect(parser, "(");
    expect(parser, "(");
    do {
      if (!is_among(harmless, current(parser)->word->text)) give_up(parser->reader, current(parser), "this attribute");
      parser->at++;
      if (!accept(parser, "(")) continue;
      add_child(holder, parse_constant(parser));
      expect(parser, ")");
    } while (accept(parser, ","));
    expect(parser, ")");
    expect(parser, ")");
  }
}

enum { MAX_FIELDS_READ = 1024 }; // each use of a field searches them all

// fields = "{" { specifiers [ declarator [ ":" constant ] { "," ... } ] ";" } "}"
static void parse_fields(parser *parser, node *holder, c_type *type) {
  ARRAY(c_field) fields = {0};
  while (!accept(parser, "}")) {
    const bool may_be_enum = !is_type_word(current(parser)->word->text);
    const c_type *base = parse_specifiers(parser, holder).type;
    if (fields.count > MAX_FIELDS_READ) give_up(parser->reader, current(parser), "so large a struct");
    do {
      declarator field = {0};
      const c_type *of = parse_declarator(parser, holder, base, &field);
      if (accept(parser, ":")) {
        // As an int, its top bit would be a sign.
        if (may_be_enum && of == C_INT) give_up(parser->reader, current(parser), "a bit-field that may be an enum");
        add_child(holder, parse_constant(parser));
        of = &unknown_type; // it has a width of its own
      }
      if (field.name) PUSH(parser->reader->arena, &fields, (c_field){field.name->text, of});
    } while (accept(parser, ","));
    expect(parser, ";");
  }
  type->fields = fields.items;
  type->count = fields.count;
}

// struct = ( "struct" | "union" ) [ word ] [ fields ]
static const c_type *parse_struct(parser *parser, node *holder) {
  parse_attributes(parser, holder);
  word *tag = sees(parser, "{") ? NULL : expect_name(parser);
  const bool defines = sees(parser, "{");
  if (tag && tag->tag && !defines) return tag->tag->type;
  if (tag && !defines) note_name(parser->reader, tag, 0);
  holder->defines_type = true;
  c_type *type = tag && tag->tag && tag->tag->depth == parser->depth ? tag->tag->incomplete : NULL;
  if (!type) {
    type = NEW(parser->reader->arena, c_type);
    type->kind = C_STRUCT;
    if (tag) declare_tag(parser, tag, type)->incomplete = type;
  }
  descend(parser);
  if (accept(parser, "{")) parse_fields(parser, holder, type);
  ascend(parser);
  return type;
}

// enumerators = { word [ "=" constant ] "," } "}". Returns whether they all fit an int.
static bool parse_enumerators(parser *parser, node *list) {
  constant next = whole_constant(0);
  bool all_fit = true;
  while (!sees(parser, "}")) {
    word *name = expect_name(parser);
    if (accept(parser, "=")) {
      const node *value = add_child(list, parse_constant(parser));
      next = convert(value->value, value->type, C_INT64);
    }
    const bool fits = !next.is_known || (next.integer >= INT32_MIN && next.integer <= INT32_MAX);
    all_fit &= fits;
    if (!fits) next.is_known = false;
    declare(parser, name, SYMBOL_ENUMERATOR, all_fit ? C_INT : &unknown_type)->value =
        all_fit ? next : (constant){false};
    if (next.is_known) next.integer++;
    if (!accept(parser, ",")) break;
  }
  expect(parser, "}");
  return all_fit;
}

// enum = "enum" [ word ] [ "{" enumerators ]. It is an int, unless a value is too large for one.
static const c_type *parse_enum(parser *parser, node *holder) {
  node *made = add_child(holder, open_node(parser, NODE_ENUM, NULL));
  made->mark = parser->statement_start;
  expect(parser, "enum");
  word *tag = sees(parser, "{") ? NULL : expect_name(parser);
  made->at = parser->at - !sees(parser, "{");
  if (accept(parser, "{")) {
    // The list will move to before its statement, which must not widen its scope.
    if (holder->kind != NODE_DECLARATION || holder->first != parser->statement_start)
      give_up(parser->reader, current(parser) - 1, "an enum's list inside an expression or a loop's head");
    holder->defines_type = true;
    if (parse_enumerators(parser, made)) made->type = C_INT;
    if (tag) declare_tag(parser, tag, made->type);
    if (sees(parser, "__attribute__")) give_up(parser->reader, current(parser), "an enum with an attribute");
  } else if (tag && tag->tag) {
    made->type = tag->tag->type;
  } else {
    give_up(parser->reader, current(parser) - 1, "an enum that is used before its list");
  }
  return close_node(parser, made)->type;
}

// typeof = ( "kpl_typeof" | "typeof" | "_Alignas" | ... ) "(" operand ")"
static const c_type *parse_typeof(parser *parser, node *holder) {
  node *made = add_child(holder, open_node(parser, NODE_UNEVALUATED, NULL));
  parser->at++;
  expect(parser, "(");
  const c_type *type = add_child(made, parse_operand(parser))->type;
  expect(parser, ")");
  close_node(parser, made);
  if (same_string(made->op, "kpl_typeof")) return element_type(type);
  return is_c_number(type) || is_c_complex(type) || type->kind == C_STRUCT ? type : &unknown_type;
}

static const c_type *parse_type_word(parser *parser, node *holder) {
  node *name = add_child(holder, open_node(parser, NODE_NAME, NULL));
  name->symbol = meaning_of(parser, expect_name(parser));
  if (name->symbol->kind != SYMBOL_TYPE && name->symbol->kind != SYMBOL_UNDECLARED) {
    parser->at--;
    syntax_error(parser, "a type");
  }
  note_name(parser->reader, name->symbol->name, name->symbol->depth == 0 || name->symbol->alias ? NAME_IS_SYNTAX : 0);
  close_node(parser, name);
  return name->symbol->type;
}

// The keywords that make up a number's type, such as `unsigned long`.
typedef struct number_words {
  bool any, is_unsigned, is_real;
  int longs;
  size_t size;
} number_words;

static bool accept_number_word(parser *parser, number_words *words) {
  const token *token = current(parser);
  if (!is_among("double int float unsigned long char short signed", token->word->text)) return false;
  parser->at++;
  words->any = true;
  words->is_unsigned |= is(token, "unsigned");
  words->is_real |= is(token, "float") || is(token, "double");
  words->longs += is(token, "long");
  if (is(token, "char")) words->size = 1;
  if (is(token, "short")) words->size = 2;
  if (is(token, "double")) words->size = 8;
  return true;
}

static const c_type *number_type_of(const number_words *words) {
  const size_t size = words->size ? words->size : 4;
  if (words->is_real) return c_number(C_FLOATING, words->longs ? 16 : size);
  return c_number(words->is_unsigned ? C_UNSIGNED : C_SIGNED, words->longs ? 8 : size);
}

// False if the token is no storage class or qualifier.
static bool accept_modifier(parser *parser, specifiers *found) {
  const token *token = current(parser);
  if (!is_qualifier(token) &&
      !is_among("static auto typedef extern inline register _Noreturn __inline__ KPL_INLINE KPL_COLD",
                token->word->text))
    return false;
  parser->at++;
  found->is_typedef |= is(token, "typedef");
  found->is_static |= is(token, "static");
  found->is_extern |= is(token, "extern");
  found->is_const |= is(token, "const");
  found->is_auto |= is(token, "auto");
  return true;
}

// specifiers = { modifier | attribute | number-word | "void" | struct | enum | typeof | word }
static specifiers parse_specifiers(parser *parser, node *holder) {
  specifiers found = {0};
  number_words number = {0};
  while (current(parser)->kind == TOKEN_WORD) {
    if (accept_number_word(parser, &number) || accept_modifier(parser, &found)) continue;
    if (sees(parser, "__attribute__"))
      parse_attributes(parser, holder);
    else if (sees(parser, "_Alignas"))
      parse_typeof(parser, holder);
    else if (found.type || number.any)
      break; // NOLINT(bugprone-branch-clone): the order of the tests matters
    else if (accept(parser, "void"))
      found.type = &void_type;
    else if (accept(parser, "struct") || accept(parser, "union"))
      found.type = parse_struct(parser, holder);
    else if (sees(parser, "enum"))
      found.type = parse_enum(parser, holder);
    else if (is_typeof(current(parser)))
      found.type = parse_typeof(parser, holder);
    else if (!found.is_auto)
      found.type = parse_type_word(parser, holder);
    else
      break;
  }
  if (number.any) found.type = number_type_of(&number);
  if (!found.type && !found.is_auto) syntax_error(parser, "a type");
  if (!found.type) found.type = &unknown_type;
  return found;
}

// ---- Declarators ----

// parameters = [ specifiers declarator { "," specifiers declarator } [ "," "..." ] ] ")"
static void parse_parameters(parser *parser, node *holder, symbol_list *parameters) {
  open_scope(parser);
  while (!sees(parser, ")") && !accept(parser, "...")) {
    // In C++, `double a(b);` would start `a` as the argument `b`.
    if (parser->reader->in_body && is_undeclared(parser, current(parser))) syntax_error(parser, "a type");
    declarator parameter = {0};
    const c_type *type = parse_declarator(parser, holder, parse_specifiers(parser, holder).type, &parameter);
    if (type->kind == C_ARRAY) type = derive_type(parser->reader->arena, C_POINTER, type->element, 0);
    if (parameter.name) PUSH(parser->reader->arena, parameters, declare(parser, parameter.name, SYMBOL_VARIABLE, type));
    if (!accept(parser, ",")) break;
  }
  expect(parser, ")");
  close_scope(parser);
}

// suffixes = { "[" [ constant ] "]" | "(" parameters }
static const c_type *parse_suffixes(parser *parser, node *holder, const c_type *type, declarator *found) {
  arena *arena = parser->reader->arena;
  if (accept(parser, "(")) {
    symbol_list parameters = {0};
    parse_parameters(parser, holder, &parameters);
    if (!found->has_parameters) found->parameters = parameters;
    found->has_parameters = true;
    return derive_type(arena, C_FUNCTION, type, 0);
  }
  if (!accept(parser, "[")) return type;
  while (is_qualifier(current(parser)) || sees(parser, "static")) parser->at++;
  const node *length = sees(parser, "]") ? NULL : add_child(holder, parse_constant(parser));
  expect(parser, "]");
  descend(parser);
  type = parse_suffixes(parser, holder, type, found);
  ascend(parser);
  return derive_type(arena, C_ARRAY, type, length && is_whole_constant(length) ? length->value.integer : 0);
}

// declarator = { "*" { qualifier } } [ word | "(" declarator ")" ] suffixes
static const c_type *parse_declarator(parser *parser, node *holder, const c_type *type, declarator *found) {
  while (accept(parser, "*")) {
    type = derive_type(parser->reader->arena, C_POINTER, type, 0);
    for (found->is_const = false; is_qualifier(current(parser)); parser->at++) found->is_const |= sees(parser, "const");
  }
  descend(parser);
  if (sees(parser, "(") && !is(peek(parser, 1), ")") && !names_type(parser, peek(parser, 1))) {
    // What stands in the brackets is built on a type that only the suffixes after them tell.
    c_type *outer = NEW(parser->reader->arena, c_type);
    expect(parser, "(");
    const c_type *whole = parse_declarator(parser, holder, outer, found);
    expect(parser, ")");
    *outer = *parse_suffixes(parser, holder, type, found);
    type = whole;
  } else {
    found->at = parser->at;
    if (current(parser)->kind == TOKEN_WORD) found->name = expect_name(parser);
    type = parse_suffixes(parser, holder, type, found);
  }
  ascend(parser);
  parse_attributes(parser, holder);
  return type;
}

// type-name = specifiers declarator
node *parse_type_name(parser *parser) {
  node *name = open_node(parser, NODE_TYPE, NULL);
  declarator found = {0};
  descend(parser);
  name->type = parse_declarator(parser, name, parse_specifiers(parser, name).type, &found);
  ascend(parser);
  if (found.name) syntax_error(parser, ")");
  return close_node(parser, name);
}

// ---- Declarations ----

// What has linkage may be declared again, and is then the same thing.
static symbol *declare_name(parser *parser, node *declaration, const specifiers *specifiers, word *name,
                            const c_type *type) {
  const symbol_kind kind = specifiers->is_typedef     ? SYMBOL_TYPE
                           : type->kind == C_FUNCTION ? SYMBOL_FUNCTION
                                                      : SYMBOL_VARIABLE;
  if (parser->depth > 0) {
    symbol *local = declare(parser, name, kind, type);
    local->is_linked = specifiers->is_extern || kind == SYMBOL_FUNCTION;
    return local;
  }
  symbol *global = name->symbol && name->symbol->kind == kind ? name->symbol : declare(parser, name, kind, type);
  global->type = type;
  PUSH(parser->reader->arena, &global->declarations, declaration);
  return global;
}

static void parse_definition(parser *parser, node *function, const declarator *found) {
  if (parser->depth > 0) give_up(parser->reader, current(parser), "a function inside a function");
  open_scope(parser);
  FOR_EACH (parameter, found->parameters) {
    declare(parser, (*parameter)->name, SYMBOL_VARIABLE, (*parameter)->type);
    PUSH(parser->reader->arena, &function->symbol->takes, (*parameter)->type);
  }
  add_child(function, parse_block(parser));
  close_scope(parser);
}

static void parse_first_value(parser *parser, node *variable) {
  symbol *symbol = variable->symbol;
  const node *value = add_child(variable, parse_initialiser(parser));
  if (variable->is_auto && value->type->kind != C_ARRAY && symbol->type == &unknown_type)
    symbol->type = is_c_half(value->type) ? C_FLOAT : value->type;
  if (variable->is_const) symbol->value = convert(value->value, value->type, symbol->type);
}

// Returns the NODE_VARIABLE or NODE_FUNCTION.
static node *parse_declared_name(parser *parser, node *declaration, const specifiers *specifiers) {
  declarator found = {.is_const = specifiers->is_const};
  const int first = parser->at;
  const c_type *type = parse_declarator(parser, declaration, specifiers->type, &found);
  if (!found.name) syntax_error(parser, "a name");
  node *made =
      add_child(declaration, open_node(parser, type->kind == C_FUNCTION ? NODE_FUNCTION : NODE_VARIABLE, NULL));
  made->first = first;
  made->at = found.at;
  made->op = found.name->text;
  made->is_auto = specifiers->is_auto;
  made->is_const = found.is_const;
  made->is_static = specifiers->is_static || parser->depth == 0;
  made->symbol = declare_name(parser, declaration, specifiers, found.name, type);
  made->symbol->is_shared = made->is_static || specifiers->is_extern;
  if (made->kind == NODE_FUNCTION && sees(parser, "{")) parse_definition(parser, made, &found);
  parser->needs_constant = made->is_static;
  if (made->kind == NODE_VARIABLE && accept(parser, "=")) parse_first_value(parser, made);
  parser->needs_constant = false;
  if (made->kind == NODE_VARIABLE && (made->child || !made->symbol->declaration)) made->symbol->declaration = made;
  return close_node(parser, made);
}

// assertion = "static_assert" "(" constant [ "," assignment ] ")" ";"
static void parse_assertion(parser *parser, node *declaration) {
  declaration->defines_type = true;
  expect(parser, "(");
  add_child(declaration, parse_constant(parser));
  if (accept(parser, ",")) add_child(declaration, parse_assignment(parser));
  expect(parser, ")");
}

// declaration = specifiers [ declarator [ "=" initialiser ] { "," ... } ] ";" | specifiers declarator block | assertion
node *parse_declaration(parser *parser) {
  node *declaration = open_node(parser, NODE_DECLARATION, NULL);
  if (accept(parser, "_Static_assert") || accept(parser, "static_assert")) {
    parse_assertion(parser, declaration);
  } else {
    const specifiers specifiers = parse_specifiers(parser, declaration);
    declaration->defines_type |= specifiers.is_typedef;
    for (bool more = !sees(parser, ";"); more; more = accept(parser, ",")) {
      const node *named = parse_declared_name(parser, declaration, &specifiers);
      if (named->kind == NODE_FUNCTION && named->child) return close_node(parser, declaration);
    }
  }
  expect(parser, ";");
  return close_node(parser, declaration);
}
