// The parser's tools, and the order in which it meets a kernel's C: the libraries, each reducer's init and join, and
// the body. That is their order in the generated source, so a macro or a name means the same to us as to a compiler.
#include "jit/front/parser.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/front/macros.h"
#include "jit/front/mistakes.h"
#include "jit/front/preprocessor.h"
#include "jit/front/types.h"

// A bracket takes up to two levels, so the limit on brackets comes first.
enum { MAX_NESTING = 2200 };

// ---- Tokens ----

const token *peek(const parser *parser, int ahead) {
  const token *at = current(parser);
  for (; ahead > 0 && at->kind != TOKEN_END; ahead--) at++;
  return at;
}

bool accept(parser *parser, const char *text) {
  const bool found = sees(parser, text);
  parser->at += found;
  return found;
}

void syntax_error(parser *parser, const char *expected) {
  note_syntax_mistake(parser->reader, parser->tokens, parser->at, expected);
  const token *at = current(parser);
  give_up(parser->reader, at,
          at->kind == TOKEN_END ? "text that ends too soon"
                                : arena_printf(parser->reader->arena, "'%.40s' here", at->word->text));
}

void expect(parser *parser, const char *text) {
  if (!accept(parser, text)) syntax_error(parser, text);
}

word *expect_name(parser *parser) {
  const token *name = current(parser);
  if (name->kind != TOKEN_WORD || name->word->is_keyword) syntax_error(parser, "a name");
  parser->at++;
  return name->word;
}

void descend(parser *parser) {
  if (++parser->nesting > MAX_NESTING) give_up(parser->reader, current(parser), "so long a chain");
}

// ---- Nodes ----

node *open_node(parser *parser, node_kind kind, node *first_child) {
  node *made = NEW(parser->reader->arena, node);
  made->kind = kind;
  made->op = current(parser)->word->text;
  made->at = made->mark = parser->at;
  made->first = first_child ? first_child->first : parser->at;
  made->last = parser->at - 1;
  made->type = &unknown_type;
  if (first_child) add_child(made, first_child);
  return made;
}

node *add_child(node *parent, node *child) {
  *(parent->last_child ? &parent->last_child->next : &parent->child) = child;
  parent->last_child = child;
  child->parent = parent;
  return child;
}

node *close_node(parser *parser, node *node) {
  node->last = parser->at - 1;
  return node;
}

// ---- Scopes ----

static symbol *enter(parser *parser, word *name, bool is_tag, const c_type *type) {
  symbol *made = NEW(parser->reader->arena, symbol), **meaning = is_tag ? &name->tag : &name->symbol;
  *made = (symbol){.kind = SYMBOL_TYPE, .name = name, .type = type, .hidden = *meaning, .depth = parser->depth};
  *meaning = made;
  PUSH(parser->reader->arena, &parser->declared, (scope_entry){made, is_tag});
  return made;
}

symbol *declare(parser *parser, word *name, symbol_kind kind, const c_type *type) {
  symbol *made = enter(parser, name, false, type);
  made->kind = kind;
  return made;
}

symbol *declare_tag(parser *parser, word *name, const c_type *type) { return enter(parser, name, true, type); }

void close_scope(parser *parser) {
  while (parser->declared.count) {
    const scope_entry *entry = &parser->declared.items[parser->declared.count - 1];
    if (entry->symbol->depth < parser->depth) break;
    word *name = entry->symbol->name;
    *(entry->is_tag ? &name->tag : &name->symbol) = entry->symbol->hidden;
    parser->declared.count--;
  }
  parser->depth--;
}

symbol *meaning_of(parser *parser, word *name) {
  return name->symbol ? name->symbol : outermost_symbol(parser->reader, name);
}

// ---- What the generated code declares ----

static void declare_structs(parser *parser, const c_type *type) {
  if (type->element) declare_structs(parser, type->element);
  if (type->kind != C_STRUCT) return;
  word *name = word_for(parser->reader, type->c_name);
  if (name->tag) return;
  declare_tag(parser, name, type);
  declare(parser, name, SYMBOL_TYPE, type);
  for (int n = 0; n < type->count; n++) declare_structs(parser, type->fields[n].type);
}

static void declare_types(parser *parser) {
  reader *reader = parser->reader;
  const signature *signature = reader->signature;
  FOR_EACH (type, signature->structs) declare_structs(parser, *type);
  FOR_EACH (ref, signature->refs) {
    declare_structs(parser, ref->element);
    declare(parser, word_for(reader, ref->name), SYMBOL_TYPE,
            derive_type(reader->arena, C_REF, ref->element, ref->rank));
  }
  if (signature->accumulator) declare_structs(parser, signature->accumulator);
}

// Such a name hides a library's macro too.
static symbol *provide(parser *parser, const char *name, symbol_kind kind, const c_type *type) {
  word *word = word_for(parser->reader, name);
  // The first reading does not know the pattern, and so not whether the body has these.
  if (word->macro && parser->reader->signature->lacks_arguments && is_among("acc final", name))
    give_up(parser->reader, word->macro->text - 1, "this macro");
  word->macro = NULL;
  return declare(parser, word, kind, type);
}

