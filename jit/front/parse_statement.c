// Statements, among them kpl's own loops and singles.
#include "jit/front/keywords.h"
#include "jit/front/parser.h"
#include "jit/front/types.h"

static node *parse_statement(parser *parser);

static node *nothing(parser *parser) { return open_node(parser, NODE_EMPTY, NULL); }

// Takes the keyword too.
static node *open_statement(parser *parser, node_kind kind) {
  node *made = open_node(parser, kind, NULL);
  parser->at++;
  return made;
}

static node *parse_in_brackets(parser *parser) {
  expect(parser, "(");
  node *inner = parse_expression(parser);
  expect(parser, ")");
  return inner;
}

// An expression, or nothing, and then `end`.
static node *parse_up_to(parser *parser, const char *end) {
  node *expression = sees(parser, end) ? nothing(parser) : parse_expression(parser);
  expect(parser, end);
  return expression;
}

node *parse_statements(parser *parser) {
  node *block = open_node(parser, NODE_BLOCK, NULL);
  const int outer_start = parser->statement_start;
  while (!sees(parser, "}") && current(parser)->kind != TOKEN_END) {
    parser->statement_start = parser->at;
    add_child(block, parse_statement(parser));
  }
  parser->statement_start = outer_start;
  return close_node(parser, block);
}

// block = "{" { statement } "}"
node *parse_block(parser *parser) {
  const int open = parser->at;
  expect(parser, "{");
  open_scope(parser);
  node *block = parse_statements(parser);
  close_scope(parser);
  expect(parser, "}");
  block->first = open;
  return close_node(parser, block);
}

// if = "if" "(" expression ")" statement [ "else" statement ]
static node *parse_if(parser *parser) {
  node *made = open_statement(parser, NODE_IF);
  add_child(made, parse_in_brackets(parser));
  add_child(made, parse_statement(parser));
  add_child(made, accept(parser, "else") ? parse_statement(parser) : nothing(parser));
  return made;
}

// switch = "switch" "(" expression ")" statement
static node *parse_switch(parser *parser) {
  node *made = open_statement(parser, NODE_SWITCH);
  add_child(made, parse_in_brackets(parser));
  add_child(made, parse_statement(parser));
  return made;
}

// simple = declaration | [ expression ] ";"
static node *parse_simple(parser *parser) {
  if (starts_declaration(parser)) return parse_declaration(parser);
  node *made = open_node(parser, NODE_EXPRESSION, NULL);
  add_child(made, parse_up_to(parser, ";"));
  return close_node(parser, made);
}

// for = "for" "(" simple [ expression ] ";" [ expression ] ")" statement
static node *parse_for(parser *parser) {
  node *made = open_statement(parser, NODE_FOR);
  expect(parser, "(");
  open_scope(parser);
  add_child(made, parse_simple(parser));
  add_child(made, parse_up_to(parser, ";"));
  add_child(made, parse_up_to(parser, ")"));
  made->mark = parser->at - 1;
  add_child(made, parse_statement(parser));
  close_scope(parser);
  return made;
}

// while = "while" "(" expression ")" statement | "do" statement "while" "(" expression ")" ";"
static node *parse_while(parser *parser) {
  const bool tests_last = sees(parser, "do");
  node *made = open_statement(parser, NODE_FOR);
  node *statement = tests_last ? parse_statement(parser) : NULL;
  if (tests_last) expect(parser, "while");
  add_child(made, nothing(parser));
  add_child(made, parse_in_brackets(parser));
  add_child(made, nothing(parser));
  add_child(made, tests_last ? statement : parse_statement(parser));
  if (tests_last) expect(parser, ";");
  return made;
}

// team-for = ( "KPL_TEAM_FOR" | "KPL_VECTOR_FOR" | "KPL_TEAM_VECTOR_FOR" ) "(" word "," assignment "," assignment ")"
// statement
static node *parse_team_for(parser *parser) {
  node *made = open_statement(parser, NODE_TEAM_FOR);
  expect(parser, "(");
  open_scope(parser);
  made->symbol = declare(parser, expect_name(parser), SYMBOL_VARIABLE, C_INT64);
  made->symbol->is_changed = true;
  for (int bound = 0; bound < 2; bound++) {
    expect(parser, ",");
    add_child(made, parse_assignment(parser));
  }
  expect(parser, ")");
  add_child(made, parse_statement(parser));
  close_scope(parser);
  return made;
}

