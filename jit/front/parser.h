// The parser descends through C's grammar, which stands above each function. It is lenient, since the compiler will
// judge: its job is to give each name its meaning. It is in four files, which share this header.
#ifndef KPL_JIT_FRONT_PARSER_H
#define KPL_JIT_FRONT_PARSER_H

#include "jit/front/tree.h"

// Preprocesses and parses all the signature's C.
syntax *parse_kernel(reader *reader);
// The value of an #if. The tokens are numbers and operators, and then a TOKEN_END.
bool parse_condition(reader *reader, const token_list *tokens);

typedef struct scope_entry {
  symbol *symbol;
  bool is_tag;
} scope_entry;

typedef struct parser {
  reader *reader;
  const token_list *tokens;
  int at;
  int statement_start; // of the innermost statement that stands directly in a block, or in a library
  int nesting;         // of the parser's own calls
  int depth;           // of scopes
  ARRAY(scope_entry) declared;
  bool in_directive;
  bool needs_constant; // in a constant expression, or the first value of a static variable
} parser;

// ---- Tokens, nodes and scopes (parser.c) ----

// It stops at the TOKEN_END.
const token *peek(const parser *parser, int ahead);
static inline const token *current(const parser *parser) { return &parser->tokens->items[parser->at]; }
static inline bool sees(const parser *parser, const char *text) { return is(current(parser), text); }
bool accept(parser *parser, const char *text);
void expect(parser *parser, const char *text);
word *expect_name(parser *parser);
_Noreturn void syntax_error(parser *parser, const char *expected);
// A pair around each step that can recurse without end.
void descend(parser *parser);
static inline void ascend(parser *parser) { parser->nesting--; }

// It starts at the current token, or at `first_child` if there is one.
node *open_node(parser *parser, node_kind kind, node *first_child);
// Returns the child.
node *add_child(node *parent, node *child);
// It ends before the current token.
node *close_node(parser *parser, node *node);

static inline void open_scope(parser *parser) { parser->depth++; }
void close_scope(parser *parser);
symbol *declare(parser *parser, word *name, symbol_kind kind, const c_type *type);
symbol *declare_tag(parser *parser, word *name, const c_type *type);
// Never NULL.
symbol *meaning_of(parser *parser, word *name);

// ---- parse_expression.c ----

node *parse_expression(parser *parser);
node *parse_assignment(parser *parser);
// A NODE_CONSTANT.
node *parse_constant(parser *parser);
node *parse_initialiser(parser *parser);
// A type's name or an expression.
node *parse_operand(parser *parser);

// ---- parse_declaration.c ----

bool starts_declaration(parser *parser);
// Whether the token so far ahead starts a type's name, in brackets or among arguments.
bool starts_type_name(parser *parser, int ahead);
node *parse_type_name(parser *parser);
node *parse_declaration(parser *parser);

// ---- parse_statement.c ----

// Statements up to a } or the end, in the current scope.
node *parse_statements(parser *parser);
node *parse_block(parser *parser);

#endif
