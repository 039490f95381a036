// A reducer is a tree, which the signature has flattened into leaves. So to start or join an accumulator is to do that
// for each leaf: by a macro of builtins/reducers.h, or by a function around the user's own C.
#include "jit/accumulator.h"
#include "base/tunables.h"
#include "jit/user_code.h"

#include <inttypes.h>

typedef enum step { START, JOIN } step;

int64_t count_parts(const signature *signature) {
  int64_t parts = 0;
  FOR_EACH (leaf, signature->leaves) parts += leaf->owner ? 0 : leaf->count;
  return parts;
}

// A long array is not worth taking apart, since its index would vary.
static bool has_long_array(const c_type *type) {
  if (type->kind == C_ARRAY) return type->count > HOST_LANE_ARRAY_ELEMENTS || has_long_array(type->element);
  for (int n = 0; type->kind == C_STRUCT && n < type->count; n++)
    if (has_long_array(type->fields[n].type)) return true;
  return false;
}

static void list_numbers(writer *writer, const c_type *type, const char *path, int *count) {
  if (is_c_number(type) || is_c_complex(type)) return WRITE(writer, " X(kpl_field%d, %s)", (*count)++, path);
  for (int n = 0; n < type->count; n++) {
    if (type->kind == C_ARRAY)
      list_numbers(writer, type->element, arena_printf(&writer->arena, "%s[%d]", path, n), count);
    else
      list_numbers(writer, type->fields[n].type, arena_printf(&writer->arena, "%s.%s", path, type->fields[n].name),
                   count);
  }
}

void define_fields(writer *writer, const char *macro, const c_type *type) {
  if (has_long_array(type)) return;
  int count = 0;
  WRITE(writer, "#define %s(X)", macro);
  list_numbers(writer, type, "", &count);
  WRITE(writer, "\n");
}

void declare_accumulator(writer *writer) {
  const signature *signature = writer->signature;
  const c_type *type = signature->accumulator;
  if (type) text_put(writer->out, type->definition);
  WRITE(writer, "typedef struct kpl_acc { %s kpl_v; } kpl_acc;\n", type ? type->c_name : "char");
  if (type && signature->traits.pattern == PATTERN_REDUCE && !writer->schedule->wide)
    define_fields(writer, "KPL_FIELDS", type);
}

static void write_custom_leaf(writer *writer, const reducer_leaf *leaf, int n) {
  const char *type = leaf->type->c_name;
  start_function(writer, leaf->init, arena_printf(&writer->arena, "kpl_init%d(%s *kpl_a)", n, type));
  WRITE(writer, "memset(kpl_a, 0, sizeof *kpl_a);\n");
  introduce_macro(writer, "acc", "(*kpl_a)");
  finish_function(writer);
  start_function(writer, leaf->join,
                 arena_printf(&writer->arena, "kpl_join%d(%s *kpl_a, const %s *kpl_b)", n, type, type));
  introduce_macro(writer, "acc", "(*kpl_a)");
  introduce_macro(writer, "other", "(*kpl_b)");
  finish_function(writer);
}

// The least and the greatest value of a built-in leaf's type.
static void write_extremes(writer *writer, const c_type *type) {
  const int bits = 8 * (int)type->size;
  if (type->kind == C_SIGNED)
    WRITE(writer, "INT%d_MIN, INT%d_MAX", bits, bits);
  else if (type->kind == C_UNSIGNED)
    WRITE(writer, "0, UINT%d_MAX", bits);
  else
    WRITE(writer, "-INFINITY, INFINITY");
}

static void write_step(writer *writer, int n, step step) {
  const reducer_leaf *leaf = &writer->signature->leaves.items[n];
  if (!leaf->operation) {
    if (step == START) return WRITE(writer, "kpl_init%d(&kpl_a->kpl_v%s);", n, leaf->path);
    return WRITE(writer, "kpl_join%d(&kpl_a->kpl_v%s, &kpl_b->kpl_v%s);", n, leaf->path, leaf->path);
  }
  WRITE(writer, "KPL_%s_%s(kpl_a->kpl_v%s, ", step == START ? "INIT" : "JOIN", leaf->operation, leaf->path);
  if (step == JOIN) WRITE(writer, "kpl_b->kpl_v%s, ", leaf->path);
  write_extremes(writer, leaf->type);
  WRITE(writer, ");");
}

static void write_every_leaf(writer *writer, int owner, step step) {
  const char *prefix = owner ? arena_printf(&writer->arena, "kpl_reducer%d", owner - 1) : "kpl";
  if (step == START)
    WRITE(writer, "KPL_INLINE void %s_start(%s_acc *kpl_a, float kpl_zero) {\n", prefix, prefix);
  else
    WRITE(writer, "KPL_INLINE void %s_join(%s_acc *kpl_a, const %s_acc *kpl_b) {\n", prefix, prefix, prefix);
  for (int n = 0; n < writer->signature->leaves.count; n++) {
    if (writer->signature->leaves.items[n].owner != owner) continue;
    const int64_t count = writer->signature->leaves.items[n].count;
    if (count > 1)
      WRITE(writer, "  for (int kpl_n = 0; kpl_n < %" PRId64 "; kpl_n++) { ", count);
    else
      WRITE(writer, "  { const int kpl_n = 0; ");
    write_step(writer, n, step);
    WRITE(writer, " }\n");
  }
  WRITE(writer, "}\n");
}

// For a GPU's threads, which share out the parts of a wide accumulator.
static void write_join_part(writer *writer) {
  WRITE(writer, "KPL_INLINE void kpl_join_part(kpl_acc *kpl_a, const kpl_acc *kpl_b, int64_t kpl_n) {\n");
  for (int n = 0; n < writer->signature->leaves.count && !writer->signature->leaves.items[n].owner; n++) {
    const int64_t count = writer->signature->leaves.items[n].count;
    WRITE(writer, "  if (kpl_n < %" PRId64 ") { ", count);
    write_step(writer, n, JOIN);
    WRITE(writer, " return; }\n  kpl_n -= %" PRId64 ";\n", count);
  }
  WRITE(writer, "}\n");
}

void write_reducers(writer *writer) {
  for (int n = 0; n < writer->signature->leaves.count; n++) {
    const reducer_leaf *leaf = &writer->signature->leaves.items[n];
    if (!leaf->operation) write_custom_leaf(writer, leaf, n);
  }
  int owner = -1;
  FOR_EACH (leaf, writer->signature->leaves) {
    if (leaf->owner == owner) continue;
    owner = leaf->owner;
    write_every_leaf(writer, owner, START);
    write_every_leaf(writer, owner, JOIN);
  }
  if (writer->schedule->is_gpu && writer->schedule->wide && !writer->schedule->bins) write_join_part(writer);
}
