// A signature says all that a kernel must compute: the user's C, and the types and traits of what it is given. It holds
// no view and no device. It is the first of a chain of plain values, each a function of those before it:
//
//   signature -> effects -> schedule -> source -> binary -> loaded kernel
//
// Only the last step needs a device.
#ifndef KPL_JIT_SIGNATURE_H
#define KPL_JIT_SIGNATURE_H

#include "base/arena.h"
#include "base/util.h"
#include "jit/front/snippet.h"

typedef enum pattern { PATTERN_FOR, PATTERN_REDUCE, PATTERN_SCAN } pattern;

// What a checked kernel looks for. Each of the others comes with the first.
enum {
  CHECK_BOUNDS = 1 << 0,
  CHECK_RACES = 1 << 1,
  CHECK_INIT = 1 << 2,
  CHECK_NAN = 1 << 3,
  CHECK_WARNINGS = 1 << 4,                  // they are errors
  SHADOW_CHECKS = CHECK_RACES | CHECK_INIT, // these keep a record for each element, which only a CPU can do
  WATCHING_CHECKS = SHADOW_CHECKS | CHECK_NAN,
};

// A trait is a fact that a kernel is compiled for, so a launch with another needs another kernel. The two structs of
// traits have no padding, since launches hash them.
typedef struct kernel_traits {
  uint8_t pattern, math, checked;
  uint8_t rank;   // of the policy; 2 for teams
  uint8_t narrow; // its indices and positions fit 32 bits
  uint8_t vector_length;
  int16_t team_size; // 0 if there are no teams, and -1 for automatic
  uint8_t halvings;  // of a GPU's automatic team, so that its members' scratch fits
  uint8_t steps;     // the range has a step other than 1
  uint8_t loops;     // a GPU's blocks each take many units
  uint8_t over_list; // a GPU's range ends at the length of a list
} kernel_traits;

// How a scatter's additions are made.
typedef enum scatter_method {
  SCATTER_PLAINLY, // by a CPU's thread, in a copy of its own
  SCATTER_ATOMICALLY,
  SCATTER_IN_BLOCK,    // in a GPU block's shared memory
  SCATTER_IN_SEGMENTS, // in a CPU thread's sparse copy
} scatter_method;

static inline bool has_thread_copies(scatter_method method) {
  return method == SCATTER_PLAINLY || method == SCATTER_IN_SEGMENTS;
}

typedef struct argument_traits {
  uint8_t kind, rank;
  int8_t unit;       // the dimension whose stride is 1, or -1
  uint8_t narrow;    // offsets fit 32 bits
  uint8_t exclusive; // no other bound view overlaps it
  union {
    uint8_t level;   // of scratch
    uint8_t aligned; // the bytes on which a view is known to start, or 0
    uint8_t is_set;  // a map has no values
  };
  union {
    uint8_t generator; // of a pool
    uint8_t method;    // of a scatter
    uint8_t key_bytes; // of a map
  };
  union {
    uint8_t replayed;       // a pool's key is in memory
    uint8_t has_signed_key; // of a map
    uint8_t has_max;        // of a scatter
  };
  uint32_t length; // of a list of numbers; or the extents of scratch, a byte each, if they are compiled in
} argument_traits;

// Those after C_ARRAY occur only inside the user's C. A ref is a view, a span or a ref, as a value.
typedef enum c_kind {
  C_BOOL,
  C_SIGNED,
  C_UNSIGNED,
  C_FLOATING,
  C_COMPLEX,
  C_STRUCT,
  C_ARRAY,
  C_POINTER,
  C_FUNCTION,
  C_REF,
  C_VOID,
  C_UNKNOWN
} c_kind;

typedef struct c_field {
  const char *name;
  const struct c_type *type;
} c_field;

typedef struct c_type {
  c_kind kind;
  const char *name;       // as in kpl_span_NAME
  const char *c_name;     // one identifier
  const char *definition; // guarded, so that it may be repeated; empty for a number
  size_t size;
  int64_t count;                // of a struct's fields, or an array's elements
  const c_field *fields;        // of a struct
  const struct c_type *element; // of an array
  const snippet *copy;          // a struct's hook, or NULL
} c_type;

