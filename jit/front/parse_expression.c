// Expressions. Beyond C, a view's name with brackets is an element, a name may be a path through records, and an
// algorithm's arguments declare the names that its expression is over.
#include "jit/front/algorithms.h"
#include "jit/front/built_ins.h"
#include "jit/front/keywords.h"
#include "jit/front/parser.h"
#include "jit/front/types.h"

static node *parse_unary(parser *parser);

static node *finish(parser *parser, node *node) {
  type_operator(parser->reader->arena, node);
  if (parser->in_directive && node->type == C_INT) node->type = C_INT64; // even the result of a comparison
  return close_node(parser, node);
}

// Takes the operator too.
static node *open_operator(parser *parser, node_kind kind, node *left) {
  node *made = open_node(parser, kind, left);
  parser->at++;
  return made;
}

node *parse_operand(parser *parser) {
  return starts_type_name(parser, 0) ? parse_type_name(parser) : parse_assignment(parser);
}

// ---- Names ----

// Whether the user's own code in this function declared it, so that no argument can hide it.
static bool is_local(const symbol *symbol) { return symbol->depth > 1; }

// The name of a view is a macro when it is called, so no local hides it then.
static symbol *view_called(const word *name) {
  for (symbol *symbol = name->symbol; symbol; symbol = symbol->hidden)
    if (symbol->kind == SYMBOL_ARGUMENT) return symbol->parameter->kind->is_indexed ? symbol : NULL;
  return NULL;
}

// Notes each longer path, and takes the first that is an argument. It stays undeclared if none is.
static void follow_path(parser *parser, node *name) {
  reader *reader = parser->reader;
  const word *path = name->symbol->name;
  for (const token *dot = current(parser); is(dot, ".") && dot[1].kind == TOKEN_WORD && path->length < MAX_PATH_BYTES;
       dot += 2) {
    word *longer = word_for(reader, arena_printf(reader->arena, "%s.%s", path->text, dot[1].word->text));
    note_name(reader, longer, NAME_REACHED | NAME_AS_VALUE | (path->name_flags & NAME_NEEDED));
    path = longer;
    if (!longer->symbol) continue;
    name->symbol = longer->symbol;
    name->mark = (int)(dot + 1 - parser->tokens->items);
    parser->at = name->mark + 1;
    return;
  }
}

static void note_use(parser *parser, const symbol *symbol, bool is_called) {
  const c_kind type = symbol->type->kind;
  const bool may_be_callable = type == C_FUNCTION || type == C_POINTER || type == C_UNKNOWN;
  const bool is_local_name = parser->reader->in_body ? is_local(symbol) : symbol->kind != SYMBOL_UNDECLARED;
  if (is_local_name && !is_called) return;
  const bool is_needed = is_local_name ? !may_be_callable : symbol->kind == SYMBOL_UNDECLARED;
  note_name(parser->reader, symbol->name,
            NAME_REACHED | (is_needed ? NAME_NEEDED : 0) | (is_called ? 0 : NAME_AS_VALUE));
}

// element = view "(" [ assignment { "," assignment } ] ")"
static node *parse_element(parser *parser, node *element) {
  element->kind = NODE_ELEMENT;
  element->type = element->symbol->parameter->type;
  expect(parser, "(");
  if (!sees(parser, ")")) {
    do add_child(element, parse_assignment(parser));
    while (accept(parser, ","));
  }
  expect(parser, ")");
  return close_node(parser, element);
}

// listed = list "[" expression "]"
static node *parse_listed(parser *parser, node *listed) {
  const parameter *list = listed->symbol->parameter;
  listed->kind = NODE_LISTED;
  listed->type = derive_type(parser->reader->arena, C_REF, list->type, list->traits.rank);
  expect(parser, "[");
  add_child(listed, parse_expression(parser));
  expect(parser, "]");
  return close_node(parser, listed);
}

// offset = "offsetof" "(" type-name "," word { "." word | "[" expression "]" } ")"
static node *parse_offset(parser *parser, node *name) {
  node *offset = open_operator(parser, NODE_UNEVALUATED, name);
  add_child(offset, parse_type_name(parser));
  expect(parser, ",");
  do {
    expect_name(parser);
    for (; accept(parser, "["); expect(parser, "]")) add_child(offset, parse_expression(parser));
  } while (accept(parser, "."));
  expect(parser, ")");
  offset->type = c_number(C_UNSIGNED, 8);
  return close_node(parser, offset);
}

