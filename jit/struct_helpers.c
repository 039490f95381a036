// C has no == for structs, and a struct may have a hook that copies it. So algorithms need two functions for each.
#include "jit/struct_helpers.h"

#include <inttypes.h>

// Field by field, because padding holds anything, and equal floating-point numbers need not have equal bits.
void write_comparison(writer *writer, const c_type *type, const char *path, int depth) {
  arena *arena = &writer->arena;
  if (type->kind == C_ARRAY) {
    WRITE(writer, "for (int kpl_%d = 0; kpl_%d < %" PRId64 "; kpl_%d++) {\n", depth, depth, type->count, depth);
    write_comparison(writer, type->element, arena_printf(arena, "%s[kpl_%d]", path, depth), depth + 1);
    WRITE(writer, "}\n");
  } else if (type->kind == C_STRUCT) {
    for (const c_field *field = type->fields; field < type->fields + type->count; field++)
      write_comparison(writer, field->type, arena_printf(arena, "%s.%s", path, field->name), depth);
  } else {
    WRITE(writer, "if ((*kpl_x)%s != (*kpl_y)%s) return false;\n", path, path);
  }
}

static void write_helpers(writer *writer, const c_type *type) {
  const char *name = type->c_name;
  WRITE(writer, "KPL_INLINE bool kpl_same_%s(const %s *kpl_x, const %s *kpl_y) {\n", name, name, name);
  write_comparison(writer, type, "", 0);
  WRITE(writer, "return true;\n}\nKPL_INLINE void kpl_construct_%s(%s *kpl_self, %s other) {\n", name, name, name);
  if (type->copy)
    WRITE(writer, "#define self (*kpl_self)\n%s" GENERATED_LINE "#undef self\n}\n", text_string(&type->copy->code));
  else
    WRITE(writer, "*kpl_self = other;\n}\n");
  WRITE(writer, "KPL_DECLARE_STRUCT(%s)\n", name);
}

void write_struct_helpers(writer *writer) {
  const signature *signature = writer->signature;
  if (!signature->structs.count) return;
  WRITE(writer, "#ifdef KPL_ALGO_H\n#undef KPL_STRUCTS\n#define KPL_STRUCTS(row, a, b)");
  FOR_EACH (type, signature->structs) WRITE(writer, " row(%s, a, b)", (*type)->c_name);
  WRITE(writer, "\n");
  FOR_EACH (type, signature->structs) write_helpers(writer, *type);
  WRITE(writer, "#endif\n");
}