static inline bool is_c_number(const c_type *type) { return type->kind <= C_FLOATING; } // but not a complex one
static inline bool is_c_complex(const c_type *type) { return type->kind == C_COMPLEX; }
static inline bool is_c_half(const c_type *type) { return type->kind == C_FLOATING && type->size == 2; }
static inline bool is_c_integer(const c_type *type) { return type->kind == C_SIGNED || type->kind == C_UNSIGNED; }

// An argument, without its value.
typedef struct parameter {
  const struct parameter_kind *kind;
  int number; // its place in the signature, which generated names end with
  const char *name;
  argument_traits traits;
  const c_type *type;              // of the value or its elements; NULL if it has none
  const void *constant;            // the value, if that is fixed at compile time
  const int64_t *begins, *extents; // of a view, if the signature `knows_values`
} parameter;

// How one kind of argument appears in a kernel. Each kind has a file in src/launch/arguments/.
struct writer;
typedef enum parameter_role {
  PLAIN_ROLE,
  SCRATCH_ROLE,
  POOL_ROLE,
  REDUCER_ROLE,
  SCATTER_ROLE,
  LIST_ROLE,
  MAP_ROLE
} parameter_role;
typedef struct parameter_kind {
  parameter_role role; // for the kinds that the front end has rules about
  bool is_indexed;     // the body reaches its elements as x(i, j)
  bool has_pointer;    // they are in memory that a separate parameter, kpl_pN, points to
  bool is_list;        // of views, each of which the body reaches as f[k]. Its pointer is to their refs
  bool is_array;       // of `length` values
  bool is_value;       // it is one read-only value, which every item sees alike
  const char *needs;   // a file in jit/kernels, or NULL
  // Writes its members of `kpl_params`, which take a multiple of 8 bytes. May be NULL.
  void (*declare_fields)(struct writer *writer, const parameter *parameter);
  // Writes functions of its own, after the built-ins. May be NULL.
  void (*declare_functions)(struct writer *writer, const parameter *parameter);
  // Gives the body its name.
  void (*declare_local)(struct writer *writer, const parameter *parameter);
} parameter_kind;

static inline bool has_role(const parameter *parameter, parameter_role role) {
  return parameter && parameter->kind->role == role;
}

static inline bool is_view(const parameter *parameter) {
  return parameter->kind->is_indexed && parameter->kind->has_pointer;
}

// One leaf of a reducer, which stands `count` times in the accumulator.
typedef struct reducer_leaf {
  const char *path; // from the accumulator to leaf number kpl_n
  int64_t count;
  const char *operation; // of a built-in leaf
  const c_type *type;    // the operation's numbers, or a custom leaf's type
  const snippet *init, *join;
  int owner;         // 0 for the launch's own reducer, and otherwise 1 more than the number of an argument
  int64_t first_sum; // the exact sums in the leaves before it
} reducer_leaf;

static inline bool is_exact_sum(const reducer_leaf *leaf) {
  return leaf->operation && same_string(leaf->operation, "exact_sum");
}

// A span or ref type that the user's C names, such as kpl_span_double.
typedef struct ref_type {
  const char *name;
  int rank;
  const c_type *element;
} ref_type;

typedef struct signature {
  kernel_traits traits;
  const char *indices[MAX_RANK];
  const snippet *body;
  ARRAY(const snippet *) libraries; // each after those that it uses
  ARRAY(const snippet *) pieces;    // all that the user wrote, for errors to point into; the body first
  ARRAY(parameter) parameters;
  ARRAY(ref_type) refs;
  ARRAY(const c_type *) span_types; // of elements, that kpl_span may be given
  ARRAY(const c_type *) structs;    // that the arguments and the libraries bring, sorted by name
  bool lacks_arguments;             // it is read only to learn which it needs
  bool knows_values;                // it is read for one launch alone, so scalars and shapes are constants
  bool has_unseen_macros;           // the compiler's command defines some

  const c_type *accumulator; // NULL if nothing is reduced
  ARRAY(reducer_leaf) leaves;
  bool joins_exactly; // every order of joins gives the same bits
  int64_t exact_sums; // in the accumulator
} signature;

#endif