// name = word { "." word } | element | listed | offset
static node *parse_name(parser *parser) {
  node *name = open_node(parser, NODE_NAME, NULL);
  const token *token = current(parser);
  if (!is(token, "true") && !is(token, "false")) expect_name(parser);
  parser->at = name->at + 1;
  const bool is_called = sees(parser, "(");
  name->symbol = is_called && view_called(token->word) ? view_called(token->word) : meaning_of(parser, token->word);
  if (name->symbol->kind == SYMBOL_UNDECLARED && is_cxx_keyword(name->op) &&
      !parser->reader->signature->lacks_arguments) {
    parser->at--;
    syntax_error(parser, "a name");
  }
  note_use(parser, name->symbol, is_called);
  if (parser->reader->in_body && !is_local(name->symbol)) follow_path(parser, name);
  if (name->symbol->kind == SYMBOL_TYPE) {
    parser->at = name->at;
    syntax_error(parser, "a name");
  }
  if (is_called && name->symbol->alias && strstr(name->op, "offsetof"))
    return parse_offset(parser, close_node(parser, name));
  const parameter *argument = name->symbol->parameter;
  if (argument && argument->kind->is_indexed && sees(parser, "(")) return parse_element(parser, name);
  if (argument && argument->kind->is_list && sees(parser, "[")) return parse_listed(parser, name);
  name->type = name->symbol->type;
  name->value = name->symbol->value;
  return close_node(parser, name);
}

// ---- Calls ----

static int count_arguments(const parser *parser) {
  int commas = 0, depth = 0;
  for (const token *at = current(parser); at->kind != TOKEN_END && depth >= 0; at++) {
    depth += is(at, "(") - is(at, ")");
    commas += depth == 0 && is(at, ",");
  }
  return sees(parser, ")") ? 0 : commas + 1;
}

// The form that takes this many arguments; or else the last of that name, since an expression at the end may hold
// commas.
static const algorithm_form *form_called(const parser *parser, const node *call) {
  const char *name = algorithm_name(built_in_called(call));
  const algorithm_form *found = NULL;
  for (const algorithm_form *form = algorithm_forms; name && form->name; form++) {
    if (!form->operands || !same_string(form->name, name)) continue;
    found = form;
    if (form_takes(form, count_arguments(parser))) break;
  }
  return found;
}

// operand = { word "," } assignment
static void parse_operands(parser *parser, node *call, const algorithm_form *form) {
  for (const char *letter = form->operands; *letter && !sees(parser, ")"); letter++) {
    if (*letter == '[') continue;
    if (letter != form->operands) expect(parser, ",");
    open_scope(parser);
    for (int n = 1; n < operand_width(form, *letter); n++) {
      declare(parser, expect_name(parser), SYMBOL_VARIABLE, &unknown_type)->is_changed = true;
      expect(parser, ",");
    }
    const bool is_last = !letter[1] && strchr("ub=<+-*", *letter);
    add_child(call, is_last ? parse_expression(parser) : parse_assignment(parser));
    close_scope(parser);
  }
}

// call = postfix "(" [ operand { "," operand } ] ")"
static node *parse_call(parser *parser, node *callee) {
  node *call = open_operator(parser, NODE_CALL, callee);
  const algorithm_form *form = form_called(parser, call);
  if (form) {
    call->is_algorithm = true;
    parse_operands(parser, call, form);
  } else if (!sees(parser, ")")) {
    do add_child(call, parse_operand(parser));
    while (accept(parser, ","));
  }
  expect(parser, ")");
  if (callee->kind == NODE_LISTED || callee->type->kind == C_FUNCTION) call->type = element_type(callee->type);
  type_built_in_call(parser->reader->arena, call, parser->needs_constant);
  // The running kernel may round it differently, so no proof about one launch may rest on it.
  if (call->value.is_known && parser->reader->signature->knows_values && !parser->needs_constant)
    call->value.is_known = !is_inexact_maths(call) && !is_costly_maths(call);
  return close_node(parser, call);
}