static constant value_of_constant(const signature *signature, const parameter *parameter) {
  const c_type *type = parameter->type;
  if (signature->knows_values && type && type->kind == C_FLOATING && type->size == sizeof(double)) {
    double real;
    memcpy(&real, parameter->constant, sizeof real);
    return (constant){real > 0 && real < INT32_MAX && real == (int32_t)real, .real = real};
  }
  if (!parameter->constant || !type || !is_whole(type)) return (constant){false};
  int64_t bits = 0;
  memcpy(&bits, parameter->constant, type->size);
  return convert(whole_constant(bits), C_INT64, type);
}

static void provide_bodys_names(parser *parser) {
  const signature *signature = parser->reader->signature;
  const kernel_traits *traits = &signature->traits;
  for (int d = 0; d < traits->rank; d++) provide(parser, signature->indices[d], SYMBOL_INDEX, C_INT64)->dimension = d;
  if (traits->team_size) {
    provide(parser, "league_size", SYMBOL_PROVIDED, C_INT64);
    provide(parser, "team_size", SYMBOL_PROVIDED, C_INT64);
  }
  if (traits->pattern == PATTERN_SCAN) provide(parser, "final", SYMBOL_PROVIDED, c_number(C_BOOL, 1));
  if (traits->pattern != PATTERN_FOR) provide(parser, "acc", SYMBOL_ACCUMULATOR, signature->accumulator);
  FOR_EACH (parameter, signature->parameters) {
    const c_type *type = parameter->type && !parameter->kind->is_list ? parameter->type : &unknown_type;
    if (parameter->kind->is_indexed) type = derive_type(parser->reader->arena, C_REF, type, parameter->traits.rank);
    if (parameter->kind->is_array) type = derive_type(parser->reader->arena, C_ARRAY, type, parameter->traits.length);
    symbol *symbol = provide(parser, parameter->name, SYMBOL_ARGUMENT, type);
    symbol->parameter = parameter;
    if (parameter->constant) symbol->value = value_of_constant(signature, parameter);
  }
}

// ---- The whole kernel ----

static void start_piece(parser *parser, syntax *syntax, const snippet *snippet) {
  parser->at = syntax->tokens.count;
  preprocess(parser->reader, snippet, &syntax->tokens);
  for (token *at = &syntax->tokens.items[parser->at]; at->kind != TOKEN_END; at++) {
    if ((!is(at, "alignas") && !is(at, "alignof")) || !is(at + 1, "(") || at->word->symbol) continue;
    note_name(parser->reader, at->word, NAME_IS_SYNTAX);
    at->word = word_for(parser->reader, is(at, "alignas") ? "_Alignas" : "_Alignof");
  }
}

// library = { declaration | ";" }
static void parse_library(parser *parser, syntax *syntax, const snippet *library) {
  start_piece(parser, syntax, library);
  while (current(parser)->kind != TOKEN_END) {
    parser->statement_start = parser->at;
    if (!accept(parser, ";")) PUSH(parser->reader->arena, &syntax->declarations, parse_declaration(parser));
  }
}

// Closes the scope of the names that were provided.
static node *parse_function(parser *parser, syntax *syntax, const snippet *statements) {
  start_piece(parser, syntax, statements);
  open_scope(parser);
  node *block = parse_statements(parser);
  if (current(parser)->kind != TOKEN_END) syntax_error(parser, "a statement");
  close_scope(parser);
  close_scope(parser);
  PUSH(parser->reader->arena, &syntax->functions, block);
  return block;
}

static void parse_leaf(parser *parser, syntax *syntax, const reducer_leaf *leaf) {
  open_scope(parser);
  provide(parser, "acc", SYMBOL_ACCUMULATOR, leaf->type);
  parse_function(parser, syntax, leaf->init);
  open_scope(parser);
  provide(parser, "acc", SYMBOL_ACCUMULATOR, leaf->type);
  provide(parser, "other", SYMBOL_PROVIDED, leaf->type);
  parse_function(parser, syntax, leaf->join);
}

static const char *find_min_blocks(reader *reader) {
  const macro *macro = word_for(reader, "KPL_MIN_BLOCKS")->macro;
  if (!macro) return NULL;
  if (macro->text + 1 != macro->text_end || macro->text->kind != TOKEN_NUMBER)
    give_up(reader, macro->text - 1, "this macro");
  return macro->text->word->text;
}

syntax *parse_kernel(reader *reader) {
  const signature *signature = reader->signature;
  syntax *syntax = NEW(reader->arena, struct syntax);
  parser parser = {.reader = reader, .tokens = &syntax->tokens};
  declare_types(&parser);
  FOR_EACH (library, signature->libraries) parse_library(&parser, syntax, *library);
  syntax->min_blocks = find_min_blocks(reader);
  FOR_EACH (leaf, signature->leaves) {
    if (!leaf->operation) parse_leaf(&parser, syntax, leaf);
  }
  reader->in_body = true;
  open_scope(&parser);
  provide_bodys_names(&parser);
  syntax->body = parse_function(&parser, syntax, signature->body);
  return syntax;
}

bool parse_condition(reader *reader, const token_list *tokens) {
  parser parser = {.reader = reader, .tokens = tokens, .in_directive = true};
  const node *condition = parse_constant(&parser);
  if (!is_whole_constant(condition) || current(&parser)->kind != TOKEN_END)
    give_up(reader, tokens->items, "this condition");
  return is_true(condition);
}
