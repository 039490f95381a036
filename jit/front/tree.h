// The syntax tree, and the one way to walk it.
#ifndef KPL_JIT_FRONT_TREE_H
#define KPL_JIT_FRONT_TREE_H

#include "jit/front/reader.h"

// Each with its children, in order. A part that is left out is a NODE_EMPTY.
typedef enum node_kind {
  NODE_EMPTY,
  NODE_LITERAL,
  NODE_NAME,      // none. It may be a path through records: gas.gamma
  NODE_ELEMENT,   // the indices of a view or of scratch: x(i, j)
  NODE_LISTED,    // which view of a list: f[k]
  NODE_CALL,      // what is called, and the arguments
  NODE_SUBSCRIPT, // the array, and the index
  NODE_MEMBER,    // the struct. `op` is . or ->, and the member's name follows it
  NODE_UNARY,     // the operand
  NODE_STEP,      // the operand of ++ or --
  NODE_BINARY,    // the two operands, a comma's too
  NODE_ASSIGN,    // the target, and the value
  NODE_CHOICE,    // the three operands of ?:
  NODE_GENERIC,   // the operands of _Generic
  NODE_CAST,      // a NODE_TYPE, and the operand
  NODE_BRACES,    // the initialisers

  NODE_TYPE,        // the expressions and enums within a type's name
  NODE_UNEVALUATED, // the operand of sizeof or typeof
  NODE_CONSTANT,    // an expression that should be constant, such as an array's length
  NODE_ENUM,        // the enumerators' values. `at` is its {, or its tag if it has no list

  NODE_DECLARATION, // what a NODE_TYPE has, and a NODE_VARIABLE or NODE_FUNCTION for each name
  NODE_VARIABLE,    // the initialiser
  NODE_FUNCTION,    // the block, if this is the definition
  NODE_BLOCK,       // the statements
  NODE_EXPRESSION,  // the expression
  NODE_IF,          // the condition, and the two branches
  NODE_SWITCH,      // the value, and the statement
  NODE_FOR,         // the start, the condition, the step and the statement. `while` and `do` are these too
  NODE_TEAM_FOR,    // any reducer, lo, hi and the statement of KPL_TEAM_FOR, KPL_TEAM_REDUCE or their kin
  NODE_SINGLE,      // the statement of KPL_SINGLE or KPL_MEMBER_SINGLE
  NODE_LABEL,       // a case's value, and the statement
  NODE_JUMP,        // what `return` returns
  NODE_HINT,        // the statement after a pragma, or after KPL_UNROLL or its kin
} node_kind;

// What is done with an expression.
typedef enum usage {
  USED_AS_VALUE,
  USED_FOR_EFFECT, // its value is dropped
  USED_FOR_SHAPE,  // a view, of which only the extents or the type are asked
  WRITTEN,
  UPDATED,       // read and written
  ADDRESS_TAKEN, // so anything may happen to it
} usage;

static inline bool may_change(usage usage) { return usage >= WRITTEN; }

typedef struct constant {
  bool is_known;
  union {
    int64_t integer; // an unsigned one's bits
    long double real;
  };
} constant;

typedef enum symbol_kind {
  SYMBOL_VARIABLE,
  SYMBOL_FUNCTION,
  SYMBOL_TYPE,
  SYMBOL_ENUMERATOR,
  SYMBOL_INDEX,       // of the policy
  SYMBOL_ARGUMENT,    // of the launch
  SYMBOL_ACCUMULATOR, // acc
  SYMBOL_PROVIDED,    // final, other, league_size or team_size
  SYMBOL_BUILT_IN,
  SYMBOL_UNDECLARED,
} symbol_kind;

typedef struct symbol {
  symbol_kind kind;
  word *name;
  const c_type *type;
  constant value;
  struct symbol *hidden; // the name's meaning outside this one's scope
  int depth;             // of its scope; 0 in a library, outside functions

  int dimension;                     // of an index
  const parameter *parameter;        // of an argument
  const struct built_in *built_in;   // its row, if it has one
  const char *alias;                 // the name that kpl's own files give a built-in, if that differs
  const struct node *declaration;    // a variable's NODE_VARIABLE
  ARRAY(struct node *) declarations; // all that declare it, outside functions
  ARRAY(const c_type *) takes;       // the types of a function's parameters, once it is defined
  c_type *incomplete;                // of a struct's tag: its type, to which a later definition adds the fields
  bool is_linked;                    // an `extern` or a function that is declared inside a function
  bool is_shared;                    // a variable that outlives one run of its function
  bool is_changed, is_address_taken; // anywhere
  bool is_reached;
} symbol;

typedef struct node {
  node_kind kind;
  const char *op;  // the text of token `at`
  int first, last; // its tokens, with any brackets around it
  int at;          // the token that says what it is: a name, an operator or a keyword
  int mark;        // the last token of a name's path; where a NODE_ENUM's statement starts; or a FOR's `)`
  struct node *parent, *child, *last_child, *next;
  const c_type *type;
  symbol *symbol;
  constant value;
  bool is_auto, is_static, is_const; // of a NODE_VARIABLE
  bool is_algorithm;                 // of a NODE_CALL
  bool defines_type;                 // of a NODE_DECLARATION

  // From flow.c.
  usage usage;
  bool is_reached;
  bool is_unevaluated;
  bool is_dead;        // under a condition that is always false
  bool is_conditional; // loops aside, it may not run
  bool must_be_constant;
  bool in_vector_for, in_single;
  struct node *enclosing; // the nearest loop or switch that repeats or holds it
  struct loop *loop;      // of a NODE_FOR or NODE_TEAM_FOR
} node;

static inline bool is_op(const node *node, node_kind kind, const char *op) {
  return node->kind == kind && same_string(node->op, op);
}

static inline bool is_named(const node *node, symbol_kind kind) {
  return node->kind == NODE_NAME && node->symbol && node->symbol->kind == kind;
}

static inline node *nth_child(const node *parent, int n) {
  node *child = parent->child;
  while (child && n--) child = child->next;
  return child;
}

// The name of the built-in that a node calls, or "".
static inline const char *built_in_called(const node *node) {
  return node->kind == NODE_CALL && is_named(node->child, SYMBOL_BUILT_IN) ? node->child->symbol->name->text : "";
}

// The walker. It visits `root` and all below it, each node before its children, and does not recurse.
static inline node *next_in_walk(const node *root, const node *at) {
  if (at->child) return at->child;
  while (at != root && !at->next) at = at->parent;
  return at == root ? NULL : at->next;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `at` is declared here
#define WALK(at, root) for (node *at = (node *)(root); at; at = next_in_walk(root, at))

#define EACH_CHILD(at, parent) for (node *at = (parent)->child; at; at = at->next) // NOLINT(bugprone-macro-parentheses)

// All the user's C of one kernel.
typedef struct syntax {
  token_list tokens;
  ARRAY(node *) declarations; // of the libraries
  ARRAY(node *) functions;    // the blocks of each custom reducer's init and join, and last of the body
  node *body;
  const char *min_blocks; // the value of a library's KPL_MIN_BLOCKS, or NULL
} syntax;

#endif