// ---- Primary and postfix ----

// generic = "_Generic" "(" assignment { "," ( type-name | "default" ) ":" assignment } ")"
static node *parse_generic(parser *parser) {
  node *generic = open_operator(parser, NODE_GENERIC, NULL);
  expect(parser, "(");
  add_child(generic, parse_assignment(parser));
  while (accept(parser, ",")) {
    if (!accept(parser, "default")) add_child(generic, parse_type_name(parser));
    expect(parser, ":");
    add_child(generic, parse_assignment(parser));
  }
  expect(parser, ")");
  return close_node(parser, generic);
}

// primary = literal | name | generic | "(" expression ")"
static node *parse_primary(parser *parser) {
  const token *token = current(parser);
  if (is(token, "_Generic")) return parse_generic(parser);
  if (token->kind == TOKEN_WORD) return parse_name(parser);
  if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_CHARACTER || token->kind == TOKEN_STRING) {
    node *literal = open_operator(parser, NODE_LITERAL, NULL);
    type_literal(literal, token, parser->in_directive);
    while (token->kind == TOKEN_STRING && current(parser)->kind == TOKEN_STRING) parser->at++;
    return close_node(parser, literal);
  }
  const int open = parser->at;
  if (!accept(parser, "(")) syntax_error(parser, "an expression");
  if (sees(parser, "{")) give_up(parser->reader, token, "a statement inside an expression");
  node *inner = parse_expression(parser);
  expect(parser, ")");
  inner->first = open;
  return close_node(parser, inner);
}

static node *parse_member(parser *parser, node *whole) {
  node *member = open_operator(parser, NODE_MEMBER, whole);
  const c_type *of = *member->op == '.' ? whole->type : element_type(whole->type);
  member->type = member_type(of, expect_name(parser)->text);
  return close_node(parser, member);
}

// postfix = primary { call | "[" expression "]" | ( "." | "->" ) word | "++" | "--" }
static node *parse_postfix(parser *parser, node *operand) {
  while (current(parser)->kind == TOKEN_MARK) {
    if (sees(parser, "(")) {
      operand = parse_call(parser, operand);
    } else if (sees(parser, ".") || sees(parser, "->")) {
      operand = parse_member(parser, operand);
    } else if (sees(parser, "++") || sees(parser, "--")) {
      operand = finish(parser, open_operator(parser, NODE_STEP, operand));
    } else if (sees(parser, "[")) {
      operand = open_operator(parser, NODE_SUBSCRIPT, operand);
      add_child(operand, parse_expression(parser));
      expect(parser, "]");
      finish(parser, operand);
    } else {
      break;
    }
  }
  return operand;
}

// ---- Unary and binary ----

// size = ( "sizeof" | "_Alignof" ) ( "(" type-name ")" | unary )
static node *parse_size(parser *parser) {
  node *size = open_operator(parser, NODE_UNEVALUATED, NULL);
  const bool of_type = sees(parser, "(") && starts_type_name(parser, 1);
  parser->at += of_type;
  const c_type *type = add_child(size, of_type ? parse_type_name(parser) : parse_unary(parser))->type;
  if (of_type) expect(parser, ")");
  size->type = c_number(C_UNSIGNED, 8);
  // Targets disagree about a long double.
  if (is_c_number(type) && type->size <= 8) size->value = whole_constant((int64_t)type->size);
  return close_node(parser, size);
}

// cast = "(" type-name ")" ( unary | braces )
static node *parse_cast(parser *parser) {
  node *cast = open_operator(parser, NODE_CAST, NULL);
  add_child(cast, parse_type_name(parser));
  expect(parser, ")");
  const bool is_literal = sees(parser, "{");
  add_child(cast, is_literal ? parse_initialiser(parser) : parse_unary(parser));
  finish(parser, cast);
  return is_literal ? parse_postfix(parser, cast) : cast;
}

