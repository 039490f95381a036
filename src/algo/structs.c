// Writes the functions behind KPL_SAME and KPL_CONSTRUCT (jit/kernels/builtins/algo.h) for the structs that a kernel
// binds.
#include "src/algo/structs.h"
#include "src/data/type.h"
#include "src/data/view.h"
#include "src/source.h"

static const kpl_type *struct_of(const kpl_arg *arg) {
  if (arg->kind == KPL_ARG_POOL) return NULL;
  const kpl_type *type = arg->kind == KPL_ARG_VIEW ? kpl_view_describe(arg->value)->type : arg->type;
  return type->kind == KPL_STRUCT ? type : NULL;
}

// Field by field, because padding holds anything, and equal floating-point numbers need not have equal bits.
static void write_comparison(text *code, const kpl_type *type, text *path, int depth) {
  const size_t length = path->length;
  if (type->kind == KPL_ARRAY) {
    text_printf(code, "for (int kpl_%d = 0; kpl_%d < %lld; kpl_%d++) {\n", depth, depth, (long long)type->count, depth);
    text_printf(path, "[kpl_%d]", depth);
    write_comparison(code, type->element, path, depth + 1);
    text_put(code, "}\n");
  } else if (type->kind == KPL_STRUCT) {
    for (int64_t n = 0; n < type->count; n++) {
      text_truncate(path, length);
      text_printf(path, ".%s", type->fields[n].name);
      write_comparison(code, type->fields[n].type, path, depth);
    }
  } else {
    text_printf(code, "if ((*kpl_x)%s != (*kpl_y)%s) return false;\n", text_string(path), text_string(path));
  }
}

static status compose(kpl_engine *engine, text *code, const kpl_source *const parts[2], int count,
                      const kpl_source **source) {
  const status result = code->failed ? NO_MEMORY_IN(engine) : source_compose(engine, code->data, parts, count, source);
  text_free(code);
  return result;
}

// $0 is the library so far, and $1 the hook.
static status add_struct(kpl_engine *engine, const type *type, const kpl_source **library) {
  const char *name = type->c_name;
  text code = {0}, path = {0};
  text_printf(&code, "$0\nKPL_INLINE bool kpl_same_%s(const %s *kpl_x, const %s *kpl_y) {\n", name, name, name);
  write_comparison(&code, &type->facts, &path, 0);
  text_printf(&code, "return true;\n}\nKPL_INLINE void kpl_construct_%s(%s *kpl_self, %s other) {\n", name, name, name);
  text_put(&code, type->copy ? "#define self (*kpl_self)\n$1\n#undef self\n}\n" : "*kpl_self = other;\n}\n");
  text_printf(&code, "KPL_DECLARE_STRUCT(%s)\n", name);
  code.failed |= path.failed;
  text_free(&path);
  return compose(engine, &code, (const kpl_source *[]){*library, type->copy}, type->copy ? 2 : 1, library);
}

status algo_struct_library(kpl_engine *engine, const kpl_arg *args, int count, const kpl_source **library) {
  const type *types[KPL_MAX_ARGS];
  int type_count = 0;
  for (int n = 0; n < count && type_count < KPL_MAX_ARGS; n++) {
    const type *type = type_of(struct_of(&args[n]));
    for (int earlier = 0; earlier < type_count; earlier++)
      if (types[earlier] == type) type = NULL;
    if (!type) continue;
    // In an order that does not depend on that of the arguments, so that the disk cache knows the kernel again.
    int place = type_count++;
    for (; place > 0 && strcmp(types[place - 1]->c_name, type->c_name) > 0; place--) types[place] = types[place - 1];
    types[place] = type;
  }
  *library = NULL;
  if (type_count == 0) return OK;

  TRY(source_compose(engine, "", NULL, 0, library));
  for (int n = 0; n < type_count; n++) TRY(add_struct(engine, types[n], library));
  text code = {0};
  text_put(&code, "#ifdef KPL_ALGO_H\n#undef KPL_STRUCTS\n#define KPL_STRUCTS(row, a, b)");
  for (int n = 0; n < type_count; n++) text_printf(&code, " row(%s, a, b)", types[n]->c_name);
  text_put(&code, "\n$0\n#endif\n");
  return compose(engine, &code, (const kpl_source *[]){*library, NULL}, 1, library);
}