// team-fold = ( "KPL_TEAM_REDUCE" | ... ) "(" word "," name "," word "," assignment "," assignment ")" statement
static node *parse_team_fold(parser *parser) {
  node *made = open_statement(parser, NODE_TEAM_FOR);
  expect(parser, "(");
  const token *first_name = current(parser);
  word *result = expect_name(parser);
  expect(parser, ",");
  const c_type *type = add_child(made, parse_assignment(parser))->type;
  expect(parser, ",");
  word *counter = expect_name(parser);
  for (int bound = 0; bound < 2; bound++) {
    expect(parser, ",");
    add_child(made, parse_assignment(parser));
  }
  expect(parser, ")");
  const bool is_scan = strstr(made->op, "SCAN");
  const bool is_taken = result->symbol && result->symbol->depth == parser->depth;
  if (is_taken || result == counter || (is_scan && same_string(result->text, "final")))
    refuse(parser->reader, first_name,
           arena_printf(parser->reader->arena, "'%s' is already declared here: give the result of %s another name",
                        result->text, made->op));
  declare(parser, result, SYMBOL_VARIABLE, type)->is_changed = true;
  open_scope(parser);
  made->symbol = declare(parser, counter, SYMBOL_VARIABLE, C_INT64);
  made->symbol->is_changed = true;
  if (is_scan)
    declare(parser, word_for(parser->reader, "final"), SYMBOL_VARIABLE, c_number(C_BOOL, 1))->is_changed = true;
  add_child(made, parse_statement(parser));
  close_scope(parser);
  return made;
}

// single = ( "KPL_SINGLE" | "KPL_MEMBER_SINGLE" ) statement
static node *parse_single(parser *parser) {
  node *made = open_statement(parser, NODE_SINGLE);
  add_child(made, parse_statement(parser));
  return made;
}

static node *parse_statement_if_any(parser *parser) {
  return sees(parser, "}") || current(parser)->kind == TOKEN_END ? nothing(parser) : parse_statement(parser);
}

// label = ( "case" constant | "default" | word ) ":" statement
static node *parse_label(parser *parser) {
  node *made = open_statement(parser, NODE_LABEL);
  add_child(made, same_string(made->op, "case") ? parse_constant(parser) : nothing(parser));
  expect(parser, ":");
  add_child(made, parse_statement_if_any(parser));
  return made;
}

// jump = ( "break" | "continue" | "goto" word | "return" [ expression ] ) ";"
static node *parse_jump(parser *parser) {
  node *made = open_statement(parser, NODE_JUMP);
  if (same_string(made->op, "goto")) expect_name(parser);
  if (same_string(made->op, "return") && !sees(parser, ";") && !sees(parser, "}"))
    add_child(made, parse_expression(parser));
  expect(parser, ";");
  return made;
}

// hint = ( pragma | "KPL_UNROLL" | "KPL_NO_UNROLL" | "KPL_LIGHT" ) statement
static node *parse_hint(parser *parser) {
  node *made = open_statement(parser, NODE_HINT);
  add_child(made, parse_statement_if_any(parser));
  return made;
}

static node *parse_by_first_token(parser *parser) {
  static const struct {
    const char *words;
    node *(*parse)(struct parser *);
  } kinds[] = {
      {"{", parse_block},
      {"if", parse_if},
      {"for", parse_for},
      {"while do", parse_while},
      {"switch", parse_switch},
      {"case default", parse_label},
      {"return break continue goto", parse_jump},
      {"KPL_TEAM_FOR KPL_VECTOR_FOR KPL_TEAM_VECTOR_FOR", parse_team_for},
      {"KPL_TEAM_REDUCE KPL_TEAM_SCAN KPL_VECTOR_REDUCE KPL_VECTOR_SCAN", parse_team_fold},
      {"KPL_SINGLE KPL_MEMBER_SINGLE", parse_single},
      {"KPL_UNROLL KPL_NO_UNROLL KPL_LIGHT", parse_hint},
  };
  const token *first = current(parser);
  if (first->kind == TOKEN_PRAGMA) return parse_hint(parser);
  if (first->kind == TOKEN_WORD && is(first + 1, ":")) return parse_label(parser);
  for (int n = 0; n < COUNT_OF(kinds); n++)
    if (is_among(kinds[n].words, first->word->text)) return kinds[n].parse(parser);
  return parse_simple(parser);
}

static node *parse_statement(parser *parser) {
  descend(parser);
  node *made = parse_by_first_token(parser);
  ascend(parser);
  return close_node(parser, made);
}