// unary = ( "+" | "-" | "!" | "~" | "*" | "&" | "++" | "--" ) unary | size | cast | postfix
static node *parse_unary(parser *parser) {
  const token *token = current(parser);
  const bool is_step = is(token, "++") || is(token, "--");
  node *result;
  descend(parser);
  if (is_step || (token->kind == TOKEN_MARK && token->word->length == 1 && strchr("+-!~*&", *token->word->text))) {
    result = open_operator(parser, is_step ? NODE_STEP : NODE_UNARY, NULL);
    add_child(result, parse_unary(parser));
    finish(parser, result);
  } else if (is(token, "sizeof") || is(token, "_Alignof")) {
    result = parse_size(parser);
  } else if (is(token, "(") && starts_type_name(parser, 1)) {
    result = parse_cast(parser);
  } else {
    result = parse_postfix(parser, parse_primary(parser));
  }
  ascend(parser);
  return result;
}

// How tightly a binary operator binds, from 1; or 0 for any other token.
static int precedence_of(const token *token) {
  static const char levels[][4][3] = {
      {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
      {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
  if (token->kind != TOKEN_MARK || strchr(");,]", *token->word->text)) return 0;
  for (int level = COUNT_OF(levels); level > 0; level--)
    for (int n = 0; n < COUNT_OF(*levels); n++)
      if (is(token, levels[level - 1][n])) return level;
  return 0;
}

// binary = unary { operator binary }
static node *parse_binary(parser *parser, int weakest) {
  node *left = parse_unary(parser);
  for (int precedence; (precedence = precedence_of(current(parser))) >= weakest;) {
    left = open_operator(parser, NODE_BINARY, left);
    add_child(left, parse_binary(parser, precedence + 1));
    finish(parser, left);
  }
  return left;
}

// choice = binary [ "?" expression ":" choice ]
static node *parse_choice(parser *parser) {
  node *condition = parse_binary(parser, 1);
  if (!sees(parser, "?")) return condition;
  node *choice = open_operator(parser, NODE_CHOICE, condition);
  descend(parser);
  add_child(choice, parse_expression(parser));
  expect(parser, ":");
  add_child(choice, parse_choice(parser));
  ascend(parser);
  return finish(parser, choice);
}

// assignment = choice [ ( "=" | "+=" | ... ) assignment ]
node *parse_assignment(parser *parser) {
  node *target = parse_choice(parser);
  const token *token = current(parser);
  // The comparisons that end in = have been taken already.
  if (token->kind != TOKEN_MARK || token->word->text[token->word->length - 1] != '=') return target;
  // C++ would assign to the last operand alone.
  if (target->kind == NODE_CHOICE && target->last == target->last_child->last) syntax_error(parser, "an operator");
  node *assignment = open_operator(parser, NODE_ASSIGN, target);
  descend(parser);
  add_child(assignment, parse_assignment(parser));
  ascend(parser);
  return finish(parser, assignment);
}

// expression = assignment { "," assignment }
node *parse_expression(parser *parser) {
  node *left = parse_assignment(parser);
  while (sees(parser, ",")) {
    left = open_operator(parser, NODE_BINARY, left);
    add_child(left, parse_assignment(parser));
    finish(parser, left);
  }
  return left;
}

node *parse_constant(parser *parser) {
  const bool outer = parser->needs_constant;
  parser->needs_constant = true;
  node *constant = open_node(parser, NODE_CONSTANT, parse_choice(parser));
  parser->needs_constant = outer;
  constant->value = constant->child->value;
  return finish(parser, constant);
}

// designators = { "." word | "[" constant "]" } "="
static void parse_designators(parser *parser, node *braces) {
  if (!sees(parser, ".") && !sees(parser, "[")) return;
  while (!accept(parser, "=")) {
    if (accept(parser, ".")) {
      expect_name(parser);
      continue;
    }
    expect(parser, "[");
    add_child(braces, parse_constant(parser));
    expect(parser, "]");
  }
}

// initialiser = assignment | "{" { [ designators ] initialiser "," } "}"
node *parse_initialiser(parser *parser) {
  if (!sees(parser, "{")) return parse_assignment(parser);
  node *braces = open_operator(parser, NODE_BRACES, NULL);
  descend(parser);
  while (!sees(parser, "}")) {
    parse_designators(parser, braces);
    add_child(braces, parse_initialiser(parser));
    if (!accept(parser, ",")) break;
  }
  ascend(parser);
  expect(parser, "}");
  return close_node(parser, braces);
}
