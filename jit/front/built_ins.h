// What the front end knows of the names that a kernel has without declaring them.
#ifndef KPL_JIT_FRONT_BUILT_INS_H
#define KPL_JIT_FRONT_BUILT_INS_H

#include "jit/front/tree.h"

static inline bool is_ours(const char *name) { return starts_with(name, "kpl_") || starts_with(name, "KPL_"); }
// `int`, `unsigned`, `size_t` and so on.
bool is_type_word(const char *name);
// A constant or a function of the standard headers, which every kernel has as a macro.
bool is_standard_macro(const char *name);
// Whether kpl or a compiler might define a macro of this name.
bool may_be_foreign_macro(const char *name);

// The rarer standard names are pasted only on demand, as kpl_std_NAME, so that they cannot clash with the user's own.
// NULL for any other name.
const char *alias_of(arena *arena, const char *name);

// The TYPE in kpl_span_TYPE or kpl_refN_TYPE, or NULL.
const char *ref_element_name(const char *name, int *rank);

// The meaning of a name that nothing in scope declares: a built-in, a type, or SYMBOL_UNDECLARED.
symbol *outermost_symbol(reader *reader, word *name);
// Sets the type of a call of a built-in; and its value, if it is maths on constants.
void type_built_in_call(arena *arena, node *call, bool needs_constant);
// Whether builtins/maths_pointers.h has a function for this maths macro.
bool has_function(const char *name);
// Whether the node names a maths function, and does not call it.
bool is_maths_pointer(const syntax *syntax, const node *name);
// Whether it names a standard function where a number is wanted, as a forgotten argument `floor` does.
bool is_function_as_number(const syntax *syntax, const node *name);
// Whether the call asks its first argument only for an extent or a first index.
bool asks_shape(const node *call);
// Whether the word is a spelling of a function of jit/kernels/maths, as exp, expf and __builtin_exp are.
bool is_own_maths(const char *word);
// Notes that the code reaches that function, if it is.
void note_own_maths(reader *reader, const char *word);
// Whether the node uses a function whose last bits differ between targets: it names one such as erfinv, or calls one
// such as exp on a long double.
bool is_inexact_maths(const node *at);
// Whether it uses one of those, or exp or its kin.
bool is_costly_maths(const node *at);

#endif
