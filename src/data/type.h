// Element types as the engine knows them: the public facts, and how to spell them in a kernel.
#ifndef KPL_TYPE_H
#define KPL_TYPE_H

#include "base/error.h"
#include "base/numbers.h"
#include "base/table.h"
#include "kpl.h"

enum { MAX_STRUCT_BYTES = 16 << 10, MAX_FIELDS = 1024, MAX_TYPE_DEPTH = 32 };

typedef struct type {
  kpl_type facts;
  digest key;         // of the definition, so equal in every process
  const char *c_name; // one identifier: "int32_t", a struct's own name, or "kpl_type_<hash>"
  // Typedefs of everything that it needs and of itself, each inside its own `#ifndef KPL_HAS_<hash>`. Empty for a
  // number.
  const char *definition;
  const kpl_source *copy; // a struct's hook, or NULL
  digest spelling;        // like `key`, but blind to hooks: equal where the C is equal
  digest anatomy;         // blind to the names of structs too
  int depth;              // of structs and arrays within each other
} type;

static inline const type *type_of(const kpl_type *facts) { return (const type *)facts; }
// A boolean, an integer or a real number: one word, which has an order, and is aligned to its size.
static inline bool is_number(const kpl_type *type) { return type->kind <= KPL_FLOATING; }
static inline bool is_number_or_complex(const kpl_type *type) { return is_number(type) || type->kind == KPL_COMPLEX; }
// NULL for a struct or an array.
static inline const number_format *format_of(const kpl_type *type) { return number_format_of(type->kind, type->size); }

// The numbers are shared by all engines. `size` is in bytes; NULL if there is no such type.
const kpl_type *type_number(kpl_kind kind, size_t size);
#define TYPE_DOUBLE type_number(KPL_FLOATING, 8)
#define TYPE_INT64 type_number(KPL_SIGNED, 8)

// The field of a struct or a complex number whose name is the first `length` bytes of `name`; or NULL.
const kpl_field *field_named(const kpl_type *type, const char *name, size_t length);

// The number that `name` spells, in our way or C's; or NULL.
const kpl_type *type_named(const char *name);

// Nameless types, for reducers' results and struct fields. They have no size limit but that of overflow.
status type_array(kpl_engine *engine, const kpl_type *element, int64_t count, const kpl_type **type);
status type_record(kpl_engine *engine, const char *const *names, const kpl_type *const *types, int count,
                   const kpl_type **type);
// A record with a name, and at most MAX_STRUCT_BYTES.
status type_struct(kpl_engine *engine, const char *name, const kpl_source *copy, const char *const *names,
                   const kpl_type *const *types, int count, const kpl_type **type);
// The struct that was most recently declared with this name, or with the fields of `record`; or NULL.
const kpl_type *struct_named(const kpl_engine *engine, const char *name);
const kpl_type *struct_like(const kpl_engine *engine, const kpl_type *record);
// Frees an entry of the engine's table of types.
void type_free(void *type);

#endif
