// C's rules for the types of expressions, and for the values of constant ones. What is not known is `unknown_type`.
#ifndef KPL_JIT_FRONT_TYPES_H
#define KPL_JIT_FRONT_TYPES_H

#include "jit/front/tree.h"

extern const c_type unknown_type, void_type;
// `size` is 1, 2, 4 or 8; or 16, for long double or a complex number.
const c_type *c_number(c_kind kind, size_t size);
#define C_INT c_number(C_SIGNED, 4)
#define C_INT64 c_number(C_SIGNED, 8)
#define C_FLOAT c_number(C_FLOATING, 4)
#define C_DOUBLE c_number(C_FLOATING, 8)

// A pointer, array, function or ref, of `element`.
const c_type *derive_type(arena *arena, c_kind kind, const c_type *element, int64_t count);
// What a pointer, array or ref holds, or a function returns.
static inline const c_type *element_type(const c_type *type) { return type->element ? type->element : &unknown_type; }
static inline bool is_whole(const c_type *type) { return type->kind <= C_UNSIGNED; } // a bool too
// As C promotes an operand, and a half becomes a float.
const c_type *promoted(const c_type *type);
const c_type *common_type(const c_type *a, const c_type *b);
// Of a complex type, that of its parts; and the other way round. Any other type stays as it is.
const c_type *real_type(const c_type *type);
const c_type *complex_type(const c_type *type);

constant convert(constant value, const c_type *from, const c_type *to);
static inline constant whole_constant(int64_t integer) { return (constant){true, .integer = integer}; }
static inline bool is_whole_constant(const node *node) { return node->value.is_known && is_whole(node->type); }
// For a node whose value is known.
bool is_true(const node *node);
bool is_comparison(const node *node);

// Sets the type and the value of a literal. In a directive, every integer has 64 bits.
void type_literal(node *literal, const token *token, bool in_directive);
// Sets the type and the value of an operator's node, from its children's.
void type_operator(arena *arena, node *node);
// The type that an assignment, a cast, a variable or a `return` converts its last child to. Unknown for any other node.
const c_type *receiving_type(const node *node);
const c_type *member_type(const c_type *of, const char *name);

#endif
